/* Times a kernel's real launches with a pair of events, one launch at a time and without waiting:
 * a later launch collects the result. */
#include "function.h"

#include "common/clock.h"

enum {
    /* Outside a race, one launch in so many is timed. */
    SAMPLE_INTERVAL = 1024,
    /* Smaller launches cannot occupy a GPU however they are arranged. */
    FEWEST_RACED_ITEMS = 2048,
    FEWEST_COMBINED_ITEMS = 1 << 16,
};

_Static_assert((int)GPU_MAX_CANDIDATES <= (int)RACE_MAX_CANDIDATES, "a race holds every candidate");

static unsigned runners(const struct function *function, uint64_t items)
{
    return items < FEWEST_RACED_ITEMS ? 1 : function->candidate_count;
}

void tuner_start(struct function *function)
{
    /* Combining atomics costs a large launch little, and can save it nearly everything. */
    for (unsigned i = 0; i < function->candidate_count; i++) {
        for (unsigned class = race_class(FEWEST_COMBINED_ITEMS);
             class < RACE_CLASSES && function->candidates[i].traits.loops; class ++)
            function->tuner.winners[class] = function->tuner.races[class].winner = (uint8_t)i;
    }
}

unsigned tuner_best(const struct function *function, uint64_t items)
{
    return runners(function, items) > 1 ? function->tuner.winners[race_class(items)] : 0;
}

static void collect(struct function *function)
{
    struct tuner *tuner = &function->tuner;
    if (!tuner->in_flight || driver.cuEventQuery(tuner->end) == CUDA_ERROR_NOT_READY)
        return;
    tuner->in_flight = false;
    float milliseconds;
    if (driver.cuEventElapsedTime(&milliseconds, tuner->start, tuner->end) != CUDA_SUCCESS)
        return;
    tuner->latest_ns = (uint64_t)((double)milliseconds * MILLISECOND);
    if (runners(function, tuner->items) == 1)
        return;

    unsigned class = race_class(tuner->items);
    struct race *race = &tuner->races[class];
    race_record(race, function->candidate_count, tuner->candidate, tuner->items, tuner->latest_ns);
    tuner->winners[class] = race->winner;
    tuner->settled[class] = race->decided;
}

static bool record_start(struct tuner *tuner, CUstream stream)
{
    return (tuner->start ||
            driver.cuEventCreate(&tuner->start, CU_EVENT_DEFAULT) == CUDA_SUCCESS) &&
           (tuner->end || driver.cuEventCreate(&tuner->end, CU_EVENT_DEFAULT) == CUDA_SUCCESS) &&
           driver.cuEventRecord(tuner->start, stream) == CUDA_SUCCESS;
}

bool tuner_begin(struct function *function, CUstream stream, uint64_t items, unsigned *candidate)
{
    struct tuner *tuner = &function->tuner;
    unsigned count = runners(function, items), class = race_class(items);
    /* Threads may lose each other's counts, which is cheaper than an atomic addition. */
    uint64_t launches = atomic_load_explicit(&tuner->launches, memory_order_relaxed);
    atomic_store_explicit(&tuner->launches, launches + 1, memory_order_relaxed);
    bool wanted = (count > 1 && !tuner->settled[class]) || launches % SAMPLE_INTERVAL == 0;
    if (!wanted || pthread_mutex_trylock(&tuner->lock) != 0)
        return false;

    /* A wrapped stream may be recording the user's own graph, where events cannot be timed. */
    int capturing = 0;
    driver.cuStreamIsCapturing(stream, &capturing);
    if (!capturing)
        collect(function);
    if (capturing || tuner->in_flight || !record_start(tuner, stream)) {
        pthread_mutex_unlock(&tuner->lock);
        return false;
    }
    tuner->items = items;
    *candidate = tuner->candidate = count > 1 ? race_pick(&tuner->races[class], count) : 0;
    return true;
}

void tuner_end(struct function *function, CUstream stream, bool launched)
{
    struct tuner *tuner = &function->tuner;
    tuner->in_flight = launched && driver.cuEventRecord(tuner->end, stream) == CUDA_SUCCESS;
    pthread_mutex_unlock(&tuner->lock);
}

double tuner_seconds(void *handle)
{
    struct function *function = handle;
    struct tuner *tuner = &function->tuner;
    if (!tuner->latest_ns && tuner->in_flight && pthread_mutex_trylock(&tuner->lock) == 0) {
        USE_CONTEXT(function->device);
        collect(function);
        pthread_mutex_unlock(&tuner->lock);
    }
    return (double)tuner->latest_ns * (double)tuner->launches / SECOND;
}

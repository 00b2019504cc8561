/* A kernel in a loaded module. */
#ifndef ACCEL_CUDA_FUNCTION_H
#define ACCEL_CUDA_FUNCTION_H

#include "backend.h"

#include "common/race.h"

struct candidate {
    struct gpu_candidate traits;
    CUfunction entry;
    bool tuned;
    unsigned max_threads;
    unsigned max_dynamic_bytes;
};

/* Times some launches, to learn which candidate is fastest and how long the kernel runs. */
struct tuner {
    _Atomic uint64_t launches;
    _Atomic uint64_t latest_ns;
    _Atomic bool in_flight;
    _Atomic bool settled[RACE_CLASSES];
    _Atomic uint8_t winners[RACE_CLASSES];

    pthread_mutex_t lock; /* of what follows */
    CUevent start, end;
    unsigned candidate; /* of the launch in flight */
    uint64_t items;
    struct race races[RACE_CLASSES];
};

struct function {
    struct device *device;
    struct function *next;
    uint64_t suspect_id;
    bool foreign; /* not from libaccel's compiler: it takes its parameters one by one */
    unsigned candidate_count;
    struct candidate candidates[GPU_MAX_CANDIDATES];
    struct tuner tuner;
};

/* These need the context to be current. */

/* Loads PTX or a cubin. */
accel_status module_load(struct device *device, const void *image, CUmodule *out);
accel_status module_variable(struct device *device, CUmodule module, const char *symbol,
                             accel_backend_memory *out);

/* NULL if memory ran out. */
struct function *function_create(struct device *device, const char *name);
/* Frees a whole list. */
void functions_destroy(struct function *first);
CUresult function_add_candidate(struct function *function, CUmodule module, const char *symbol,
                                const struct gpu_candidate *traits);
/* Gives `kernel` the function, and the limits of its first candidate. */
void function_describe(struct function *function, accel_backend_kernel *kernel);

/* Call this once the candidates are all there. */
void tuner_start(struct function *function);
/* The candidate that is fastest so far for a launch of this size. */
unsigned tuner_best(const struct function *function, uint64_t items);
/* If true, the launch is being timed: run `*candidate`, then call tuner_end(). */
bool tuner_begin(struct function *function, CUstream stream, uint64_t items, unsigned *candidate);
void tuner_end(struct function *function, CUstream stream, bool launched);
double tuner_seconds(void *handle);

/* How a candidate runs a launch. */
struct plan {
    unsigned block[3];
    uint64_t grid[3];
    unsigned dynamic_bytes;
};

/* False if the candidate does not suit the launch. The first suits any that the GPU can run. */
bool plan_launch(const struct function *function, const struct candidate *candidate,
                 const accel_backend_launch *launch, struct plan *plan);

#endif

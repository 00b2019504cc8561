#include "common/race.h"

#include "common/arithmetic.h"
#include "common/clock.h"

enum {
    /* A race ends once each candidate left has had FEWEST_TRIALS and it has lasted RACE_NS, or
     * after MOST_TRIALS: short launches are noisier, and more of them can be spared. */
    FEWEST_TRIALS = 2,
    MOST_TRIALS = 8,
    RACE_NS = 20 * MILLISECOND,
    /* A shorter first trial mostly shows the cost of bringing the code into memory. */
    TELLING_NS = 500 * MICROSECOND,
    /* Noise or other data may have picked the wrong winner, so the race is run again after this
     * many times its own length, and then ever more rarely. */
    RERUN_FACTOR = 8,
    MOST_RERUN_STEPS = 4,
};

/* How many times slower than the leader a candidate may be and stay in, by its number of trials. */
static double tolerance(unsigned trials)
{
    return trials == 1 ? 1.5 : trials == 2 ? 1.3 : 1.12;
}

static bool is_running(const struct race *race, unsigned candidate)
{
    return !(race->dropped >> candidate & 1);
}

unsigned race_pick(const struct race *race, unsigned candidate_count)
{
    unsigned pick = race->winner;
    for (unsigned i = 0; i < candidate_count && !race->decided; i++) {
        if (is_running(race, i) && race->trials[i] < race->trials[pick])
            pick = i;
    }
    return pick;
}

/* Returns whether the race is over. */
static bool drop_losers(struct race *race, unsigned candidate_count, uint64_t items)
{
    unsigned running = 0, trials = MOST_TRIALS;
    for (unsigned i = 0; i < candidate_count; i++) {
        bool told = race->trials[i] > 1 || race->best[i] * (double)items > TELLING_NS;
        if (told && race->best[i] > race->best[race->winner] * tolerance(race->trials[i]))
            race->dropped |= 1u << i;
        if (is_running(race, i)) {
            running++;
            trials = (unsigned)smaller(trials, race->trials[i]);
        }
    }
    return running == 1 || trials == MOST_TRIALS ||
           (trials >= FEWEST_TRIALS && race->spent_ns >= RACE_NS);
}

void race_record(struct race *race, unsigned candidate_count, unsigned candidate, uint64_t items,
                 uint64_t ns)
{
    /* The first launch also pays for the first touch of its buffers. */
    if (!race->warm) {
        race->warm = true;
        return;
    }
    race->spent_ns += ns;
    if (race->decided) {
        if (race->spent_ns > race->rerun_ns)
            *race = (struct race){.warm = true,
                                  .winner = race->winner,
                                  .reruns = (uint8_t)smaller(race->reruns + 1, MOST_RERUN_STEPS)};
        return;
    }

    double cost = (double)ns / (double)items;
    if (race->trials[candidate]++ == 0 || cost < race->best[candidate])
        race->best[candidate] = cost;
    if (is_running(race, candidate) && race->best[candidate] < race->best[race->winner])
        race->winner = (uint8_t)candidate;
    if (drop_losers(race, candidate_count, items)) {
        race->decided = true;
        race->rerun_ns = race->spent_ns * RERUN_FACTOR << 2 * race->reruns;
        race->spent_ns = 0;
    }
}

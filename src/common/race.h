/* Finds the fastest of a kernel's candidates by giving each some of its real launches. */
#ifndef ACCEL_COMMON_RACE_H
#define ACCEL_COMMON_RACE_H

#include <stdbool.h>
#include <stdint.h>

enum { RACE_MAX_CANDIDATES = 16, RACE_CLASSES = 16 };

/* Launches are compared only with others within a factor of 4 in work-items. A kernel that is used
 * at several sizes, as on the levels of a multigrid, has a race for each. */
static inline unsigned race_class(uint64_t items)
{
    unsigned class = (63 - (unsigned)__builtin_clzll(items | 1)) / 2;
    return class < RACE_CLASSES ? class : RACE_CLASSES - 1;
}

/* Starts zeroed. The caller keeps other threads away. */
struct race {
    double best[RACE_MAX_CANDIDATES]; /* nanoseconds for each work-item */
    uint8_t trials[RACE_MAX_CANDIDATES];
    uint32_t dropped; /* a bit for each candidate */
    uint8_t winner;
    uint8_t reruns;
    bool warm, decided;
    uint64_t spent_ns; /* in the race, or since it was decided */
    uint64_t rerun_ns;
};

unsigned race_pick(const struct race *race, unsigned candidate_count);

void race_record(struct race *race, unsigned candidate_count, unsigned candidate, uint64_t items,
                 uint64_t ns);

#endif

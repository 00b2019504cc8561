/* The order in which the work-items of one group run. It depends on nothing but the kernel. */
#ifndef ACCEL_CPU_FIBER_SCHEDULE_H
#define ACCEL_CPU_FIBER_SCHEDULE_H

#include "common/cpu_services.h"

#include <stdbool.h>

/* Each set has a bit per lane. A live lane is running, or in one of the other sets. */
struct warp_schedule {
    uint32_t live;
    uint32_t ready;
    uint32_t at_barrier;
    uint32_t exchanging;
    uint32_t converging;
    uint32_t parked; /* until every other warp has had its turn */

    /* What a lane waits with: its mask or site. When it wakes, the lanes that woke with it. */
    uint32_t keys[CPU_WARP_SIZE];
    uint64_t offered[CPU_WARP_SIZE];
    uint64_t exchanged[CPU_WARP_SIZE];
    uint32_t idle_polls[CPU_WARP_SIZE]; /* since the warp last stored */
    uint32_t polls[CPU_WARP_SIZE];
};

struct schedule {
    uint32_t warp_count;
    uint32_t current; /* the warp whose turn it is */
    uint32_t parked_rounds;
    struct warp_schedule warps[CPU_MAX_GROUP_ITEMS / CPU_WARP_SIZE];
};

/* Makes `count` work-items ready, at most CPU_MAX_GROUP_ITEMS. They first run in order. */
void schedule_start(struct schedule *schedule, uint32_t count);

/* Takes the work-item to run next, by its linear local id. False once all have returned. */
bool schedule_next(struct schedule *schedule, uint32_t *item);

/* Counts a lane's poll, and tells whether it should now be parked. */
bool schedule_poll(struct warp_schedule *warp, uint32_t lane);

#endif

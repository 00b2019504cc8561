#include "backend_cpu/fiber_schedule.h"

#include <sched.h>
#include <string.h>

/* Parking a lane ends its warp's lockstep, so it waits for good evidence of spinning: many polls
 * with no store, or very many with. */
enum { IDLE_POLL_LIMIT = 256, POLL_LIMIT = 1 << 18 };

/* A group that keeps spinning may be waiting for another thread. */
enum { PARKED_ROUNDS_PER_YIELD = 16 };

void schedule_start(struct schedule *schedule, uint32_t count)
{
    schedule->warp_count = (count + CPU_WARP_SIZE - 1) / CPU_WARP_SIZE;
    schedule->current = 0;
    for (uint32_t i = 0; i < schedule->warp_count; i++, count -= CPU_WARP_SIZE) {
        struct warp_schedule *warp = &schedule->warps[i];
        warp->live = warp->ready = count >= CPU_WARP_SIZE ? UINT32_MAX : (1U << count) - 1;
        memset(warp->idle_polls, 0, sizeof warp->idle_polls);
        memset(warp->polls, 0, sizeof warp->polls);
    }
}

bool schedule_poll(struct warp_schedule *warp, uint32_t lane)
{
    if (++warp->idle_polls[lane] < IDLE_POLL_LIMIT && ++warp->polls[lane] < POLL_LIMIT)
        return false;
    warp->idle_polls[lane] = warp->polls[lane] = 0;
    return true;
}

static uint32_t lanes_with_key(const struct warp_schedule *warp, uint32_t among, uint32_t key)
{
    uint32_t lanes = 0;
    for (uint32_t lane = 0; lane < CPU_WARP_SIZE; lane++)
        lanes |= (uint32_t)(warp->keys[lane] == key) << lane;
    return lanes & among;
}

static void wake_together(struct warp_schedule *warp, uint32_t lanes)
{
    for (uint32_t rest = lanes; rest; rest &= rest - 1) {
        int lane = __builtin_ctz(rest);
        warp->keys[lane] = lanes;
        warp->exchanged[lane] = warp->offered[lane];
    }
    warp->exchanging &= ~lanes;
    warp->converging &= ~lanes;
    warp->ready |= lanes;
}

/* `even_if_short` lets an exchange go on without lanes that its mask names. */
static bool wake_exchanges(struct warp_schedule *warp, bool even_if_short)
{
    for (uint32_t rest = warp->exchanging; rest;) {
        uint32_t mask = warp->keys[__builtin_ctz(rest)];
        uint32_t lanes = lanes_with_key(warp, rest, mask);
        if (even_if_short || !(mask & warp->live & ~lanes))
            wake_together(warp, lanes);
        rest &= ~lanes;
    }
    return warp->ready;
}

/* The lanes that are furthest behind go first, so that diverged lanes meet again. */
static bool wake_earliest_site(struct warp_schedule *warp)
{
    if (!warp->converging)
        return false;
    uint32_t site = UINT32_MAX;
    for (uint32_t rest = warp->converging; rest; rest &= rest - 1)
        if (warp->keys[__builtin_ctz(rest)] < site)
            site = warp->keys[__builtin_ctz(rest)];
    if (site & CPU_SITE_STORES)
        memset(warp->idle_polls, 0, sizeof warp->idle_polls);
    wake_together(warp, lanes_with_key(warp, warp->converging, site));
    return true;
}

/* Every warp has gone as far as it can. */
static bool begin_round(struct schedule *schedule)
{
    struct warp_schedule *end = schedule->warps + schedule->warp_count;
    uint32_t woken = 0;
    for (struct warp_schedule *warp = schedule->warps; warp < end; warp++) {
        woken |= warp->ready = warp->parked;
        warp->parked = 0;
    }
    if (woken) {
        if (++schedule->parked_rounds % PARKED_ROUNDS_PER_YIELD == 0)
            sched_yield();
        return true;
    }
    /* A mask that names lanes which will never come is wrong, but it must not hang the host. */
    for (struct warp_schedule *warp = schedule->warps; warp < end; warp++)
        woken |= wake_exchanges(warp, true);
    if (woken)
        return true;
    for (struct warp_schedule *warp = schedule->warps; warp < end; warp++) {
        woken |= warp->ready = warp->at_barrier;
        warp->at_barrier = 0;
    }
    return woken;
}

bool schedule_next(struct schedule *schedule, uint32_t *item)
{
    for (;;) {
        struct warp_schedule *warp = &schedule->warps[schedule->current];
        if (warp->ready || wake_exchanges(warp, false) || wake_earliest_site(warp)) {
            *item = schedule->current * CPU_WARP_SIZE + (uint32_t)__builtin_ctz(warp->ready);
            warp->ready &= warp->ready - 1;
            return true;
        }
        if (++schedule->current == schedule->warp_count) {
            schedule->current = 0;
            if (!begin_round(schedule))
                return false;
        }
    }
}

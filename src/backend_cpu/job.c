#include "job.h"

#include "common/arithmetic.h"

/* Each take is this fraction of what is left of a part: few takes, and small ones at the end. */
enum { TAKE_DIVISOR = 8 };

void division_start(struct division *division, const struct job *job, unsigned cores)
{
    uint64_t steps = job->end - job->first;
    division->job = *job;
    division->part_count = job->in_order ? 1 : cores;
    division->unit = (steps >> 31) + 1;
    division->grain = larger(job->grain / division->unit, 1);

    uint64_t units = divide_up(steps, division->unit), first = 0;
    for (unsigned i = 0; i < division->part_count; i++) {
        uint64_t end = divide_up(units * (i + 1), division->part_count);
        atomic_store_explicit(&division->parts[i].bounds, end << 32 | first, memory_order_relaxed);
        first = end;
    }
}

void division_work(const struct division *division, unsigned home)
{
    struct share share = {.division = division, .part = home < division->part_count ? home : 0};
    division->job.work(&division->job, &share);
}

void division_prefetch(const struct division *division)
{
    for (unsigned i = 0; i < division->part_count; i++)
        __builtin_prefetch(&division->parts[i]);
}

/* The owner takes from the front and thieves from the back, so each keeps to its own memory. */
static bool take(const struct share *share, uint64_t *first, uint64_t *end)
{
    const struct division *division = share->division;
    struct part *part = &division->parts[share->part];
    bool stealing = share->parts_emptied > 0;
    uint64_t bounds = atomic_load_explicit(&part->bounds, memory_order_relaxed), rest;
    do {
        uint64_t low = (uint32_t)bounds, high = bounds >> 32;
        if (low == high)
            return false;
        uint64_t fraction = division->job.in_order ? 0 : (high - low) / TAKE_DIVISOR;
        uint64_t count = smaller(larger(fraction, division->grain), high - low);
        *first = stealing ? high - count : low;
        *end = *first + count;
        rest = stealing ? bounds - (count << 32) : bounds + count;
    } while (!atomic_compare_exchange_weak_explicit(&part->bounds, &bounds, rest,
                                                    memory_order_relaxed, memory_order_relaxed));
    return true;
}

bool share_next(struct share *share, uint64_t *first, uint64_t *end)
{
    const struct division *division = share->division;
    const struct job *job = &division->job;
    for (; share->parts_emptied < division->part_count; share->parts_emptied++) {
        if (take(share, first, end)) {
            *first = job->first + *first * division->unit;
            *end = smaller(job->first + *end * division->unit, job->end);
            return true;
        }
        if (share->parts_emptied == 0)
            division_prefetch(division);
        if (++share->part == division->part_count)
            share->part = 0;
    }
    return false;
}

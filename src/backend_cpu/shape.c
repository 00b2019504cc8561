#include "shape.h"

#include "common/arithmetic.h"

#include <stdbool.h>

/* With this many groups for each core, stealing can even out groups of unequal cost. */
enum { GROUPS_PER_CORE = 8 };

static uint64_t group_total(const struct cpu_launch *launch)
{
    return launch->group_count[0] * launch->group_count[1] * launch->group_count[2];
}

static void set_size(struct cpu_launch *launch, int dimension, uint64_t size)
{
    uint64_t items = launch->global_size[dimension];
    launch->group_size[dimension] = smaller(size, items);
    launch->group_count[dimension] = size < items ? divide_up(items, size) : 1;
}

/* Halves the outermost dimension that can be, since long rows make for long runs of memory. */
static bool halve(struct cpu_launch *launch, const uint32_t wave[3])
{
    for (int d = 2; d >= 0; d--) {
        uint64_t step = larger(wave[d], 1);
        if (launch->group_size[d] > step) {
            set_size(launch, d, round_up(divide_up(launch->group_size[d], 2), step));
            return true;
        }
    }
    return false;
}

void shape_choose(struct cpu_launch *launch, const struct cpu_candidate *candidate, unsigned cores)
{
    for (int d = 0; d < 3; d++)
        set_size(launch, d, larger(candidate->tile[d], 1));
    uint64_t wanted = cores > 1 ? (uint64_t)cores * GROUPS_PER_CORE : 1;
    while (group_total(launch) < wanted && halve(launch, candidate->wave))
        ;
}

/* Chooses the blocks and the grid of a launch.
 *
 * A kernel that cannot observe its groups gives the same result under any block shape, because its
 * entry skips the threads past the end of the range. Any other kernel gets exactly its group. */
#include "function.h"

#include "common/arithmetic.h"

enum { BLOCKS_PER_MULTIPROCESSOR = 2, MAX_BLOCK_DEPTH = 64 };

static bool suits_tuned_entry(const accel_backend_launch *launch)
{
    for (unsigned d = 0; d < 3; d++) {
        if (launch->offset[d] || launch->items[d] > GPU_TUNED_MAX_ITEMS)
            return false;
    }
    for (size_t i = 0; i < launch->kernel->info.parameter_count; i++) {
        const accel_backend_binding *binding = &launch->bindings[i];
        if (launch->kernel->parameters[i].kind == ACCEL_PARAMETER_BUFFER && binding->memory &&
            (binding->memory->address + binding->offset) % GPU_TUNED_ALIGNMENT)
            return false;
    }
    return true;
}

static uint64_t volume(const unsigned block[3])
{
    return (uint64_t)block[0] * block[1] * block[2];
}

/* `shape` is of powers of two. What a narrow range cannot use in one dimension goes to the others.
 */
static void fit_block(const unsigned shape[3], const uint64_t threads[3], uint64_t most,
                      unsigned block[3])
{
    block[0] = block[1] = block[2] = 1;
    for (unsigned pass = 0; pass < 2; pass++) {
        for (unsigned d = 0; d < 3; d++) {
            uint64_t limit = smaller(threads[d], pass == 0 ? shape[d]
                                                 : d == 2  ? MAX_BLOCK_DEPTH
                                                           : most);
            while (block[d] < limit && 2 * volume(block) <= most)
                block[d] *= 2;
        }
    }
}

static void choose_block(const struct device *device, const struct candidate *candidate,
                         const accel_backend_launch *launch, const uint64_t threads[3],
                         unsigned block[3])
{
    static const unsigned usual_shape[3] = {64, 4, 1};
    const unsigned *shape = candidate->traits.block;
    if (!shape[0]) {
        for (unsigned d = 0; d < 3; d++)
            block[d] = d < candidate->traits.dims ? (unsigned)launch->group[d] : 1;
        if (!launch->group_chosen && volume(block) <= candidate->max_threads)
            return;
        shape = usual_shape;
    }
    /* Small blocks spread a small range over every multiprocessor. */
    uint64_t share = threads[0] * threads[1] * threads[2] /
                     (device->info->compute_units * BLOCKS_PER_MULTIPROCESSOR);
    uint64_t most =
        smaller(larger(share, GPU_WARP_SIZE), smaller(volume(shape), candidate->max_threads));
    const unsigned dims = candidate->traits.dims;
    const uint64_t paddable[3] = {threads[0], dims > 1 ? threads[1] : 1, dims > 2 ? threads[2] : 1};
    fit_block(shape, paddable, most, block);
}

static void plan_freely(const struct device *device, const struct candidate *candidate,
                        const accel_backend_launch *launch, struct plan *plan)
{
    const unsigned *copies = candidate->traits.copies;
    uint64_t threads[3] = {launch->items[0], launch->items[1], launch->items[2]};
    if (copies[0] > 1)
        threads[0] = divide_up(threads[0], GPU_WARP_SIZE * copies[0]) * GPU_WARP_SIZE;
    for (unsigned d = 1; d < 3; d++)
        threads[d] = divide_up(threads[d], copies[d]);
    choose_block(device, candidate, launch, threads, plan->block);

    uint64_t room = device->hardware->resident_threads / volume(plan->block);
    for (unsigned d = 0; d < 3; d++) {
        plan->grid[d] = divide_up(threads[d], plan->block[d]);
        if (candidate->traits.loops && d < candidate->traits.dims) {
            plan->grid[d] = smaller(plan->grid[d], room);
            room /= plan->grid[d];
        }
    }
    plan->dynamic_bytes = 0;
}

/* Groups that do not fill a block are left out, for the general entry to run. */
static bool plan_groups(const struct candidate *candidate, const accel_backend_launch *launch,
                        struct plan *plan)
{
    for (unsigned d = 0; d < 3; d++) {
        plan->block[d] = (unsigned)launch->group[d];
        plan->grid[d] = launch->groups[d] / candidate->traits.copies[d];
    }
    plan->dynamic_bytes =
        (candidate->traits.local_copies - 1) * round_up(launch->local_bytes, GPU_LOCAL_ALIGNMENT) +
        launch->local_bytes;
    return plan->grid[0] && plan->grid[1] && plan->grid[2] &&
           volume(plan->block) <= candidate->max_threads &&
           plan->dynamic_bytes <= candidate->max_dynamic_bytes;
}

bool plan_launch(const struct function *function, const struct candidate *candidate,
                 const accel_backend_launch *launch, struct plan *plan)
{
    if (!launch->kernel->info.observes_groups)
        plan_freely(function->device, candidate, launch, plan);
    else if (!plan_groups(candidate, launch, plan))
        return false;
    if (!candidate->tuned)
        return true;
    const unsigned *max_grid = function->device->hardware->max_grid;
    return plan->grid[0] <= max_grid[0] && plan->grid[1] <= max_grid[1] &&
           plan->grid[2] <= max_grid[2] && suits_tuned_entry(launch);
}

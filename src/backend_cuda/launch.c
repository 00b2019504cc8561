#include "function.h"

#include "common/arithmetic.h"

#include <string.h>

/* One launch on its way to the driver. */
struct dispatch {
    CUstream stream;
    const struct function *function;
    struct gpu_launch record;
    void **parameters;
};

/* Runs the blocks from `first` up to `end`, in as many pieces as the driver's grid limits need. */
static CUresult dispatch_blocks(struct dispatch *dispatch, CUfunction entry,
                                const struct plan *plan, const uint64_t first[3],
                                const uint64_t end[3])
{
    const unsigned *most = dispatch->function->device->hardware->max_grid;
    uint64_t *at = dispatch->record.first_block;
    for (at[2] = first[2]; at[2] < end[2]; at[2] += most[2]) {
        for (at[1] = first[1]; at[1] < end[1]; at[1] += most[1]) {
            for (at[0] = first[0]; at[0] < end[0]; at[0] += most[0]) {
                CUresult result = driver.cuLaunchKernel(
                    entry, smaller(end[0] - at[0], most[0]), smaller(end[1] - at[1], most[1]),
                    smaller(end[2] - at[2], most[2]), plan->block[0], plan->block[1],
                    plan->block[2], plan->dynamic_bytes, dispatch->stream, dispatch->parameters,
                    NULL);
                if (result != CUDA_SUCCESS)
                    return result;
            }
        }
    }
    return CUDA_SUCCESS;
}

/* Runs the groups that a candidate with several in each block has left over. */
static CUresult dispatch_leftovers(struct dispatch *dispatch, const struct candidate *candidate,
                                   const accel_backend_launch *launch, struct plan *plan)
{
    plan->dynamic_bytes = launch->local_bytes;
    uint64_t end[3] = {launch->groups[0], launch->groups[1], launch->groups[2]};
    CUresult result = CUDA_SUCCESS;
    for (unsigned d = 0; d < 3 && result == CUDA_SUCCESS; d++) {
        uint64_t first[3] = {0};
        first[d] = plan->grid[d] * candidate->traits.copies[d];
        if (first[d] < end[d])
            result = dispatch_blocks(dispatch, dispatch->function->candidates[0].entry, plan, first,
                                     end);
        end[d] = first[d];
    }
    return result;
}

static CUresult dispatch_candidate(struct dispatch *dispatch, unsigned index,
                                   const accel_backend_launch *launch)
{
    const struct function *function = dispatch->function;
    const struct candidate *candidate = &function->candidates[index];
    struct plan plan;
    if (!plan_launch(function, candidate, launch, &plan))
        return index ? dispatch_candidate(dispatch, 0, launch) : CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
    CUresult result =
        dispatch_blocks(dispatch, candidate->entry, &plan, (uint64_t[3]){0}, plan.grid);
    if (result == CUDA_SUCCESS && candidate->tuned && launch->kernel->info.observes_groups)
        result = dispatch_leftovers(dispatch, candidate, launch, &plan);
    return result;
}

static CUresult enqueue_foreign(struct dispatch *dispatch, const accel_backend_launch *launch)
{
    void *parameters[ACCEL_MAX_PARAMETERS];
    for (size_t i = 0; i < launch->kernel->info.parameter_count; i++)
        parameters[i] = (char *)launch->arguments + launch->kernel->parameters[i].offset;
    dispatch->parameters = parameters;
    return dispatch_candidate(dispatch, 0, launch);
}

CUresult enqueue_launch(CUstream stream, const accel_backend_launch *launch, bool may_time)
{
    struct function *function = launch->function;
    struct dispatch dispatch = {
        .stream = stream,
        .function = function,
        .record = {.dims = launch->dims,
                   .local_stride = round_up(launch->local_bytes, GPU_LOCAL_ALIGNMENT)},
        .parameters = (void *[]){&dispatch.record, (void *)launch->arguments},
    };
    if (function->foreign)
        return enqueue_foreign(&dispatch, launch);
    for (unsigned d = 0; d < 3; d++) {
        dispatch.record.global_size[d] = launch->items[d];
        dispatch.record.global_offset[d] = launch->offset[d];
        dispatch.record.group_count[d] = launch->groups[d];
    }

    uint64_t items = launch->items[0] * launch->items[1] * launch->items[2];
    unsigned index = tuner_best(function, items);
    bool timed = may_time && tuner_begin(function, stream, items, &index);
    CUresult result = dispatch_candidate(&dispatch, index, launch);
    if (timed)
        tuner_end(function, stream, result == CUDA_SUCCESS);
    return result;
}

accel_status launch_check(const accel_backend_launch *launch)
{
    /* Foreign code reads the hardware's ids, which cannot be shifted. */
    const struct function *function = launch->function;
    const unsigned *most = function->device->hardware->max_grid;
    const char *name = launch->kernel->info.name;
    for (unsigned d = 0; d < 3 && function->foreign; d++) {
        if (launch->offset[d])
            return host->fail(ACCEL_ERROR_UNSUPPORTED,
                              "kernel '%s' takes no offset: libaccel's compiler did not build it",
                              name);
        if (launch->groups[d] > most[d])
            return host->fail(ACCEL_ERROR_OUT_OF_RANGE,
                              "kernel '%s': %zu groups in dimension %u pass the GPU's limit of %u",
                              name, launch->groups[d], d, most[d]);
    }
    return ACCEL_OK;
}

accel_status stream_launch(void *handle, const accel_backend_launch *launch)
{
    struct stream *stream = handle;
    const struct function *function = launch->function;
    accel_status status = launch_check(launch);
    if (status != ACCEL_OK)
        return status;

    USE_CONTEXT(stream->device);
    const char *name = launch->kernel->info.name;
    CUresult result = enqueue_launch(stream->handle, launch, true);
    if (result == CUDA_SUCCESS) {
        suspects_add(&stream->suspects, function->suspect_id, name);
        return ACCEL_OK;
    }
    char action[256];
    snprintf(action, sizeof action, "launch kernel '%s', whose groups can have %u work-items", name,
             function->candidates[0].max_threads);
    return cuda_fail(stream->device, result, action);
}

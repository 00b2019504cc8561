#include "opencl.h"

static cl_int set_arguments(const struct kernel *kernel, const accel_backend_launch *launch)
{
    cl_int code = CL_SUCCESS;
    for (cl_uint i = 0; i < kernel->described.info.parameter_count && code == CL_SUCCESS; i++) {
        const accel_parameter_info *parameter = &kernel->described.parameters[i];
        if (parameter->kind == ACCEL_PARAMETER_LOCAL) {
            size_t size = launch->bindings[i].size;
            code = clSetKernelArg(kernel->handle, i, size ? size : 1, NULL);
        } else {
            code = clSetKernelArg(kernel->handle, i, parameter->size,
                                  (const char *)launch->arguments + parameter->offset);
        }
    }
    return code;
}

/* Queues the whole groups, or their tail in each dimension that has its bit set in `tails`. */
static cl_int enqueue_part(cl_command_queue queue, cl_kernel kernel,
                           const accel_backend_launch *launch, unsigned tails)
{
    size_t offset[3], items[3], group[3];
    bool has_offset = false;
    for (unsigned d = 0; d < launch->dims; d++) {
        size_t whole = launch->items[d] - launch->items[d] % launch->group[d];
        bool tail = tails >> d & 1;
        offset[d] = launch->offset[d] + (tail ? whole : 0);
        has_offset |= offset[d] != 0;
        items[d] = tail ? launch->items[d] - whole : whole;
        /* One shape for tails of any length: a CPU driver compiles anew for each shape. */
        group[d] = tail ? 1 : launch->group[d];
        if (items[d] == 0)
            return CL_SUCCESS;
    }
    return clEnqueueNDRangeKernel(queue, kernel, launch->dims, has_offset ? offset : NULL, items,
                                  group, 0, NULL, NULL);
}

accel_status stream_launch(void *handle, const accel_backend_launch *launch)
{
    struct stream *stream = handle;
    struct kernel *kernel = launch->function;
    const char *name = kernel->described.info.name;
    unsigned bits = stream->device->id_bits;
    for (unsigned d = 0; d < launch->dims && bits < 64; d++) {
        if ((launch->offset[d] + launch->items[d] - 1) >> bits)
            return host->fail(ACCEL_ERROR_OUT_OF_RANGE,
                              "kernel '%s': the driver of %s has a limit of 2^%u on global ids",
                              name, stream->device->info->name, bits);
    }

    pthread_mutex_lock(&kernel->lock);
    cl_int code = set_arguments(kernel, launch);
    for (unsigned tails = 0; tails < 1u << launch->dims && code == CL_SUCCESS; tails++)
        code = enqueue_part(stream->queue, kernel->handle, launch, tails);
    pthread_mutex_unlock(&kernel->lock);

    if (code == CL_SUCCESS) {
        suspects_add(&stream->suspects, kernel->suspect_id, name);
        return ACCEL_OK;
    }
    char action[160];
    snprintf(action, sizeof action, "launch kernel '%s'", name);
    return opencl_check(code, action);
}

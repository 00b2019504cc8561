/* The yardstick's driver for libaccel. */
#include "driver.h"

#include <accel.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static accel_device *device;
static accel_program *program;
static accel_kernel *kernel;
static accel_buffer *buffers[DRIVER_MAX_ARGS];
static size_t buffer_bytes[DRIVER_MAX_ARGS];
static accel_arg bound[DRIVER_MAX_ARGS];
static size_t bound_count;
/* A CUDA twin has dynamic shared memory in place of its last, local, parameter. */
static bool is_cuda;
static size_t shared_bytes;

/* Releasing NULL does nothing, as with free(). */
static void unbind(void)
{
    for (size_t i = 0; i < DRIVER_MAX_ARGS; i++) {
        accel_buffer_release(buffers[i]);
        buffers[i] = NULL;
    }
    bound_count = 0;
}

static void unload(void)
{
    accel_kernel_release(kernel);
    accel_program_release(program);
    kernel = NULL;
    program = NULL;
}

int driver_open(const char *name)
{
    return accel_device_open(name, &device) != ACCEL_OK;
}

const char *driver_error(void)
{
    return accel_last_error();
}

int driver_build(const char *path, const char *name)
{
    unload();
    is_cuda = strcmp(strrchr(path, '.'), ".cu") == 0;
    accel_program_desc desc = {.path = path, .driver_compiler = getenv("BENCH_DRIVER_COMPILER")};
    return accel_program_build(device, &desc, &program) != ACCEL_OK ||
           accel_kernel_create(program, name, &kernel) != ACCEL_OK;
}

int driver_bind(int count, const driver_arg *args)
{
    unbind();
    for (int i = 0; i < count; i++) {
        const void *host = args[i].host;
        switch (args[i].kind) {
        case DRIVER_BUFFER:
            buffer_bytes[i] = args[i].bytes;
            if (accel_buffer_create(device,
                                    &(accel_buffer_desc){.size = args[i].bytes, .data = host},
                                    &buffers[i]) != ACCEL_OK)
                return 1;
            bound[i] = accel_arg_buffer(buffers[i]);
            break;
        case DRIVER_LOCAL: bound[i] = accel_arg_local(args[i].bytes); break;
        case DRIVER_I32: bound[i] = ACCEL_ARG(*(const int32_t *)host); break;
        case DRIVER_U32: bound[i] = ACCEL_ARG(*(const uint32_t *)host); break;
        case DRIVER_I64: bound[i] = ACCEL_ARG(*(const int64_t *)host); break;
        case DRIVER_U64: bound[i] = ACCEL_ARG(*(const uint64_t *)host); break;
        case DRIVER_F32: bound[i] = ACCEL_ARG(*(const float *)host); break;
        case DRIVER_F64: bound[i] = ACCEL_ARG(*(const double *)host); break;
        }
    }
    bool has_shared = is_cuda && count > 0 && args[count - 1].kind == DRIVER_LOCAL;
    shared_bytes = has_shared ? args[count - 1].bytes : 0;
    bound_count = (size_t)count - has_shared;
    return accel_device_wait(device) != ACCEL_OK;
}

int driver_run(const size_t items[3], const size_t group[3], int dims)
{
    accel_range range = {.dims = dims, .shared_bytes = shared_bytes};
    for (int d = 0; d < dims; d++) {
        range.items[d] = items[d];
        range.group[d] = group[d];
    }
    return accel_kernel_launch(kernel, NULL, &range, bound_count, bound) != ACCEL_OK ||
           accel_device_wait(device) != ACCEL_OK;
}

int driver_fetch(int index, void *host)
{
    return accel_buffer_read(buffers[index], NULL, 0, buffer_bytes[index], host) != ACCEL_OK;
}

void driver_close(void)
{
    unbind();
    unload();
    accel_device_release(device);
    device = NULL;
}

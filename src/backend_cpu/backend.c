/* The device "cpu": its description, its memory, and the table that the core calls. */
#include "backend.h"

#include "common/cpu_services.h"
#include "launch.h"
#include "memory.h"
#include "module.h"
#include "queue.h"
#include "stream.h"
#include "transfer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LOCAL_BYTES = 1 << 20, PREFERRED_GROUP_ITEMS = 256 };

const accel_backend_host *cpu_core;
struct host cpu_host;

static const struct level {
    const char *name;
    uint32_t lanes;
} levels[] = {{"sse2", 4}, {"avx2", 8}, {"avx512", 16}}, other_level = {"host", 4};

/* How many of `levels` this processor can run. */
static size_t usable_levels(void)
{
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq"))
        return 3;
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? 2 : 1;
#else
    return 0;
#endif
}

/* The level that ACCEL_CPU_LEVEL asks for, or NULL. */
static const struct level *held_level(void)
{
    const char *name = getenv("ACCEL_CPU_LEVEL");
    for (size_t i = 0; name && i < usable_levels(); i++) {
        if (strcmp(name, levels[i].name) == 0)
            return &levels[i];
    }
    return NULL;
}

static bool is_set_to(const char *variable, const char *value)
{
    const char *found = getenv(variable);
    return strcmp(found ? found : "", value) == 0;
}

static const struct level *widest_level(void)
{
    return usable_levels() ? &levels[usable_levels() - 1] : &other_level;
}

static accel_status check_environment(void)
{
    if (!held_level() && !is_set_to("ACCEL_CPU_LEVEL", "") && !is_set_to("ACCEL_CPU_LEVEL", "host"))
        return cpu_core->fail(ACCEL_ERROR_UNSUPPORTED,
                              "ACCEL_CPU_LEVEL is '%s'; the levels are sse2, avx2 and avx512, and "
                              "this processor's highest is %s",
                              getenv("ACCEL_CPU_LEVEL"), widest_level()->name);
    if (!is_set_to("ACCEL_CPU_PATH", "") && !is_set_to("ACCEL_CPU_PATH", "vector") &&
        !is_set_to("ACCEL_CPU_PATH", "reference"))
        return cpu_core->fail(ACCEL_ERROR_INVALID_ARGUMENT,
                              "ACCEL_CPU_PATH is '%s', not 'vector' or 'reference'",
                              getenv("ACCEL_CPU_PATH"));
    return ACCEL_OK;
}

static void describe_target(void *device, accel_backend_target *out)
{
    (void)device;
    const struct level *held = held_level();
    *out = (accel_backend_target){
        .kind = "cpu",
        .processor = held ? held->name : "host",
        .reference = is_set_to("ACCEL_CPU_PATH", "reference"),
        .identity = cpu_host.features,
    };
}

static int best_rank(void)
{
    return ACCEL_RANK_CPU;
}

static accel_status start(const accel_backend_device **devices, size_t *count)
{
    static accel_backend_device device = {.rank = ACCEL_RANK_CPU,
                                          .preferred_group_items = PREFERRED_GROUP_ITEMS};
    host_describe("", &cpu_host);
    const struct level *level = held_level() ? held_level() : widest_level();
    device.info = (accel_device_info){
        .name = "cpu",
        .model = cpu_host.name,
        .vendor = cpu_host.vendor,
        .driver_version = PROJECT_VERSION,
        .architecture = level->name,
        .kind = ACCEL_DEVICE_CPU,
        .features = ACCEL_FEATURE_OPENCL_C | ACCEL_FEATURE_CUDA | ACCEL_FEATURE_DOUBLE |
                    ACCEL_FEATURE_ATOMICS_64 | ACCEL_FEATURE_HOST_MEMORY,
        .compute_units = cpu_host.cores,
        .lanes = level->lanes,
        .memory_bytes = cpu_host.memory_bytes,
        .max_buffer_bytes = cpu_host.memory_bytes,
        .max_local_bytes = MAX_LOCAL_BYTES,
        .max_private_bytes = CPU_MAX_PRIVATE_BYTES,
        .max_group_items = CPU_MAX_GROUP_ITEMS,
        .max_group = {CPU_MAX_GROUP_ITEMS, CPU_MAX_GROUP_ITEMS, CPU_MAX_GROUP_ITEMS},
        .view_alignment = 1,
    };
    *devices = &device;
    *count = 1;
    return ACCEL_OK;
}

static accel_status open_device(size_t index, void **device)
{
    (void)index;
    accel_status status = check_environment();
    if (status != ACCEL_OK)
        return status;
    *device = scheduler_create(cpu_host.cores);
    if (!*device)
        return cpu_core->fail(ACCEL_ERROR_OUT_OF_MEMORY, "cannot start %u threads for cpu: %s",
                              cpu_host.cores, strerror(errno));
    return ACCEL_OK;
}

static void close_device(void *device)
{
    scheduler_destroy(device);
}

static accel_status wrap(void *device, uintptr_t native, size_t size, accel_backend_memory *out)
{
    (void)device;
    *out = (accel_backend_memory){.handle = (void *)native, .address = native, .size = size};
    return ACCEL_OK;
}

static accel_status allocate(void *device, size_t size, accel_backend_memory *out)
{
    bool zeroed;
    void *memory = memory_allocate(size, &zeroed);
    if (!memory)
        return cpu_core->fail(ACCEL_ERROR_OUT_OF_MEMORY, "cpu has no room for %zu bytes", size);
    wrap(device, (uintptr_t)memory, size, out);
    out->zeroed = zeroed;
    return ACCEL_OK;
}

static void deallocate(void *device, const accel_backend_memory *memory)
{
    (void)device;
    memory_free(memory->handle, memory->size);
}

const accel_backend *cpu_backend(const accel_backend_host *host)
{
    static const accel_backend backend = {
        .abi = ACCEL_BACKEND_ABI,
        .best_rank = best_rank,
        .start = start,
        .open = open_device,
        .close = close_device,
        .memory = {.allocate = allocate, .free = deallocate, .wrap = wrap},
        .stream = {.create = stream_create,
                   .destroy = stream_destroy,
                   .launch = launch_submit,
                   .copy = copy_submit,
                   .fill = fill_submit,
                   .wait = stream_wait,
                   .gate_close = gate_close,
                   .gate_open = gate_open},
        .event = {.record = event_record,
                  .destroy = event_release,
                  .query = event_query,
                  .wait = event_wait,
                  .join = event_join,
                  .elapsed = event_elapsed},
        .loader = {.target = describe_target,
                   .load = module_load,
                   .unload = module_unload,
                   .function = module_function,
                   .variable = module_variable,
                   .seconds = function_seconds},
    };
    cpu_core = host;
    return &backend;
}

#include "mock.h"

#include <stdlib.h>
#include <string.h>

struct mock_control mock_control;
static const accel_backend_host *host;

accel_status mock_attempt(void)
{
    if (atomic_fetch_sub(&mock_control.calls_until_failure, 1) == 1)
        return host->fail(ACCEL_ERROR_DEVICE, MOCK_FAILURE);
    return ACCEL_OK;
}

accel_status mock_create(size_t size, void *out)
{
    accel_status status = mock_attempt();
    if (status != ACCEL_OK)
        return status;
    if (!(*(void **)out = calloc(1, size)))
        abort();
    mock_control.live_objects++;
    return ACCEL_OK;
}

void mock_destroy(void *object)
{
    free(object);
    mock_control.live_objects--;
}

static accel_status pin(void *device, size_t size, accel_backend_memory *out)
{
    (void)device;
    accel_status status = mock_create(size, &out->handle);
    if (status == ACCEL_OK)
        out->address = (uintptr_t)memset(out->handle, 0xa5, size);
    return status;
}

static void unpin(void *device, const accel_backend_memory *memory)
{
    (void)device;
    mock_destroy(memory->handle);
}

static accel_status allocate(void *device, size_t size, accel_backend_memory *out)
{
    if (mock_control.allocated_bytes + mock_control.foreign_bytes + size > MOCK_MEMORY_BYTES)
        return host->fail(ACCEL_ERROR_OUT_OF_MEMORY, "the mock is full");
    accel_status status = pin(device, size, out);
    if (status == ACCEL_OK)
        mock_control.allocated_bytes += size;
    return status;
}

static void deallocate(void *device, const accel_backend_memory *memory)
{
    mock_control.allocated_bytes -= memory->size;
    unpin(device, memory);
}

static accel_status wrap(void *device, uintptr_t native, size_t size, accel_backend_memory *out)
{
    (void)device, (void)size;
    out->address = native;
    return mock_create(1, &out->handle);
}

static accel_status view(void *device, const accel_backend_memory *memory, size_t offset,
                         size_t size, accel_backend_memory *out)
{
    return wrap(device, memory->address + offset, size, out);
}

static void advance(const uint64_t arguments[2], size_t items)
{
    uint32_t *x = (uint32_t *)(uintptr_t)arguments[0], n;
    memcpy(&n, &arguments[1], sizeof n);
    for (size_t i = 0; i < items; i++)
        x[i] = 3 * x[i] + n;
}

static void opaque(const uint64_t arguments[2], size_t items)
{
    (void)items;
    memcpy((void *)(uintptr_t)arguments[0], &arguments[1], 4);
}

static const accel_parameter_info advance_parameters[] = {
    {"x", "uint*", ACCEL_PARAMETER_BUFFER, ACCEL_TYPE_U32, .size = 8, .read = true,
     .written = true},
    {"n", "uint", ACCEL_PARAMETER_NUMBER, ACCEL_TYPE_U32, .size = 4, .offset = 8},
};
static const accel_parameter_info opaque_parameters[] = {
    {"first", "8 bytes", ACCEL_PARAMETER_OPAQUE, .size = 8},
    {"second", "4 bytes", ACCEL_PARAMETER_OPAQUE, .size = 4, .offset = 8},
};
static const accel_backend_kernel kernels[] = {
    {{"advance", 2, .path_reason = ""}, advance_parameters, NULL, 16, 0, advance},
    {{"opaque", 2, .path_reason = ""}, opaque_parameters, NULL, 16, 0, opaque},
};

static accel_status build(void *device, const accel_backend_source *source, void **program)
{
    (void)device, (void)source;
    return mock_create(sizeof(uint32_t), program);
}

static const char *build_log(void *program)
{
    (void)program;
    return "";
}

static const char *kernel_name(void *program, size_t index)
{
    (void)program;
    return index < sizeof kernels / sizeof *kernels ? kernels[index].info.name : NULL;
}

static accel_status find_kernel(void *program, const char *name, const accel_backend_kernel **out)
{
    for (size_t i = 0; kernel_name(program, i); i++)
        if (strcmp(name, kernels[i].info.name) == 0) {
            *out = &kernels[i];
            return mock_attempt();
        }
    return ACCEL_ERROR_NOT_FOUND;
}

static accel_status binary(void *program, const void **data, size_t *size)
{
    *data = program;
    *size = sizeof(uint32_t);
    return mock_attempt();
}

static accel_status variable(void *program, const char *name, accel_backend_memory *out)
{
    (void)name;
    *out = (accel_backend_memory){.address = (uintptr_t)program, .size = sizeof(uint32_t)};
    return mock_attempt();
}

static accel_status choose(void *program, accel_backend_launch *launch)
{
    (void)program;
    if (mock_control.swap_kernels)
        launch->function = opaque;
    return mock_attempt();
}

static int best_rank(void)
{
    return ACCEL_RANK_NEVER;
}

static accel_status start(const accel_backend_device **devices, size_t *count)
{
    static accel_backend_device list[2];
    for (size_t i = 0; i < 2; i++)
        list[i].info = (accel_device_info){
            .name = i ? "mock:1" : "mock:0",
            .model = "mock",
            .vendor = "libaccel",
            .driver_version = "1",
            .architecture = "none",
            .kind = ACCEL_DEVICE_SIMULATED,
            .remote = i == 1,
            .features = ACCEL_FEATURE_OPENCL_C,
            .compute_units = 1,
            .memory_bytes = MOCK_MEMORY_BYTES,
            .max_buffer_bytes = MOCK_MEMORY_BYTES,
            .max_group_items = 64,
            .max_group = {64, 64, 64},
            .view_alignment = MOCK_VIEW_ALIGNMENT,
        };
    *devices = list;
    *count = 2;
    mock_control.started = true;
    return mock_attempt();
}

static accel_status open_device(size_t index, void **device)
{
    (void)index;
    return mock_create(1, device);
}

const accel_backend *accel_backend_entry(const accel_backend_host *core)
{
    static accel_backend backend;
    host = core;
    backend = (accel_backend){
        .abi = ACCEL_BACKEND_ABI + ABI_DIFFERENCE,
        .best_rank = best_rank,
        .start = start,
        .open = open_device,
        .close = mock_destroy,
        .memory = {.allocate = allocate,
                   .free = deallocate,
                   .wrap = wrap,
                   .view = view,
                   .unwrap = unpin,
                   .pin = pin,
                   .unpin = unpin},
        .stream = mock_stream_ops,
        .event = mock_event_ops,
        .graph = mock_graph_ops,
        .builder = {build, mock_destroy, build_log, kernel_name, find_kernel, binary, variable,
                    choose},
    };
    return &backend;
}

/* The device "check": the cpu back end's table, with most slots watched on their way there. */
#include "backend_cpu/backend.h"

#include "block.h"
#include "launch.h"
#include "transfer.h"

static const accel_backend *cpu;

static int best_rank(void)
{
    return ACCEL_RANK_NEVER;
}

static accel_status start(const accel_backend_device **devices, size_t *count)
{
    static accel_backend_device device;
    accel_status status = cpu->start(devices, count);
    if (status != ACCEL_OK)
        return status;
    device = **devices;
    device.rank = ACCEL_RANK_NEVER;
    device.info.name = "check";
    device.info.model = "finds bugs in kernels";
    device.info.kind = ACCEL_DEVICE_SIMULATED;
    device.info.compute_units = 1;
    device.info.lanes = CPU_WARP_SIZE;
    /* The origin of an uninitialized value has 32 bits for its index. */
    device.info.max_buffer_bytes = smaller(device.info.max_buffer_bytes, UINT64_C(1) << 32);
    /* Or the core would read and write buffers itself, unseen. */
    device.info.features &= ~(uint32_t)ACCEL_FEATURE_HOST_MEMORY;
    *devices = &device;
    return ACCEL_OK;
}

static void close_device(void *device)
{
    cpu->close(device);
    launch_free_stacks();
}

static void describe_target(void *device, accel_backend_target *out)
{
    cpu->loader.target(device, out);
    out->kind = "check";
}

const accel_backend *accel_backend_entry(const accel_backend_host *host)
{
    static accel_backend backend;
    cpu = cpu_backend(host);
    backend = (accel_backend){
        .abi = ACCEL_BACKEND_ABI,
        .best_rank = best_rank,
        .start = start,
        .open = cpu->open,
        .close = close_device,
        .loader = {.target = describe_target, .function = cpu->loader.function},
    };
    block_fill_table(&backend);
    order_fill_table(&backend);
    backend.stream.launch = checked_launch;
    backend.stream.copy = checked_copy;
    backend.stream.fill = checked_fill;
    return &backend;
}

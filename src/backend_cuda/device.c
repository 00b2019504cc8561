/* Lists and opens the GPUs. Each uses its primary context, which the CUDA runtime shares. */
#include "backend.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_DEVICES = 64, MAX_PRIVATE_BYTES = 512 * 1024 };

const accel_backend_host *host;

static struct hardware hardware[MAX_DEVICES];
static accel_backend_device listed[MAX_DEVICES];
static char driver_version[32];

static unsigned attribute(const struct hardware *gpu, int which)
{
    int value = 0;
    driver.cuDeviceGetAttribute(&value, which, gpu->id);
    return (unsigned)value;
}

static void list_device(int index)
{
    struct hardware *gpu = &hardware[index];
    driver.cuDeviceGet(&gpu->id, index);
    driver.cuDeviceGetName(gpu->model, sizeof gpu->model, gpu->id);
    gpu->sm = 10 * attribute(gpu, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
              attribute(gpu, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    snprintf(gpu->name, sizeof gpu->name, "cuda:%d", index % MAX_DEVICES);
    snprintf(gpu->architecture, sizeof gpu->architecture, "sm_%u", gpu->sm);

    listed[index] = (accel_backend_device){.rank = ACCEL_RANK_GPU, .preferred_group_items = 256};
    accel_device_info *info = &listed[index].info;
    *info = (accel_device_info){
        .name = gpu->name,
        .model = gpu->model,
        .vendor = "NVIDIA",
        .driver_version = driver_version,
        .architecture = gpu->architecture,
        .kind = ACCEL_DEVICE_GPU,
        .features = ACCEL_FEATURE_OPENCL_C | ACCEL_FEATURE_CUDA | ACCEL_FEATURE_PTX |
                    ACCEL_FEATURE_DOUBLE | ACCEL_FEATURE_ATOMICS_64,
        .compute_units = attribute(gpu, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
        .clock_mhz = attribute(gpu, CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000,
        .lanes = GPU_WARP_SIZE,
        .max_local_bytes = attribute(gpu, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
        .max_private_bytes = MAX_PRIVATE_BYTES,
        .max_group_items = attribute(gpu, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
        .view_alignment = 1,
    };
    driver.cuDeviceTotalMem(&info->memory_bytes, gpu->id);
    info->max_buffer_bytes = info->memory_bytes;
    for (int d = 0; d < 3; d++) {
        info->max_group[d] = attribute(gpu, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + d);
        gpu->max_grid[d] = attribute(gpu, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + d);
    }
    gpu->resident_threads =
        info->compute_units * attribute(gpu, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
}

static accel_status start(const accel_backend_device **devices, size_t *count)
{
    int found = 0;
    accel_status status = driver_load();
    if (status == ACCEL_OK)
        status = cuda_check(NULL, driver.cuDeviceGetCount(&found), "count the GPUs");
    if (status != ACCEL_OK)
        return status;
    if (found == 0)
        return host->fail(ACCEL_ERROR_NOT_FOUND, "the NVIDIA driver finds no GPU");

    snprintf(driver_version, sizeof driver_version, "CUDA %d.%d", driver.version / 1000,
             driver.version % 1000 / 10);
    for (*count = 0; (int)*count < found && *count < MAX_DEVICES; ++*count)
        list_device((int)*count);
    *devices = listed;
    return ACCEL_OK;
}

static int best_rank(void)
{
    return ACCEL_RANK_GPU;
}

static void device_close(void *handle)
{
    struct device *device = handle;
    if (device->context) {
        {
            USE_CONTEXT(device);
            resources_release_postponed(device);
            spare_events_destroy(device);
            resource_release(device, RESOURCE_PINNED, device->assertion);
            staging_destroy(device->staging);
        }
        driver.cuDevicePrimaryCtxRelease(device->hardware->id);
    }
    free(device);
}

static CUresult device_prepare(struct device *device)
{
    USE_CONTEXT(device);
    CUresult result = pinned_allocate((void **)&device->assertion, sizeof *device->assertion);
    if (result != CUDA_SUCCESS)
        return result;
    memset(device->assertion, 0, sizeof *device->assertion);
    device->staging = staging_create();
    return device->staging ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

static accel_status device_open(size_t index, void **out)
{
    struct device *device = malloc(sizeof *device);
    if (!device)
        return cuda_out_of_memory();
    *device =
        (struct device){&hardware[index], &listed[index].info, .lock = PTHREAD_MUTEX_INITIALIZER,
                        .changed = PTHREAD_COND_INITIALIZER};
    CUresult result = driver.cuDevicePrimaryCtxRetain(&device->context, hardware[index].id);
    if (result == CUDA_SUCCESS)
        result = device_prepare(device);
    if (result == CUDA_SUCCESS)
        *out = device;
    else
        device_close(device);
    return cuda_check(NULL, result, "open the GPU");
}

static uintptr_t device_native(void *handle)
{
    const struct device *device = handle;
    return (uintptr_t)device->context;
}

const accel_backend *accel_backend_entry(const accel_backend_host *given)
{
    static accel_backend backend;
    host = given;
    backend = (accel_backend){
        .abi = ACCEL_BACKEND_ABI,
        .best_rank = best_rank,
        .start = start,
        .open = device_open,
        .close = device_close,
        .native = device_native,
        .peer_copies = true,
        .memory = memory_ops,
        .stream = stream_ops,
        .event = event_ops,
        .graph = graph_ops,
        .loader = loader_ops,
        .builder = builder_ops,
    };
    return &backend;
}

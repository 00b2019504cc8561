/* Lists and opens the devices of every platform that the ICD loader knows. */
#include "opencl.h"

#include "common/util.h"
#include "stacks.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_PLATFORMS = 16, MAX_DEVICES = 64, TEXT_BYTES = 256, NVIDIA_VENDOR_ID = 0x10de };

const accel_backend_host *host;

static struct listing {
    cl_device_id id;
    char name[32], model[TEXT_BYTES], vendor[TEXT_BYTES], driver[TEXT_BYTES], version[TEXT_BYTES];
} listings[MAX_DEVICES];
static accel_backend_device listed[MAX_DEVICES];
static size_t listed_count;

/* Any integer property, on a little-endian host; 0 if the driver does not know it. */
static uint64_t device_number(cl_device_id id, cl_device_info property)
{
    uint64_t value = 0;
    clGetDeviceInfo(id, property, sizeof value, &value, NULL);
    return value;
}

static const char *device_text(cl_device_id id, cl_device_info property, char *text)
{
    clGetDeviceInfo(id, property, TEXT_BYTES - 1, text, NULL);
    return text;
}

static uint32_t device_features(cl_device_id id)
{
    char extensions[16384] = "";
    clGetDeviceInfo(id, CL_DEVICE_EXTENSIONS, sizeof extensions - 1, extensions, NULL);
    return ACCEL_FEATURE_OPENCL_C | (strstr(extensions, "cl_khr_fp64") ? ACCEL_FEATURE_DOUBLE : 0) |
           (strstr(extensions, "cl_khr_int64_base_atomics") ? ACCEL_FEATURE_ATOMICS_64 : 0);
}

static void list_device(cl_device_id id)
{
    struct listing *listing = &listings[listed_count];
    listing->id = id;
    snprintf(listing->name, sizeof listing->name, "opencl:%zu", listed_count);
    uint64_t type = device_number(id, CL_DEVICE_TYPE);

    accel_backend_device *device = &listed[listed_count++];
    device->rank = type & CL_DEVICE_TYPE_GPU ? ACCEL_RANK_DRIVER_GPU : ACCEL_RANK_DRIVER_CPU;
    device->preferred_group_items = 256;
    device->info = (accel_device_info){
        .name = listing->name,
        .model = device_text(id, CL_DEVICE_NAME, listing->model),
        .vendor = device_text(id, CL_DEVICE_VENDOR, listing->vendor),
        .driver_version = device_text(id, CL_DRIVER_VERSION, listing->driver),
        .architecture = device_text(id, CL_DEVICE_VERSION, listing->version),
        .kind = type & CL_DEVICE_TYPE_GPU   ? ACCEL_DEVICE_GPU
                : type & CL_DEVICE_TYPE_CPU ? ACCEL_DEVICE_CPU
                                            : ACCEL_DEVICE_ACCELERATOR,
        .features = device_features(id),
        .compute_units = device_number(id, CL_DEVICE_MAX_COMPUTE_UNITS),
        .clock_mhz = device_number(id, CL_DEVICE_MAX_CLOCK_FREQUENCY),
        /* OpenCL 1.2 has no query for a GPU's lanes. Each vendor's count divides 32 or is 64. */
        .lanes =
            type & CL_DEVICE_TYPE_GPU ? 32 : device_number(id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT),
        .memory_bytes = device_number(id, CL_DEVICE_GLOBAL_MEM_SIZE),
        .max_buffer_bytes = device_number(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
        .max_local_bytes = device_number(id, CL_DEVICE_LOCAL_MEM_SIZE),
        .max_group_items = device_number(id, CL_DEVICE_MAX_WORK_GROUP_SIZE),
        .view_alignment = device_number(id, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8,
    };
    clGetDeviceInfo(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof device->info.max_group,
                    device->info.max_group, NULL);
}

static void list_platform(cl_platform_id platform, cl_device_type type)
{
    cl_device_id ids[MAX_DEVICES];
    cl_uint count;
    if (clGetDeviceIDs(platform, type, MAX_DEVICES, ids, &count) != CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < count && listed_count < MAX_DEVICES; i++) {
        if (device_number(ids[i], CL_DEVICE_AVAILABLE) &&
            device_number(ids[i], CL_DEVICE_COMPILER_AVAILABLE))
            list_device(ids[i]);
    }
}

static accel_status start(const accel_backend_device **devices, size_t *count)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        return host->fail(ACCEL_ERROR_NOT_FOUND,
                          "no OpenCL driver is registered with the ICD loader");

    /* GPUs first, so that "opencl" means the same whichever order the loader has them in. */
    static const cl_device_type types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ACCELERATOR,
                                           CL_DEVICE_TYPE_CPU};
    size_t stack_bytes = default_stack_raise();
    for (size_t t = 0; t < ARRAY_LEN(types); t++) {
        for (cl_uint p = 0; p < platform_count && p < MAX_PLATFORMS; p++)
            list_platform(platforms[p], types[t]);
    }
    default_stack_set(stack_bytes);
    if (listed_count == 0)
        return host->fail(ACCEL_ERROR_NOT_FOUND, "no OpenCL driver has a device with a compiler");
    *devices = listed;
    *count = listed_count;
    return ACCEL_OK;
}

static int best_rank(void)
{
    static const char *const gpu_nodes[] = {"/dev/dri", "/dev/kfd", "/dev/nvidiactl", "/dev/dxg"};
    for (size_t i = 0; i < ARRAY_LEN(gpu_nodes); i++) {
        if (access(gpu_nodes[i], F_OK) == 0)
            return ACCEL_RANK_DRIVER_GPU;
    }
    return ACCEL_RANK_DRIVER_CPU;
}

static void device_close(void *handle)
{
    struct device *device = handle;
    if (device->queue) {
        clFinish(device->queue);
        clReleaseCommandQueue(device->queue);
    }
    if (device->context)
        clReleaseContext(device->context);
    free(device);
}

static accel_status device_open(size_t index, void **out)
{
    struct device *device = calloc(1, sizeof *device);
    if (!device)
        return opencl_out_of_memory();
    device->id = listings[index].id;
    device->info = &listed[index].info;
    device->is_nvidia = device_number(device->id, CL_DEVICE_VENDOR_ID) == NVIDIA_VENDOR_ID;
    device->id_bits = device->is_nvidia ? 31 : device_number(device->id, CL_DEVICE_ADDRESS_BITS);

    cl_context_properties properties[] = {
        CL_CONTEXT_PLATFORM, (cl_context_properties)device_number(device->id, CL_DEVICE_PLATFORM),
        0};
    cl_int code;
    device->context = clCreateContext(properties, 1, &device->id, NULL, NULL, &code);
    if (code == CL_SUCCESS)
        device->queue = clCreateCommandQueue(device->context, device->id, 0, &code);
    if (code != CL_SUCCESS) {
        device_close(device);
        return opencl_check(code, "open the device");
    }
    *out = device;
    return ACCEL_OK;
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
        .memory = memory_ops,
        .stream = stream_ops,
        .event = event_ops,
        .builder = builder_ops,
    };
    return &backend;
}

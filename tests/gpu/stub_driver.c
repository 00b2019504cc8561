#include "stub_driver.h"

#include <stdlib.h>
#include <string.h>

#define DECLARE(name, suffix, ...) CUresult name##suffix(__VA_ARGS__);
CUDA_FUNCTIONS(DECLARE)

enum { CUDA_ERROR_INVALID_VALUE = 1, CUDA_ERROR_UNSUPPORTED_PTX_VERSION = 222 };

struct stub_state stub_state;

static char primary;
static _Thread_local CUcontext current;

static CUresult in_context(void)
{
    stub_state.misdirected += current != (CUcontext)&primary;
    return CUDA_SUCCESS;
}

static CUresult create(void *out, size_t size)
{
    void *object = malloc(size);
    memcpy(out, &object, sizeof object);
    stub_state.live++;
    return in_context();
}

static CUresult destroy(void *object)
{
    free(object);
    stub_state.live--;
    return in_context();
}

CUresult cuInit(unsigned flags)
{
    return CUDA_SUCCESS;
}
CUresult cuDriverGetVersion(int *version)
{
    *version = stub_state.version;
    return CUDA_SUCCESS;
}
CUresult cuGetErrorString(CUresult result, const char **text)
{
    *text = "a stub's error";
    return CUDA_SUCCESS;
}
CUresult cuDeviceGetCount(int *count)
{
    *count = 1;
    return CUDA_SUCCESS;
}
CUresult cuDeviceTotalMem_v2(size_t *size, CUdevice device)
{
    *size = 1 << 30;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, int which, CUdevice device)
{
    static const int values[] = {
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = 1024,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X] = 1024,
        1024,
        64,
        [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X] = INT32_MAX,
        65535,
        65535,
        [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = 4,
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR] = 2048,
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = 8,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN] = 99 << 10,
    };
    *value = values[which];
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    *context = (CUcontext)&primary;
    stub_state.retained++;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device)
{
    stub_state.retained--;
    return CUDA_SUCCESS;
}
CUresult cuCtxGetCurrent(CUcontext *context)
{
    *context = current;
    return CUDA_SUCCESS;
}
CUresult cuCtxSetCurrent(CUcontext context)
{
    current = context;
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size)
{
    return create(address, size);
}
CUresult cuMemFree_v2(CUdeviceptr address)
{
    return destroy((void *)address);
}
CUresult cuMemHostAlloc(void **data, size_t size, unsigned flags)
{
    return create(data, size);
}
CUresult cuMemFreeHost(void *data)
{
    return destroy(data);
}
CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    return create(stream, 1);
}
CUresult cuStreamDestroy_v2(CUstream stream)
{
    return destroy(stream);
}
CUresult cuStreamSynchronize(CUstream stream)
{
    return in_context() | stub_state.fault;
}
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags)
{
    return in_context();
}
CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    return create(event, 1);
}
CUresult cuEventDestroy_v2(CUevent event)
{
    return destroy(event);
}
CUresult cuEventRecord(CUevent event, CUstream stream)
{
    return in_context();
}
CUresult cuEventQuery(CUevent event)
{
    return in_context() | stub_state.fault;
}
CUresult cuEventSynchronize(CUevent event)
{
    return in_context() | stub_state.fault;
}

CUresult cuStreamAddCallback(CUstream stream, CUstreamCallback *callback, void *data,
                             unsigned flags)
{
    callback(stream, stub_state.fault, data);
    return in_context();
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream)
{
    memcpy((void *)to, (void *)from, size);
    return in_context();
}

static CUdeviceptr row_of(const struct cuda_copy_side *side, size_t y, size_t z)
{
    return (side->memory_type == CU_MEMORYTYPE_HOST ? (uintptr_t)side->host : side->device) +
           (z * side->height + y) * side->pitch;
}

CUresult cuMemcpy3DAsync_v2(const struct cuda_copy *copy, CUstream stream)
{
    for (size_t z = 0; z < copy->depth; z++) {
        for (size_t y = 0; y < copy->height; y++)
            cuMemcpyAsync(row_of(&copy->target, y, z), row_of(&copy->source, y, z),
                          copy->width_bytes, stream);
    }
    return CUDA_SUCCESS;
}

static CUresult set_elements(CUdeviceptr start, size_t pitch, const void *value, size_t size,
                             size_t count)
{
    for (size_t i = 0; i < count; i++)
        memcpy((char *)start + i * pitch, value, size);
    return start % size ? CUDA_ERROR_INVALID_VALUE : in_context();
}

CUresult cuMemsetD8Async(CUdeviceptr start, unsigned char value, size_t count, CUstream stream)
{
    return set_elements(start, 1, &value, 1, count);
}
CUresult cuMemsetD32Async(CUdeviceptr start, unsigned value, size_t count, CUstream stream)
{
    return set_elements(start, 4, &value, 4, count);
}
CUresult cuMemsetD2D8Async(CUdeviceptr start, size_t pitch, unsigned char value, size_t width,
                           size_t height, CUstream stream)
{
    return set_elements(start, pitch, &value, 1, height);
}
CUresult cuMemsetD2D32Async(CUdeviceptr start, size_t pitch, unsigned value, size_t width,
                            size_t height, CUstream stream)
{
    return set_elements(start, pitch, &value, 4, height);
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, int *options,
                            void **values)
{
    double version = strtod(strstr(image, ".version") + strlen(".version"), NULL);
    stub_state.loaded_ptx_version = (unsigned)(version * 10.01);
    return stub_state.loaded_ptx_version > stub_state.ptx_version
               ? CUDA_ERROR_UNSUPPORTED_PTX_VERSION
               : create(module, 1);
}

CUresult cuModuleUnload(CUmodule module)
{
    return destroy(module);
}
CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    *function = (CUfunction)module;
    return in_context();
}
CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *size, CUmodule module, const char *name)
{
    return CUDA_ERROR_NOT_FOUND;
}
CUresult cuFuncGetAttribute(int *value, int which, CUfunction function)
{
    *value = which == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0;
    return in_context();
}
CUresult cuFuncSetAttribute(CUfunction function, int which, int value)
{
    return in_context();
}

CUresult cuLaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z, unsigned width,
                        unsigned height, unsigned depth, unsigned shared, CUstream stream,
                        void **parameters, void **extra)
{
    if (y > 65535 || z > 65535 || depth > 64 || width * height * depth > 1024 ||
        stub_state.launch_count == STUB_MAX_LAUNCHES)
        return CUDA_ERROR_INVALID_VALUE;
    stub_state.launches[stub_state.launch_count++] = (struct stub_launch){
        {x, y, z}, {width, height, depth}, *(struct gpu_launch *)parameters[0]};
    return in_context();
}

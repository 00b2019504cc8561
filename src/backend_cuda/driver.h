/* The part of the CUDA driver API in use, declared here so that the build needs no toolkit. */
#ifndef ACCEL_CUDA_DRIVER_H
#define ACCEL_CUDA_DRIVER_H

#include <stddef.h>
#include <stdint.h>

typedef int CUresult;
typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;
typedef struct CUgraph_st *CUgraph;
typedef struct CUgraphExec_st *CUgraphExec;
typedef void CUstreamCallback(CUstream stream, CUresult status, void *data);

enum {
    CUDA_SUCCESS = 0,
    CUDA_ERROR_OUT_OF_MEMORY = 2,
    CUDA_ERROR_NOT_FOUND = 500,
    CUDA_ERROR_NOT_READY = 600,
    CUDA_ERROR_ILLEGAL_ADDRESS = 700,
    CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES = 701,
    CUDA_ERROR_LAUNCH_TIMEOUT = 702,
    CUDA_ERROR_ASSERT = 710,
    CUDA_ERROR_HARDWARE_STACK_ERROR = 714,
    CUDA_ERROR_LAUNCH_FAILED = 719,
    CUDA_ERROR_STREAM_CAPTURE_INVALIDATED = 901,
};

enum {
    CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 1,
    CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X = 2, /* then Y and Z */
    CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X = 5,  /* then Y and Z */
    CU_DEVICE_ATTRIBUTE_CLOCK_RATE = 13,
    CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
    CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR = 39,
    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76,
    CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97,
};

enum {
    CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 0,
    CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES = 1,
    CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES = 3,
    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,
};

enum {
    CU_JIT_ERROR_LOG_BUFFER = 5,
    CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES = 6,
    CU_STREAM_NON_BLOCKING = 1,
    CU_STREAM_CAPTURE_MODE_RELAXED = 2,
    CU_STREAM_WAIT_VALUE_GEQ = 0,
    CU_EVENT_DEFAULT = 0,
    CU_EVENT_DISABLE_TIMING = 2,
    CU_MEMHOSTALLOC_PORTABLE = 1,
    CU_MEMHOSTALLOC_DEVICEMAP = 2,
    CU_MEMORYTYPE_HOST = 1,
    CU_MEMORYTYPE_DEVICE = 2,
    CU_MEMORYTYPE_UNIFIED = 4,
    CU_POINTER_ATTRIBUTE_MEMORY_TYPE = 2,
};

struct cuda_copy_side {
    size_t x_bytes, y, z, level;
    int memory_type;
    const void *host;
    CUdeviceptr device;
    void *array, *reserved;
    size_t pitch, height;
};

/* CUDA_MEMCPY3D */
struct cuda_copy {
    struct cuda_copy_side source, target;
    size_t width_bytes, height, depth;
};

/* X(name, version suffix of the exported symbol, parameters...). All are in CUDA 11.7. */
#define CUDA_FUNCTIONS(X)                                                                          \
    X(cuInit, , unsigned)                                                                          \
    X(cuDriverGetVersion, , int *)                                                                 \
    X(cuGetErrorString, , CUresult, const char **)                                                 \
    X(cuDeviceGetCount, , int *)                                                                   \
    X(cuDeviceGet, , CUdevice *, int)                                                              \
    X(cuDeviceGetName, , char *, int, CUdevice)                                                    \
    X(cuDeviceGetAttribute, , int *, int, CUdevice)                                                \
    X(cuDeviceTotalMem, _v2, size_t *, CUdevice)                                                   \
    X(cuDevicePrimaryCtxRetain, , CUcontext *, CUdevice)                                           \
    X(cuDevicePrimaryCtxRelease, _v2, CUdevice)                                                    \
    X(cuCtxGetCurrent, , CUcontext *)                                                              \
    X(cuCtxSetCurrent, , CUcontext)                                                                \
    X(cuMemAlloc, _v2, CUdeviceptr *, size_t)                                                      \
    X(cuMemFree, _v2, CUdeviceptr)                                                                 \
    X(cuMemHostAlloc, , void **, size_t, unsigned)                                                 \
    X(cuMemFreeHost, , void *)                                                                     \
    X(cuPointerGetAttributes, , unsigned, int *, void **, CUdeviceptr)                             \
    X(cuMemcpyAsync, , CUdeviceptr, CUdeviceptr, size_t, CUstream)                                 \
    X(cuMemcpy3DAsync, _v2, const struct cuda_copy *, CUstream)                                    \
    X(cuMemsetD8Async, , CUdeviceptr, unsigned char, size_t, CUstream)                             \
    X(cuMemsetD32Async, , CUdeviceptr, unsigned, size_t, CUstream)                                 \
    X(cuMemsetD2D8Async, , CUdeviceptr, size_t, unsigned char, size_t, size_t, CUstream)           \
    X(cuMemsetD2D32Async, , CUdeviceptr, size_t, unsigned, size_t, size_t, CUstream)               \
    X(cuStreamGetCtx, , CUstream, CUcontext *)                                                     \
    X(cuStreamWaitValue32, _v2, CUstream, CUdeviceptr, uint32_t, unsigned)                         \
    X(cuStreamAddCallback, , CUstream, CUstreamCallback *, void *, unsigned)                       \
    X(cuStreamBeginCapture, _v2, CUstream, int)                                                    \
    X(cuStreamIsCapturing, , CUstream, int *)                                                      \
    X(cuStreamEndCapture, , CUstream, CUgraph *)                                                   \
    X(cuGraphInstantiateWithFlags, , CUgraphExec *, CUgraph, unsigned long long)                   \
    X(cuGraphLaunch, , CUgraphExec, CUstream)                                                      \
    X(cuGraphDestroy, , CUgraph)                                                                   \
    X(cuGraphExecDestroy, , CUgraphExec)                                                           \
    X(cuStreamCreate, , CUstream *, unsigned)                                                      \
    X(cuStreamDestroy, _v2, CUstream)                                                              \
    X(cuStreamSynchronize, , CUstream)                                                             \
    X(cuStreamWaitEvent, , CUstream, CUevent, unsigned)                                            \
    X(cuEventCreate, , CUevent *, unsigned)                                                        \
    X(cuEventDestroy, _v2, CUevent)                                                                \
    X(cuEventRecord, , CUevent, CUstream)                                                          \
    X(cuEventQuery, , CUevent)                                                                     \
    X(cuEventSynchronize, , CUevent)                                                               \
    X(cuEventElapsedTime, , float *, CUevent, CUevent)                                             \
    X(cuModuleLoadDataEx, , CUmodule *, const void *, unsigned, int *, void **)                    \
    X(cuModuleUnload, , CUmodule)                                                                  \
    X(cuModuleGetFunction, , CUfunction *, CUmodule, const char *)                                 \
    X(cuModuleGetGlobal, _v2, CUdeviceptr *, size_t *, CUmodule, const char *)                     \
    X(cuFuncGetAttribute, , int *, int, CUfunction)                                                \
    X(cuFuncSetAttribute, , CUfunction, int, int)                                                  \
    X(cuLaunchKernel, , CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,    \
      unsigned, CUstream, void **, void **)

/* From CUDA 12.4, and needed only for code that libaccel's compiler did not make. */
#define CUDA_REFLECTION_FUNCTIONS(X)                                                               \
    X(cuModuleGetFunctionCount, , unsigned *, CUmodule)                                            \
    X(cuModuleEnumerateFunctions, , CUfunction *, unsigned, CUmodule)                              \
    X(cuFuncGetName, , const char **, CUfunction)                                                  \
    X(cuFuncGetParamInfo, , CUfunction, size_t, size_t *, size_t *)

#endif

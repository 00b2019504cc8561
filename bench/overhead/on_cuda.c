/* The overhead benchmark on the CUDA driver API, with the same kernels as PTX. */
#include "runtime.h"

#include "backend_cuda/driver.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define FUNCTIONS(X)                                                                               \
    CUDA_FUNCTIONS(X)                                                                              \
    X(cuMemcpy, , CUdeviceptr, CUdeviceptr, size_t)
#define POINTER(name, suffix, ...) static CUresult (*name)(__VA_ARGS__);
FUNCTIONS(POINTER)

#define CALL(name, ...) check(#name, name(__VA_ARGS__))

static const char ptx[] =
    ".version 7.0\n.target sm_60\n.address_size 64\n"
    ".visible .entry empty(.param .u64 x, .param .u32 n) { ret; }\n"
    ".visible .entry twice(.param .u64 x, .param .u32 n) {\n"
    "  .reg .u32 i, count, value; .reg .u64 at; .reg .pred past;\n"
    "  mov.u32 i, %tid.x; ld.param.u32 count, [n]; setp.ge.s32 past, i, count; @past ret;\n"
    "  ld.param.u64 at, [x]; mad.wide.u32 at, i, 4, at;\n"
    "  ld.global.u32 value, [at]; add.u32 value, value, value; st.global.u32 [at], value;\n"
    "}\n";

static CUdevice device;
static CUstream stream;
static CUfunction kernel;
static CUdeviceptr buffer, large;
static CUgraphExec graph;

static void check(const char *call, CUresult result)
{
    if (result != CUDA_SUCCESS) {
        fprintf(stderr, "%s failed with CUDA error %d\n", call, result);
        exit(EXIT_FAILURE);
    }
}

void runtime_open(const char *name, const int *values)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
#define FIND(name, suffix, ...)                                                                    \
    if (!library || !(*(void **)&name = dlsym(library, #name #suffix)))                            \
        check("opening the NVIDIA driver", CUDA_ERROR_NOT_FOUND);
    FUNCTIONS(FIND)

    CUcontext context;
    CUmodule module;
    CALL(cuInit, 0);
    CALL(cuDeviceGet, &device, 0);
    CALL(cuDevicePrimaryCtxRetain, &context, device);
    CALL(cuCtxSetCurrent, context);
    CALL(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
    CALL(cuModuleLoadDataEx, &module, ptx, 0, NULL, NULL);
    CALL(cuModuleGetFunction, &kernel, module, name);
    CALL(cuMemAlloc, &buffer, OVERHEAD_ITEMS * sizeof *values);
    CALL(cuMemcpyAsync, buffer, (uintptr_t)values, OVERHEAD_ITEMS * sizeof *values, stream);
}

void runtime_close(void)
{
    CALL(cuDevicePrimaryCtxRelease, device);
}

void runtime_launch(void)
{
    void *arguments[] = {&buffer, &(int){OVERHEAD_ITEMS}};
    CALL(cuLaunchKernel, kernel, 1, 1, 1, OVERHEAD_ITEMS, 1, 1, 0, stream, arguments, NULL);
}

void runtime_wait(void)
{
    CALL(cuStreamSynchronize, stream);
}

void runtime_read(int *values)
{
    CALL(cuMemcpyAsync, (uintptr_t)values, buffer, OVERHEAD_ITEMS * sizeof *values, stream);
    runtime_wait();
}

void runtime_cycle_buffer(size_t bytes, size_t touched)
{
    CUdeviceptr made;
    CALL(cuMemAlloc, &made, bytes);
    if (touched) {
        CALL(cuMemsetD32Async, made, 1, touched / 4, stream);
        runtime_wait();
    }
    CALL(cuMemFree, made);
}

static void replay_and_wait(void)
{
    CALL(cuGraphLaunch, graph, stream);
    runtime_wait();
}

static void upload(void *host)
{
    CALL(cuMemcpy, large, (uintptr_t)host, OVERHEAD_TRANSFER_BYTES);
}

static void download(void *host)
{
    CALL(cuMemcpy, (uintptr_t)host, large, OVERHEAD_TRANSFER_BYTES);
}

void runtime_report_more(void)
{
    CUgraph captured;
    CALL(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_RELAXED);
    for (int i = 0; i < OVERHEAD_GRAPH_NODES; i++)
        runtime_launch();
    CALL(cuStreamEndCapture, stream, &captured);
    CALL(cuGraphInstantiateWithFlags, &graph, captured, 0);
    overhead_report("graph node", overhead_microseconds(replay_and_wait, 1) / OVERHEAD_GRAPH_NODES,
                    "us");

    CALL(cuMemAlloc, &large, OVERHEAD_TRANSFER_BYTES);
    overhead_report_gpu_memory(upload, download);
}

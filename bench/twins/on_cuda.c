/* The twins on the CUDA driver API, with NVRTC as their compiler. */
#include "native.h"

#include "harness/harness.h"

#include <cuda.h>
#include <err.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Both libraries return 0 for success. */
#define CHECK(call)                                                                                \
    do {                                                                                           \
        int status = (call);                                                                       \
        if (status)                                                                                \
            errx(EXIT_FAILURE, "error %d from %s", status, #call);                                 \
    } while (0)

const char native_name[] = "native CUDA";

static CUdevice device;
static CUstream streams[NATIVE_STREAMS];
static CUevent start, end;

const char *native_open(const char *model)
{
    static char name[256];
    CHECK(cuInit(0));
    for (int i = 0; i == 0 || (model && strcmp(name, model) != 0); i++) {
        if (cuDeviceGet(&device, i) != CUDA_SUCCESS)
            errx(EXIT_FAILURE, "CUDA has no device '%s'", model ? model : "");
        CHECK(cuDeviceGetName(name, sizeof name, device));
    }
    CUcontext context;
    CHECK(cuDevicePrimaryCtxRetain(&context, device));
    CHECK(cuCtxSetCurrent(context));
    for (int i = 0; i < NATIVE_STREAMS; i++)
        CHECK(cuStreamCreate(&streams[i], CU_STREAM_NON_BLOCKING));
    CHECK(cuEventCreate(&start, CU_EVENT_DEFAULT));
    CHECK(cuEventCreate(&end, CU_EVENT_DEFAULT));
    return name;
}

static char *compile(const char *source)
{
    int major, minor;
    CHECK(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
    CHECK(cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
    char architecture[48];
    snprintf(architecture, sizeof architecture, "-arch=sm_%d%d", major, minor);
    const char *options[] = {architecture, "-default-device", "--pre-include=" OPENCL_C_HEADER,
                             strstr(source, "FP_CONTRACT OFF") ? "-fmad=false" : "-fmad=true"};

    nvrtcProgram program;
    size_t size;
    CHECK(nvrtcCreateProgram(&program, source, NULL, 0, NULL, NULL));
    if (nvrtcCompileProgram(program, sizeof options / sizeof *options, options) != NVRTC_SUCCESS) {
        CHECK(nvrtcGetProgramLogSize(program, &size));
        char *log = allocate(size, 1);
        CHECK(nvrtcGetProgramLog(program, log));
        errx(EXIT_FAILURE, "%s", log);
    }
    CHECK(nvrtcGetCUBINSize(program, &size));
    char *code = allocate(size, 1);
    CHECK(nvrtcGetCUBIN(program, code));
    CHECK(nvrtcDestroyProgram(&program));
    return code;
}

void *native_kernel(const char *source, const char *name)
{
    /* No macro can remove this word, as CUDA's own __global__ expands to it. */
    char *text = strdupa(source);
    for (char *at = text; (at = strstr(at, "global "));)
        memset(at, ' ', strlen("global"));
    char *code = compile(text);
    CUmodule module;
    CUfunction function;
    CHECK(cuModuleLoadData(&module, code));
    CHECK(cuModuleGetFunction(&function, module, name));
    free(code);
    return function;
}

uintptr_t native_buffer(size_t bytes)
{
    CUdeviceptr buffer;
    CHECK(cuMemAlloc(&buffer, bytes));
    return buffer;
}

void *native_pinned(size_t bytes)
{
    void *memory;
    CHECK(cuMemHostAlloc(&memory, bytes, 0));
    return memory;
}

void native_write(int stream, uintptr_t buffer, size_t bytes, const void *data)
{
    CHECK(cuMemcpyHtoDAsync(buffer, data, bytes, streams[stream]));
}

void native_read(int stream, uintptr_t buffer, size_t bytes, void *data)
{
    CHECK(cuMemcpyDtoHAsync(data, buffer, bytes, streams[stream]));
}

void native_launch(int stream, void *kernel, struct native_range range,
                   const struct native_argument *arguments)
{
    void *values[NATIVE_MOST_ARGUMENTS];
    for (int i = 0; arguments[i].value; i++)
        values[i] = arguments[i].value;
    CHECK(cuLaunchKernel(kernel, range.groups[0], range.groups[1], 1, range.group[0],
                         range.group[1], 1, 0, streams[stream], values, NULL));
}

void native_wait(int stream)
{
    CHECK(cuStreamSynchronize(streams[stream]));
}

void native_start_timer(void)
{
    CHECK(cuEventRecord(start, streams[0]));
}

double native_stop_timer(void)
{
    float milliseconds;
    CHECK(cuEventRecord(end, streams[0]));
    CHECK(cuEventSynchronize(end));
    CHECK(cuEventElapsedTime(&milliseconds, start, end));
    return milliseconds / 1e3;
}

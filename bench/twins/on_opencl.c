/* The twins on OpenCL. */
#define CL_TARGET_OPENCL_VERSION 120

#include "native.h"

#include <CL/cl.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 64 }; /* platforms, and devices of each */

/* CHECK is for a call that returns its status, and MAKE for one that stores it in `status`. */
#define CHECK(call) (status = (call), check(#call))
#define MAKE(result, call) ((result) = (call), check(#call))

const char native_name[] = "native OpenCL";

static cl_int status;
static cl_device_id device;
static cl_context context;
static cl_command_queue queues[NATIVE_STREAMS];
static cl_event start;

static void check(const char *call)
{
    if (status != CL_SUCCESS)
        errx(EXIT_FAILURE, "error %d from %s", status, call);
}

static const char *find_device(const char *model)
{
    static char name[256];
    cl_platform_id platforms[MOST] = {0};
    CHECK(clGetPlatformIDs(MOST, platforms, NULL));
    for (int p = 0; p < MOST && platforms[p]; p++) {
        cl_device_id devices[MOST] = {0};
        clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MOST, devices, NULL); /* may have none */
        for (int d = 0; d < MOST && (device = devices[d]); d++) {
            CHECK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
            if (!model || !strcmp(name, model))
                return name;
        }
    }
    errx(EXIT_FAILURE, "OpenCL has no device '%s'", model ? model : "");
}

const char *native_open(const char *model)
{
    const char *name = find_device(model);
    MAKE(context, clCreateContext(NULL, 1, &device, NULL, NULL, &status));
    for (int i = 0; i < NATIVE_STREAMS; i++)
        MAKE(queues[i], clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &status));
    return name;
}

void *native_kernel(const char *source, const char *name)
{
    cl_program program;
    cl_kernel kernel;
    MAKE(program, clCreateProgramWithSource(context, 1, &source, NULL, &status));
    if (clBuildProgram(program, 1, &device, NULL, NULL, NULL) != CL_SUCCESS) {
        static char log[1 << 16];
        CHECK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
        errx(EXIT_FAILURE, "%s", log);
    }
    MAKE(kernel, clCreateKernel(program, name, &status));
    return kernel;
}

uintptr_t native_buffer(size_t bytes)
{
    cl_mem buffer;
    MAKE(buffer, clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, &status));
    return (uintptr_t)buffer;
}

void *native_pinned(size_t bytes)
{
    cl_mem buffer;
    void *memory;
    MAKE(buffer, clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &status));
    MAKE(memory, clEnqueueMapBuffer(queues[0], buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                    bytes, 0, NULL, NULL, &status));
    return memory;
}

void native_write(int stream, uintptr_t buffer, size_t bytes, const void *data)
{
    CHECK(clEnqueueWriteBuffer(queues[stream], (cl_mem)buffer, CL_FALSE, 0, bytes, data, 0, NULL,
                               NULL));
}

void native_read(int stream, uintptr_t buffer, size_t bytes, void *data)
{
    CHECK(clEnqueueReadBuffer(queues[stream], (cl_mem)buffer, CL_FALSE, 0, bytes, data, 0, NULL,
                              NULL));
    CHECK(clFlush(queues[stream]));
}

void native_launch(int stream, void *kernel, struct native_range range,
                   const struct native_argument *arguments)
{
    for (cl_uint i = 0; arguments[i].value; i++)
        CHECK(clSetKernelArg(kernel, i, arguments[i].size, arguments[i].value));
    size_t items[] = {range.groups[0] * range.group[0], range.groups[1] * range.group[1]};
    CHECK(
        clEnqueueNDRangeKernel(queues[stream], kernel, 2, NULL, items, range.group, 0, NULL, NULL));
}

void native_wait(int stream)
{
    CHECK(clFinish(queues[stream]));
}

void native_start_timer(void)
{
    CHECK(clEnqueueMarkerWithWaitList(queues[0], 0, NULL, &start));
    CHECK(clFlush(queues[0])); /* as libaccel does, so that both times include the launch's call */
}

static cl_ulong finish(cl_event event)
{
    cl_ulong time;
    CHECK(clWaitForEvents(1, &event));
    CHECK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL));
    CHECK(clReleaseEvent(event));
    return time;
}

double native_stop_timer(void)
{
    cl_event end;
    CHECK(clEnqueueMarkerWithWaitList(queues[0], 0, NULL, &end));
    cl_ulong last = finish(end);
    return (double)(last - finish(start)) / 1e9;
}

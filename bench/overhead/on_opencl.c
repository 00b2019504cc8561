/* The overhead benchmark on the first device of the first OpenCL platform. */
#include "runtime.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

static cl_context context;
static cl_command_queue queue;
static cl_kernel kernel;
static cl_mem buffer;

static void check(const char *what, cl_int status)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "OpenCL error %d in %s\n", status, what);
        exit(EXIT_FAILURE);
    }
}

#define CALL(function, ...) check(#function, function(__VA_ARGS__))

static void build_kernel(cl_device_id device, const char *name)
{
    cl_int status;
    const char *source = overhead_source;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check("clCreateProgramWithSource", status);
    CALL(clBuildProgram, program, 1, &device, "", NULL, NULL);
    kernel = clCreateKernel(program, name, &status);
    check("clCreateKernel", status);
    CALL(clReleaseProgram, program);
}

void runtime_open(const char *name, const int *values)
{
    cl_platform_id platform;
    cl_device_id device;
    cl_int status;
    CALL(clGetPlatformIDs, 1, &platform, NULL);
    CALL(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check("clCreateContext", status);
    queue = clCreateCommandQueue(context, device, 0, &status);
    check("clCreateCommandQueue", status);
    build_kernel(device, name);
    buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, OVERHEAD_ITEMS * sizeof *values,
                            (void *)values, &status);
    check("clCreateBuffer", status);
}

void runtime_close(void)
{
    CALL(clReleaseMemObject, buffer);
    CALL(clReleaseKernel, kernel);
    CALL(clReleaseCommandQueue, queue);
    CALL(clReleaseContext, context);
}

void runtime_launch(void)
{
    const size_t items = OVERHEAD_ITEMS;
    const cl_int count = OVERHEAD_ITEMS;
    CALL(clSetKernelArg, kernel, 0, sizeof buffer, &buffer);
    CALL(clSetKernelArg, kernel, 1, sizeof count, &count);
    CALL(clEnqueueNDRangeKernel, queue, kernel, 1, NULL, &items, &items, 0, NULL, NULL);
}

void runtime_wait(void)
{
    CALL(clFinish, queue);
}

void runtime_read(int *values)
{
    CALL(clEnqueueReadBuffer, queue, buffer, CL_TRUE, 0, OVERHEAD_ITEMS * sizeof *values, values, 0,
         NULL, NULL);
}

void runtime_cycle_buffer(size_t bytes, size_t touched)
{
    const cl_int pattern = 1;
    cl_int status;
    cl_mem made = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, &status);
    check("clCreateBuffer", status);
    CALL(clEnqueueFillBuffer, queue, made, &pattern, sizeof pattern, 0, touched, 0, NULL, NULL);
    runtime_wait();
    CALL(clReleaseMemObject, made);
}

void runtime_report_more(void)
{
}

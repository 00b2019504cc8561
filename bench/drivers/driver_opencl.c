/* The yardstick's driver on OpenCL. Its "device" is a directory that holds one .icd file. */
#define CL_TARGET_OPENCL_VERSION 120

#include "driver.h"

#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

static cl_device_id device_id;
static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_kernel current;
static cl_mem buffers[DRIVER_MAX_ARGS];
static size_t buffer_bytes[DRIVER_MAX_ARGS];
static char message[1 << 14];

static int fail(const char *why)
{
    snprintf(message, sizeof message, "%s", why);
    return -1;
}

static int check(const char *call, cl_int status)
{
    if (status == CL_SUCCESS)
        return 0;
    snprintf(message, sizeof message, "%s returned %d", call, status);
    return -1;
}

static void release_buffers(void)
{
    for (int i = 0; i < DRIVER_MAX_ARGS; i++) {
        if (buffers[i])
            clReleaseMemObject(buffers[i]);
        buffers[i] = NULL;
    }
}

static void release_kernel(void)
{
    release_buffers();
    if (current)
        clReleaseKernel(current);
    if (program)
        clReleaseProgram(program);
    current = NULL;
    program = NULL;
}

static char *read_text(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return NULL;
    char *text = NULL;
    size_t capacity = 0;
    if (getdelim(&text, &capacity, '\0', file) < 0) {
        free(text);
        text = NULL;
    }
    fclose(file);
    return text;
}

int driver_open(const char *name)
{
    cl_platform_id platform;
    cl_int status;
    if (setenv("OCL_ICD_VENDORS", name, 1))
        return fail("cannot set OCL_ICD_VENDORS");
    if (check("clGetPlatformIDs", clGetPlatformIDs(1, &platform, NULL)) ||
        check("clGetDeviceIDs", clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device_id, NULL)))
        return -1;
    context = clCreateContext(NULL, 1, &device_id, NULL, NULL, &status);
    if (check("clCreateContext", status))
        return -1;
    queue = clCreateCommandQueue(context, device_id, 0, &status);
    return check("clCreateCommandQueue", status);
}

const char *driver_error(void)
{
    return message;
}

int driver_build(const char *path, const char *name)
{
    cl_int status;
    release_kernel();
    char *text = read_text(path);
    if (!text)
        return fail("cannot read the kernel file");
    const char *source = text;
    program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    free(text);
    if (check("clCreateProgramWithSource", status))
        return -1;
    if (check("clBuildProgram", clBuildProgram(program, 1, &device_id, "", NULL, NULL))) {
        clGetProgramBuildInfo(program, device_id, CL_PROGRAM_BUILD_LOG, sizeof message, message,
                              NULL);
        return -1;
    }
    current = clCreateKernel(program, name, &status);
    return check("clCreateKernel", status);
}

static int bind_one(int index, const driver_arg *arg)
{
    cl_int status;
    if (arg->kind != DRIVER_BUFFER)
        return check("clSetKernelArg", clSetKernelArg(current, index, arg->bytes, arg->host));
    buffers[index] = clCreateBuffer(context, CL_MEM_READ_WRITE, arg->bytes, NULL, &status);
    buffer_bytes[index] = arg->bytes;
    if (check("clCreateBuffer", status))
        return -1;
    status = clEnqueueWriteBuffer(queue, buffers[index], CL_TRUE, 0, arg->bytes, arg->host, 0, NULL,
                                  NULL);
    if (check("clEnqueueWriteBuffer", status))
        return -1;
    return check("clSetKernelArg", clSetKernelArg(current, index, sizeof(cl_mem), &buffers[index]));
}

int driver_bind(int count, const driver_arg *args)
{
    if (count > DRIVER_MAX_ARGS)
        return fail("too many arguments");
    release_buffers();
    for (int i = 0; i < count; i++) {
        if (bind_one(i, &args[i]))
            return -1;
    }
    return check("clFinish", clFinish(queue));
}

int driver_run(const size_t items[3], const size_t group[3], int dims)
{
    cl_int status = clEnqueueNDRangeKernel(queue, current, dims, NULL, items,
                                           group[0] ? group : NULL, 0, NULL, NULL);
    if (check("clEnqueueNDRangeKernel", status))
        return -1;
    return check("clFinish", clFinish(queue));
}

int driver_fetch(int index, void *host)
{
    if (index < 0 || index >= DRIVER_MAX_ARGS || !buffers[index])
        return fail("that argument is not a buffer");
    cl_int status = clEnqueueReadBuffer(queue, buffers[index], CL_TRUE, 0, buffer_bytes[index],
                                        host, 0, NULL, NULL);
    return check("clEnqueueReadBuffer", status);
}

void driver_close(void)
{
    release_kernel();
    if (queue)
        clReleaseCommandQueue(queue);
    if (context)
        clReleaseContext(context);
    queue = NULL;
    context = NULL;
}

#include "opencl.h"

static accel_backend_memory memory_of(cl_mem buffer, size_t size)
{
    return (accel_backend_memory){.handle = buffer, .address = (uintptr_t)buffer, .size = size};
}

static void memory_release(void *device, const accel_backend_memory *memory)
{
    (void)device;
    clReleaseMemObject(memory->handle);
}

/* Drivers put off allocating until first use, which is too late for the pool to make room. */
static cl_int make_resident(const struct device *device, cl_mem buffer)
{
    cl_int code = clEnqueueMigrateMemObjects(
        device->queue, 1, &buffer, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, NULL, NULL);
    return code == CL_SUCCESS ? clFinish(device->queue) : code;
}

static accel_status memory_allocate(void *handle, size_t size, accel_backend_memory *out)
{
    const struct device *device = handle;
    cl_int code;
    cl_mem buffer = clCreateBuffer(device->context, CL_MEM_READ_WRITE, size, NULL, &code);
    if (code == CL_SUCCESS && (code = make_resident(device, buffer)) != CL_SUCCESS)
        clReleaseMemObject(buffer);
    *out = memory_of(buffer, size);
    return opencl_check(code, "allocate a buffer");
}

static accel_status memory_wrap(void *handle, uintptr_t native, size_t size,
                                accel_backend_memory *out)
{
    const struct device *device = handle;
    cl_mem buffer = (cl_mem)native;
    cl_context context = NULL;
    size_t actual = 0;
    clGetMemObjectInfo(buffer, CL_MEM_CONTEXT, sizeof context, &context, NULL);
    clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof actual, &actual, NULL);
    if (context != device->context)
        return host->fail(
            ACCEL_ERROR_INVALID_ARGUMENT,
            "the cl_mem is not of the context that accel_device_native() gives for %s",
            device->info->name);
    if (size > actual)
        return host->fail(ACCEL_ERROR_OUT_OF_RANGE, "the cl_mem has %zu bytes, not %zu", actual,
                          size);
    *out = memory_of(buffer, size);
    return opencl_check(clRetainMemObject(buffer), "retain the cl_mem");
}

static accel_status memory_view(void *device, const accel_backend_memory *memory, size_t offset,
                                size_t size, accel_backend_memory *out)
{
    (void)device;
    /* Sub-buffers do not nest, and a wrapped cl_mem may be one. */
    cl_mem parent = NULL;
    size_t base = 0;
    clGetMemObjectInfo(memory->handle, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof parent, &parent, NULL);
    if (parent)
        clGetMemObjectInfo(memory->handle, CL_MEM_OFFSET, sizeof base, &base, NULL);

    cl_int code;
    cl_mem view =
        clCreateSubBuffer(parent ? parent : memory->handle, 0, CL_BUFFER_CREATE_TYPE_REGION,
                          &(cl_buffer_region){base + offset, size}, &code);
    *out = memory_of(view, size);
    return opencl_check(code, "make a view");
}

static accel_status memory_pin(void *handle, size_t size, accel_backend_memory *out)
{
    const struct device *device = handle;
    cl_int code;
    cl_mem buffer = clCreateBuffer(device->context, CL_MEM_ALLOC_HOST_PTR, size, NULL, &code);
    if (code == CL_SUCCESS) {
        void *data = clEnqueueMapBuffer(device->queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                        0, size, 0, NULL, NULL, &code);
        *out = (accel_backend_memory){.handle = buffer, .address = (uintptr_t)data, .size = size};
        if (code != CL_SUCCESS)
            clReleaseMemObject(buffer);
    }
    return opencl_check(code, "allocate pinned memory");
}

static void memory_unpin(void *handle, const accel_backend_memory *memory)
{
    const struct device *device = handle;
    clEnqueueUnmapMemObject(device->queue, memory->handle, (void *)(uintptr_t)memory->address, 0,
                            NULL, NULL);
    clFinish(device->queue);
    clReleaseMemObject(memory->handle);
}

const accel_backend_memory_ops memory_ops = {
    .allocate = memory_allocate,
    .free = memory_release,
    .wrap = memory_wrap,
    .view = memory_view,
    .unwrap = memory_release,
    .pin = memory_pin,
    .unpin = memory_unpin,
};

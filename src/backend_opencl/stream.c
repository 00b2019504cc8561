/* Streams, which are in-order command queues, and events. */
#include "opencl.h"

#include <stdlib.h>

/* Takes over one reference to `queue`. */
static accel_status stream_adopt(const struct device *device, cl_command_queue queue, void **out)
{
    struct stream *stream = malloc(sizeof *stream);
    if (!stream) {
        clReleaseCommandQueue(queue);
        return opencl_out_of_memory();
    }
    *stream = (struct stream){.device = device, .queue = queue, .suspects = SUSPECTS_INITIALIZER};
    *out = stream;
    return ACCEL_OK;
}

static accel_status stream_create(void *handle, void **out)
{
    const struct device *device = handle;
    cl_int code;
    cl_command_queue queue =
        clCreateCommandQueue(device->context, device->id, CL_QUEUE_PROFILING_ENABLE, &code);
    return code == CL_SUCCESS ? stream_adopt(device, queue, out)
                              : opencl_check(code, "create a stream");
}

static accel_status stream_wrap(void *handle, uintptr_t native, void **out)
{
    const struct device *device = handle;
    cl_command_queue queue = (cl_command_queue)native;
    cl_context context = NULL;
    cl_command_queue_properties properties = 0;
    clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof context, &context, NULL);
    clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    if (context != device->context)
        return host->fail(
            ACCEL_ERROR_INVALID_ARGUMENT,
            "the cl_command_queue is not of the context that accel_device_native() gives for %s",
            device->info->name);
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return host->fail(ACCEL_ERROR_INVALID_ARGUMENT,
                          "the cl_command_queue runs out of order, which a stream must not");
    clRetainCommandQueue(queue);
    return stream_adopt(device, queue, out);
}

static uintptr_t stream_native(void *handle)
{
    const struct stream *stream = handle;
    return (uintptr_t)stream->queue;
}

static void stream_destroy(void *handle)
{
    struct stream *stream = handle;
    clReleaseCommandQueue(stream->queue);
    free(stream);
}

static accel_status stream_wait(void *handle)
{
    struct stream *stream = handle;
    uint64_t wait = suspects_begin_wait(&stream->suspects);
    cl_int code = clFinish(stream->queue);
    if (code == CL_SUCCESS) {
        suspects_acquit(&stream->suspects, wait);
        return ACCEL_OK;
    }
    char names[512] = "";
    suspects_list(&stream->suspects, names, sizeof names);
    if (!*names)
        return opencl_check(code, "finish the stream's work");
    return host->fail(ACCEL_ERROR_KERNEL, "kernel %s faulted: the OpenCL driver reports error %d",
                      names, code);
}

static accel_status event_join(void *handle, void *event)
{
    const struct stream *stream = handle;
    cl_event awaited = event;
    return opencl_check(clEnqueueBarrierWithWaitList(stream->queue, 1, &awaited, NULL),
                        "make a stream wait");
}

static accel_status gate_close(void *handle, void **gate)
{
    const struct stream *stream = handle;
    cl_context context = NULL;
    clGetCommandQueueInfo(stream->queue, CL_QUEUE_CONTEXT, sizeof context, &context, NULL);
    cl_int code;
    *gate = clCreateUserEvent(context, &code);
    if (code != CL_SUCCESS)
        return opencl_check(code, "hold back a stream");
    accel_status status = event_join(handle, *gate);
    if (status != ACCEL_OK)
        clReleaseEvent(*gate);
    return status;
}

static void gate_open(void *gate)
{
    clSetUserEventStatus(gate, CL_COMPLETE);
    clReleaseEvent(gate);
}

const accel_backend_stream_ops stream_ops = {
    .create = stream_create,
    .destroy = stream_destroy,
    .launch = stream_launch,
    .copy = stream_copy,
    .fill = stream_fill,
    .wait = stream_wait,
    .gate_close = gate_close,
    .gate_open = gate_open,
    .wrap = stream_wrap,
    .native = stream_native,
};

static accel_status event_record(void *handle, bool timed, void **out)
{
    (void)timed;
    const struct stream *stream = handle;
    cl_event event;
    cl_int code = clEnqueueMarkerWithWaitList(stream->queue, 0, NULL, &event);
    if (code == CL_SUCCESS) {
        clFlush(stream->queue);
        *out = event;
    }
    return opencl_check(code, "record an event");
}

static void event_destroy(void *event)
{
    clReleaseEvent(event);
}

static accel_status event_query(void *event, bool *done)
{
    cl_int state = CL_COMPLETE;
    cl_int code =
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    *done = state <= CL_COMPLETE;
    return opencl_check(state < 0 ? state : code, "finish the work before an event");
}

static accel_status event_wait(void *event)
{
    cl_event awaited = event;
    return opencl_check(clWaitForEvents(1, &awaited), "finish the work before an event");
}

static accel_status event_elapsed(void *start, void *end, double *seconds)
{
    cl_ulong from = 0, to = 0;
    cl_int code =
        clGetEventProfilingInfo(start, CL_PROFILING_COMMAND_END, sizeof from, &from, NULL);
    if (code == CL_SUCCESS)
        code = clGetEventProfilingInfo(end, CL_PROFILING_COMMAND_END, sizeof to, &to, NULL);
    *seconds = (double)(int64_t)(to - from) * 1e-9;
    return opencl_check(code, "time events (a wrapped queue needs CL_QUEUE_PROFILING_ENABLE)");
}

const accel_backend_event_ops event_ops = {
    .record = event_record,
    .destroy = event_destroy,
    .query = event_query,
    .wait = event_wait,
    .join = event_join,
    .elapsed = event_elapsed,
};

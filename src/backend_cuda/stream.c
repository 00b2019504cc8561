/* Streams and events. */
#include "backend.h"

#include <stdlib.h>

struct event {
    struct device *device;
    CUevent handle;
    bool timed;
    struct event *next; /* among the spare ones */
};

static accel_status stream_add(struct device *device, CUstream handle, bool wrapped, void **out)
{
    struct stream *stream = malloc(sizeof *stream);
    if (!stream)
        return cuda_out_of_memory();
    pthread_mutex_lock(&device->lock);
    *stream = (struct stream){
        .device = device,
        .handle = handle,
        .wrapped = wrapped,
        .next = device->streams,
        .suspects = SUSPECTS_INITIALIZER,
        .bounce_lock = PTHREAD_MUTEX_INITIALIZER,
        .closing_lock = PTHREAD_MUTEX_INITIALIZER,
    };
    device->streams = stream;
    pthread_mutex_unlock(&device->lock);
    *out = stream;
    return ACCEL_OK;
}

static accel_status stream_create(void *device, void **out)
{
    USE_CONTEXT(device);
    CUstream handle;
    CUresult result = driver.cuStreamCreate(&handle, CU_STREAM_NON_BLOCKING);
    if (result != CUDA_SUCCESS)
        return cuda_fail(device, result, "create a stream");
    accel_status status = stream_add(device, handle, false, out);
    if (status != ACCEL_OK)
        driver.cuStreamDestroy(handle);
    return status;
}

static accel_status stream_wrap(void *handle, uintptr_t native, void **out)
{
    struct device *device = handle;
    USE_CONTEXT(device);
    CUcontext context = NULL;
    driver.cuStreamGetCtx((CUstream)native, &context);
    if (context != device->context)
        return host->fail(ACCEL_ERROR_INVALID_ARGUMENT,
                          "the CUstream is not of the primary context of %s", device->info->name);
    return stream_add(device, (CUstream)native, true, out);
}

static uintptr_t stream_native(void *handle)
{
    const struct stream *stream = handle;
    return (uintptr_t)stream->handle;
}

static void stream_destroy(void *handle)
{
    struct stream *stream = handle;
    struct device *device = stream->device;
    pthread_mutex_lock(&device->lock);
    struct stream **link = &device->streams;
    while (*link != stream)
        link = &(*link)->next;
    *link = stream->next;
    pthread_mutex_unlock(&device->lock);

    USE_CONTEXT(device);
    if (!stream->wrapped)
        driver.cuStreamDestroy(stream->handle);
    resource_release(device, RESOURCE_PINNED, stream->bounce);
    resource_release(device, RESOURCE_PINNED, (void *)stream->gates_passed);
    free(stream);
}

static accel_status stream_wait(void *handle)
{
    struct stream *stream = handle;
    USE_CONTEXT(stream->device);
    uint64_t wait = suspects_begin_wait(&stream->suspects);
    CUresult result = driver.cuStreamSynchronize(stream->handle);
    if (result == CUDA_SUCCESS)
        suspects_acquit(&stream->suspects, wait);
    return cuda_check(stream->device, result, "finish the stream's work");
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

/* It is kept for reuse. Destroying it takes the driver's lock, which the host program may hold
 * while it waits for the very gate that the caller is about to open. */
static void event_destroy(void *handle)
{
    struct event *event = handle;
    struct device *device = event->device;
    pthread_mutex_lock(&device->lock);
    event->next = device->spare_events[event->timed];
    device->spare_events[event->timed] = event;
    pthread_mutex_unlock(&device->lock);
}

void spare_events_destroy(struct device *device)
{
    for (unsigned timed = 0; timed < 2; timed++) {
        for (struct event *event; (event = device->spare_events[timed]); free(event)) {
            device->spare_events[timed] = event->next;
            driver.cuEventDestroy(event->handle);
        }
    }
}

static CUresult event_create(struct device *device, bool timed, struct event **out)
{
    pthread_mutex_lock(&device->lock);
    if ((*out = device->spare_events[timed]))
        device->spare_events[timed] = (*out)->next;
    pthread_mutex_unlock(&device->lock);
    if (*out)
        return CUDA_SUCCESS;

    if (!(*out = malloc(sizeof **out)))
        return CUDA_ERROR_OUT_OF_MEMORY;
    **out = (struct event){.device = device, .timed = timed};
    CUresult result =
        driver.cuEventCreate(&(*out)->handle, timed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING);
    if (result != CUDA_SUCCESS)
        free(*out);
    return result;
}

static accel_status event_record(void *handle, bool timed, void **out)
{
    struct stream *stream = handle;
    USE_CONTEXT(stream->device);
    struct event *event;
    CUresult result = event_create(stream->device, timed, &event);
    if (result == CUDA_SUCCESS &&
        (result = driver.cuEventRecord(event->handle, stream->handle)) != CUDA_SUCCESS)
        event_destroy(event);
    if (result == CUDA_SUCCESS)
        *out = event;
    return cuda_check(stream->device, result, "record an event");
}

static accel_status event_query(void *handle, bool *done)
{
    const struct event *event = handle;
    USE_CONTEXT(event->device);
    CUresult result = driver.cuEventQuery(event->handle);
    *done = result != CUDA_ERROR_NOT_READY;
    return *done ? cuda_check(event->device, result, "query an event") : ACCEL_OK;
}

static accel_status event_wait(void *handle)
{
    const struct event *event = handle;
    USE_CONTEXT(event->device);
    return cuda_check(event->device, driver.cuEventSynchronize(event->handle), "wait for an event");
}

static accel_status event_join(void *stream_handle, void *event_handle)
{
    const struct stream *stream = stream_handle;
    const struct event *event = event_handle;
    USE_CONTEXT(stream->device);
    return cuda_check(stream->device, driver.cuStreamWaitEvent(stream->handle, event->handle, 0),
                      "make a stream wait");
}

static accel_status event_elapsed(void *start_handle, void *end_handle, double *seconds)
{
    const struct event *start = start_handle, *end = end_handle;
    USE_CONTEXT(start->device);
    float milliseconds = 0;
    CUresult result = driver.cuEventElapsedTime(&milliseconds, start->handle, end->handle);
    *seconds = milliseconds * 1e-3;
    return cuda_check(start->device, result, "time events");
}

const accel_backend_event_ops event_ops = {
    .record = event_record,
    .destroy = event_destroy,
    .query = event_query,
    .wait = event_wait,
    .join = event_join,
    .elapsed = event_elapsed,
};

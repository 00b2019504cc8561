#include "core/stream.h"

#include <stdlib.h>

struct accel_event {
    references references;
    accel_device *device;
    void *handle;
};

accel_status accel_event_record(accel_stream *stream, accel_event **out)
{
    TRACE_CALL();
    accel_status status = require_out(stream, "stream", out);
    if (status == ACCEL_OK)
        status = stream_require_live(stream, "an event");
    if (status != ACCEL_OK)
        return status;
    accel_event *event = malloc(sizeof *event);
    if (!event)
        return error_no_memory();
    status = stream->device->backend->event.record(stream->handle, true, &event->handle);
    stream_count_work(stream);
    if (status != ACCEL_OK) {
        free(event);
        return status;
    }
    atomic_init(&event->references, 1);
    event->device = accel_device_retain(stream->device);
    *out = event;
    return ACCEL_OK;
}

accel_event *accel_event_retain(accel_event *event)
{
    if (event)
        reference_add(&event->references);
    return event;
}

void accel_event_release(accel_event *event)
{
    TRACE_CALL();
    if (!event || !reference_drop(&event->references))
        return;
    event->device->backend->event.destroy(event->handle);
    accel_device_release(event->device);
    free(event);
}

accel_status accel_event_query(accel_event *event, bool *done)
{
    TRACE_CALL();
    accel_status status = require(done, "done");
    if (status != ACCEL_OK)
        return status;
    *done = false;
    status = require(event, "event");
    if (status != ACCEL_OK)
        return status;
    status = event->device->backend->event.query(event->handle, done);
    if (tracing && *done)
        trace_device_collect(event->device);
    return status;
}

accel_status accel_event_wait(accel_event *event)
{
    TRACE_CALL();
    accel_status status = require(event, "event");
    if (status != ACCEL_OK)
        return status;
    status = event->device->backend->event.wait(event->handle);
    if (tracing)
        trace_device_collect(event->device);
    return status;
}

accel_status accel_event_elapsed(accel_event *start, accel_event *end, double *seconds)
{
    TRACE_CALL();
    accel_status status = require(seconds, "seconds");
    if (status == ACCEL_OK)
        status = accel_event_wait(start);
    if (status == ACCEL_OK)
        status = accel_event_wait(end);
    if (status != ACCEL_OK)
        return status;
    if (start->device != end->device)
        return error_set(ACCEL_ERROR_INVALID_ARGUMENT,
                         "events on %s and %s have no clock in common", start->device->info->name,
                         end->device->info->name);
    return start->device->backend->event.elapsed(start->handle, end->handle, seconds);
}

/* A failure before the event belongs to the event's own stream. */
static void wait_for_foreign_event(accel_status status, void *event)
{
    (void)status;
    accel_event_wait(event);
    accel_event_release(event);
}

accel_status accel_stream_wait_event(accel_stream *stream, accel_event *event)
{
    TRACE_CALL();
    accel_status status = stream_require_live(stream, "a wait for an event");
    if (status == ACCEL_OK)
        status = require(event, "event");
    if (status != ACCEL_OK)
        return status;
    if (event->device == stream->device) {
        status = stream->device->backend->event.join(stream->handle, event->handle);
        stream_count_work(stream);
        return status;
    }
    status = accel_stream_callback(stream, wait_for_foreign_event, accel_event_retain(event));
    if (status != ACCEL_OK)
        accel_event_release(event);
    return status;
}

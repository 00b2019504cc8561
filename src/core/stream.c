#include "core/stream.h"

#include "core/buffer.h"
#include "core/graph.h"
#include "core/program.h"

#include <stdlib.h>

accel_status stream_open(accel_device *device, const uintptr_t *native, accel_stream **out)
{
    const accel_backend_stream_ops *ops = &device->backend->stream;
    accel_stream *stream = calloc(1, sizeof *stream);
    if (!stream)
        return error_no_memory();
    accel_status status = native ? ops->wrap(device->handle, *native, &stream->handle)
                                 : ops->create(device->handle, &stream->handle);
    if (status != ACCEL_OK) {
        free(stream);
        return status;
    }
    stream->references = 1;
    stream->holds = 1;
    stream->device = device;
    stream->shared = native != NULL;
    pthread_mutex_init(&stream->lock, NULL);
    TAILQ_INIT(&stream->markers);

    pthread_mutex_lock(&device->stream_lock);
    stream->bit = (stream_set)1 << device->streams_made++ % 64;
    TAILQ_INSERT_TAIL(&device->streams, stream, link);
    pthread_mutex_unlock(&device->stream_lock);
    *out = stream;
    return ACCEL_OK;
}

static void stream_destroy(accel_stream *stream)
{
    char *saved = error_save();
    stream->shared = false;
    failure_keep(&stream->device->failure, stream_finish(stream));
    retire_collect_stream(stream);
    callback_queue_destroy(stream->callbacks);
    trace_stream_destroy(stream);
    stream->device->backend->stream.destroy(stream->handle);
    pthread_mutex_destroy(&stream->lock);
    free(stream);
    error_restore(saved);
}

static bool stream_unhold_locked(accel_stream *stream)
{
    if (--stream->holds)
        return false;
    TAILQ_REMOVE(&stream->device->streams, stream, link);
    return true;
}

void stream_unhold(accel_stream *stream)
{
    pthread_mutex_t *lock = &stream->device->stream_lock;
    pthread_mutex_lock(lock);
    bool last = stream_unhold_locked(stream);
    pthread_mutex_unlock(lock);
    if (last)
        stream_destroy(stream);
}

static bool stream_is_busy(const accel_stream *stream)
{
    return stream_has_work(stream) || stream->failure.kept || stream->marker_count;
}

accel_stream *stream_next_busy(accel_device *device, accel_stream *previous, stream_set set)
{
    pthread_mutex_lock(&device->stream_lock);
    accel_stream *next = previous ? TAILQ_NEXT(previous, link) : TAILQ_FIRST(&device->streams);
    while (next && !((next->bit & set) && stream_is_busy(next)))
        next = TAILQ_NEXT(next, link);
    if (next)
        next->holds++;
    bool last = previous && stream_unhold_locked(previous);
    pthread_mutex_unlock(&device->stream_lock);
    if (last)
        stream_destroy(previous);
    return next;
}

accel_status stream_finish(accel_stream *stream)
{
    if (stream == callback_stream())
        return error_set(ACCEL_ERROR_INVALID_ARGUMENT,
                         "a callback cannot wait for its own stream, which is waiting for it");
    uint64_t submitted = stream->submitted, waited = stream->waited;
    if (waited < submitted || stream->shared) {
        failure_keep(&stream->failure, stream->device->backend->stream.wait(stream->handle));
        (void)atomic_load(&stream->callbacks_run);
        if (tracing)
            trace_stream_collect(stream);
        while (waited < submitted &&
               !atomic_compare_exchange_weak(&stream->waited, &waited, submitted))
            continue;
    }
    return failure_take(&stream->failure);
}

accel_status stream_resolve(accel_device *device, const char *what, accel_stream **stream)
{
    if (!*stream)
        *stream = device->default_stream;
    if ((*stream)->device != device)
        return error_set(ACCEL_ERROR_INVALID_ARGUMENT, "the %s is on %s, but the stream is on %s",
                         what, device->info->name, (*stream)->device->info->name);
    return ACCEL_OK;
}

accel_status stream_require_live(const accel_stream *stream, const char *action)
{
    accel_status status = require(stream, "stream");
    if (status == ACCEL_OK && stream->recording)
        return error_set(ACCEL_ERROR_INVALID_ARGUMENT,
                         "the stream is recording a graph, which cannot hold %s", action);
    return status;
}

accel_status stream_queue(accel_stream *stream, const accel_backend_command *command)
{
    const accel_backend_stream_ops *ops = &stream->device->backend->stream;
    struct trace_span *span = tracing ? trace_span_begin(stream, command) : NULL;
    accel_status status;
    switch (command->kind) {
    case ACCEL_COMMAND_LAUNCH: status = ops->launch(stream->handle, &command->launch); break;
    case ACCEL_COMMAND_COPY: status = ops->copy(stream->handle, &command->copy); break;
    default: status = ops->fill(stream->handle, &command->fill);
    }
    if (span)
        trace_span_end(stream, span, status);
    return status;
}

accel_status stream_dispatch(accel_stream *stream, struct work *work)
{
    accel_status status = work->command.kind == ACCEL_COMMAND_LAUNCH
                              ? kernel_choose_variant(work->kernel, &work->command.launch)
                              : ACCEL_OK;
    if (status == ACCEL_OK)
        status = stream_queue(stream, &work->command);
    stream_count_work(stream);
    return status;
}

accel_status stream_submit(accel_stream *stream, struct work *work)
{
    accel_status status = ACCEL_OK;
    if (stream->recording && graph_record(stream, work, &status))
        return status;
    status = buffers_use(work->buffers, work->buffer_count, stream);
    return status == ACCEL_OK ? stream_dispatch(stream, work) : status;
}

static accel_status stream_create(accel_device *device, const uintptr_t *native, accel_stream **out)
{
    accel_status status = require_out(device, "device", out);
    if (status != ACCEL_OK)
        return status;
    if (native && !device->backend->stream.wrap)
        return error_set(ACCEL_ERROR_UNSUPPORTED, "%s has no native streams", device->info->name);
    retire_collect(device);
    status = stream_open(device, native, out);
    if (status == ACCEL_OK)
        accel_device_retain(device);
    return status;
}

accel_status accel_stream_create(accel_device *device, accel_stream **out)
{
    TRACE_CALL();
    return stream_create(device, NULL, out);
}

accel_status accel_stream_wrap(accel_device *device, uintptr_t native, accel_stream **out)
{
    TRACE_CALL();
    return stream_create(device, &native, out);
}

accel_status accel_stream_native(accel_stream *stream, uintptr_t *out)
{
    TRACE_CALL();
    accel_status status = require_out(stream, "stream", out);
    if (status != ACCEL_OK)
        return status;
    const accel_device *device = stream->device;
    if (!device->backend->stream.native)
        return error_set(ACCEL_ERROR_UNSUPPORTED, "%s has no native streams", device->info->name);
    stream->shared = true;
    *out = device->backend->stream.native(stream->handle);
    return ACCEL_OK;
}

accel_stream *accel_stream_retain(accel_stream *stream)
{
    if (stream)
        reference_add(stream == stream->device->default_stream ? &stream->device->references
                                                               : &stream->references);
    return stream;
}

static void stream_retired(accel_device *device, void *stream)
{
    (void)device;
    stream_unhold(stream);
}

void accel_stream_release(accel_stream *stream)
{
    TRACE_CALL();
    if (!stream)
        return;
    accel_device *device = stream->device;
    if (stream != device->default_stream) {
        if (!reference_drop(&stream->references))
            return;
        accel_graph_release(atomic_exchange(&stream->recording, NULL));
        retire(device, stream->bit, &stream->retirement, stream_retired, stream);
    }
    accel_device_release(device);
}

accel_device *accel_stream_device(const accel_stream *stream)
{
    return stream ? stream->device : NULL;
}

accel_status accel_stream_wait(accel_stream *stream)
{
    TRACE_CALL();
    accel_status status = stream_require_live(stream, "a wait");
    if (status != ACCEL_OK)
        return status;
    status = stream_finish(stream);
    retire_collect_stream(stream);
    return status;
}

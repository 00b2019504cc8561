/* Traces device work on every back end alike: a timed event goes before and after each command,
 * and is read once it has completed. Nothing here waits for the user's work. */
#include "common/arithmetic.h"
#include "core/stream.h"
#include "core/trace.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_STREAM_TRACK = 1 << 30, /* above every thread's id */
    SPANS_PER_COLLECTION = 128,
    ANCHOR_TRIES = 3,
    /* Clocks drift apart, and CUDA gives a time between events in single precision. */
    ANCHOR_LIFE = SECOND,
};

struct trace_span {
    STAILQ_ENTRY(trace_span) link;
    void *start, *end; /* events */
    const char *category;
    uint64_t bytes;
    size_t name_length;
    char name[]; /* a copy, since the program may be gone when the work is */
};

/* An event whose time on the host's clock is known. */
struct anchor {
    void *event;
    uint64_t time;
};

struct stream_trace {
    uint64_t track;
    atomic_size_t span_count; /* ever begun */
    pthread_mutex_t lock;     /* guards the rest */
    STAILQ_HEAD(, trace_span) spans;
    struct anchor anchor;
    uint64_t last_end;
};

/* Records on a stream that waits behind no kernel. The quickest try brackets the event best. */
static struct anchor anchor_create(const accel_device *device)
{
    const accel_backend_event_ops *ops = &device->backend->event;
    struct anchor best = {0};
    uint64_t quickest = UINT64_MAX;
    for (int i = 0; i < ANCHOR_TRIES; i++) {
        void *event;
        uint64_t before = clock_now();
        if (ops->record(device->setup_stream->handle, true, &event) != ACCEL_OK)
            break;
        bool completed = ops->wait(event) == ACCEL_OK;
        uint64_t taken = clock_now() - before;
        void *loser = event;
        if (completed && taken < quickest) {
            loser = best.event;
            best = (struct anchor){event, before + taken / 2};
            quickest = taken;
        }
        if (loser)
            ops->destroy(loser);
    }
    return best;
}

static struct stream_trace *stream_trace_create(accel_stream *stream)
{
    static atomic_size_t created;
    const accel_device *device = stream->device;
    struct stream_trace *trace = malloc(sizeof *trace), *first = NULL;
    if (!trace)
        return NULL;
    size_t number = created++;
    *trace = (struct stream_trace){.track = FIRST_STREAM_TRACK + number,
                                   .lock = PTHREAD_MUTEX_INITIALIZER,
                                   .spans = STAILQ_HEAD_INITIALIZER(trace->spans)};
    if (!atomic_compare_exchange_strong(&stream->trace, &first, trace)) {
        free(trace);
        return first;
    }
    char name[128];
    snprintf(name, sizeof name, "%s %sstream %zu", device->info->name,
             stream == device->default_stream ? "default "
             : stream == device->setup_stream ? "setup "
                                              : "",
             number);
    trace_file_name_track(trace->track, name);
    return trace;
}

static void span_free(const accel_device *device, struct trace_span *span)
{
    device->backend->event.destroy(span->start);
    if (span->end)
        device->backend->event.destroy(span->end);
    free(span);
}

static void span_write(const accel_device *device, struct stream_trace *trace,
                       const struct trace_span *span)
{
    const accel_backend_event_ops *ops = &device->backend->event;
    double since_anchor, seconds;
    if (ops->elapsed(span->start, span->end, &seconds) != ACCEL_OK || !trace->anchor.event ||
        ops->elapsed(trace->anchor.event, span->start, &since_anchor) != ACCEL_OK)
        return;
    /* Viewers drop slices that overlap, as rounding or a new anchor could make them. */
    uint64_t start =
        larger(trace->anchor.time + (uint64_t)(int64_t)(since_anchor * SECOND), trace->last_end);
    trace->last_end = start + (seconds > 0 ? (uint64_t)(seconds * SECOND) : 0);
    trace_file_add(&(struct trace_slice){span->category, span->name, span->name_length,
                                         trace->track, start, trace->last_end, span->bytes,
                                         device->info->name});
}

void trace_stream_collect(accel_stream *stream)
{
    struct stream_trace *trace = stream->trace;
    if (!trace)
        return;
    const accel_device *device = stream->device;
    char *saved = error_save();
    pthread_mutex_lock(&trace->lock);
    if (!STAILQ_EMPTY(&trace->spans) &&
        (!trace->anchor.event || clock_now() > trace->anchor.time + ANCHOR_LIFE)) {
        if (trace->anchor.event)
            device->backend->event.destroy(trace->anchor.event);
        trace->anchor = anchor_create(device);
    }
    for (struct trace_span *span; (span = STAILQ_FIRST(&trace->spans));) {
        bool done = false;
        if (device->backend->event.query(span->end, &done) == ACCEL_OK && !done)
            break;
        STAILQ_REMOVE_HEAD(&trace->spans, link);
        if (done)
            span_write(device, trace, span);
        span_free(device, span);
    }
    pthread_mutex_unlock(&trace->lock);
    error_restore(saved);
}

void trace_device_collect(accel_device *device)
{
    for (accel_stream *stream = NULL; (stream = stream_next_busy(device, stream, ALL_STREAMS));)
        trace_stream_collect(stream);
}

void trace_stream_destroy(accel_stream *stream)
{
    struct stream_trace *trace = stream->trace;
    if (!trace)
        return;
    trace_stream_collect(stream);
    if (trace->anchor.event)
        stream->device->backend->event.destroy(trace->anchor.event);
    free(trace);
}

static struct trace_slice describe(const accel_backend_command *command)
{
    if (command->kind == ACCEL_COMMAND_LAUNCH)
        return (struct trace_slice){.category = "kernel",
                                    .name = command->launch.kernel->info.name};
    if (command->kind == ACCEL_COMMAND_FILL)
        return (struct trace_slice){
            .category = "copy", .name = "fill", .bytes = command->fill.size};
    const accel_backend_copy *copy = &command->copy;
    return (struct trace_slice){.category = "copy",
                                .name = !copy->from.memory ? "host to device"
                                        : !copy->to.memory ? "device to host"
                                                           : "device to device",
                                .bytes = copy->size[0] * copy->size[1] * copy->size[2]};
}

struct trace_span *trace_span_begin(accel_stream *stream, const accel_backend_command *command)
{
    struct stream_trace *trace = stream->trace ? stream->trace : stream_trace_create(stream);
    if (!trace)
        return NULL;
    if (++trace->span_count % SPANS_PER_COLLECTION == 0)
        trace_stream_collect(stream);
    const struct trace_slice slice = describe(command);
    size_t length = strlen(slice.name);
    struct trace_span *span = malloc(sizeof *span + length);
    if (!span)
        return NULL;
    *span = (struct trace_span){
        .category = slice.category, .bytes = slice.bytes, .name_length = length};
    memcpy(span->name, slice.name, length);
    if (stream->device->backend->event.record(stream->handle, true, &span->start) == ACCEL_OK)
        return span;
    free(span);
    return NULL;
}

void trace_span_end(accel_stream *stream, struct trace_span *span, accel_status status)
{
    if (status != ACCEL_OK ||
        stream->device->backend->event.record(stream->handle, true, &span->end) != ACCEL_OK) {
        span->end = NULL;
        span_free(stream->device, span);
        return;
    }
    struct stream_trace *trace = stream->trace;
    pthread_mutex_lock(&trace->lock);
    STAILQ_INSERT_TAIL(&trace->spans, span, link);
    pthread_mutex_unlock(&trace->lock);
}

#ifndef ACCEL_CORE_STREAM_H
#define ACCEL_CORE_STREAM_H

#include "core/device.h"

struct accel_stream {
    references references; /* the user's; the default stream uses its device's instead */
    accel_device *device;
    void *handle;
    stream_set bit;
    atomic_bool shared; /* others may queue work on the native stream */

    /* The calls that queued work, and how many of them a wait has covered. */
    _Atomic uint64_t submitted;
    _Atomic uint64_t waited;
    _Atomic uint64_t callbacks_run;
    struct failure failure; /* of work that the core did for the stream */
    struct stream_trace *_Atomic trace;

    /* These two are under device->stream_lock. The last hold destroys the stream. */
    TAILQ_ENTRY(accel_stream) link;
    size_t holds;

    pthread_mutex_t lock; /* for what follows */
    TAILQ_HEAD(, marker) markers;
    atomic_size_t marker_count;
    accel_graph *_Atomic recording;
    struct callback_queue *callbacks;
    struct retirement retirement;
};

/* Adds a stream with one hold to the device. `native` is NULL, or the stream to wrap. */
accel_status stream_open(accel_device *device, const uintptr_t *native, accel_stream **out);
void stream_unhold(accel_stream *stream);

/* Walks the streams in `set` that have work, markers or a failure, holding each in turn. Start from
 * NULL, and go on until the result is NULL. */
accel_stream *stream_next_busy(accel_device *device, accel_stream *previous, stream_set set);

/* To follow every call that queues work, even one that failed. Returns that call's number. */
static inline uint64_t stream_count_work(accel_stream *stream)
{
    return atomic_fetch_add(&stream->submitted, 1) + 1;
}

static inline bool stream_has_work(const accel_stream *stream)
{
    return stream->waited < stream->submitted || stream->shared;
}

/* Waits for the stream, whether or not it is recording. */
accel_status stream_finish(accel_stream *stream);

/* Replaces NULL with the default stream, and refuses a stream of another device. */
accel_status stream_resolve(accel_device *device, const char *what, accel_stream **stream);
/* Refuses NULL, and a stream that is recording a graph, which cannot hold `action`. */
accel_status stream_require_live(const accel_stream *stream, const char *action);

/* A command, and the handles that it uses. */
struct work {
    accel_backend_command command;
    accel_kernel *kernel;
    accel_pinned *pinned;
    accel_buffer *const *buffers; /* none is empty, and all are on the stream's device */
    size_t buffer_count;
};

/* Hands a command to the back end. The caller counts it. */
accel_status stream_queue(accel_stream *stream, const accel_backend_command *command);
/* Queues the work, or adds it to the graph that the stream is recording. */
accel_status stream_submit(accel_stream *stream, struct work *work);
/* Queues it, given that its buffers are marked as used. */
accel_status stream_dispatch(accel_stream *stream, struct work *work);

/* The stream whose callback this thread is running, or NULL. */
accel_stream *callback_stream(void);
void callback_queue_destroy(struct callback_queue *queue);

#endif

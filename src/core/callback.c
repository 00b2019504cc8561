/* Callbacks run on a thread of the stream's own, not a driver's, so that they may call anything.
 * Each waits for an event, and a gate just behind that event holds the stream meanwhile. */
#include "common/thread.h"
#include "core/stream.h"

#include <stdlib.h>
#include <string.h>

struct call {
    STAILQ_ENTRY(call) link;
    accel_callback *callback;
    void *data;
    void *event;
    void *gate;
};

struct callback_queue {
    accel_stream *stream;
    pthread_t thread;
    pthread_mutex_t placing; /* not `lock`: a driver whose queue is full waits for a gate to open */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    STAILQ_HEAD(, call) calls;
    bool closing;
};

static _Thread_local accel_stream *current_stream;

accel_stream *callback_stream(void)
{
    return current_stream;
}

static struct call *next_call(struct callback_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    while (STAILQ_EMPTY(&queue->calls) && !queue->closing)
        pthread_cond_wait(&queue->changed, &queue->lock);
    struct call *call = STAILQ_FIRST(&queue->calls);
    if (call)
        STAILQ_REMOVE_HEAD(&queue->calls, link);
    pthread_mutex_unlock(&queue->lock);
    return call;
}

static void *run_calls(void *argument)
{
    struct callback_queue *queue = argument;
    const accel_backend *backend = queue->stream->device->backend;
    current_stream = queue->stream;
    for (struct call *call; (call = next_call(queue)); free(call)) {
        call->callback(backend->event.wait(call->event), call->data);
        /* A wait reads this, which shows a race detector the order that the driver keeps. */
        queue->stream->callbacks_run++;
        backend->stream.gate_open(call->gate);
        /* Last, because a driver's call may need a lock whose holder waits for the gate. */
        backend->event.destroy(call->event);
    }
    return NULL;
}

static void queue_free(struct callback_queue *queue)
{
    pthread_cond_destroy(&queue->changed);
    pthread_mutex_destroy(&queue->lock);
    pthread_mutex_destroy(&queue->placing);
    free(queue);
}

static accel_status queue_create(accel_stream *stream)
{
    struct callback_queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return error_no_memory();
    queue->stream = stream;
    pthread_mutex_init(&queue->lock, NULL);
    pthread_mutex_init(&queue->placing, NULL);
    pthread_cond_init(&queue->changed, NULL);
    STAILQ_INIT(&queue->calls);
    int error = thread_start(&queue->thread, "accel-callback", run_calls, queue);
    if (error) {
        queue_free(queue);
        return error_set(ACCEL_ERROR_OUT_OF_MEMORY, "cannot start a thread for callbacks: %s",
                         strerror(error));
    }
    stream->callbacks = queue;
    return ACCEL_OK;
}

void callback_queue_destroy(struct callback_queue *queue)
{
    if (!queue)
        return;
    pthread_mutex_lock(&queue->lock);
    queue->closing = true;
    pthread_cond_signal(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    pthread_join(queue->thread, NULL);
    queue_free(queue);
}

static accel_status call_place(accel_stream *stream, struct call *call)
{
    const accel_backend *backend = stream->device->backend;
    accel_status status = backend->event.record(stream->handle, false, &call->event);
    if (status != ACCEL_OK)
        return status;
    status = backend->stream.gate_close(stream->handle, &call->gate);
    stream_count_work(stream);
    if (status != ACCEL_OK)
        backend->event.destroy(call->event);
    return status;
}

accel_status accel_stream_callback(accel_stream *stream, accel_callback *callback, void *data)
{
    TRACE_CALL();
    accel_status status = stream_require_live(stream, "a callback");
    if (status == ACCEL_OK)
        status = require(callback, "callback");
    if (status != ACCEL_OK)
        return status;
    pthread_mutex_lock(&stream->lock);
    status = stream->callbacks ? ACCEL_OK : queue_create(stream);
    struct callback_queue *queue = stream->callbacks;
    pthread_mutex_unlock(&stream->lock);
    if (status != ACCEL_OK)
        return status;
    struct call *call = malloc(sizeof *call);
    if (!call)
        return error_no_memory();
    *call = (struct call){.callback = callback, .data = data};

    /* The calls must be in the order of their gates, or the first would wait behind the second. */
    pthread_mutex_lock(&queue->placing);
    status = call_place(stream, call);
    if (status == ACCEL_OK) {
        pthread_mutex_lock(&queue->lock);
        STAILQ_INSERT_TAIL(&queue->calls, call, link);
        pthread_cond_signal(&queue->changed);
        pthread_mutex_unlock(&queue->lock);
    } else {
        free(call);
    }
    pthread_mutex_unlock(&queue->placing);
    return status;
}

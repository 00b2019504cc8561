#include "core/retire.h"

#include "core/stream.h"

#include <stdlib.h>

/* Keeps an allocation cheap when thousands of objects are waiting. */
enum { RECLAIM_SEARCH_LIMIT = 64 };

struct marker {
    TAILQ_ENTRY(marker) link;
    void *event;
    uint64_t number; /* among the stream's calls */
    struct retirement *retirement;
};

static void retirement_advance(accel_device *device, struct retirement *retirement)
{
    if (atomic_fetch_sub(&retirement->markers, 1) == 1)
        retirement->finish(device, retirement->object);
}

static void marker_place(accel_stream *stream, struct retirement *retirement)
{
    struct marker *marker = malloc(sizeof *marker);
    if (!marker ||
        stream->device->backend->event.record(stream->handle, false, &marker->event) != ACCEL_OK) {
        free(marker);
        /* A callback cannot wait for its stream, and a leak is better than a use after free. */
        if (stream == callback_stream())
            retirement->markers++;
        else
            failure_keep(&stream->failure, stream_finish(stream));
        return;
    }
    marker->number = stream_count_work(stream);
    marker->retirement = retirement;
    retirement->markers++;
    pthread_mutex_lock(&stream->lock);
    TAILQ_INSERT_TAIL(&stream->markers, marker, link);
    stream->marker_count++;
    pthread_mutex_unlock(&stream->lock);
}

void retire(accel_device *device, stream_set streams, struct retirement *retirement,
            retire_function *finish, void *object)
{
    *retirement = (struct retirement){1, finish, object};
    if (streams) {
        char *saved = error_save();
        for (accel_stream *stream = NULL; (stream = stream_next_busy(device, stream, streams));) {
            retire_collect_stream(stream);
            if (stream_has_work(stream))
                marker_place(stream, retirement);
        }
        error_restore(saved);
    }
    retirement_advance(device, retirement);
}

/* A failure is left for the next wait, after which the marker has passed in any case. */
static bool marker_has_passed(const accel_stream *stream, const struct marker *marker)
{
    bool done = marker->number <= stream->waited;
    if (!done)
        stream->device->backend->event.query(marker->event, &done);
    return done;
}

static void marker_unlink(accel_stream *stream, struct marker *marker)
{
    TAILQ_REMOVE(&stream->markers, marker, link);
    stream->marker_count--;
}

static struct retirement *marker_free(accel_device *device, struct marker *marker)
{
    struct retirement *retirement = marker->retirement;
    device->backend->event.destroy(marker->event);
    free(marker);
    return retirement;
}

void retire_collect_stream(accel_stream *stream)
{
    /* A callback must not destroy the stream that it runs on. */
    if (!stream->marker_count || stream == callback_stream())
        return;
    char *saved = error_save();
    for (;;) {
        pthread_mutex_lock(&stream->lock);
        struct marker *marker = TAILQ_FIRST(&stream->markers);
        bool passed = marker && marker_has_passed(stream, marker);
        if (passed)
            marker_unlink(stream, marker);
        pthread_mutex_unlock(&stream->lock);
        if (!passed)
            break;
        retirement_advance(stream->device, marker_free(stream->device, marker));
    }
    error_restore(saved);
}

void retire_collect(accel_device *device)
{
    for (accel_stream *stream = NULL; (stream = stream_next_busy(device, stream, ALL_STREAMS));)
        retire_collect_stream(stream);
}

void retire_drain(accel_device *device)
{
    char *saved = error_save();
    for (accel_stream *stream = NULL; (stream = stream_next_busy(device, stream, ALL_STREAMS));) {
        if (stream->marker_count && stream != callback_stream())
            failure_keep(&stream->failure, stream_finish(stream));
        retire_collect_stream(stream);
    }
    error_restore(saved);
}

void *retire_reclaim(accel_stream *stream, bool (*wanted)(const struct retirement *, size_t),
                     size_t argument)
{
    pthread_mutex_lock(&stream->lock);
    struct marker *found = NULL, *marker = TAILQ_FIRST(&stream->markers);
    for (int i = 0; marker && !found && i < RECLAIM_SEARCH_LIMIT; i++) {
        if (marker->retirement->markers == 1 && wanted(marker->retirement, argument))
            found = marker;
        marker = TAILQ_NEXT(marker, link);
    }
    if (found)
        marker_unlink(stream, found);
    pthread_mutex_unlock(&stream->lock);
    return found ? marker_free(stream->device, found)->object : NULL;
}

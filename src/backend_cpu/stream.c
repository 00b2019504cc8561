#include "stream.h"

#include "backend.h"
#include "queue.h"

#include <stdlib.h>

struct event {
    struct queue_mark mark;
    atomic_uint references;
    uint64_t time;
};

struct stamp {
    struct command command;
    struct event *event;
};

accel_status stream_create(void *device, void **stream)
{
    *stream = queue_create(device);
    return *stream ? ACCEL_OK : cpu_no_memory();
}

void stream_destroy(void *stream)
{
    queue_release(stream);
}

static accel_status report_failure(const struct queue_mark *mark, bool take)
{
    char message[QUEUE_MESSAGE_BYTES];
    accel_status status = queue_failure(mark, take, message);
    return status == ACCEL_OK ? ACCEL_OK : cpu_core->fail(status, "%s", message);
}

accel_status stream_wait(void *stream)
{
    const struct queue_mark mark = queue_mark(stream);
    queue_wait(&mark);
    return report_failure(&mark, true);
}

static void run_join(struct command *command, struct queue *queue)
{
    (void)queue;
    queue_release(command->after);
}

static accel_status submit_join(struct queue *queue, struct queue *after, uint64_t ticket)
{
    struct command *join = queue_prepare(queue, run_join, sizeof *join);
    if (!join)
        return cpu_no_memory();
    queue_retain(after);
    join->after = after;
    join->after_ticket = ticket;
    queue_submit(queue, join, true);
    return ACCEL_OK;
}

/* A gate is a queue of its own, which the host moves to its first ticket. */
accel_status gate_close(void *stream, void **gate)
{
    accel_status status = stream_create(queue_scheduler(stream), gate);
    if (status == ACCEL_OK)
        status = submit_join(stream, *gate, 1);
    if (status != ACCEL_OK)
        queue_release(*gate);
    return status;
}

void gate_open(void *gate)
{
    queue_advance(gate);
    queue_release(gate);
}

static void run_stamp(struct command *command, struct queue *queue)
{
    (void)queue;
    struct event *event = ((struct stamp *)command)->event;
    event->time = clock_now();
    event_release(event);
}

accel_status event_record(void *stream, bool timed, void **out)
{
    struct event *event = malloc(sizeof *event);
    struct stamp *stamp = event && timed ? queue_prepare(stream, run_stamp, sizeof *stamp) : NULL;
    if (!event || (timed && !stamp)) {
        free(event);
        return cpu_no_memory();
    }
    queue_retain(stream);
    *event = (struct event){.mark = queue_mark(stream), .references = timed ? 2 : 1};
    if (timed) {
        stamp->event = event;
        event->mark.ticket = queue_submit(stream, &stamp->command, true);
    }
    *out = event;
    return ACCEL_OK;
}

void event_release(void *handle)
{
    struct event *event = handle;
    if (atomic_fetch_sub(&event->references, 1) == 1) {
        queue_release(event->mark.queue);
        free(event);
    }
}

accel_status event_query(void *handle, bool *done)
{
    const struct event *event = handle;
    *done = queue_poll(&event->mark);
    return *done ? report_failure(&event->mark, false) : ACCEL_OK;
}

accel_status event_wait(void *handle)
{
    const struct event *event = handle;
    queue_wait(&event->mark);
    return report_failure(&event->mark, false);
}

accel_status event_join(void *stream, void *handle)
{
    const struct event *event = handle;
    return submit_join(stream, event->mark.queue, event->mark.ticket);
}

accel_status event_elapsed(void *start, void *end, double *seconds)
{
    int64_t ns = (int64_t)(((struct event *)end)->time - ((struct event *)start)->time);
    *seconds = (double)ns / SECOND;
    return ACCEL_OK;
}

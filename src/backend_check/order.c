#include "order.h"

#include "backend_cpu/backend.h"
#include "backend_cpu/stream.h"
#include "common/arithmetic.h"

#include <pthread.h>
#include <stdlib.h>

struct event {
    void *cpu_event;
    atomic_uint references;
    bool is_users; /* the core polls its own events, which the program cannot learn from */
    struct clock clock;
};

struct event_step {
    struct step step;
    struct event *event;
};

static struct {
    pthread_mutex_t submitting; /* guards the members up to the next lock */
    struct stream *latest;
    uint64_t time;
    unsigned slot_users[CLOCK_SLOTS];
    pthread_mutex_t clocks; /* guards the host's, and each stream's and event's */
    struct clock host;
    pthread_mutex_t running;
    atomic_uint closed_gates;
} order = {.submitting = PTHREAD_MUTEX_INITIALIZER,
           .clocks = PTHREAD_MUTEX_INITIALIZER,
           .running = PTHREAD_MUTEX_INITIALIZER};

static void clock_learn(struct clock *clock, const struct clock *from)
{
    pthread_mutex_lock(&order.clocks);
    for (unsigned i = 0; i < CLOCK_SLOTS; i++)
        clock->times[i] = larger(clock->times[i], from->times[i]);
    pthread_mutex_unlock(&order.clocks);
}

/* Commands run in the order that they were submitted, so a program gives the same report each
 * time. A closed gate suspends that, since its callback may be waiting for later work. */
void order_begin(struct stream *stream)
{
    pthread_mutex_lock(&order.submitting);
    void *event;
    if (order.latest && order.latest != stream && !order.closed_gates &&
        event_record(order.latest->queue, false, &event) == ACCEL_OK) {
        event_join(stream->queue, event);
        event_release(event);
    }
    order.latest = stream;
}

void order_end(void)
{
    pthread_mutex_unlock(&order.submitting);
}

static void run_step(struct command *command, struct queue *queue)
{
    (void)queue;
    struct step *step = (struct step *)command;
    struct stream *stream = step->stream;
    clock_learn(&step->clock, &stream->clock);
    step->clock.times[stream->slot] = larger(step->clock.times[stream->slot], step->time);
    pthread_mutex_lock(&order.running);
    if (step->run)
        step->run(step);
    pthread_mutex_unlock(&order.running);
    clock_learn(&stream->clock, &step->clock);
}

void *step_prepare(struct stream *stream, void (*run)(struct step *step), size_t size)
{
    struct step *step = queue_prepare(stream->queue, run_step, size);
    if (!step)
        return NULL;
    *step = (struct step){step->command, run, stream, .time = ++order.time};
    clock_learn(&step->clock, &order.host);
    return step;
}

void step_submit(struct step *step, bool brief)
{
    queue_submit(step->stream->queue, &step->command, brief);
}

static accel_status create(void *device, void **out)
{
    struct stream *stream = calloc(1, sizeof *stream);
    if (!stream || !(stream->queue = queue_create(device))) {
        free(stream);
        return cpu_no_memory();
    }
    pthread_mutex_lock(&order.submitting);
    for (unsigned i = 0; i < CLOCK_SLOTS; i++)
        if (order.slot_users[i] < order.slot_users[stream->slot])
            stream->slot = i;
    order.slot_users[stream->slot]++;
    pthread_mutex_unlock(&order.submitting);
    *out = stream;
    return ACCEL_OK;
}

static void destroy(void *handle)
{
    struct stream *stream = handle;
    clock_learn(&order.host, &stream->clock);
    pthread_mutex_lock(&order.submitting);
    order.slot_users[stream->slot]--;
    if (order.latest == stream)
        order.latest = NULL;
    pthread_mutex_unlock(&order.submitting);
    queue_release(stream->queue);
    free(stream);
}

static accel_status wait_for_stream(void *handle)
{
    struct stream *stream = handle;
    accel_status status = stream_wait(stream->queue);
    clock_learn(&order.host, &stream->clock);
    return status;
}

/* The gate's callback may have waited for anything. */
static void pass_gate(struct step *step)
{
    clock_learn(&step->clock, &order.host);
}

static accel_status close_gate(void *handle, void **gate)
{
    struct stream *stream = handle;
    order_begin(stream);
    accel_status status = gate_close(stream->queue, gate);
    struct step *step = status == ACCEL_OK ? step_prepare(stream, pass_gate, sizeof *step) : NULL;
    if (step) {
        order.closed_gates++;
        step_submit(step, true);
    } else if (status == ACCEL_OK) {
        gate_open(*gate);
        status = cpu_no_memory();
    }
    order_end();
    return status;
}

static void open_gate(void *gate)
{
    order.closed_gates--;
    gate_open(gate);
}

static void drop_reference(struct event *event)
{
    if (atomic_fetch_sub(&event->references, 1) == 1)
        free(event);
}

static void run_record(struct step *step)
{
    struct event *event = ((struct event_step *)step)->event;
    clock_learn(&event->clock, &step->clock);
    drop_reference(event);
}

static void run_join(struct step *step)
{
    struct event *event = ((struct event_step *)step)->event;
    clock_learn(&step->clock, &event->clock);
    drop_reference(event);
}

static accel_status submit_event_step(struct stream *stream, void (*run)(struct step *step),
                                      struct event *event)
{
    struct event_step *step = step_prepare(stream, run, sizeof *step);
    if (!step)
        return cpu_no_memory();
    event->references++;
    step->event = event;
    step_submit(&step->step, true);
    return ACCEL_OK;
}

static accel_status record(void *handle, bool timed, void **out)
{
    struct stream *stream = handle;
    struct event *event = malloc(sizeof *event);
    if (!event)
        return cpu_no_memory();
    *event = (struct event){.references = 1, .is_users = timed};
    order_begin(stream);
    accel_status status = submit_event_step(stream, run_record, event);
    if (status == ACCEL_OK)
        status = event_record(stream->queue, timed, &event->cpu_event);
    order_end();
    if (status == ACCEL_OK)
        *out = event;
    else
        drop_reference(event);
    return status;
}

static void destroy_event(void *event)
{
    event_release(((struct event *)event)->cpu_event);
    drop_reference(event);
}

static accel_status query(void *handle, bool *done)
{
    struct event *event = handle;
    accel_status status = event_query(event->cpu_event, done);
    if (*done && event->is_users)
        clock_learn(&order.host, &event->clock);
    return status;
}

static accel_status wait_for_event(void *handle)
{
    struct event *event = handle;
    accel_status status = event_wait(event->cpu_event);
    clock_learn(&order.host, &event->clock);
    return status;
}

static accel_status join(void *handle, void *event)
{
    struct stream *stream = handle;
    order_begin(stream);
    accel_status status = event_join(stream->queue, ((struct event *)event)->cpu_event);
    if (status == ACCEL_OK)
        status = submit_event_step(stream, run_join, event);
    order_end();
    return status;
}

static accel_status elapsed(void *start, void *end, double *seconds)
{
    return event_elapsed(((struct event *)start)->cpu_event, ((struct event *)end)->cpu_event,
                         seconds);
}

void order_fill_table(accel_backend *backend)
{
    backend->stream = (accel_backend_stream_ops){.create = create,
                                                 .destroy = destroy,
                                                 .wait = wait_for_stream,
                                                 .gate_close = close_gate,
                                                 .gate_open = open_gate};
    backend->event = (accel_backend_event_ops){.record = record,
                                               .destroy = destroy_event,
                                               .query = query,
                                               .wait = wait_for_event,
                                               .join = join,
                                               .elapsed = elapsed};
}

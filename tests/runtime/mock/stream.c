#include "mock.h"

#include "common/clock.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

/* An event, or a gate. */
struct signal {
    int references;
    uint64_t time; /* 0 until it is raised */
};

struct step {
    TAILQ_ENTRY(step) link;
    struct stream *stream;
    struct signal *awaited;
    struct signal *raised;
    accel_backend_command command; /* if it has neither signal */
    uint64_t arguments[2];
};

struct stream {
    bool held;
};

struct graph {
    const accel_backend_command *commands;
    size_t count;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t progressed = PTHREAD_COND_INITIALIZER;
/* The steps of all streams that have yet to run. */
static TAILQ_HEAD(, step) steps = TAILQ_HEAD_INITIALIZER(steps);

static char *row_of(const accel_backend_place *place, size_t y, size_t z)
{
    char *start =
        place->memory ? (char *)(uintptr_t)place->memory->address + place->offset : place->host;
    return start + y * place->row_pitch + z * place->slice_pitch;
}

static void command_run(const accel_backend_command *command, const uint64_t arguments[2])
{
    const accel_backend_copy *copy = &command->copy;
    const accel_backend_fill *fill = &command->fill;
    switch (command->kind) {
    case ACCEL_COMMAND_LAUNCH:
        ((mock_function *)command->launch.function)(arguments, command->launch.items[0]);
        break;
    case ACCEL_COMMAND_COPY:
        for (size_t z = 0; z < copy->size[2]; z++)
            for (size_t y = 0; y < copy->size[1]; y++)
                memcpy(row_of(&copy->to, y, z), row_of(&copy->from, y, z), copy->size[0]);
        break;
    case ACCEL_COMMAND_FILL:
        for (size_t i = 0; i < fill->size; i += fill->pattern_size)
            memcpy((char *)(uintptr_t)fill->memory->address + fill->offset + i, fill->pattern,
                   fill->pattern_size);
    }
}

static void signal_drop(struct signal *signal)
{
    if (signal && --signal->references == 0)
        mock_destroy(signal);
}

/* One pass is enough, because a step waits only for gates and for steps queued before it. */
static void run_and_unlock(void)
{
    struct step *step, *next;
    TAILQ_FOREACH(step, &steps, link)
    step->stream->held = false;
    for (step = TAILQ_FIRST(&steps); step; step = next) {
        next = TAILQ_NEXT(step, link);
        step->stream->held |= step->awaited && !step->awaited->time;
        if (step->stream->held)
            continue;
        if (step->raised)
            step->raised->time = clock_now();
        else if (!step->awaited)
            command_run(&step->command, step->arguments);
        signal_drop(step->awaited);
        signal_drop(step->raised);
        TAILQ_REMOVE(&steps, step, link);
        free(step);
    }
    pthread_cond_broadcast(&progressed);
    pthread_mutex_unlock(&lock);
}

static void enqueue(struct step wanted)
{
    struct step *step = malloc(sizeof *step);
    if (!step)
        abort();
    *step = wanted;
    pthread_mutex_lock(&lock);
    struct signal *signal = step->awaited ? step->awaited : step->raised;
    if (signal)
        signal->references++;
    else if (step->command.kind == ACCEL_COMMAND_LAUNCH)
        memcpy(step->arguments, step->command.launch.arguments, sizeof step->arguments);
    TAILQ_INSERT_TAIL(&steps, step, link);
    run_and_unlock();
}

static accel_status attempt(struct step step)
{
    accel_status status = mock_attempt();
    if (status == ACCEL_OK)
        enqueue(step);
    return status;
}

static accel_status stream_create(void *device, void **stream)
{
    (void)device;
    return mock_create(sizeof(struct stream), stream);
}

static accel_status launch(void *stream, const accel_backend_launch *work)
{
    return attempt(
        (struct step){.stream = stream, .command = {ACCEL_COMMAND_LAUNCH, .launch = *work}});
}

static accel_status copy(void *stream, const accel_backend_copy *work)
{
    return attempt((struct step){.stream = stream, .command = {ACCEL_COMMAND_COPY, .copy = *work}});
}

static accel_status fill(void *stream, const accel_backend_fill *work)
{
    return attempt((struct step){.stream = stream, .command = {ACCEL_COMMAND_FILL, .fill = *work}});
}

static accel_status signal_create(void **out)
{
    accel_status status = mock_create(sizeof(struct signal), out);
    if (status == ACCEL_OK)
        ((struct signal *)*out)->references = 1;
    return status;
}

static accel_status event_wait(void *event)
{
    const struct signal *signal = event;
    pthread_mutex_lock(&lock);
    while (!signal->time)
        pthread_cond_wait(&progressed, &lock);
    pthread_mutex_unlock(&lock);
    return mock_attempt();
}

static accel_status stream_wait(void *stream)
{
    struct signal end = {.references = 1};
    enqueue((struct step){.stream = stream, .raised = &end});
    return event_wait(&end);
}

static accel_status gate_close(void *stream, void **gate)
{
    accel_status status = signal_create(gate);
    if (status == ACCEL_OK)
        enqueue((struct step){.stream = stream, .awaited = *gate});
    return status;
}

static void gate_open(void *gate)
{
    pthread_mutex_lock(&lock);
    ((struct signal *)gate)->time = clock_now();
    signal_drop(gate);
    run_and_unlock();
}

static accel_status event_record(void *stream, bool timed, void **event)
{
    (void)timed;
    accel_status status = signal_create(event);
    if (status == ACCEL_OK)
        enqueue((struct step){.stream = stream, .raised = *event});
    return status;
}

static void event_destroy(void *event)
{
    pthread_mutex_lock(&lock);
    signal_drop(event);
    pthread_mutex_unlock(&lock);
}

static accel_status event_query(void *event, bool *done)
{
    pthread_mutex_lock(&lock);
    *done = ((struct signal *)event)->time;
    pthread_mutex_unlock(&lock);
    return mock_attempt();
}

static accel_status event_join(void *stream, void *event)
{
    return attempt((struct step){.stream = stream, .awaited = event});
}

static accel_status event_elapsed(void *start, void *end, double *seconds)
{
    *seconds =
        (double)(int64_t)(((struct signal *)end)->time - ((struct signal *)start)->time) / SECOND;
    return mock_attempt();
}

static accel_status graph_create(void *device, const accel_backend_command *commands, size_t count,
                                 void **graph)
{
    (void)device;
    accel_status status = mock_create(sizeof(struct graph), graph);
    if (status == ACCEL_OK)
        *(struct graph *)*graph = (struct graph){commands, count};
    return status;
}

static accel_status graph_launch(void *stream, void *handle)
{
    const struct graph *graph = handle;
    accel_status status = mock_attempt();
    for (size_t i = 0; status == ACCEL_OK && i < graph->count; i++)
        enqueue((struct step){.stream = stream, .command = graph->commands[i]});
    mock_control.graph_launches++;
    return status;
}

const accel_backend_stream_ops mock_stream_ops = {
    .create = stream_create,
    .destroy = mock_destroy,
    .launch = launch,
    .copy = copy,
    .fill = fill,
    .wait = stream_wait,
    .gate_close = gate_close,
    .gate_open = gate_open,
};
const accel_backend_event_ops mock_event_ops = {event_record, event_destroy, event_query,
                                                event_wait,   event_join,    event_elapsed};
const accel_backend_graph_ops mock_graph_ops = {graph_create, mock_destroy, graph_launch};

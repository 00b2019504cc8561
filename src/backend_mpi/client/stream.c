/* Streams, events and graphs. Whatever only queues work is sent without waiting for a reply. */
#include "client.h"
#include "common/arithmetic.h"

#include <stdlib.h>
#include <string.h>

/* An event, a gate or a graph. */
struct remote_object {
    int rank;
    uint64_t name;
};

struct remote_event {
    struct remote_object object;
    struct remote_stream *stream;
    uint64_t number;
    bool timed;
};

static _Atomic uint64_t names_taken;

static accel_status stream_create(void *handle, void **out)
{
    struct remote_device *device = handle;
    struct remote_stream *stream = malloc(sizeof *stream);
    if (!stream)
        return no_memory();
    struct answer lane;
    accel_status status =
        remote_call(device->rank, (struct command){OP_LANE_CREATE, .object = device->lane}, &lane);
    if (status != ACCEL_OK) {
        free(stream);
        return status;
    }
    *stream = (struct remote_stream){1, device, device->rank, lane.value,
                                     .lock = PTHREAD_MUTEX_INITIALIZER};
    *out = stream;
    return ACCEL_OK;
}

static void stream_release(struct remote_stream *stream)
{
    if (--stream->references == 0)
        free(stream);
}

static void stream_note_passed(struct remote_stream *stream, uint64_t number)
{
    pthread_mutex_lock(&stream->lock);
    stream->passed = larger(stream->passed, number);
    pthread_mutex_unlock(&stream->lock);
}

static void probe_collect(struct remote_stream *stream)
{
    wire_await_reply(stream->rank, stream->probe_tag, NULL);
    stream->probe_tag = 0;
    stream->passed = larger(stream->passed, stream->probed);
}

static void stream_destroy(void *handle)
{
    struct remote_stream *stream = handle;
    pthread_mutex_lock(&stream->lock);
    if (stream->probe_tag)
        probe_collect(stream);
    stream->passed = stream->recorded;
    pthread_mutex_unlock(&stream->lock);
    courier_dismiss(stream->courier);
    remote_call(stream->rank, (struct command){OP_LANE_DESTROY, .lane = stream->lane}, NULL);
    stream_release(stream);
}

static accel_status stream_post(const struct remote_stream *stream, enum operation operation,
                                uint64_t object)
{
    return remote_post(stream->rank,
                       (struct command){operation, .lane = stream->lane, .object = object});
}

/* The server resolves the range again, so that its own device chooses any group. */
static accel_range range_of(const accel_backend_launch *launch)
{
    accel_range range = {.dims = launch->dims, .shared_bytes = launch->local_bytes};
    for (unsigned d = 0; d < launch->dims; d++) {
        range.items[d] = launch->items[d];
        range.offset[d] = launch->offset[d];
        range.group[d] = launch->group_chosen ? 0 : launch->group[d];
    }
    /* What comes before the first local argument is the range's own. */
    for (size_t i = launch->kernel->info.parameter_count; i--;) {
        const accel_parameter_info *parameter = &launch->kernel->parameters[i];
        if (parameter->kind != ACCEL_PARAMETER_LOCAL)
            continue;
        range.shared_bytes = 0;
        memcpy(&range.shared_bytes, (const char *)launch->arguments + parameter->offset,
               smaller(parameter->size, sizeof range.shared_bytes));
    }
    return range;
}

static accel_status stream_launch(void *handle, const accel_backend_launch *launch)
{
    const struct remote_stream *stream = handle;
    union {
        struct launch_command command;
        char bytes[MAX_COMMAND_BYTES];
    } message;
    struct launch_command *command = &message.command;
    size_t count = launch->kernel->info.parameter_count;
    command->header =
        (struct command){OP_LAUNCH, 0, stream->lane, (uintptr_t)launch->function, count};
    command->range = range_of(launch);
    for (size_t i = 0; i < count; i++) {
        const accel_backend_binding *given = &launch->bindings[i];
        command->bindings[i] = (struct binding){
            given->memory ? (uintptr_t)given->memory->handle : 0, given->offset, given->size};
    }
    size_t size = sizeof *command + count * sizeof *command->bindings;
    memcpy(message.bytes + size, launch->arguments, launch->kernel->argument_bytes);
    return wire_post(stream->rank, &command->header, size + launch->kernel->argument_bytes);
}

static accel_status stream_fill(void *handle, const accel_backend_fill *fill)
{
    const struct remote_stream *stream = handle;
    struct fill_command command = {
        .header = {OP_FILL, .lane = stream->lane, .value = fill->pattern_size},
        .range = {(uintptr_t)fill->memory->handle, fill->offset, fill->size},
    };
    memcpy(command.pattern, fill->pattern, fill->pattern_size);
    return wire_post(stream->rank, &command.header, sizeof command);
}

static accel_status stream_wait(void *handle)
{
    struct remote_stream *stream = handle;
    uint64_t recorded = stream->recorded;
    accel_status status =
        remote_call(stream->rank, (struct command){OP_WAIT, .lane = stream->lane}, NULL);
    if (recorded > stream->passed)
        stream_note_passed(stream, recorded);
    return status;
}

static accel_status gate_close(void *handle, void **out)
{
    const struct remote_stream *stream = handle;
    struct remote_object *gate = malloc(sizeof *gate);
    if (!gate)
        return no_memory();
    *gate = (struct remote_object){stream->rank, ++names_taken};
    accel_status status = stream_post(stream, OP_GATE_CLOSE, gate->name);
    if (status == ACCEL_OK)
        *out = gate;
    else
        free(gate);
    return status;
}

static void object_end(struct remote_object *object, enum operation operation)
{
    remote_post(object->rank, (struct command){operation, .object = object->name});
    free(object);
}

static void gate_open(void *gate)
{
    object_end(gate, OP_GATE_OPEN);
}

const accel_backend_stream_ops remote_streams = {
    .create = stream_create,
    .destroy = stream_destroy,
    .launch = stream_launch,
    .copy = transfer_submit,
    .fill = stream_fill,
    .wait = stream_wait,
    .gate_close = gate_close,
    .gate_open = gate_open,
};

static accel_status event_record(void *handle, bool timed, void **out)
{
    struct remote_stream *stream = handle;
    struct remote_event *event = malloc(sizeof *event);
    if (!event)
        return no_memory();
    pthread_mutex_lock(&stream->lock);
    *event =
        (struct remote_event){{stream->rank, ++names_taken}, stream, stream->recorded + 1, timed};
    accel_status status = stream_post(stream, OP_RECORD, event->object.name);
    stream->recorded++;
    pthread_mutex_unlock(&stream->lock);
    if (status != ACCEL_OK) {
        free(event);
        return status;
    }
    stream->references++;
    *out = event;
    return ACCEL_OK;
}

static void event_destroy(void *handle)
{
    struct remote_event *event = handle;
    stream_release(event->stream);
    object_end(&event->object, OP_EVENT_DESTROY);
}

/* Never waits for the server: if the answer is not here, it asks, for the next time. */
static bool is_known_to_have_passed(struct remote_stream *stream, uint64_t number)
{
    pthread_mutex_lock(&stream->lock);
    if (stream->probe_tag && wire_has_arrived(stream->rank, stream->probe_tag))
        probe_collect(stream);
    bool passed = number <= stream->passed;
    if (!passed && !stream->probe_tag) {
        stream->probe_tag = wire_tag(stream->rank);
        stream->probed = stream->recorded;
        remote_post(stream->rank,
                    (struct command){OP_PROBE, stream->probe_tag, .lane = stream->lane});
    }
    pthread_mutex_unlock(&stream->lock);
    return passed;
}

static accel_status event_query(void *handle, bool *done)
{
    const struct remote_event *event = handle;
    /* The core's own events are untimed. It asks about them in launches, and can bear a late yes.
     */
    if (!event->timed) {
        *done = is_known_to_have_passed(event->stream, event->number);
        return ACCEL_OK;
    }
    struct answer answer = {.value = true};
    accel_status status =
        remote_call(event->object.rank,
                    (struct command){OP_EVENT_QUERY, .object = event->object.name}, &answer);
    *done = answer.value;
    if (*done)
        stream_note_passed(event->stream, event->number);
    return status;
}

static accel_status event_wait(void *handle)
{
    const struct remote_event *event = handle;
    accel_status status = remote_call(
        event->object.rank, (struct command){OP_EVENT_WAIT, .object = event->object.name}, NULL);
    stream_note_passed(event->stream, event->number);
    return status;
}

static accel_status event_join(void *stream, void *event)
{
    return stream_post(stream, OP_JOIN, ((const struct remote_object *)event)->name);
}

static accel_status event_elapsed(void *start, void *end, double *seconds)
{
    const struct remote_object *first = start, *second = end;
    struct answer answer = {0};
    accel_status status = remote_call(
        first->rank,
        (struct command){OP_EVENT_ELAPSED, .object = first->name, .value = second->name}, &answer);
    memcpy(seconds, &answer.value, sizeof *seconds);
    return status;
}

const accel_backend_event_ops remote_events = {
    .record = event_record,
    .destroy = event_destroy,
    .query = event_query,
    .wait = event_wait,
    .join = event_join,
    .elapsed = event_elapsed,
};

static accel_status graph_record(struct remote_stream *stream,
                                 const accel_backend_command *commands, size_t count,
                                 struct answer *graph)
{
    stream_post(stream, OP_GRAPH_BEGIN, 0);
    /* Only a closed wire fails these, and then the last call too. */
    for (const accel_backend_command *command = commands; command < commands + count; command++)
        switch (command->kind) {
        case ACCEL_COMMAND_LAUNCH: stream_launch(stream, &command->launch); break;
        case ACCEL_COMMAND_COPY: transfer_submit(stream, &command->copy); break;
        default: stream_fill(stream, &command->fill);
        }
    return remote_call(stream->rank, (struct command){OP_GRAPH_END, .lane = stream->lane}, graph);
}

static accel_status graph_create(void *device, const accel_backend_command *commands, size_t count,
                                 void **out)
{
    for (const accel_backend_command *command = commands; command < commands + count; command++)
        if (command->kind == ACCEL_COMMAND_COPY &&
            !(command->copy.to.memory && command->copy.from.memory))
            return fail(ACCEL_ERROR_UNSUPPORTED,
                        "a server's graph cannot reach this host's memory");
    struct remote_object *graph = malloc(sizeof *graph);
    if (!graph)
        return no_memory();
    void *stream = NULL;
    struct answer made = {0};
    accel_status status = stream_create(device, &stream);
    if (stream) {
        status = graph_record(stream, commands, count, &made);
        stream_destroy(stream);
    }
    *graph = (struct remote_object){((struct remote_device *)device)->rank, made.value};
    if (status == ACCEL_OK)
        *out = graph;
    else
        free(graph);
    return status;
}

static void graph_destroy(void *graph)
{
    object_end(graph, OP_GRAPH_DESTROY);
}

static accel_status graph_launch(void *stream, void *graph)
{
    return stream_post(stream, OP_GRAPH_LAUNCH, ((const struct remote_object *)graph)->name);
}

const accel_backend_graph_ops remote_graphs = {graph_create, graph_destroy, graph_launch};

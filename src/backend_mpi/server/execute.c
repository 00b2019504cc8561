/* What each command does, but for copies and programs. */
#include "backend_mpi/parts.h"
#include "server.h"

#include <stdlib.h>

static atomic_uint lane_count;

/* `check` stays at home: it must see the program's own buffers and waits, or it would miss bugs. */
static const accel_device_info *lent_device(size_t index)
{
    const accel_device_info *info;
    for (size_t i = 0; (info = accel_device_at(ACCEL_SCOPE_LOCAL, i)); i++)
        if (strcmp(info->backend, "check") != 0 && index-- == 0)
            break;
    return info;
}

struct bytes server_list_devices(void)
{
    struct section_writer list = {0};
    const accel_device_info *info;
    for (size_t i = 0; (info = lent_device(i)); i++) {
        section_write(&list, PART_INFO, info, sizeof *info);
        part_write_text(&list, PART_TEXT, info->name);
        part_write_text(&list, PART_TEXT, info->model);
        part_write_text(&list, PART_TEXT, info->vendor);
        part_write_text(&list, PART_TEXT, info->driver_version);
        part_write_text(&list, PART_TEXT, info->architecture);
    }
    return parts_finish(&list);
}

bool server_is_idle(void)
{
    return lane_count == 0;
}

static void fault_keep(struct fault *fault, accel_status status)
{
    if (status != ACCEL_OK && fault->status == ACCEL_OK)
        *fault = (struct fault){status, mirror_hide(accel_last_error())};
}

static accel_status fault_report(const struct fault *fault)
{
    return fault->status == ACCEL_OK ? ACCEL_OK : fail(fault->status, "%s", fault->message);
}

void lane_note(struct lane *lane, accel_status status)
{
    fault_keep(&lane->fault, status);
}

void lane_drain(struct lane *lane)
{
    lane_note(lane, accel_stream_wait(lane->stream));
}

/* For a stream, the object is its device's lane. For a device, the value is its index. */
static accel_status serve_lane_create(struct lane *none, struct request *request)
{
    (void)none;
    const struct lane *parent = HANDLE(request->command->object);
    accel_device *device = parent ? accel_device_retain(parent->device) : NULL;
    accel_stream *stream = NULL;
    accel_status status =
        parent ? ACCEL_OK : accel_device_open(lent_device(request->command->value)->name, &device);
    if (status == ACCEL_OK)
        status = accel_stream_create(device, &stream);
    accel_device_release(device);
    if (status != ACCEL_OK)
        return status;
    struct lane *lane = wire_allocate(sizeof *lane);
    *lane = (struct lane){.lock = PTHREAD_MUTEX_INITIALIZER,
                          .requests = STAILQ_HEAD_INITIALIZER(lane->requests),
                          .device = device,
                          .stream = stream};
    lane_count++;
    request->answer.value = (uintptr_t)lane;
    return ACCEL_OK;
}

static accel_status serve_lane_destroy(struct lane *lane, struct request *request)
{
    (void)request;
    lane_drain(lane);
    accel_pinned_release(lane->staging);
    accel_stream_release(lane->stream);
    free(lane->fault.message);
    free(lane);
    lane_count--;
    return ACCEL_OK;
}

struct memory *memory_adopt(accel_buffer *buffer)
{
    struct memory *memory = wire_allocate(sizeof *memory);
    *memory = (struct memory){.buffer = buffer, .lock = PTHREAD_MUTEX_INITIALIZER};
    return memory;
}

void memory_release(struct memory *memory)
{
    accel_buffer_release(memory->view);
    accel_buffer_release(memory->buffer);
    free(memory);
}

static accel_status serve_allocate(struct lane *none, struct request *request)
{
    (void)none;
    const struct lane *lane = HANDLE(request->command->object);
    accel_buffer_desc desc = {.size = request->command->value, .uninitialized = true};
    accel_buffer *buffer;
    accel_status status = accel_buffer_create(lane->device, &desc, &buffer);
    if (status == ACCEL_OK)
        request->answer.value = (uintptr_t)memory_adopt(buffer);
    return status;
}

/* The client has a pool, so what it gives up should not stay in this one. */
static accel_status serve_free(struct lane *none, struct request *request)
{
    (void)none;
    const struct lane *lane = HANDLE(request->command->object);
    memory_release(HANDLE(request->command->value));
    accel_device_pool_trim(lane->device);
    return ACCEL_OK;
}

/* The caller releases `*out`. */
static accel_status binding_view(const struct binding *binding, accel_buffer **out)
{
    struct memory *memory = HANDLE(binding->memory);
    if (binding->size == accel_buffer_size(memory->buffer)) {
        *out = accel_buffer_retain(memory->buffer);
        return ACCEL_OK;
    }
    accel_status status = ACCEL_OK;
    pthread_mutex_lock(&memory->lock);
    if (memory->view_offset != binding->offset ||
        accel_buffer_size(memory->view) != binding->size) {
        accel_buffer_release(memory->view);
        status = accel_buffer_view(memory->buffer, binding->offset, binding->size, &memory->view);
        memory->view_offset = binding->offset;
    }
    *out = accel_buffer_retain(memory->view);
    pthread_mutex_unlock(&memory->lock);
    return status;
}

static accel_status serve_launch(struct lane *lane, struct request *request)
{
    const struct launch_command *launch = (const void *)request->command;
    accel_kernel *kernel = HANDLE(launch->header.object);
    const char *packed = (const char *)&launch->bindings[launch->header.value];
    accel_arg args[ACCEL_MAX_PARAMETERS];
    accel_status status = ACCEL_OK;
    size_t count = 0;
    for (; count < launch->header.value && status == ACCEL_OK; count++) {
        const accel_parameter_info *parameter = accel_kernel_parameter(kernel, count);
        const struct binding *binding = &launch->bindings[count];
        if (binding->memory || parameter->kind == ACCEL_PARAMETER_BUFFER)
            args[count] = accel_arg_buffer(NULL);
        else if (parameter->kind == ACCEL_PARAMETER_LOCAL)
            args[count] = accel_arg_local(binding->size);
        else
            args[count] = accel_arg_bytes(packed + parameter->offset, parameter->size);
        if (binding->memory)
            status = binding_view(binding, &args[count].value.buffer);
    }
    if (status == ACCEL_OK)
        status =
            accel_kernel_launch(kernel, lane->stream, &launch->range, count, count ? args : NULL);
    while (count--)
        if (args[count].kind == ACCEL_ARG_BUFFER)
            accel_buffer_release(args[count].value.buffer);
    return status;
}

static accel_status serve_fill(struct lane *lane, struct request *request)
{
    const struct fill_command *fill = (const void *)request->command;
    const struct memory *memory = HANDLE(fill->range.memory);
    return accel_buffer_fill(memory->buffer, lane->stream, fill->range.offset, fill->range.size,
                             fill->pattern, fill->header.value);
}

accel_status serve_wait(struct lane *lane, struct request *request)
{
    (void)request;
    lane_drain(lane);
    accel_status status = fault_report(&lane->fault);
    free(lane->fault.message);
    lane->fault = (struct fault){0};
    return status;
}

static accel_status serve_probe(struct lane *lane, struct request *request)
{
    (void)request;
    server_hand_over();
    lane_drain(lane);
    return ACCEL_OK;
}

static accel_status serve_gate_close(struct lane *lane, struct request *request)
{
    (void)lane;
    signal_await(request->signals[0]);
    return ACCEL_OK;
}

static accel_status serve_gate_open(struct lane *none, struct request *request)
{
    (void)none;
    signal_raise(request->signals[0]);
    return ACCEL_OK;
}

static accel_status serve_record(struct lane *lane, struct request *request)
{
    struct signal *signal = request->signals[0];
    accel_status status = accel_event_record(lane->stream, &signal->event);
    /* With no event to wait for, the work must have stopped before anyone is told so. */
    if (status != ACCEL_OK) {
        lane_note(lane, status);
        lane_drain(lane);
    }
    fault_keep(&signal->fault, fault_report(&lane->fault));
    signal_raise(signal);
    return ACCEL_OK;
}

static accel_status serve_join(struct lane *lane, struct request *request)
{
    struct signal *signal = request->signals[0];
    signal_await(signal);
    return signal->event ? accel_stream_wait_event(lane->stream, signal->event) : ACCEL_OK;
}

static accel_status serve_event_query(struct lane *none, struct request *request)
{
    (void)none;
    const struct signal *signal = request->signals[0];
    bool done = signal->raised;
    accel_status status =
        done && signal->event ? accel_event_query(signal->event, &done) : ACCEL_OK;
    request->answer.value = done;
    return done && signal->fault.status != ACCEL_OK ? fault_report(&signal->fault) : status;
}

static accel_status serve_event_wait(struct lane *none, struct request *request)
{
    (void)none;
    struct signal *signal = request->signals[0];
    signal_await(signal);
    server_hand_over();
    accel_status status = signal->event ? accel_event_wait(signal->event) : ACCEL_OK;
    return signal->fault.status != ACCEL_OK ? fault_report(&signal->fault) : status;
}

static accel_status serve_event_elapsed(struct lane *none, struct request *request)
{
    (void)none;
    double seconds = 0;
    accel_status status =
        accel_event_elapsed(request->signals[0]->event, request->signals[1]->event, &seconds);
    memcpy(&request->answer.value, &seconds, sizeof seconds);
    return status;
}

static accel_status serve_graph_begin(struct lane *lane, struct request *request)
{
    (void)request;
    return accel_graph_begin(lane->stream);
}

static accel_status serve_graph_end(struct lane *lane, struct request *request)
{
    accel_graph *graph;
    lane_note(lane, accel_graph_end(lane->stream, &graph));
    if (lane->fault.status != ACCEL_OK)
        accel_graph_release(graph);
    request->answer.value = (uintptr_t)graph;
    return fault_report(&lane->fault);
}

static accel_status serve_graph_launch(struct lane *lane, struct request *request)
{
    return accel_graph_launch(HANDLE(request->command->object), lane->stream);
}

static accel_status serve_graph_destroy(struct lane *none, struct request *request)
{
    (void)none;
    accel_graph_release(HANDLE(request->command->object));
    return ACCEL_OK;
}

/* An event is destroyed by losing its name, which needs no handler. */
static handler *const handlers[OP_COUNT] = {
    [OP_LANE_CREATE] = serve_lane_create,
    [OP_ALLOCATE] = serve_allocate,
    [OP_FREE] = serve_free,
    [OP_BUILD] = serve_build,
    [OP_PROGRAM_DESTROY] = serve_program_destroy,
    [OP_KERNEL] = serve_kernel,
    [OP_BINARY] = serve_binary,
    [OP_VARIABLE] = serve_variable,
    [OP_GRAPH_DESTROY] = serve_graph_destroy,
    [OP_GATE_OPEN] = serve_gate_open,
    [OP_EVENT_QUERY] = serve_event_query,
    [OP_EVENT_WAIT] = serve_event_wait,
    [OP_EVENT_ELAPSED] = serve_event_elapsed,
    [OP_LANE_DESTROY] = serve_lane_destroy,
    [OP_LAUNCH] = serve_launch,
    [OP_COPY] = serve_copy,
    [OP_FILL] = serve_fill,
    [OP_TRANSFER] = serve_transfer,
    [OP_PEER_TRANSFER] = serve_peer_transfer,
    [OP_WAIT] = serve_wait,
    [OP_PROBE] = serve_probe,
    [OP_GATE_CLOSE] = serve_gate_close,
    [OP_RECORD] = serve_record,
    [OP_JOIN] = serve_join,
    [OP_GRAPH_BEGIN] = serve_graph_begin,
    [OP_GRAPH_END] = serve_graph_end,
    [OP_GRAPH_LAUNCH] = serve_graph_launch,
};

void request_execute(struct request *request)
{
    const struct command *command = request->command;
    struct lane *lane = HANDLE(command->lane);
    handler *handle = handlers[command->operation];
    accel_status status = handle ? handle(lane, request) : ACCEL_OK;
    if (command->tag && status != ACCEL_OK) {
        char *message = mirror_hide(accel_last_error());
        request->answer.extra = (struct bytes){message, strlen(message)};
    }
    if (command->tag)
        wire_reply(request->rank, command->tag, status, &request->answer);
    else if (lane)
        lane_note(lane, status);
    signal_release(request->signals[0]);
    signal_release(request->signals[1]);
    free((void *)request->answer.extra.data);
    free(request);
}

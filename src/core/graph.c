/* Graphs are recorded here for every back end, and replayed here unless it has its own. */
#include "core/graph.h"

#include "common/arithmetic.h"
#include "core/buffer.h"
#include "core/program.h"

#include <stdlib.h>
#include <string.h>

/* A kernel may be specialized long after it was recorded, so its variant is chosen again now and
 * then, and the back end's graph is made anew if the choice has changed. */
enum { LAUNCHES_PER_REVIEW = 16, MOST_NATIVE_GRAPHS = 8 };

struct native_graph {
    void *handle;
    struct native_graph *older; /* kept, because a stream may still be running it */
    size_t generation;
    accel_backend_command commands[];
};

/* Either may be NULL. */
struct handles {
    accel_kernel *kernel;
    accel_pinned *pinned;
};

struct accel_graph {
    references references;
    accel_device *device;
    accel_backend_command *commands; /* each launch owns its bindings, and arguments after them */
    struct handles *handles;         /* of each command */
    size_t count;
    accel_buffer **buffers;
    size_t buffer_count;
    bool incomplete; /* a command could not be kept */
    struct native_graph *_Atomic native;
    atomic_size_t launches;
    atomic_bool in_review;
    struct retirement retirement;
};

/* Makes room for one more element in an array that doubles. */
static bool array_grow(void *array, size_t count, size_t element_size)
{
    if (count & (count - 1))
        return true;
    void *grown = reallocarray(*(void **)array, larger(2 * count, 1), element_size);
    if (grown)
        *(void **)array = grown;
    return grown;
}

static bool launch_own(accel_backend_launch *launch)
{
    size_t binding_bytes = launch->kernel->info.parameter_count * sizeof *launch->bindings;
    char *copy = malloc(binding_bytes + launch->kernel->argument_bytes + 1);
    if (!copy)
        return false;
    launch->bindings = memcpy(copy, launch->bindings, binding_bytes);
    launch->arguments =
        memcpy(copy + binding_bytes, launch->arguments, launch->kernel->argument_bytes);
    return true;
}

static bool graph_append(accel_graph *graph, const struct work *work)
{
    for (size_t i = 0; i < work->buffer_count; i++) {
        if (!array_grow(&graph->buffers, graph->buffer_count, sizeof *graph->buffers))
            return false;
        graph->buffers[graph->buffer_count++] = accel_buffer_retain(work->buffers[i]);
    }
    if (!array_grow(&graph->commands, graph->count, sizeof *graph->commands) ||
        !array_grow(&graph->handles, graph->count, sizeof *graph->handles))
        return false;
    accel_backend_command *command = &graph->commands[graph->count];
    *command = work->command;
    if (work->kernel && !launch_own(&command->launch))
        return false;
    graph->handles[graph->count++] =
        (struct handles){accel_kernel_retain(work->kernel), accel_pinned_retain(work->pinned)};
    return true;
}

bool graph_record(accel_stream *stream, const struct work *work, accel_status *status)
{
    pthread_mutex_lock(&stream->lock);
    accel_graph *graph = stream->recording;
    if (graph && !graph_append(graph, work)) {
        graph->incomplete = true;
        *status = error_no_memory();
    }
    pthread_mutex_unlock(&stream->lock);
    return graph;
}

accel_status accel_graph_begin(accel_stream *stream)
{
    TRACE_CALL();
    accel_status status = require(stream, "stream");
    if (status != ACCEL_OK)
        return status;
    accel_graph *graph = calloc(1, sizeof *graph), *none = NULL;
    if (!graph)
        return error_no_memory();
    graph->references = 1;
    graph->device = stream->device;
    if (!atomic_compare_exchange_strong(&stream->recording, &none, graph)) {
        free(graph);
        return error_set(ACCEL_ERROR_INVALID_ARGUMENT, "the stream is already recording a graph");
    }
    accel_device_retain(stream->device);
    return ACCEL_OK;
}

static int compare_addresses(const void *a, const void *b)
{
    uintptr_t left = (uintptr_t)*(void *const *)a, right = (uintptr_t)*(void *const *)b;
    return (left > right) - (left < right);
}

/* Each launch of the graph marks its buffers as used, so each should be there once. */
static void drop_repeated_buffers(accel_graph *graph)
{
    if (!graph->buffer_count)
        return;
    qsort(graph->buffers, graph->buffer_count, sizeof *graph->buffers, compare_addresses);
    size_t kept = 1;
    for (size_t i = 1; i < graph->buffer_count; i++)
        if (graph->buffers[i] == graph->buffers[kept - 1])
            accel_buffer_release(graph->buffers[i]);
        else
            graph->buffers[kept++] = graph->buffers[i];
    graph->buffer_count = kept;
}

/* Chooses each launch's variant. Says whether one differs from that in the native graph. */
static accel_status choose_variants(const accel_graph *graph, bool *changed)
{
    const struct native_graph *native = graph->native;
    accel_status status = ACCEL_OK;
    *changed = !native;
    for (size_t i = 0; i < graph->count && status == ACCEL_OK; i++) {
        if (!graph->handles[i].kernel)
            continue;
        accel_backend_launch *launch = &graph->commands[i].launch;
        status = kernel_choose_variant(graph->handles[i].kernel, launch);
        *changed |= native && native->commands[i].launch.function != launch->function;
    }
    return status;
}

static accel_status native_update(accel_graph *graph)
{
    const accel_device *device = graph->device;
    bool changed;
    accel_status status = choose_variants(graph, &changed);
    if (status != ACCEL_OK || !changed || !graph->count || !device->backend->graph.create)
        return status;
    size_t command_bytes = graph->count * sizeof *graph->commands;
    struct native_graph *native = malloc(sizeof *native + command_bytes);
    if (!native)
        return error_no_memory();
    native->older = graph->native;
    native->generation = native->older ? native->older->generation + 1 : 1;
    memcpy(native->commands, graph->commands, command_bytes);
    status = device->backend->graph.create(device->handle, native->commands, graph->count,
                                           &native->handle);
    if (status == ACCEL_OK)
        graph->native = native;
    else
        free(native);
    return status;
}

static accel_status native_launch(accel_graph *graph, accel_stream *stream)
{
    /* After a failure or the last generation, `in_review` stays set and the graph stays as it is.
     */
    if (++graph->launches % LAUNCHES_PER_REVIEW == 0 && !atomic_exchange(&graph->in_review, true))
        graph->in_review =
            native_update(graph) != ACCEL_OK || graph->native->generation == MOST_NATIVE_GRAPHS;
    accel_status status =
        graph->device->backend->graph.launch(stream->handle, graph->native->handle);
    stream_count_work(stream);
    return status;
}

static accel_status graph_finish(accel_graph *graph)
{
    if (graph->incomplete)
        return error_no_memory();
    drop_repeated_buffers(graph);
    accel_status status = native_update(graph);
    return status == ACCEL_ERROR_UNSUPPORTED ? ACCEL_OK : status;
}

accel_status accel_graph_end(accel_stream *stream, accel_graph **out)
{
    TRACE_CALL();
    accel_status status = require_out(stream, "stream", out);
    if (status != ACCEL_OK)
        return status;
    pthread_mutex_lock(&stream->lock);
    accel_graph *graph = atomic_exchange(&stream->recording, NULL);
    pthread_mutex_unlock(&stream->lock);
    if (!graph)
        return error_set(ACCEL_ERROR_INVALID_ARGUMENT, "the stream is not recording a graph");
    status = graph_finish(graph);
    if (status == ACCEL_OK)
        *out = graph;
    else
        accel_graph_release(graph);
    return status;
}

accel_status accel_graph_launch(accel_graph *graph, accel_stream *stream)
{
    TRACE_CALL();
    accel_status status = require(graph, "graph");
    if (status == ACCEL_OK)
        status = stream_resolve(graph->device, "graph", &stream);
    if (status == ACCEL_OK)
        status = stream_require_live(stream, "another graph");
    if (status == ACCEL_OK)
        status = buffers_use(graph->buffers, graph->buffer_count, stream);
    /* A native graph would hide its kernels from the trace. */
    if (status == ACCEL_OK && graph->native && !tracing)
        return native_launch(graph, stream);
    for (size_t i = 0; status == ACCEL_OK && i < graph->count; i++) {
        struct work work = {.command = graph->commands[i], .kernel = graph->handles[i].kernel};
        status = stream_dispatch(stream, &work);
    }
    return status;
}

accel_graph *accel_graph_retain(accel_graph *graph)
{
    if (graph)
        reference_add(&graph->references);
    return graph;
}

static void graph_retired(accel_device *device, void *object)
{
    accel_graph *graph = object;
    for (struct native_graph *native; (native = graph->native); free(native)) {
        graph->native = native->older;
        device->backend->graph.destroy(native->handle);
    }
    for (size_t i = 0; i < graph->count; i++)
        if (graph->commands[i].kind == ACCEL_COMMAND_LAUNCH)
            free((void *)graph->commands[i].launch.bindings);
    free(graph->commands);
    free(graph);
}

void accel_graph_release(accel_graph *graph)
{
    TRACE_CALL();
    if (!graph || !reference_drop(&graph->references))
        return;
    /* The native graph goes first, because it refers to the kernels and buffers. */
    accel_device *device = graph->device;
    struct handles *handles = graph->handles;
    accel_buffer **buffers = graph->buffers;
    size_t count = graph->count, buffer_count = graph->buffer_count;
    retire(device, graph->native ? ALL_STREAMS : 0, &graph->retirement, graph_retired, graph);
    for (size_t i = 0; i < count; i++) {
        accel_kernel_release(handles[i].kernel);
        accel_pinned_release(handles[i].pinned);
    }
    for (size_t i = 0; i < buffer_count; i++)
        accel_buffer_release(buffers[i]);
    free(handles);
    free(buffers);
    accel_device_release(device);
}

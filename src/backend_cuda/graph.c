/* Graphs, made by capturing the commands on a stream of their own. */
#include "function.h"

#include <stdlib.h>

struct graph {
    struct device *device;
    CUgraphExec handle;
    pthread_mutex_t lock;
    /* A launch of each kernel, up to one more than a stream can name. */
    const accel_backend_launch *launches[SUSPECT_COUNT + 1];
    size_t launch_count;
};

static void note_kernel(struct graph *graph, const accel_backend_launch *launch)
{
    for (size_t i = 0; i < graph->launch_count; i++) {
        if (graph->launches[i]->kernel == launch->kernel)
            return;
    }
    if (graph->launch_count <= SUSPECT_COUNT)
        graph->launches[graph->launch_count++] = launch;
}

static CUresult enqueue_command(CUstream stream, const accel_backend_command *command)
{
    switch (command->kind) {
    case ACCEL_COMMAND_LAUNCH: return enqueue_launch(stream, &command->launch, false);
    case ACCEL_COMMAND_COPY: return enqueue_copy(stream, &command->copy);
    default: return enqueue_fill(stream, &command->fill);
    }
}

static CUresult capture(CUstream stream, const accel_backend_command *commands, size_t count,
                        CUgraphExec *out)
{
    /* Relaxed, so that other threads may go on allocating and waiting. */
    CUresult result = driver.cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_RELAXED);
    if (result != CUDA_SUCCESS)
        return result;
    for (size_t i = 0; i < count && result == CUDA_SUCCESS; i++)
        result = enqueue_command(stream, &commands[i]);

    CUgraph captured = NULL;
    CUresult ended = driver.cuStreamEndCapture(stream, &captured);
    if (result == CUDA_SUCCESS)
        result =
            ended == CUDA_SUCCESS ? driver.cuGraphInstantiateWithFlags(out, captured, 0) : ended;
    if (captured)
        driver.cuGraphDestroy(captured);
    return result;
}

static accel_status graph_build(struct graph *graph, const accel_backend_command *commands,
                                size_t count)
{
    USE_CONTEXT(graph->device);
    for (const accel_backend_command *command = commands; command < commands + count; command++) {
        if (command->kind == ACCEL_COMMAND_COPY && copy_is_pageable(&command->copy))
            return host->fail(ACCEL_ERROR_UNSUPPORTED, "a CUDA graph cannot copy pageable memory");
        if (command->kind != ACCEL_COMMAND_LAUNCH)
            continue;
        accel_status status = launch_check(&command->launch);
        if (status != ACCEL_OK)
            return status;
        note_kernel(graph, &command->launch);
    }

    CUstream stream;
    CUresult result = driver.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
    if (result == CUDA_SUCCESS) {
        result = capture(stream, commands, count, &graph->handle);
        driver.cuStreamDestroy(stream);
    }
    /* Another thread spoils a capture by waiting for the whole context. */
    if (result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED)
        return host->fail(ACCEL_ERROR_UNSUPPORTED, "the capture of a CUDA graph was interrupted");
    return cuda_check(graph->device, result, "build a graph");
}

static accel_status graph_create(void *device, const accel_backend_command *commands, size_t count,
                                 void **out)
{
    struct graph *graph = malloc(sizeof *graph);
    if (!graph)
        return cuda_out_of_memory();
    *graph = (struct graph){.device = device, .lock = PTHREAD_MUTEX_INITIALIZER};
    accel_status status = graph_build(graph, commands, count);
    if (status == ACCEL_OK)
        *out = graph;
    else
        free(graph);
    return status;
}

static void graph_destroy(void *handle)
{
    struct graph *graph = handle;
    USE_CONTEXT(graph->device);
    driver.cuGraphExecDestroy(graph->handle);
    free(graph);
}

static accel_status graph_launch(void *stream_handle, void *graph_handle)
{
    struct stream *stream = stream_handle;
    struct graph *graph = graph_handle;
    USE_CONTEXT(stream->device);
    /* The driver's graph objects are not safe to use from two threads at once. */
    pthread_mutex_lock(&graph->lock);
    CUresult result = driver.cuGraphLaunch(graph->handle, stream->handle);
    pthread_mutex_unlock(&graph->lock);
    for (size_t i = 0; i < graph->launch_count && result == CUDA_SUCCESS; i++) {
        const struct function *function = graph->launches[i]->function;
        suspects_add(&stream->suspects, function->suspect_id,
                     graph->launches[i]->kernel->info.name);
    }
    return cuda_check(stream->device, result, "launch a graph");
}

const accel_backend_graph_ops graph_ops = {
    .create = graph_create,
    .destroy = graph_destroy,
    .launch = graph_launch,
};

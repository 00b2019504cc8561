/* A stream's gates are numbered. At each, the GPU waits until a counter in host memory reaches that
 * number, so the counter passes a gate only when it and all before it have been opened.
 *
 * Some driver calls wait for the whole GPU while they hold a lock that most other calls need. One
 * of them and a closed gate whose callback calls the driver would wait for each other. So such
 * calls are made only in a *lull*, when no gate is closed and none can close. */
#include "backend.h"

#include <stdlib.h>

struct gate {
    struct stream *stream;
    struct gate *next;
    uint32_t number;
    bool open;
};

bool lull_begin(struct device *device, bool may_wait)
{
    pthread_mutex_lock(&device->lock);
    while (device->closed_gates && may_wait)
        pthread_cond_wait(&device->changed, &device->lock);
    bool begun = device->closed_gates == 0;
    device->lulls += begun;
    pthread_mutex_unlock(&device->lock);
    return begun;
}

void lull_end(struct device *device)
{
    pthread_mutex_lock(&device->lock);
    device->lulls--;
    pthread_cond_broadcast(&device->changed);
    pthread_mutex_unlock(&device->lock);
}

static CUresult prepare_counter(struct stream *stream)
{
    if (stream->gates_passed)
        return CUDA_SUCCESS;
    CUresult result = pinned_allocate((void **)&stream->gates_passed, sizeof(uint32_t));
    if (result == CUDA_SUCCESS)
        *stream->gates_passed = 0;
    return result;
}

static CUresult enqueue_gate(struct stream *stream, struct gate *gate)
{
    struct device *device = stream->device;
    *gate = (struct gate){.stream = stream, .number = ++stream->gates_made};
    pthread_mutex_lock(&device->lock);
    while (device->lulls)
        pthread_cond_wait(&device->changed, &device->lock);
    *(stream->first_gate ? &stream->last_gate->next : &stream->first_gate) = gate;
    stream->last_gate = gate;
    device->closed_gates++;
    pthread_mutex_unlock(&device->lock);
    return driver.cuStreamWaitValue32(stream->handle, (uintptr_t)stream->gates_passed, gate->number,
                                      CU_STREAM_WAIT_VALUE_GEQ);
}

accel_status gate_close(void *handle, void **out)
{
    struct stream *stream = handle;
    struct gate *gate = malloc(sizeof *gate);
    if (!gate)
        return cuda_out_of_memory();
    USE_CONTEXT(stream->device);
    pthread_mutex_lock(&stream->closing_lock);
    CUresult result = prepare_counter(stream);
    if (result != CUDA_SUCCESS)
        free(gate);
    else if ((result = enqueue_gate(stream, gate)) != CUDA_SUCCESS)
        gate_open(gate);
    else
        *out = gate;
    pthread_mutex_unlock(&stream->closing_lock);
    return cuda_check(stream->device, result, "hold back a stream");
}

void gate_open(void *handle)
{
    struct gate *gate = handle;
    struct stream *stream = gate->stream;
    struct device *device = stream->device;
    pthread_mutex_lock(&device->lock);
    gate->open = true;
    while ((gate = stream->first_gate) && gate->open) {
        stream->first_gate = gate->next;
        device->closed_gates--;
        *stream->gates_passed = gate->number;
        free(gate);
    }
    pthread_cond_broadcast(&device->changed);
    pthread_mutex_unlock(&device->lock);
}

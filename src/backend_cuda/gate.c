/* A stream's gates are numbered. At each, the GPU waits until a counter in host memory reaches that
 * number, so the counter passes a gate only when it and all before it have been opened. */
#include "backend.h"

#include <stdlib.h>

struct gate {
    struct stream *stream;
    struct gate *next;
    uint32_t number;
    bool open;
};

static CUresult enqueue_gate(struct stream *stream, struct gate *gate)
{
    if (!stream->gates_passed) {
        CUresult result = pinned_allocate((void **)&stream->gates_passed, sizeof(uint32_t));
        if (result != CUDA_SUCCESS)
            return result;
        *stream->gates_passed = 0;
    }
    *gate = (struct gate){.stream = stream, .number = ++stream->gates_made};
    CUresult result = driver.cuStreamWaitValue32(stream->handle, (uintptr_t)stream->gates_passed,
                                                 gate->number, CU_STREAM_WAIT_VALUE_GEQ);
    if (result != CUDA_SUCCESS)
        return result;

    pthread_mutex_lock(&stream->device->lock);
    *(stream->first_gate ? &stream->last_gate->next : &stream->first_gate) = gate;
    stream->last_gate = gate;
    stream->device->closed_gates++;
    pthread_mutex_unlock(&stream->device->lock);
    return CUDA_SUCCESS;
}

accel_status gate_close(void *handle, void **out)
{
    struct stream *stream = handle;
    struct gate *gate = malloc(sizeof *gate);
    if (!gate)
        return cuda_out_of_memory();
    USE_CONTEXT(stream->device);
    pthread_mutex_lock(&stream->closing_lock);
    CUresult result = enqueue_gate(stream, gate);
    pthread_mutex_unlock(&stream->closing_lock);
    if (result == CUDA_SUCCESS)
        *out = gate;
    else
        free(gate);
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
    pthread_mutex_unlock(&device->lock);
}

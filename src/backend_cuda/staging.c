/* Copies of pageable host memory, which pass through pinned chunks.
 *
 * The driver would stage such a copy itself, but on one thread, during the call, and holding its
 * lock while it waits for the stream. Here a large blocking copy is shared among several threads,
 * and a queued one is moved by callbacks, which keep their place in the stream. */
#include "backend.h"

#include "common/arithmetic.h"
#include "common/thread.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHUNK_BYTES = 2 << 20,
    SMALLEST_PIECE_BYTES = 512 << 10,
    MAX_WORKERS = 12,
    /* With fewer, a worker does not repay its start. */
    CHUNKS_PER_WORKER = 2,
};

/* A rectangle cut into pieces that each fit a chunk. */
struct cutting {
    const accel_backend_copy *copy;
    size_t size[3], count[3];
    size_t total;
};

/* One piece's way between the user's memory and a chunk, and between that and the device. */
struct piece {
    accel_backend_copy host_part, device_part;
};

struct job {
    struct stream *stream;
    struct cutting cutting;
    _Atomic size_t next;
    _Atomic CUresult result;
};

/* It fills or empties one chunk while the device works on the other. */
struct worker {
    struct worker *next;
    pthread_t thread;
    struct job *job;
    void *chunks;
    CUevent events[2];
};

struct staging {
    pthread_mutex_t lock;
    struct worker *idle;
    size_t worker_count;
};

static struct cutting cut(const accel_backend_copy *copy)
{
    struct cutting cutting = {copy, .total = 1};
    size_t room = CHUNK_BYTES, bytes = copy->size[0] * copy->size[1] * copy->size[2];
    /* A short blocking copy gets shorter pieces, so that its steps overlap too. */
    while (copy->blocking && room > SMALLEST_PIECE_BYTES &&
           bytes < room * MAX_WORKERS * CHUNKS_PER_WORKER)
        room /= 2;
    for (unsigned d = 0; d < 3; d++) {
        cutting.size[d] = smaller(copy->size[d], room);
        cutting.count[d] = divide_up(copy->size[d], cutting.size[d]);
        cutting.total *= cutting.count[d];
        room /= cutting.size[d];
    }
    return cutting;
}

static void advance(accel_backend_place *place, const size_t by[3])
{
    size_t bytes = by[0] + by[1] * place->row_pitch + by[2] * place->slice_pitch;
    place->offset += bytes;
    if (!place->memory)
        place->host = (char *)place->host + bytes;
}

static struct piece piece_at(const struct cutting *cutting, size_t index, void *chunk)
{
    accel_backend_copy part = *cutting->copy;
    size_t origin[3];
    for (unsigned d = 0; d < 3; d++) {
        origin[d] = index % cutting->count[d] * cutting->size[d];
        part.size[d] = smaller(cutting->size[d], part.size[d] - origin[d]);
        index /= cutting->count[d];
    }
    advance(&part.to, origin);
    advance(&part.from, origin);

    accel_backend_place packed = {
        .host = chunk, .row_pitch = part.size[0], .slice_pitch = part.size[0] * part.size[1]};
    struct piece piece = {part, part};
    if (part.to.memory)
        piece.host_part.to = piece.device_part.from = packed;
    else
        piece.host_part.from = piece.device_part.to = packed;
    return piece;
}

static void copy_on_host(const accel_backend_copy *copy)
{
    const accel_backend_place *to = &copy->to, *from = &copy->from;
    for (size_t z = 0; z < copy->size[2]; z++) {
        for (size_t y = 0; y < copy->size[1]; y++)
            memcpy((char *)to->host + y * to->row_pitch + z * to->slice_pitch,
                   (char *)from->host + y * from->row_pitch + z * from->slice_pitch, copy->size[0]);
    }
}

static CUresult worker_equip(struct worker *worker)
{
    CUresult result =
        worker->chunks ? CUDA_SUCCESS : pinned_allocate(&worker->chunks, 2 * CHUNK_BYTES);
    for (unsigned i = 0; i < 2 && result == CUDA_SUCCESS; i++) {
        if (!worker->events[i])
            result = driver.cuEventCreate(&worker->events[i], CU_EVENT_DISABLE_TIMING);
    }
    return result;
}

static CUresult worker_transfer(struct worker *worker)
{
    struct job *job = worker->job;
    bool upload = job->cutting.copy->to.memory, busy[2] = {false, false};
    struct piece pieces[2];
    CUresult result = worker_equip(worker);
    for (unsigned slot = 0; result == CUDA_SUCCESS; slot ^= 1) {
        if (busy[slot]) {
            result = driver.cuEventSynchronize(worker->events[slot]);
            if (!upload && result == CUDA_SUCCESS)
                copy_on_host(&pieces[slot].host_part);
        }
        size_t index = job->next++;
        busy[slot] = index < job->cutting.total && result == CUDA_SUCCESS;
        if (!busy[0] && !busy[1])
            break;
        if (!busy[slot])
            continue;
        pieces[slot] = piece_at(&job->cutting, index, (char *)worker->chunks + slot * CHUNK_BYTES);
        if (upload)
            copy_on_host(&pieces[slot].host_part);
        result = enqueue_copy(job->stream->handle, &pieces[slot].device_part);
        if (result == CUDA_SUCCESS)
            result = driver.cuEventRecord(worker->events[slot], job->stream->handle);
    }
    return result;
}

static void *worker_run(void *argument)
{
    struct worker *worker = argument;
    USE_CONTEXT(worker->job->stream->device);
    CUresult result = worker_transfer(worker);
    if (result != CUDA_SUCCESS)
        worker->job->result = result;
    return NULL;
}

static size_t count_workers(const struct cutting *cutting)
{
    size_t wanted = smaller(divide_up(cutting->total, CHUNKS_PER_WORKER), MAX_WORKERS);
    cpu_set_t cpus;
    if (wanted > 1 && sched_getaffinity(0, sizeof cpus, &cpus) == 0)
        return smaller(wanted, (size_t)CPU_COUNT(&cpus));
    return wanted;
}

/* Past MAX_WORKERS, a new one is made only for a copy that would have none. */
static struct worker *worker_hire(struct staging *staging, bool needed)
{
    pthread_mutex_lock(&staging->lock);
    struct worker *worker = staging->idle;
    if (worker)
        staging->idle = worker->next;
    else if ((needed || staging->worker_count < MAX_WORKERS) &&
             (worker = calloc(1, sizeof *worker)))
        staging->worker_count++;
    pthread_mutex_unlock(&staging->lock);
    return worker;
}

static void worker_dismiss(struct staging *staging, struct worker *worker)
{
    pthread_mutex_lock(&staging->lock);
    worker->next = staging->idle;
    staging->idle = worker;
    pthread_mutex_unlock(&staging->lock);
}

static CUresult copy_now(struct stream *stream, const accel_backend_copy *copy)
{
    /* Earlier work of the stream may still be writing the host memory. */
    CUresult result = copy->to.memory ? driver.cuStreamSynchronize(stream->handle) : CUDA_SUCCESS;
    if (result != CUDA_SUCCESS)
        return result;
    struct staging *staging = stream->device->staging;
    struct job job = {stream, cut(copy), 0, CUDA_SUCCESS};
    struct worker *workers[MAX_WORKERS];
    size_t wanted = count_workers(&job.cutting), count = 0;
    for (; count < wanted && (workers[count] = worker_hire(staging, count == 0)); count++) {
        struct worker *worker = workers[count];
        worker->job = &job;
        if (count && thread_start(&worker->thread, "accel-copy", worker_run, worker) != 0) {
            worker_dismiss(staging, worker);
            break;
        }
    }
    if (count == 0)
        return CUDA_ERROR_OUT_OF_MEMORY;

    worker_run(workers[0]);
    for (size_t i = 1; i < count; i++)
        pthread_join(workers[i]->thread, NULL);
    if (job.result != CUDA_SUCCESS)
        driver.cuStreamSynchronize(stream->handle); /* before anyone else has the chunks */
    while (count)
        worker_dismiss(staging, workers[--count]);
    return job.result;
}

static void copy_in_stream(CUstream stream, CUresult status, void *part)
{
    (void)stream;
    if (status == CUDA_SUCCESS)
        copy_on_host(part);
    free(part);
}

static CUresult enqueue_host_part(CUstream stream, const accel_backend_copy *part)
{
    accel_backend_copy *kept = malloc(sizeof *kept);
    if (!kept)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *kept = *part;
    CUresult result = driver.cuStreamAddCallback(stream, copy_in_stream, kept, 0);
    if (result != CUDA_SUCCESS)
        free(kept);
    return result;
}

static CUresult copy_later(struct stream *stream, const accel_backend_copy *copy)
{
    struct cutting cutting = cut(copy);
    pthread_mutex_lock(&stream->bounce_lock);
    CUresult result = stream->bounce ? CUDA_SUCCESS : pinned_allocate(&stream->bounce, CHUNK_BYTES);
    for (size_t i = 0; i < cutting.total && result == CUDA_SUCCESS; i++) {
        struct piece piece = piece_at(&cutting, i, stream->bounce);
        if (copy->to.memory)
            result = enqueue_host_part(stream->handle, &piece.host_part);
        if (result == CUDA_SUCCESS)
            result = enqueue_copy(stream->handle, &piece.device_part);
        if (!copy->to.memory && result == CUDA_SUCCESS)
            result = enqueue_host_part(stream->handle, &piece.host_part);
    }
    pthread_mutex_unlock(&stream->bounce_lock);
    return result;
}

accel_status stream_copy(void *handle, const accel_backend_copy *copy)
{
    struct stream *stream = handle;
    USE_CONTEXT(stream->device);
    CUresult result = !copy_is_pageable(copy) ? enqueue_copy(stream->handle, copy)
                      : copy->blocking        ? copy_now(stream, copy)
                                              : copy_later(stream, copy);
    return cuda_check(stream->device, result, "queue a copy");
}

struct staging *staging_create(void)
{
    struct staging *staging = malloc(sizeof *staging);
    if (staging)
        *staging = (struct staging){.lock = PTHREAD_MUTEX_INITIALIZER};
    return staging;
}

void staging_destroy(struct staging *staging)
{
    for (struct worker *worker; staging && (worker = staging->idle); free(worker)) {
        staging->idle = worker->next;
        if (worker->chunks)
            driver.cuMemFreeHost(worker->chunks);
        for (unsigned slot = 0; slot < 2 && worker->events[slot]; slot++)
            driver.cuEventDestroy(worker->events[slot]);
    }
    free(staging);
}

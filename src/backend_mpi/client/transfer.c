/* Copies. One that stays among the servers is only a command. For one with this host's memory, the
 * server says when its stream has got there, since earlier work may yet read or write that memory.
 * The caller then moves the bytes, or the stream's courier does if the caller may not wait. */
#include "backend_mpi/pieces.h"
#include "client.h"
#include "common/thread.h"

#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

struct errand {
    STAILQ_ENTRY(errand) link;
    struct copy_command command;
    char *host;
};

struct courier {
    struct remote_stream *stream;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    STAILQ_HEAD(, errand) errands;
    bool dismissed;
};

static void errand_run(int rank, const struct errand *errand)
{
    const struct copy_command *copy = &errand->command;
    int tag = (int)copy->header.value;
    if (!wire_receive(rank, tag, NULL, 0))
        return;
    pieces_move(copy, rank, tag, !copy->outward, errand->host, &copy->other);
    /* The stream must not go on before the bytes are here. */
    if (copy->outward)
        wire_send(rank, tag, NULL, 0);
}

static void *courier_run(void *argument)
{
    struct courier *courier = argument;
    pthread_mutex_lock(&courier->lock);
    while (!courier->dismissed || !STAILQ_EMPTY(&courier->errands)) {
        struct errand *errand = STAILQ_FIRST(&courier->errands);
        if (!errand) {
            pthread_cond_wait(&courier->changed, &courier->lock);
            continue;
        }
        STAILQ_REMOVE_HEAD(&courier->errands, link);
        pthread_mutex_unlock(&courier->lock);
        errand_run(courier->stream->rank, errand);
        free(errand);
        pthread_mutex_lock(&courier->lock);
    }
    pthread_mutex_unlock(&courier->lock);
    return NULL;
}

static accel_status courier_hire(struct remote_stream *stream)
{
    struct courier *courier = malloc(sizeof *courier);
    if (!courier)
        return no_memory();
    *courier = (struct courier){.stream = stream,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .changed = PTHREAD_COND_INITIALIZER,
                                .errands = STAILQ_HEAD_INITIALIZER(courier->errands)};
    int error = thread_start(&courier->thread, "accel-courier", courier_run, courier);
    if (error) {
        free(courier);
        return fail(ACCEL_ERROR_OUT_OF_MEMORY, "cannot start a thread for transfers: %s",
                    strerror(error));
    }
    stream->courier = courier;
    return ACCEL_OK;
}

void courier_dismiss(struct courier *courier)
{
    if (!courier)
        return;
    pthread_mutex_lock(&courier->lock);
    courier->dismissed = true;
    pthread_cond_signal(&courier->changed);
    pthread_mutex_unlock(&courier->lock);
    pthread_join(courier->thread, NULL);
    free(courier);
}

/* The stream's lock keeps the errands in the order in which the server gets them. */
static accel_status errand_queue(struct remote_stream *stream, const struct errand *given)
{
    struct errand *errand = malloc(sizeof *errand);
    if (!errand)
        return no_memory();
    *errand = *given;
    pthread_mutex_lock(&stream->lock);
    accel_status status = stream->courier ? ACCEL_OK : courier_hire(stream);
    if (status == ACCEL_OK)
        status = wire_post(stream->rank, &errand->command.header, sizeof errand->command);
    struct courier *courier = stream->courier;
    if (status == ACCEL_OK && courier) {
        pthread_mutex_lock(&courier->lock);
        STAILQ_INSERT_TAIL(&courier->errands, errand, link);
        pthread_cond_signal(&courier->changed);
        pthread_mutex_unlock(&courier->lock);
    } else {
        free(errand);
    }
    pthread_mutex_unlock(&stream->lock);
    return status;
}

static struct region region_of(const accel_backend_place *place)
{
    return (struct region){place->memory ? (uintptr_t)place->memory->handle : 0, place->offset,
                           place->row_pitch, place->slice_pitch};
}

accel_status transfer_submit(void *handle, const accel_backend_copy *copy)
{
    struct remote_stream *stream = handle;
    bool outward = copy->from.device == stream->device;
    const accel_backend_place *other = outward ? &copy->to : &copy->from;
    const struct remote_device *peer = other->device;
    bool direct = stream->device->has_host_memory && (!peer || peer->has_host_memory);
    struct copy_command command = {
        .header = {peer && peer->rank == stream->rank ? OP_COPY : OP_TRANSFER, .lane = stream->lane,
                   .object = peer ? peer->lane : 0},
        .own = region_of(outward ? &copy->from : &copy->to),
        .other = region_of(other),
        .size = {copy->size[0], copy->size[1], copy->size[2]},
        .piece_bytes = direct ? DIRECT_PIECE_BYTES : STAGED_PIECE_BYTES,
        .other_rank = peer ? peer->rank : wire_rank(),
        .outward = outward,
        .blocking = copy->blocking,
    };
    if (peer)
        return wire_post(stream->rank, &command.header, sizeof command);

    command.header.value = (uint64_t)wire_tag(stream->rank);
    command.other.offset = 0;
    struct errand errand = {.command = command, .host = other->host};
    if (!copy->blocking)
        return errand_queue(stream, &errand);
    accel_status status = wire_post(stream->rank, &command.header, sizeof command);
    errand_run(stream->rank, &errand);
    return status;
}

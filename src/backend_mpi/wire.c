#include "wire.h"

#include "common/arithmetic.h"
#include "common/clock.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    EAGER_POLLS = 128,
    YIELD_NS = 400 * MICROSECOND,
    SLEEP_FRACTION = 32,
    LONGEST_SLEEP_NS = MILLISECOND,
};

static MPI_Comm world;
static int own_rank;
static unsigned tag_pairs;
static atomic_bool is_open;
static atomic_uint users, tags_taken;
static MPI_Request inbox_request = MPI_REQUEST_NULL;

static void leave(void)
{
    users--;
}

static bool enter(void)
{
    users++;
    if (is_open)
        return true;
    leave();
    return false;
}

void wire_open(MPI_Comm communicator)
{
    int *highest_tag, found;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &highest_tag, &found);
    tag_pairs = (unsigned)*highest_tag / 2;
    world = communicator;
    MPI_Comm_rank(world, &own_rank);
    is_open = true;
}

static void abandon(MPI_Request *request)
{
    if (*request == MPI_REQUEST_NULL)
        return;
    MPI_Cancel(request);
    MPI_Request_free(request);
}

void wire_close(void)
{
    is_open = false;
    while (users)
        sched_yield();
    abandon(&inbox_request);
    MPI_Comm_free(&world);
}

bool wire_is_open(void)
{
    return is_open;
}

int wire_rank(void)
{
    return own_rank;
}

void wire_abort(const char *reason)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    fprintf(stderr, "libaccel: rank %d ends the job: %s\n", rank, reason);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

void *wire_allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        wire_abort("its host is out of memory");
    return memory;
}

accel_status wire_refuse_closed(void)
{
    return fail(ACCEL_ERROR_DEVICE, "the servers of remote devices have been dismissed");
}

void patience_pause(struct patience *patience)
{
    if (patience->polls < EAGER_POLLS) {
        patience->polls++;
        return;
    }
    uint64_t now = clock_now();
    patience->began = patience->began ? patience->began : now;
    uint64_t waited = now - patience->began;
    struct timespec nap = {.tv_nsec = (long)smaller(waited / SLEEP_FRACTION, LONGEST_SLEEP_NS)};
    if (waited < YIELD_NS)
        sched_yield();
    else
        nanosleep(&nap, NULL);
}

static bool exchange(int rank, int tag, bool send, void *data, size_t count, MPI_Datatype type,
                     bool may_sleep)
{
    MPI_Request request;
    if (send)
        MPI_Isend(data, (int)count, type, rank, tag, world, &request);
    else
        MPI_Irecv(data, (int)count, type, rank, tag, world, &request);
    for (struct patience patience = {0}; is_open; patience_pause(&patience)) {
        int done;
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        if (done)
            return true;
        if (!may_sleep)
            patience.began = 0;
    }
    abandon(&request);
    return false;
}

const struct command *wire_poll_command(int *rank, size_t *size)
{
    static _Alignas(struct command) char inbox[MAX_COMMAND_BYTES];
    if (!enter())
        return NULL;
    if (inbox_request == MPI_REQUEST_NULL)
        MPI_Irecv(inbox, sizeof inbox, MPI_BYTE, MPI_ANY_SOURCE, COMMAND_TAG, world,
                  &inbox_request);
    int done, count;
    MPI_Status status;
    MPI_Test(&inbox_request, &done, &status);
    if (done) {
        MPI_Get_count(&status, MPI_BYTE, &count);
        *rank = status.MPI_SOURCE;
        *size = (size_t)count;
    }
    leave();
    return done ? (const struct command *)inbox : NULL;
}

static bool exchange_bytes(int rank, int tag, bool send, void *data, size_t size)
{
    if (!enter())
        return false;
    bool done = exchange(rank, tag, send, data, size, MPI_BYTE, true);
    leave();
    return done;
}

bool wire_send(int rank, int tag, const void *data, size_t size)
{
    return exchange_bytes(rank, tag, true, (void *)data, size);
}

bool wire_receive(int rank, int tag, void *data, size_t size)
{
    return exchange_bytes(rank, tag, false, data, size);
}

bool wire_has_arrived(int rank, int tag)
{
    int found = 0;
    if (enter()) {
        MPI_Iprobe(rank, tag, world, &found, MPI_STATUS_IGNORE);
        leave();
    }
    return found;
}

bool wire_move(int rank, int tag, bool send, const struct rectangle *rectangle)
{
    if (!enter())
        return false;
    const size_t *size = rectangle->size;
    bool done;
    if (size[1] * size[2] == 1) {
        done = exchange(rank, tag, send, rectangle->start, size[0], MPI_BYTE, false);
    } else {
        MPI_Datatype slice, block;
        MPI_Type_create_hvector((int)size[1], (int)size[0], (MPI_Aint)rectangle->row_pitch,
                                MPI_BYTE, &slice);
        MPI_Type_create_hvector((int)size[2], 1, (MPI_Aint)rectangle->slice_pitch, slice, &block);
        MPI_Type_commit(&block);
        done = exchange(rank, tag, send, rectangle->start, 1, block, false);
        MPI_Type_free(&block);
        MPI_Type_free(&slice);
    }
    leave();
    return done;
}

int wire_tag(int rank)
{
    return (int)(tags_taken++ % tag_pairs) * 2 + 1 + (rank > own_rank);
}

accel_status wire_post(int rank, const struct command *command, size_t size)
{
    return wire_send(rank, COMMAND_TAG, command, size) ? ACCEL_OK : wire_refuse_closed();
}

accel_status wire_await_reply(int rank, int tag, struct answer *out)
{
    struct reply reply;
    if (!wire_receive(rank, tag, &reply, sizeof reply))
        return wire_refuse_closed();
    char *extra = reply.extra_bytes ? wire_allocate(reply.extra_bytes + 1) : NULL;
    accel_status status = ACCEL_OK;
    if (extra && !wire_receive(rank, tag, extra, reply.extra_bytes))
        status = wire_refuse_closed();
    else if (reply.status != ACCEL_OK)
        status = fail((accel_status)reply.status, "rank %d: %s", rank, extra ? extra : "");
    if (status == ACCEL_OK && out) {
        *out = (struct answer){reply.value, {extra, reply.extra_bytes}};
        return ACCEL_OK;
    }
    free(extra);
    return status;
}

accel_status wire_call(int rank, struct command *command, size_t size, struct answer *out)
{
    command->tag = wire_tag(rank);
    accel_status status = wire_post(rank, command, size);
    return status == ACCEL_OK ? wire_await_reply(rank, command->tag, out) : status;
}

void wire_reply(int rank, int tag, accel_status status, const struct answer *answer)
{
    struct reply reply = {status, answer->value, answer->extra.size};
    if (wire_send(rank, tag, &reply, sizeof reply) && reply.extra_bytes)
        wire_send(rank, tag, answer->extra.data, answer->extra.size);
}

/* A server's end of a copy. Bytes go straight to and from a device in host memory. For any other,
 * they pass through two pinned pieces, so that the device copies one while MPI moves the other. */
#include "backend_mpi/pieces.h"
#include "server.h"

#include <stdlib.h>

/* Where this server's bytes go to or come from. */
struct passage {
    struct lane *lane;
    const struct copy_command *copy;
    int rank;
    int tag;
};

static accel_place place_of(const struct region *region)
{
    const struct memory *memory = HANDLE(region->memory);
    return (accel_place){memory->buffer, NULL, region->offset, region->row_pitch,
                         region->slice_pitch};
}

static accel_status queue_copy(struct lane *lane, const size_t size[3], bool outward,
                               accel_place own, accel_place other)
{
    return accel_rect_copy(lane->stream, &(accel_rect_desc){.dims = 3,
                                                            .size = {size[0], size[1], size[2]},
                                                            .to = outward ? other : own,
                                                            .from = outward ? own : other,
                                                            .async = true});
}

accel_status serve_copy(struct lane *lane, struct request *request)
{
    const struct copy_command *copy = (const void *)request->command;
    return queue_copy(lane, copy->size, copy->outward, place_of(&copy->own),
                      place_of(&copy->other));
}

static char *staging_half(const struct passage *passage, unsigned turn)
{
    return (char *)accel_pinned_data(passage->lane->staging) + (turn % 2 ? STAGED_PIECE_BYTES : 0);
}

static void stage(const struct passage *passage, const struct piece *piece, unsigned turn)
{
    accel_place own = place_of(&passage->copy->own);
    own.offset = piece_offset(piece, &passage->copy->own);
    lane_note(passage->lane, queue_copy(passage->lane, piece->size, passage->copy->outward, own,
                                        (accel_place){.host = staging_half(passage, turn)}));
}

static void move_staged(const struct passage *passage, const struct piece *piece, unsigned turn)
{
    size_t bytes = piece->size[0] * piece->size[1] * piece->size[2];
    wire_move(passage->rank, passage->tag, passage->copy->outward,
              &(struct rectangle){staging_half(passage, turn), .size = {bytes, 1, 1}});
}

/* Every piece moves even after a failure, since the other end expects it. */
static void pass_staged(const struct passage *passage)
{
    struct lane *lane = passage->lane;
    bool outward = passage->copy->outward;
    if (!lane->staging &&
        accel_pinned_create(lane->device, 2UL * STAGED_PIECE_BYTES, &lane->staging) != ACCEL_OK)
        wire_abort(accel_last_error());
    struct piece piece = {0}, previous = {0};
    for (unsigned turn = 0, more = true; more; turn++, previous = piece) {
        more = piece_next(passage->copy, &piece);
        if (outward ? more : turn > 0)
            stage(passage, outward ? &piece : &previous, outward ? turn : turn - 1);
        if (outward ? turn > 0 : more)
            move_staged(passage, outward ? &previous : &piece, outward ? turn - 1 : turn);
        lane_drain(lane);
    }
}

static void pass(const struct passage *passage)
{
    const struct copy_command *copy = passage->copy;
    uintptr_t base;
    if (!(accel_device_get_info(passage->lane->device)->features & ACCEL_FEATURE_HOST_MEMORY) ||
        accel_buffer_native(place_of(&copy->own).buffer, &base) != ACCEL_OK)
        pass_staged(passage);
    else
        pieces_move(copy, passage->rank, passage->tag, copy->outward, HANDLE(base), &copy->own);
}

static accel_status transfer_with_peer(struct lane *lane, const struct copy_command *copy)
{
    struct passage passage = {lane, copy, copy->other_rank, wire_tag(copy->other_rank)};
    struct copy_command theirs = *copy;
    theirs.header = (struct command){OP_PEER_TRANSFER, passage.tag, .lane = copy->header.object};
    theirs.own = copy->other;
    theirs.outward = !copy->outward;
    wire_post(passage.rank, &theirs.header, sizeof theirs);
    pass(&passage);
    return wire_await_reply(passage.rank, passage.tag, NULL);
}

accel_status serve_transfer(struct lane *lane, struct request *request)
{
    const struct copy_command *copy = (const void *)request->command;
    if (!copy->blocking)
        server_hand_over();
    lane_drain(lane);
    if (copy->other.memory)
        return transfer_with_peer(lane, copy);
    struct passage passage = {lane, copy, request->rank, (int)copy->header.value};
    wire_send(passage.rank, passage.tag, NULL, 0);
    pass(&passage);
    if (copy->outward)
        wire_receive(passage.rank, passage.tag, NULL, 0);
    return ACCEL_OK;
}

accel_status serve_peer_transfer(struct lane *lane, struct request *request)
{
    server_hand_over();
    pass(&(struct passage){lane, (const void *)request->command, request->rank,
                           request->command->tag});
    return serve_wait(lane, request);
}

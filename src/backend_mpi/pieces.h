/* Cuts a transfer into messages, whose counts MPI holds in an int. */
#ifndef ACCEL_MPI_PIECES_H
#define ACCEL_MPI_PIECES_H

#include "wire.h"

enum {
    DIRECT_PIECE_BYTES = 1 << 30,
    /* For a device that is not in host memory, whose copies then overlap the messages. */
    STAGED_PIECE_BYTES = 4 << 20,
};

/* Starts zeroed, before the first. */
struct piece {
    size_t at[3];
    size_t size[3];
};

/* False after the last. */
bool piece_next(const struct copy_command *copy, struct piece *piece);
size_t piece_offset(const struct piece *piece, const struct region *region);

/* Sends or receives the whole of a region, whose offset counts from `base`. */
void pieces_move(const struct copy_command *copy, int rank, int tag, bool send, char *base,
                 const struct region *region);

#endif

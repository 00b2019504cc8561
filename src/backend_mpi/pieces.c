#include "pieces.h"

#include "common/arithmetic.h"

bool piece_next(const struct copy_command *copy, struct piece *piece)
{
    for (int d = 0; (piece->at[d] += piece->size[d]) == copy->size[d]; piece->at[d++] = 0)
        if (d == 2)
            return false;
    size_t room = copy->piece_bytes;
    for (int d = 0; d < 3; d++) {
        size_t whole = smaller(copy->size[d], room);
        piece->size[d] = smaller(whole, copy->size[d] - piece->at[d]);
        room /= whole;
    }
    return true;
}

size_t piece_offset(const struct piece *piece, const struct region *region)
{
    return region->offset + piece->at[0] + piece->at[1] * region->row_pitch +
           piece->at[2] * region->slice_pitch;
}

void pieces_move(const struct copy_command *copy, int rank, int tag, bool send, char *base,
                 const struct region *region)
{
    for (struct piece piece = {0}; piece_next(copy, &piece);)
        wire_move(rank, tag, send,
                  &(struct rectangle){base + piece_offset(&piece, region),
                                      {piece.size[0], piece.size[1], piece.size[2]},
                                      region->row_pitch,
                                      region->slice_pitch});
}

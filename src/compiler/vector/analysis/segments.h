/* Technique: cut each row into segments within which a divided, wrapped or masked index does not
 * turn over. In a segment `i / width` is uniform and `i % width` linear, so a kernel that takes a
 * flat id apart gets contiguous accesses, with nothing to test.
 *
 * Legal if the place where the index turns over is the same in every row, and known before the
 * region runs. No wave may then reach past the end of its segment. */
#ifndef ACCEL_VECTOR_SEGMENTS_H
#define ACCEL_VECTOR_SEGMENTS_H

#include "compiler/vector/analysis/divergence.h"

/* Whether segments make `instruction` linear along x, and if so with what stride. */
bool segments_cover(const struct divergence *divergence, LLVMValueRef instruction, int64_t *stride);

struct segment {
    LLVMValueRef length; /* from the work-item on; at least 1 */
    LLVMValueRef period; /* the shortest that is not a constant; NULL if all are */
};

/* `copies` gives a work-item's parameters, as for build_beforehand(). The length is NULL if the
 * analysis relied on no segments. */
struct segment build_segment(const struct divergence *divergence, struct map *copies);

/* The shortest constant period that the analysis relied on; 0 if there is none. */
uint64_t shortest_constant_period(const struct divergence *divergence);

#endif

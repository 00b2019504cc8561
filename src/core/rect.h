/* Rectangles of bytes: their checks and their geometry. */
#ifndef ACCEL_CORE_RECT_H
#define ACCEL_CORE_RECT_H

#include "core/buffer.h"

/* Checks the sizes that a descriptor gives for `dims` dimensions, and makes the rest 1. */
accel_status rect_complete_size(accel_rect_desc *rect);
/* Gives the pitches their defaults, and checks that the rectangle lies inside its buffer. */
accel_status rect_complete_place(accel_place *place, const size_t size[3], const char *side);
/* Joins the rows and slices that are adjacent on both sides. */
void rect_simplify(accel_rect_desc *rect);
/* Whether the two sides, both in buffers, share a byte. */
bool rect_overlaps(const accel_rect_desc *rect);

static inline bool rect_is_empty(const accel_rect_desc *rect)
{
    return !rect->size[0] || !rect->size[1] || !rect->size[2];
}

/* Copies a checked rectangle with at least one side on the stream's device, and the other there
 * too, on a peer, or in host memory. */
accel_status rect_submit_copy(accel_stream *stream, const accel_rect_desc *rect, bool blocking);
/* Copies a checked rectangle between the buffers of two devices. */
accel_status rect_copy_across(accel_stream *stream, const accel_rect_desc *rect);

#endif

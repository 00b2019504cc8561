#include "core/rect.h"

accel_status rect_complete_size(accel_rect_desc *rect)
{
    unsigned dims = rect->dims ? rect->dims : 1;
    if (dims > 3)
        return error_set(ACCEL_ERROR_INVALID_ARGUMENT, "dims is %u, but must be 1, 2 or 3", dims);
    for (unsigned d = dims; d < 3; d++) {
        if (rect->size[d])
            return error_set(ACCEL_ERROR_INVALID_ARGUMENT, "size[%u] is set, but dims is %u", d,
                             dims);
        rect->size[d] = 1;
    }
    return ACCEL_OK;
}

static size_t place_extent(const accel_place *place, const size_t size[3])
{
    return (size[2] - 1) * place->slice_pitch + (size[1] - 1) * place->row_pitch + size[0];
}

accel_status rect_complete_place(accel_place *place, const size_t size[3], const char *side)
{
    if (place->buffer && place->host)
        return error_set(ACCEL_ERROR_INVALID_ARGUMENT, "the %s has both a buffer and host memory",
                         side);
    if (!size[0] || !size[1] || !size[2])
        return place->buffer ? buffer_check_range(place->buffer, place->offset, 0) : ACCEL_OK;
    if (!place->buffer && !place->host)
        return error_set(ACCEL_ERROR_INVALID_ARGUMENT, "the %s is NULL", side);
    if (!place->row_pitch)
        place->row_pitch = size[0];
    if (place->row_pitch < size[0])
        return error_set(ACCEL_ERROR_INVALID_ARGUMENT,
                         "the %s's row_pitch of %zu is less than a row of %zu bytes", side,
                         place->row_pitch, size[0]);
    size_t slice, whole;
    bool overflow = __builtin_mul_overflow(place->row_pitch, size[1], &slice);
    if (!place->slice_pitch)
        place->slice_pitch = slice;
    if (overflow || __builtin_mul_overflow(place->slice_pitch, size[2], &whole))
        return error_set(ACCEL_ERROR_OUT_OF_RANGE, "the %s spans more than 2^64 bytes", side);
    if (place->slice_pitch < slice || place->slice_pitch % place->row_pitch)
        return error_set(ACCEL_ERROR_INVALID_ARGUMENT,
                         "the %s's slice_pitch of %zu must be %zu or more rows of %zu bytes", side,
                         place->slice_pitch, size[1], place->row_pitch);
    if (!place->buffer)
        return ACCEL_OK;
    return buffer_check_range(place->buffer, place->offset, place_extent(place, size));
}

void rect_simplify(accel_rect_desc *rect)
{
    size_t *size = rect->size;
    accel_place *to = &rect->to, *from = &rect->from;
    for (int pass = 0; pass < 2; pass++) {
        if (size[1] > 1 && (to->row_pitch != size[0] || from->row_pitch != size[0]))
            break;
        size[0] *= size[1];
        size[1] = size[2];
        size[2] = 1;
        to->row_pitch = size[1] > 1 ? to->slice_pitch : size[0];
        from->row_pitch = size[1] > 1 ? from->slice_pitch : size[0];
    }
    if (size[2] == 1) {
        to->slice_pitch = to->row_pitch * size[1];
        from->slice_pitch = from->row_pitch * size[1];
    }
}

static uint64_t row_start(const accel_place *place, const size_t size[3], size_t row)
{
    const accel_buffer *buffer = place->buffer;
    return buffer->block->memory.address + buffer->offset + place->offset +
           row / size[1] * place->slice_pitch + row % size[1] * place->row_pitch;
}

bool rect_overlaps(const accel_rect_desc *rect)
{
    const accel_buffer *to = rect->to.buffer, *from = rect->from.buffer;
    /* Where addresses are pointers, two wrapped buffers may be the same memory. */
    if (to->device != from->device || (to->device->backend->memory.view &&
                                       to->block->memory.address != from->block->memory.address))
        return false;
    const size_t *size = rect->size;
    uint64_t to_start = row_start(&rect->to, size, 0), from_start = row_start(&rect->from, size, 0);
    if (to_start >= from_start + place_extent(&rect->from, size) ||
        from_start >= to_start + place_extent(&rect->to, size))
        return false;
    /* The rows of each side ascend, so one walk over both meets any two that overlap. */
    size_t rows = size[1] * size[2];
    for (size_t i = 0, j = 0; i < rows && j < rows;) {
        uint64_t a = row_start(&rect->to, size, i), b = row_start(&rect->from, size, j);
        if (a + size[0] <= b)
            i++;
        else if (b + size[0] <= a)
            j++;
        else
            return true;
    }
    return false;
}

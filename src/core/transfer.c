/* Reads, writes, copies and fills. Each is a rectangle, if only of one row. */
#include "common/arithmetic.h"
#include "core/pinned.h"
#include "core/rect.h"

#include <string.h>

static accel_backend_place place_for_backend(const accel_place *place)
{
    accel_backend_place result = {.row_pitch = place->row_pitch, .slice_pitch = place->slice_pitch};
    if (place->buffer) {
        result.memory = &place->buffer->block->memory;
        result.device = place->buffer->device->handle;
        result.offset = place->buffer->offset + place->offset;
    } else {
        result.host = (char *)place->host + place->offset;
    }
    return result;
}

accel_status rect_submit_copy(accel_stream *stream, const accel_rect_desc *rect, bool blocking)
{
    accel_buffer *buffers[2];
    struct work work = {.command.kind = ACCEL_COMMAND_COPY, .buffers = buffers};
    work.command.copy = (accel_backend_copy){
        .to = place_for_backend(&rect->to),
        .from = place_for_backend(&rect->from),
        .size = {rect->size[0], rect->size[1], rect->size[2]},
        .blocking = blocking,
    };
    if (rect->to.buffer && rect->to.buffer->device == stream->device)
        buffers[work.buffer_count++] = rect->to.buffer;
    if (rect->from.buffer && rect->from.buffer->device == stream->device)
        buffers[work.buffer_count++] = rect->from.buffer;
    if (!blocking) {
        const void *host = rect->to.host ? work.command.copy.to.host : work.command.copy.from.host;
        accel_status status = host ? pinned_note_use(host, stream->device, &work.pinned) : ACCEL_OK;
        return status == ACCEL_OK ? stream_submit(stream, &work) : status;
    }
    /* Even a copy that failed part of the way must be done with the host's memory. */
    struct failure first = {NULL};
    failure_keep(&first, stream_submit(stream, &work));
    failure_keep(&first, accel_stream_wait(stream));
    return failure_take(&first);
}

static accel_status blocking_check(const accel_stream *stream)
{
    if (stream == callback_stream())
        return stream_finish(callback_stream());
    return stream_require_live(stream, "a read or write that waits: use the async form");
}

static accel_status rect_copy(accel_stream *stream, accel_rect_desc *rect)
{
    accel_buffer *to = rect->to.buffer, *from = rect->from.buffer;
    if (process_forked || (!to && !from))
        return require(NULL, "buffer");
    bool on_source = !to || (from && stream && stream->device == from->device);
    bool blocking = !(to && from) && !rect->async;
    accel_status status = stream_resolve((on_source ? from : to)->device, "buffer", &stream);
    if (status == ACCEL_OK)
        status = rect_complete_size(rect);
    if (status == ACCEL_OK)
        status = rect_complete_place(&rect->to, rect->size, "destination");
    if (status == ACCEL_OK)
        status = rect_complete_place(&rect->from, rect->size, "source");
    if (status == ACCEL_OK && blocking)
        status = blocking_check(stream);
    if (status != ACCEL_OK || rect_is_empty(rect))
        return status;

    rect_simplify(rect);
    if (to && from && to->device != from->device)
        return rect_copy_across(stream, rect);
    if (to && from && rect_overlaps(rect))
        return error_set(ACCEL_ERROR_INVALID_ARGUMENT, "the source and the destination overlap");
    return rect_submit_copy(stream, rect, blocking);
}

static accel_status pattern_check(const accel_rect_desc *rect)
{
    size_t size = rect->pattern_size, offset = rect->to.buffer->offset + rect->to.offset;
    if (size == 0 || size > ACCEL_MAX_PATTERN_BYTES || (size & (size - 1)))
        return error_set(ACCEL_ERROR_INVALID_ARGUMENT,
                         "a pattern of %zu bytes is not a power of two up to %d", size,
                         ACCEL_MAX_PATTERN_BYTES);
    if (offset % size || rect->size[0] % size)
        return error_set(ACCEL_ERROR_INVALID_ARGUMENT,
                         "%zu bytes at offset %zu are not a whole number of %zu-byte patterns",
                         rect->size[0], offset, size);
    return require(rect->pattern, "pattern");
}

static accel_status fill_first_row(accel_stream *stream, const accel_rect_desc *rect)
{
    accel_buffer *buffer = rect->to.buffer;
    struct work work = {.command.kind = ACCEL_COMMAND_FILL, .buffers = &buffer, .buffer_count = 1};
    accel_backend_fill *fill = &work.command.fill;
    *fill = (accel_backend_fill){.memory = &buffer->block->memory,
                                 .offset = buffer->offset + rect->to.offset,
                                 .size = rect->size[0],
                                 .pattern_size = rect->pattern_size};
    memcpy(fill->pattern, rect->pattern, rect->pattern_size);
    /* Drivers are fastest with the shortest pattern. */
    while (fill->pattern_size > 1 && memcmp(fill->pattern, fill->pattern + fill->pattern_size / 2,
                                            fill->pattern_size / 2) == 0)
        fill->pattern_size /= 2;
    return stream_submit(stream, &work);
}

/* No driver fills rectangles with any pattern, so what is filled is doubled by copies. */
static accel_status fill_spread(accel_stream *stream, const accel_rect_desc *rect, int dimension)
{
    size_t pitch = dimension == 1 ? rect->to.row_pitch : rect->to.slice_pitch;
    accel_status status = ACCEL_OK;
    for (size_t done = 1; status == ACCEL_OK && done < rect->size[dimension]; done *= 2) {
        accel_rect_desc copy = {
            .size = {rect->size[0], rect->size[1], 1}, .to = rect->to, .from = rect->to};
        copy.size[dimension] = smaller(done, rect->size[dimension] - done);
        copy.to.offset += done * pitch;
        rect_simplify(&copy);
        status = rect_submit_copy(stream, &copy, false);
    }
    return status;
}

static accel_status rect_fill(accel_stream *stream, accel_rect_desc *rect)
{
    accel_status status = require(rect->to.buffer, "buffer");
    if (status == ACCEL_OK)
        status = stream_resolve(rect->to.buffer->device, "buffer", &stream);
    if (status == ACCEL_OK)
        status = rect_complete_size(rect);
    if (status == ACCEL_OK)
        status = rect_complete_place(&rect->to, rect->size, "destination");
    if (status == ACCEL_OK)
        status = pattern_check(rect);
    if (status != ACCEL_OK || rect_is_empty(rect))
        return status;

    rect->from = rect->to;
    rect_simplify(rect);
    status = fill_first_row(stream, rect);
    for (int dimension = 1; status == ACCEL_OK && dimension < 3; dimension++)
        status = fill_spread(stream, rect, dimension);
    return status;
}

accel_status accel_rect_copy_sized(accel_stream *stream, const accel_rect_desc *desc,
                                   size_t desc_size)
{
    TRACE_CALL();
    accel_rect_desc rect;
    accel_status status = descriptor_read(&rect, sizeof rect, desc, desc_size);
    return status == ACCEL_OK ? rect_copy(stream, &rect) : status;
}

accel_status accel_rect_fill_sized(accel_stream *stream, const accel_rect_desc *desc,
                                   size_t desc_size)
{
    TRACE_CALL();
    accel_rect_desc rect;
    accel_status status = descriptor_read(&rect, sizeof rect, desc, desc_size);
    return status == ACCEL_OK ? rect_fill(stream, &rect) : status;
}

static accel_status row_copy(accel_stream *stream, accel_place to, accel_place from, size_t size,
                             bool async)
{
    return rect_copy(stream,
                     &(accel_rect_desc){.size = {size}, .to = to, .from = from, .async = async});
}

static accel_place in_buffer(accel_buffer *buffer, size_t offset)
{
    return (accel_place){.buffer = buffer, .offset = offset};
}

static accel_place in_host(const void *data)
{
    return (accel_place){.host = data};
}

accel_status accel_buffer_write(accel_buffer *buffer, accel_stream *stream, size_t offset,
                                size_t size, const void *data)
{
    TRACE_CALL();
    return row_copy(stream, in_buffer(buffer, offset), in_host(data), size, false);
}

accel_status accel_buffer_write_async(accel_buffer *buffer, accel_stream *stream, size_t offset,
                                      size_t size, const void *data)
{
    TRACE_CALL();
    return row_copy(stream, in_buffer(buffer, offset), in_host(data), size, true);
}

accel_status accel_buffer_read(accel_buffer *buffer, accel_stream *stream, size_t offset,
                               size_t size, void *data)
{
    TRACE_CALL();
    return row_copy(stream, in_host(data), in_buffer(buffer, offset), size, false);
}

accel_status accel_buffer_read_async(accel_buffer *buffer, accel_stream *stream, size_t offset,
                                     size_t size, void *data)
{
    TRACE_CALL();
    return row_copy(stream, in_host(data), in_buffer(buffer, offset), size, true);
}

accel_status accel_buffer_copy(accel_buffer *buffer, accel_stream *stream, size_t offset,
                               size_t size, accel_buffer *from, size_t from_offset)
{
    TRACE_CALL();
    if (!buffer || !from)
        return require(NULL, buffer ? "the source" : "the destination");
    return row_copy(stream, in_buffer(buffer, offset), in_buffer(from, from_offset), size, true);
}

accel_status accel_buffer_fill(accel_buffer *buffer, accel_stream *stream, size_t offset,
                               size_t size, const void *pattern, size_t pattern_size)
{
    TRACE_CALL();
    return rect_fill(stream, &(accel_rect_desc){.size = {size},
                                                .to = in_buffer(buffer, offset),
                                                .pattern = pattern,
                                                .pattern_size = pattern_size});
}

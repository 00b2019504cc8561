/* Copies between the buffers of two devices. */
#include "common/arithmetic.h"
#include "core/rect.h"

#include <stdlib.h>

enum { STAGING_BYTES = 16 << 20 };

/* A copy that is under way. It retains both buffers. */
struct crossing {
    accel_stream *stream;
    accel_rect_desc rect;
};

/* Turns a place in a device with host memory into the host memory that it is. */
static accel_status place_to_host(accel_place *place)
{
    accel_buffer *buffer = place->buffer;
    place->host = buffer_host_pointer(buffer);
    place->buffer = NULL;
    return block_await(buffer->device, buffer->block, NULL);
}

static accel_status copy_and_wait(const accel_rect_desc *rect)
{
    const accel_buffer *buffer = rect->to.buffer ? rect->to.buffer : rect->from.buffer;
    return rect_submit_copy(buffer->device->setup_stream, rect, true);
}

static accel_status copy_piece(const accel_rect_desc *rect, const size_t at[3], size_t width,
                               size_t rows, void *staging)
{
    accel_place host = {.host = staging, .row_pitch = width, .slice_pitch = width * rows};
    accel_rect_desc down = {.size = {width, rows, 1}, .to = host, .from = rect->from};
    accel_rect_desc up = {.size = {width, rows, 1}, .to = rect->to, .from = host};
    down.from.offset += at[0] + at[1] * rect->from.row_pitch + at[2] * rect->from.slice_pitch;
    up.to.offset += at[0] + at[1] * rect->to.row_pitch + at[2] * rect->to.slice_pitch;
    rect_simplify(&down);
    rect_simplify(&up);
    accel_status status = copy_and_wait(&down);
    return status == ACCEL_OK ? copy_and_wait(&up) : status;
}

static accel_status copy_through_host(const accel_rect_desc *rect)
{
    const size_t *size = rect->size;
    size_t width = smaller(size[0], STAGING_BYTES), rows = smaller(size[1], STAGING_BYTES / width);
    void *staging = malloc(width * rows);
    accel_status status = staging ? ACCEL_OK : error_no_memory();
    for (size_t z = 0; status == ACCEL_OK && z < size[2]; z++)
        for (size_t y = 0; status == ACCEL_OK && y < size[1]; y += rows)
            for (size_t x = 0; status == ACCEL_OK && x < size[0]; x += width)
                status = copy_piece(rect, (size_t[]){x, y, z}, smaller(width, size[0] - x),
                                    smaller(rows, size[1] - y), staging);
    free(staging);
    return status;
}

static accel_status copy_now(accel_rect_desc rect)
{
    accel_place *host = device_has_host_memory(rect.to.buffer->device)     ? &rect.to
                        : device_has_host_memory(rect.from.buffer->device) ? &rect.from
                                                                           : NULL;
    if (!host)
        return copy_through_host(&rect);
    accel_status status = place_to_host(host);
    return status == ACCEL_OK ? copy_and_wait(&rect) : status;
}

static void crossing_end(accel_status status, void *data)
{
    (void)status;
    struct crossing *crossing = data;
    accel_buffer_release(crossing->rect.to.buffer);
    accel_buffer_release(crossing->rect.from.buffer);
    free(crossing);
}

static void crossing_run(accel_status status, void *data)
{
    struct crossing *crossing = data;
    failure_keep(&crossing->stream->failure, copy_now(crossing->rect));
    crossing_end(status, crossing);
}

/* The stream's own device does the copy, and a callback then lets go of the other's buffer. */
static accel_status crossing_queue_direct(struct crossing *crossing, bool from_is_foreign)
{
    accel_stream *stream = crossing->stream;
    accel_rect_desc rect = crossing->rect;
    accel_place *foreign = from_is_foreign ? &rect.from : &rect.to;
    accel_device *other = foreign->buffer->device;
    accel_status status = device_has_host_memory(other)
                              ? place_to_host(foreign)
                              : block_await(other, foreign->buffer->block, NULL);
    if (status == ACCEL_OK)
        status = rect_submit_copy(stream, &rect, false);
    if (status == ACCEL_OK && accel_stream_callback(stream, crossing_end, crossing) == ACCEL_OK)
        return ACCEL_OK;
    struct failure first = {NULL};
    failure_keep(&first, status);
    failure_keep(&stream->failure, stream_finish(stream));
    crossing_end(status, crossing);
    return failure_take(&first);
}

accel_status rect_copy_across(accel_stream *stream, const accel_rect_desc *rect)
{
    accel_status status = stream_require_live(stream, "a copy between two devices");
    if (status != ACCEL_OK)
        return status;
    struct crossing *crossing = malloc(sizeof *crossing);
    if (!crossing)
        return error_no_memory();
    *crossing = (struct crossing){stream, *rect};
    accel_buffer_retain(rect->to.buffer);
    accel_buffer_retain(rect->from.buffer);

    bool from_is_foreign = rect->from.buffer->device != stream->device;
    const accel_device *other = (from_is_foreign ? rect->from : rect->to).buffer->device;
    if (device_has_host_memory(other) ||
        (other->backend == stream->device->backend && other->backend->peer_copies))
        return crossing_queue_direct(crossing, from_is_foreign);
    status = accel_stream_callback(stream, crossing_run, crossing);
    if (status != ACCEL_OK)
        crossing_end(status, crossing);
    return status;
}

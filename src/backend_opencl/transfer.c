/* Copies and fills. */
#include "opencl.h"

#include "common/arithmetic.h"

static cl_int copy_row(cl_command_queue queue, const accel_backend_copy *copy, size_t row,
                       size_t slice)
{
    const accel_backend_place *to = &copy->to, *from = &copy->from;
    size_t to_offset = to->offset + row * to->row_pitch + slice * to->slice_pitch;
    size_t from_offset = from->offset + row * from->row_pitch + slice * from->slice_pitch;
    if (!from->memory)
        return clEnqueueWriteBuffer(queue, to->memory->handle, CL_FALSE, to_offset, copy->size[0],
                                    from->host, 0, NULL, NULL);
    if (!to->memory)
        return clEnqueueReadBuffer(queue, from->memory->handle, CL_FALSE, from_offset,
                                   copy->size[0], to->host, 0, NULL, NULL);
    return clEnqueueCopyBuffer(queue, from->memory->handle, to->memory->handle, from_offset,
                               to_offset, copy->size[0], 0, NULL, NULL);
}

static cl_int copy_rectangle(cl_command_queue queue, const accel_backend_copy *copy)
{
    const accel_backend_place *to = &copy->to, *from = &copy->from;
    const size_t to_origin[3] = {to->memory ? to->offset : 0};
    const size_t from_origin[3] = {from->memory ? from->offset : 0};
    if (!from->memory)
        return clEnqueueWriteBufferRect(queue, to->memory->handle, CL_FALSE, to_origin, from_origin,
                                        copy->size, to->row_pitch, to->slice_pitch, from->row_pitch,
                                        from->slice_pitch, from->host, 0, NULL, NULL);
    if (!to->memory)
        return clEnqueueReadBufferRect(queue, from->memory->handle, CL_FALSE, from_origin,
                                       to_origin, copy->size, from->row_pitch, from->slice_pitch,
                                       to->row_pitch, to->slice_pitch, to->host, 0, NULL, NULL);
    cl_int code = clEnqueueCopyBufferRect(
        queue, from->memory->handle, to->memory->handle, from_origin, to_origin, copy->size,
        from->row_pitch, from->slice_pitch, to->row_pitch, to->slice_pitch, 0, NULL, NULL);
    if (code != CL_INVALID_VALUE && code != CL_MEM_COPY_OVERLAP)
        return code;

    /* Within one buffer, drivers refuse two different pitches and some rows that interleave. */
    code = CL_SUCCESS;
    for (size_t i = 0; i < copy->size[1] * copy->size[2] && code == CL_SUCCESS; i++)
        code = copy_row(queue, copy, i % copy->size[1], i / copy->size[1]);
    return code;
}

accel_status stream_copy(void *handle, const accel_backend_copy *copy)
{
    const struct stream *stream = handle;
    bool contiguous = copy->size[1] == 1 && copy->size[2] == 1;
    return opencl_check(contiguous ? copy_row(stream->queue, copy, 0, 0)
                                   : copy_rectangle(stream->queue, copy),
                        "queue a copy");
}

accel_status stream_fill(void *handle, const accel_backend_fill *fill)
{
    enum { PIECE_BYTES = 1 << 30 }; /* some drivers count a fill's elements in 32 bits */
    const struct stream *stream = handle;
    cl_int code = CL_SUCCESS;
    for (size_t done = 0; done < fill->size && code == CL_SUCCESS; done += PIECE_BYTES)
        code = clEnqueueFillBuffer(stream->queue, fill->memory->handle, fill->pattern,
                                   fill->pattern_size, fill->offset + done,
                                   smaller(fill->size - done, PIECE_BYTES), 0, NULL, NULL);
    return opencl_check(code, "queue a fill");
}

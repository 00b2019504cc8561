#ifndef ACCEL_CORE_BUFFER_H
#define ACCEL_CORE_BUFFER_H

#include "core/stream.h"

enum buffer_origin { BUFFER_POOLED, BUFFER_WRAPPED, BUFFER_VARIABLE };

struct accel_buffer {
    references references;
    accel_device *device;
    struct block *block; /* NULL if the buffer is empty */
    size_t offset;       /* in the block */
    size_t size;
    uint64_t address; /* what a kernel is given; 0 if the view is not aligned for that */
    accel_type type;
    enum buffer_origin origin;

    accel_buffer *owner;    /* of a view's block */
    accel_program *program; /* of a variable */
    accel_backend_memory view;
    bool has_view;
    LIST_HEAD(, mapping) mappings;
    struct retirement retirement;
};

/* Makes a buffer over memory that is not the pool's. */
accel_status buffer_adopt(accel_device *device, const accel_backend_memory *memory,
                          enum buffer_origin origin, accel_buffer **out);
accel_status buffer_check_range(const accel_buffer *buffer, size_t offset, size_t size);

/* Makes `stream`, or the host if that is NULL, wait for the block's first contents. */
accel_status block_await(accel_device *device, struct block *block, accel_stream *stream);

/* To come before any work on the buffers is queued. */
static inline accel_status buffers_use(accel_buffer *const *buffers, size_t count,
                                       accel_stream *stream)
{
    for (size_t i = 0; i < count; i++) {
        struct block *block = buffers[i]->block;
        if (!(block->streams & stream->bit))
            block->streams |= stream->bit;
        accel_status status = block->ready ? block_await(stream->device, block, stream) : ACCEL_OK;
        if (status != ACCEL_OK)
            return status;
    }
    return ACCEL_OK;
}

/* Only for a device with host memory. */
static inline char *buffer_host_pointer(const accel_buffer *buffer)
{
    return (char *)(uintptr_t)buffer->block->memory.address + buffer->offset;
}

void buffer_drop_mappings(accel_buffer *buffer);

#endif

/* Ranges of buffers that are shown to the host. */
#include "core/buffer.h"
#include "core/pinned.h"

#include <stdlib.h>

struct mapping {
    LIST_ENTRY(mapping) link;
    void *pointer;
    size_t offset;
    size_t size;
    bool staged; /* `pointer` is a copy of the range */
    bool written;
};

static void mapping_free(struct mapping *mapping)
{
    if (mapping->staged)
        free(mapping->pointer);
    free(mapping);
}

static void mapping_add(accel_buffer *buffer, struct mapping *mapping)
{
    pthread_mutex_lock(&buffer->block->lock);
    LIST_INSERT_HEAD(&buffer->mappings, mapping, link);
    pthread_mutex_unlock(&buffer->block->lock);
}

/* In host memory two mappings may have one pointer, and then either will do. */
static struct mapping *mapping_take(accel_buffer *buffer, const void *pointer)
{
    if (!buffer->block)
        return NULL;
    pthread_mutex_lock(&buffer->block->lock);
    struct mapping *mapping = LIST_FIRST(&buffer->mappings);
    while (mapping && mapping->pointer != pointer)
        mapping = LIST_NEXT(mapping, link);
    if (mapping)
        LIST_REMOVE(mapping, link);
    pthread_mutex_unlock(&buffer->block->lock);
    return mapping;
}

void buffer_drop_mappings(accel_buffer *buffer)
{
    for (struct mapping *mapping = LIST_FIRST(&buffer->mappings), *next; mapping; mapping = next) {
        next = LIST_NEXT(mapping, link);
        mapping_free(mapping);
    }
}

static accel_status mapping_open(accel_buffer *buffer, accel_stream *stream,
                                 struct mapping *mapping, accel_map_access access)
{
    if (!mapping->staged) {
        mapping->pointer = buffer_host_pointer(buffer) + mapping->offset;
        accel_status status = block_await(buffer->device, buffer->block, NULL);
        return status == ACCEL_OK ? accel_stream_wait(stream) : status;
    }
    if (!(mapping->pointer = host_allocate(mapping->size)))
        return error_no_memory();
    if (access == ACCEL_MAP_OVERWRITE)
        return accel_stream_wait(stream);
    return accel_buffer_read(buffer, stream, mapping->offset, mapping->size, mapping->pointer);
}

accel_status accel_buffer_map(accel_buffer *buffer, accel_stream *stream, size_t offset,
                              size_t size, accel_map_access access, void **out)
{
    TRACE_CALL();
    accel_status status = require_out(buffer, "buffer", out);
    if (status == ACCEL_OK)
        status = stream_resolve(buffer->device, "buffer", &stream);
    if (status == ACCEL_OK)
        status = buffer_check_range(buffer, offset, size);
    if (status == ACCEL_OK && (unsigned)access > ACCEL_MAP_OVERWRITE)
        status = error_set(ACCEL_ERROR_INVALID_ARGUMENT, "%d is no kind of access", access);
    if (status != ACCEL_OK || size == 0)
        return status;
    struct mapping *mapping = malloc(sizeof *mapping);
    if (!mapping)
        return error_no_memory();
    *mapping = (struct mapping){.offset = offset,
                                .size = size,
                                .staged = !device_has_host_memory(buffer->device),
                                .written = access != ACCEL_MAP_READ};
    status = mapping_open(buffer, stream, mapping, access);
    if (status != ACCEL_OK) {
        mapping_free(mapping);
        return status;
    }
    *out = mapping->pointer;
    mapping_add(buffer, mapping);
    return ACCEL_OK;
}

accel_status accel_buffer_unmap(accel_buffer *buffer, accel_stream *stream, void *mapped)
{
    TRACE_CALL();
    accel_status status = require(buffer, "buffer");
    if (status == ACCEL_OK)
        status = stream_resolve(buffer->device, "buffer", &stream);
    if (status != ACCEL_OK || !mapped)
        return status;
    struct mapping *mapping = mapping_take(buffer, mapped);
    if (!mapping)
        return error_set(ACCEL_ERROR_INVALID_ARGUMENT, "%p is not a mapping of this buffer",
                         mapped);
    if (mapping->staged && mapping->written)
        status = accel_buffer_write(buffer, stream, mapping->offset, mapping->size, mapped);
    /* After a failure the mapping stays, so that what the host wrote is not lost. */
    if (status == ACCEL_OK)
        mapping_free(mapping);
    else
        mapping_add(buffer, mapping);
    return status;
}

#include "core/buffer.h"

#include <stdlib.h>
#include <string.h>

/* Up to this size, setting host memory here is quicker than waking the device's threads. */
enum { DIRECT_SETUP_BYTES = 4 << 20 };

static accel_buffer *buffer_new(accel_device *device, size_t size, accel_type type)
{
    accel_buffer *buffer = malloc(sizeof *buffer);
    if (buffer)
        *buffer = (accel_buffer){
            .references = 1, .device = accel_device_retain(device), .size = size, .type = type};
    return buffer;
}

/* Hands the buffer over if all went well, and otherwise releases it. */
static accel_status buffer_deliver(accel_status status, accel_buffer *buffer, accel_buffer **out)
{
    if (status == ACCEL_OK)
        *out = buffer;
    else
        accel_buffer_release(buffer);
    return status;
}

accel_status block_await(accel_device *device, struct block *block, accel_stream *stream)
{
    const accel_backend_event_ops *events = &device->backend->event;
    accel_status status = ACCEL_OK;
    pthread_mutex_lock(&block->lock);
    void *ready = block->ready;
    bool done = ready && !stream;
    if (ready)
        status = done ? events->wait(ready) : events->query(ready, &done);
    /* A failure on a user's stream is that of earlier work, and is reported there. */
    if (status != ACCEL_OK && block->ready_stream != device->setup_stream)
        status = ACCEL_OK;
    if (status == ACCEL_OK && done) {
        block->ready = NULL;
        events->destroy(ready);
    } else if (status == ACCEL_OK && ready && stream != block->ready_stream) {
        status = events->join(stream->handle, ready);
        stream_count_work(stream);
    }
    pthread_mutex_unlock(&block->lock);
    return status;
}

/* Zeroes a new buffer without waiting. A stream that uses it meanwhile waits for `ready`. */
static accel_status buffer_prepare_on(accel_buffer *buffer, accel_stream *stream, bool zero)
{
    const accel_backend *backend = buffer->device->backend;
    struct block *block = buffer->block;
    block->streams |= stream->bit;
    const accel_backend_command fill = {
        .kind = ACCEL_COMMAND_FILL,
        .fill = {.memory = &block->memory, .size = buffer->size, .pattern_size = 1}};
    accel_status status = zero ? stream_queue(stream, &fill) : ACCEL_OK;
    void *ready;
    if (status == ACCEL_OK)
        status = backend->event.record(stream->handle, false, &ready);
    stream_count_work(stream);
    if (status == ACCEL_OK) {
        block->ready_stream = stream;
        block->ready = ready;
    }
    return status;
}

static accel_status buffer_allocate(accel_buffer *buffer, const accel_buffer_desc *desc)
{
    accel_device *device = buffer->device;
    bool busy;
    accel_status status =
        pool_take(device, desc->size, desc->data ? NULL : desc->stream, &buffer->block, &busy);
    if (status != ACCEL_OK)
        return status;
    buffer->address = buffer->block->memory.address;

    bool zero = !desc->data && !desc->uninitialized && !buffer->block->memory.zeroed;
    if (device->backend->memory.renew) {
        status = device->backend->memory.renew(device->handle, busy ? desc->stream->handle : NULL,
                                               &buffer->block->memory, desc->size,
                                               desc->uninitialized && !desc->data);
        zero = false;
    }
    if (status != ACCEL_OK)
        return status;
    if (busy)
        return buffer_prepare_on(buffer, desc->stream, zero);
    if (!device_has_host_memory(device) || desc->size > DIRECT_SETUP_BYTES) {
        if (desc->data)
            return accel_buffer_write(buffer, device->setup_stream, 0, desc->size, desc->data);
        return zero ? buffer_prepare_on(buffer, device->setup_stream, true) : ACCEL_OK;
    }
    if (desc->data)
        memcpy(buffer_host_pointer(buffer), desc->data, desc->size);
    else if (zero)
        memset(buffer_host_pointer(buffer), 0, desc->size);
    return ACCEL_OK;
}

static accel_status buffer_desc_check(accel_device *device, accel_buffer_desc *desc)
{
    size_t element = accel_type_size(desc->type);
    if (desc->type != ACCEL_TYPE_UNKNOWN && element == 0)
        return error_set(ACCEL_ERROR_INVALID_ARGUMENT, "%d is no element type", desc->type);
    if (element && desc->size % element)
        return error_set(ACCEL_ERROR_INVALID_ARGUMENT,
                         "%zu bytes are not a whole number of %s elements", desc->size,
                         accel_type_name(desc->type));
    if (desc->size > device->info->max_buffer_bytes)
        return error_set(ACCEL_ERROR_OUT_OF_MEMORY,
                         "a buffer of %zu bytes is over the limit of %zu on %s", desc->size,
                         device->info->max_buffer_bytes, device->info->name);
    return desc->stream ? stream_resolve(device, "buffer", &desc->stream) : ACCEL_OK;
}

accel_status accel_buffer_create_sized(accel_device *device, const accel_buffer_desc *desc,
                                       size_t desc_size, accel_buffer **out)
{
    TRACE_CALL();
    accel_buffer_desc wanted;
    accel_status status = require_out(device, "device", out);
    if (status == ACCEL_OK)
        status = descriptor_read(&wanted, sizeof wanted, desc, desc_size);
    if (status == ACCEL_OK)
        status = buffer_desc_check(device, &wanted);
    if (status != ACCEL_OK)
        return status;
    accel_buffer *buffer = buffer_new(device, wanted.size, wanted.type);
    if (!buffer)
        return error_no_memory();
    return buffer_deliver(wanted.size ? buffer_allocate(buffer, &wanted) : ACCEL_OK, buffer, out);
}

accel_status buffer_check_range(const accel_buffer *buffer, size_t offset, size_t size)
{
    /* Subtract, because offset + size can wrap. */
    if (offset > buffer->size || size > buffer->size - offset)
        return error_set(ACCEL_ERROR_OUT_OF_RANGE,
                         "%zu bytes at offset %zu run past the end of a %zu-byte buffer", size,
                         offset, buffer->size);
    return ACCEL_OK;
}

static accel_status view_attach(accel_buffer *view, accel_buffer *buffer, size_t offset)
{
    accel_device *device = buffer->device;
    view->owner = accel_buffer_retain(buffer->owner ? buffer->owner : buffer);
    view->origin = buffer->origin;
    view->block = buffer->block;
    view->offset = buffer->offset + offset;
    if (view->offset % device->info->view_alignment)
        return ACCEL_OK;
    if (!device->backend->memory.view) {
        view->address = view->block->memory.address + view->offset;
        return ACCEL_OK;
    }
    accel_status status = device->backend->memory.view(device->handle, &view->block->memory,
                                                       view->offset, view->size, &view->view);
    view->has_view = status == ACCEL_OK;
    view->address = view->view.address;
    return status;
}

accel_status accel_buffer_view(accel_buffer *buffer, size_t offset, size_t size, accel_buffer **out)
{
    TRACE_CALL();
    accel_status status = require_out(buffer, "buffer", out);
    if (status == ACCEL_OK)
        status = buffer_check_range(buffer, offset, size);
    if (status != ACCEL_OK)
        return status;
    size_t element = accel_type_size(buffer->type);
    if (element && (offset % element || size % element))
        return error_set(ACCEL_ERROR_INVALID_ARGUMENT,
                         "a view of %zu bytes at offset %zu would split a %s element", size, offset,
                         accel_type_name(buffer->type));
    accel_buffer *view = buffer_new(buffer->device, size, buffer->type);
    if (!view)
        return error_no_memory();
    return buffer_deliver(size ? view_attach(view, buffer, offset) : ACCEL_OK, view, out);
}

accel_status buffer_adopt(accel_device *device, const accel_backend_memory *memory,
                          enum buffer_origin origin, accel_buffer **out)
{
    accel_buffer *buffer = buffer_new(device, memory->size, ACCEL_TYPE_UNKNOWN);
    if (!buffer)
        return error_no_memory();
    buffer->origin = origin;
    if (memory->size) {
        if (!(buffer->block = block_create()))
            return buffer_deliver(error_no_memory(), buffer, out);
        buffer->block->memory = *memory;
        buffer->address = memory->address;
    }
    return buffer_deliver(ACCEL_OK, buffer, out);
}

static void memory_unwrap(accel_device *device, const accel_backend_memory *memory)
{
    if (device->backend->memory.unwrap)
        device->backend->memory.unwrap(device->handle, memory);
}

accel_status accel_buffer_wrap(accel_device *device, uintptr_t native, size_t size,
                               accel_buffer **out)
{
    TRACE_CALL();
    accel_status status = require_out(device, "device", out);
    if (status != ACCEL_OK)
        return status;
    if (!device->backend->memory.wrap)
        return error_set(ACCEL_ERROR_UNSUPPORTED, "%s has no native buffers", device->info->name);
    if (size && !native)
        return require(NULL, "the native handle");
    accel_backend_memory memory = {0};
    if (size)
        status = device->backend->memory.wrap(device->handle, native, size, &memory);
    if (status != ACCEL_OK)
        return status;
    memory.size = size;
    status = buffer_adopt(device, &memory, BUFFER_WRAPPED, out);
    if (status != ACCEL_OK && size)
        memory_unwrap(device, &memory);
    return status;
}

accel_status accel_buffer_native(accel_buffer *buffer, uintptr_t *out)
{
    TRACE_CALL();
    accel_status status = require_out(buffer, "buffer", out);
    if (status != ACCEL_OK || !buffer->block)
        return status;
    const accel_device_info *info = buffer->device->info;
    if (!(info->features & ACCEL_FEATURE_NATIVE_BUFFERS))
        return error_set(ACCEL_ERROR_UNSUPPORTED, "%s has no native buffers", info->name);
    if (!buffer->address)
        return error_set(ACCEL_ERROR_UNSUPPORTED,
                         "a view at offset %zu has no native handle: %s needs a multiple of %zu",
                         buffer->offset, info->name, info->view_alignment);
    /* From here on we do not see who uses it. */
    buffer->block->streams = ALL_STREAMS;
    status = block_await(buffer->device, buffer->block, NULL);
    if (status == ACCEL_OK)
        *out = buffer->address;
    return status;
}

accel_buffer *accel_buffer_retain(accel_buffer *buffer)
{
    if (buffer)
        reference_add(&buffer->references);
    return buffer;
}

static void buffer_retired(accel_device *device, void *object)
{
    accel_buffer *buffer = object;
    if (buffer->owner) {
        memory_unwrap(device, &buffer->view);
    } else {
        if (buffer->origin == BUFFER_WRAPPED)
            memory_unwrap(device, &buffer->block->memory);
        block_destroy(buffer->block);
    }
    free(buffer);
}

void accel_buffer_release(accel_buffer *buffer)
{
    TRACE_CALL();
    if (!buffer || !reference_drop(&buffer->references))
        return;
    accel_device *device = buffer->device;
    accel_buffer *owner = buffer->owner;
    accel_program *program = buffer->program;
    struct block *block = buffer->block;
    bool owns_block = block && !owner;
    buffer_drop_mappings(buffer);
    if (buffer->has_view || (owns_block && buffer->origin != BUFFER_POOLED)) {
        retire(device, block->streams, &buffer->retirement, buffer_retired, buffer);
    } else {
        if (owns_block && block->ready)
            device->backend->event.destroy(atomic_exchange(&block->ready, NULL));
        if (owns_block)
            pool_give(device, block);
        free(buffer);
    }
    accel_buffer_release(owner);
    accel_program_release(program);
    accel_device_release(device);
}

size_t accel_buffer_size(const accel_buffer *buffer)
{
    return buffer ? buffer->size : 0;
}

#include "core/pinned.h"

#include "common/arithmetic.h"
#include "core/stream.h"

#include <search.h>
#include <stdlib.h>

enum { HOST_ALIGNMENT = 128 };

/* Another device that has used the memory, and is retained. */
struct guest {
    struct guest *next;
    accel_device *device;
};

struct accel_pinned {
    accel_backend_memory memory; /* first, because it is the key in `all_pinned` */
    references references;
    accel_device *device;
    struct guest *guests;
    struct retirement retirement;
};

/* A copy is given only a pointer, so the handle is looked up. The lock guards `guests` too. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *all_pinned;

static int compare_ranges(const void *left, const void *right)
{
    const accel_backend_memory *a = left, *b = right;
    return (a->address >= b->address + b->size) - (b->address >= a->address + a->size);
}

void *host_allocate(size_t size)
{
    void *memory;
    return posix_memalign(&memory, HOST_ALIGNMENT, size) == 0 ? memory : NULL;
}

static accel_status guest_add(accel_pinned *pinned, accel_device *device)
{
    struct guest **end = &pinned->guests;
    while (*end && (*end)->device != device)
        end = &(*end)->next;
    if (*end)
        return ACCEL_OK;
    if (!(*end = calloc(1, sizeof **end)))
        return error_no_memory();
    (*end)->device = accel_device_retain(device);
    return ACCEL_OK;
}

accel_status pinned_note_use(const void *host, accel_device *device, accel_pinned **out)
{
    const accel_backend_memory byte = {.address = (uintptr_t)host, .size = 1};
    pthread_mutex_lock(&lock);
    accel_pinned **found = tfind(&byte, &all_pinned, compare_ranges);
    *out = found ? *found : NULL;
    accel_status status = found && (*found)->device != device ? guest_add(*out, device) : ACCEL_OK;
    pthread_mutex_unlock(&lock);
    return status;
}

static accel_status pinned_allocate(accel_device *device, size_t size, accel_backend_memory *out)
{
    accel_status status = ACCEL_OK;
    if (device->backend->memory.pin)
        status = device->backend->memory.pin(device->handle, size, out);
    else if (!(out->address = (uintptr_t)host_allocate(size)))
        status =
            error_set(ACCEL_ERROR_OUT_OF_MEMORY, "the host is out of memory for %zu bytes", size);
    out->size = size;
    return status;
}

static void pinned_free(accel_device *device, void *object)
{
    accel_pinned *pinned = object;
    if (device->backend->memory.pin)
        device->backend->memory.unpin(device->handle, &pinned->memory);
    else
        free(accel_pinned_data(pinned));
    free(pinned);
}

accel_status accel_pinned_create(accel_device *device, size_t size, accel_pinned **out)
{
    TRACE_CALL();
    accel_status status = require_out(device, "device", out);
    if (status != ACCEL_OK)
        return status;
    accel_pinned *pinned = calloc(1, sizeof *pinned);
    if (!pinned)
        return error_no_memory();
    retire_collect(device);
    status = pinned_allocate(device, larger(size, 1), &pinned->memory);
    if (status != ACCEL_OK) {
        free(pinned);
        return status;
    }
    pinned->references = 1;
    pinned->device = device;
    pthread_mutex_lock(&lock);
    bool listed = tsearch(pinned, &all_pinned, compare_ranges);
    pthread_mutex_unlock(&lock);
    if (!listed) {
        pinned_free(device, pinned);
        return error_no_memory();
    }
    accel_device_retain(device);
    *out = pinned;
    return ACCEL_OK;
}

void *accel_pinned_data(const accel_pinned *pinned)
{
    return pinned ? (void *)(uintptr_t)pinned->memory.address : NULL;
}

accel_pinned *accel_pinned_retain(accel_pinned *pinned)
{
    if (pinned)
        reference_add(&pinned->references);
    return pinned;
}

/* Leaving the memory with another device would have two devices keep each other open. */
static void guest_dismiss(struct guest *guest)
{
    char *saved = error_save();
    for (accel_stream *stream = NULL;
         (stream = stream_next_busy(guest->device, stream, ALL_STREAMS));)
        if (stream != callback_stream())
            failure_keep(&stream->failure, stream_finish(stream));
    error_restore(saved);
    accel_device_release(guest->device);
    free(guest);
}

void accel_pinned_release(accel_pinned *pinned)
{
    TRACE_CALL();
    if (!pinned || !reference_drop(&pinned->references))
        return;
    pthread_mutex_lock(&lock);
    tdelete(pinned, &all_pinned, compare_ranges);
    pthread_mutex_unlock(&lock);
    for (struct guest *guest; (guest = pinned->guests); guest_dismiss(guest))
        pinned->guests = guest->next;
    accel_device *device = pinned->device;
    retire(device, ALL_STREAMS, &pinned->retirement, pinned_free, pinned);
    accel_device_release(device);
}

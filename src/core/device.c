#include "core/device.h"

#include "common/thread.h"
#include "core/stream.h"

#include <stdlib.h>

/* Guards device_entry.open and closer_count. */
static pthread_mutex_t open_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t device_closed = PTHREAD_COND_INITIALIZER;
static size_t closer_count;

static accel_status wait_for_streams(accel_device *device)
{
    struct failure first = {NULL};
    for (accel_stream *stream = NULL; (stream = stream_next_busy(device, stream, ALL_STREAMS));) {
        failure_keep(&first, stream_finish(stream));
        retire_collect_stream(stream);
    }
    failure_keep(&first, failure_take(&device->failure));
    return failure_take(&first);
}

static void device_destroy(accel_device *device)
{
    char *saved = error_save();
    wait_for_streams(device);
    if (device->default_stream)
        stream_unhold(device->default_stream);
    if (device->setup_stream)
        stream_unhold(device->setup_stream);
    failure_take(&device->failure);
    pool_destroy(device);
    device->backend->close(device->handle);
    pthread_mutex_destroy(&device->stream_lock);
    free(device);
    error_restore(saved);
}

static accel_status device_create(struct device_entry *entry)
{
    accel_device *device = calloc(1, sizeof *device);
    if (!device)
        return error_no_memory();
    accel_status status = entry->backend->open(entry->index, &device->handle);
    if (status != ACCEL_OK) {
        free(device);
        return status;
    }
    device->references = 1;
    device->backend = entry->backend;
    device->info = &entry->description.info;
    device->entry = entry;
    device->compiled =
        (struct compiled_device){&entry->backend->loader, device->handle, device->info};
    pthread_mutex_init(&device->stream_lock, NULL);
    TAILQ_INIT(&device->streams);
    pool_init(device);

    status = stream_open(device, NULL, &device->default_stream);
    if (status == ACCEL_OK)
        status = stream_open(device, NULL, &device->setup_stream);
    if (status == ACCEL_OK)
        entry->open = device;
    else
        device_destroy(device);
    return status;
}

static bool retain_unless_closing(accel_device *device)
{
    size_t count = device->references;
    while (count && !atomic_compare_exchange_weak(&device->references, &count, count + 1))
        continue;
    return count != 0;
}

static accel_status entry_open(struct device_entry *entry)
{
    while (entry->open) {
        if (retain_unless_closing(entry->open))
            return ACCEL_OK;
        if (callback_stream() && callback_stream()->device == entry->open)
            return error_set(ACCEL_ERROR_INVALID_ARGUMENT,
                             "%s is being closed, which waits for this callback",
                             entry->description.info.name);
        pthread_cond_wait(&device_closed, &open_lock);
    }
    return device_create(entry);
}

accel_status accel_device_open(const char *name, accel_device **out)
{
    TRACE_CALL();
    struct device_entry *entry;
    accel_status status = require_out(out, "out", out);
    if (status == ACCEL_OK && tracing)
        status = trace_file_open();
    if (status == ACCEL_OK)
        status = registry_find(name, &entry);
    if (status != ACCEL_OK)
        return status;
    pthread_mutex_lock(&open_lock);
    status = entry_open(entry);
    if (status == ACCEL_OK)
        *out = entry->open;
    pthread_mutex_unlock(&open_lock);
    return status;
}

accel_device *accel_device_retain(accel_device *device)
{
    if (device)
        reference_add(&device->references);
    return device;
}

static void device_close(accel_device *device)
{
    struct device_entry *entry = device->entry;
    /* Before the lock, because a callback that is still queued may open a device. */
    char *saved = error_save();
    wait_for_streams(device);
    error_restore(saved);

    pthread_mutex_lock(&open_lock);
    device_destroy(device);
    entry->open = NULL;
    pthread_cond_broadcast(&device_closed);
    pthread_mutex_unlock(&open_lock);
}

static void *closer_run(void *device)
{
    device_close(device);
    pthread_mutex_lock(&open_lock);
    closer_count--;
    pthread_cond_broadcast(&device_closed);
    pthread_mutex_unlock(&open_lock);
    return NULL;
}

/* A driver's own exit handlers must not run while a device of its is being closed. */
static void closers_await(void)
{
    if (process_forked || callback_stream())
        return;
    pthread_mutex_lock(&open_lock);
    while (closer_count)
        pthread_cond_wait(&device_closed, &open_lock);
    pthread_mutex_unlock(&open_lock);
}

static void closer_start(accel_device *device)
{
    static bool awaited;
    pthread_t closer;
    pthread_mutex_lock(&open_lock);
    awaited = awaited || atexit(closers_await) == 0;
    if (thread_start(&closer, "accel-close", closer_run, device) == 0) {
        pthread_detach(closer);
        closer_count++;
    } else {
        device->references = 1;
        pthread_cond_broadcast(&device_closed);
    }
    pthread_mutex_unlock(&open_lock);
}

void accel_device_release(accel_device *device)
{
    TRACE_CALL();
    if (!device || !reference_drop(&device->references))
        return;
    /* Closing waits for callbacks, so a callback must leave it to another thread. */
    if (callback_stream())
        closer_start(device);
    else
        device_close(device);
}

const accel_device_info *accel_device_get_info(const accel_device *device)
{
    return device ? device->info : NULL;
}

accel_stream *accel_device_stream(accel_device *device)
{
    return device ? device->default_stream : NULL;
}

accel_status accel_device_wait(accel_device *device)
{
    TRACE_CALL();
    accel_status status = require(device, "device");
    return status == ACCEL_OK ? wait_for_streams(device) : status;
}

accel_status accel_device_native(accel_device *device, uintptr_t *out)
{
    TRACE_CALL();
    accel_status status = require_out(device, "device", out);
    if (status != ACCEL_OK)
        return status;
    if (!device->backend->native)
        return error_set(ACCEL_ERROR_UNSUPPORTED, "%s has no native context", device->info->name);
    *out = device->backend->native(device->handle);
    return ACCEL_OK;
}

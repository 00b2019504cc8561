#ifndef ACCEL_CORE_DEVICE_H
#define ACCEL_CORE_DEVICE_H

#include "core/compiled.h"
#include "core/handle.h"
#include "core/pool.h"
#include "core/registry.h"

/* Each handle that the user holds keeps its device open. What waits to be retired does not. */
struct accel_device {
    references references;
    const accel_backend *backend;
    void *handle;
    const accel_device_info *info;
    struct device_entry *entry;
    struct compiled_device compiled;
    accel_stream *default_stream;
    accel_stream *setup_stream; /* for the core's own work, so that it waits behind no kernel */

    pthread_mutex_t stream_lock;
    TAILQ_HEAD(, accel_stream) streams;
    size_t streams_made;
    struct failure failure; /* of a stream that is gone */

    struct pool pool;
};

static inline bool device_has_host_memory(const accel_device *device)
{
    return device->info->features & ACCEL_FEATURE_HOST_MEMORY;
}

#endif

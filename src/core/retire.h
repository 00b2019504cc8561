/* Puts off destroying an object until the work that was queued before its release is done. A launch
 * thus counts no references: a release leaves a marker in each stream that might use the object. */
#ifndef ACCEL_CORE_RETIRE_H
#define ACCEL_CORE_RETIRE_H

#include <accel.h>
#include <stdatomic.h>

/* One bit for each stream. Streams may share a bit, which only makes an object wait for more. */
typedef uint64_t stream_set;
#define ALL_STREAMS UINT64_MAX

typedef void retire_function(accel_device *device, void *object);

/* Part of the object. */
struct retirement {
    atomic_size_t markers;
    retire_function *finish;
    void *object;
};

/* Calls `finish`, now or from a later call on any thread. */
void retire(accel_device *device, stream_set streams, struct retirement *retirement,
            retire_function *finish, void *object);

/* These finish what is ready, without waiting. */
void retire_collect(accel_device *device);
void retire_collect_stream(accel_stream *stream);
/* Waits for everything that has been released. */
void retire_drain(accel_device *device);

/* Takes back an object that waits for `stream` alone and that `wanted` accepts, or gives NULL. */
void *retire_reclaim(accel_stream *stream, bool (*wanted)(const struct retirement *, size_t),
                     size_t argument);

#endif

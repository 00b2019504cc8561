/* Each device's cache of released memory. */
#ifndef ACCEL_CORE_POOL_H
#define ACCEL_CORE_POOL_H

#include "core/retire.h"

#include <accel_backend.h>
#include <pthread.h>
#include <sys/queue.h>

/* One piece of a device's memory, under a buffer and all of its views. */
struct block {
    accel_backend_memory memory;
    _Atomic stream_set streams; /* that have used it */

    /* Until this event, the first contents are still on their way on `ready_stream`. */
    void *_Atomic ready;
    const accel_stream *ready_stream; /* only compared: it may be gone */
    pthread_mutex_t lock;             /* for `ready`, and for the mappings of its buffers */

    struct retirement retirement;
    LIST_ENTRY(block) same_bin;
    TAILQ_ENTRY(block) by_age;
};

enum { POOL_BINS_PER_DOUBLING = 8 };

struct pool {
    pthread_mutex_t lock;
    accel_pool_usage usage;
    size_t cache_limit;
    LIST_HEAD(, block) bins[64 * POOL_BINS_PER_DOUBLING];
    TAILQ_HEAD(block_queue, block) by_age;
};

struct block *block_create(void);
void block_destroy(struct block *block);

void pool_init(accel_device *device);
void pool_destroy(accel_device *device);

/* If `stream` is given, the block may be one that it still uses, which `*busy` then says. */
accel_status pool_take(accel_device *device, size_t size, accel_stream *stream, struct block **out,
                       bool *busy);
/* The block is reused once the streams that used it are done. */
void pool_give(accel_device *device, struct block *block);

#endif

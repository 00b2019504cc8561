#include "core/pool.h"

#include "common/arithmetic.h"
#include "core/stream.h"

#include <stdlib.h>

enum {
    SMALLEST_BLOCK = 256,
    LARGEST_STEP = 2 << 20,
    CACHE_SHARE = 8,   /* of the device's memory */
    PENDING_SHARE = 4, /* past this share, an allocation waits for the streams to catch up */
    HOST_CACHE_LIMIT = 1 << 30,
};

struct block *block_create(void)
{
    struct block *block = calloc(1, sizeof *block);
    if (block)
        pthread_mutex_init(&block->lock, NULL);
    return block;
}

void block_destroy(struct block *block)
{
    pthread_mutex_destroy(&block->lock);
    free(block);
}

static size_t floor_log2(size_t size)
{
    return 63 - (size_t)__builtin_clzll(size);
}

static size_t bin_step(size_t size)
{
    return larger(((size_t)1 << floor_log2(size)) / POOL_BINS_PER_DOUBLING, SMALLEST_BLOCK);
}

static size_t bin_index(size_t size)
{
    return floor_log2(size) * POOL_BINS_PER_DOUBLING +
           size / bin_step(size) % POOL_BINS_PER_DOUBLING;
}

void pool_init(accel_device *device)
{
    struct pool *pool = &device->pool;
    pthread_mutex_init(&pool->lock, NULL);
    TAILQ_INIT(&pool->by_age);
    pool->cache_limit = device->info->memory_bytes / CACHE_SHARE;
    if (device_has_host_memory(device))
        pool->cache_limit = smaller(pool->cache_limit, HOST_CACHE_LIMIT);
}

static void cache_remove(struct pool *pool, struct block *block)
{
    LIST_REMOVE(block, same_bin);
    TAILQ_REMOVE(&pool->by_age, block, by_age);
    pool->usage.cached -= block->memory.size;
}

/* Frees the oldest blocks. A driver's free can be slow, so it runs outside the lock. */
static void cache_shrink(accel_device *device, size_t limit)
{
    struct pool *pool = &device->pool;
    for (;;) {
        pthread_mutex_lock(&pool->lock);
        struct block *block = pool->usage.cached > limit ? TAILQ_FIRST(&pool->by_age) : NULL;
        if (block)
            cache_remove(pool, block);
        pthread_mutex_unlock(&pool->lock);
        if (!block)
            return;
        device->backend->memory.free(device->handle, &block->memory);
        block_destroy(block);
    }
}

void pool_destroy(accel_device *device)
{
    cache_shrink(device, 0);
    pthread_mutex_destroy(&device->pool.lock);
}

static void cache_insert(accel_device *device, void *object)
{
    struct pool *pool = &device->pool;
    struct block *block = object;
    block->memory.zeroed = false;
    block->streams = 0;
    pthread_mutex_lock(&pool->lock);
    LIST_INSERT_HEAD(&pool->bins[bin_index(block->memory.size)], block, same_bin);
    /* A block that can never fit goes first, so that it does not push the others out. */
    if (block->memory.size > pool->cache_limit)
        TAILQ_INSERT_HEAD(&pool->by_age, block, by_age);
    else
        TAILQ_INSERT_TAIL(&pool->by_age, block, by_age);
    pool->usage.pending -= block->memory.size;
    pool->usage.cached += block->memory.size;
    bool over = pool->usage.cached > pool->cache_limit;
    pthread_mutex_unlock(&pool->lock);
    if (over)
        cache_shrink(device, pool->cache_limit);
}

static struct block *cache_take(struct pool *pool, size_t size)
{
    pthread_mutex_lock(&pool->lock);
    struct block *block = LIST_FIRST(&pool->bins[bin_index(size)]);
    while (block && block->memory.size != size)
        block = LIST_NEXT(block, same_bin);
    if (block) {
        cache_remove(pool, block);
        pool->usage.used += size;
    }
    pthread_mutex_unlock(&pool->lock);
    return block;
}

static void usage_move(struct pool *pool, size_t *from, size_t *to, size_t size)
{
    pthread_mutex_lock(&pool->lock);
    if (from)
        *from -= size;
    *to += size;
    pthread_mutex_unlock(&pool->lock);
}

static accel_pool_usage usage_read(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    accel_pool_usage usage = pool->usage;
    pthread_mutex_unlock(&pool->lock);
    return usage;
}

static bool is_block_of_size(const struct retirement *retirement, size_t size)
{
    return retirement->finish == cache_insert &&
           ((const struct block *)retirement->object)->memory.size == size;
}

static accel_status block_allocate(accel_device *device, size_t size, struct block **out)
{
    struct pool *pool = &device->pool;
    accel_pool_usage usage = usage_read(pool);
    /* Where the system overcommits, nothing else would say so before it kills the process. */
    if (usage.used + usage.pending + usage.cached + size > device->info->memory_bytes)
        return error_set(ACCEL_ERROR_OUT_OF_MEMORY, "that is more than is left");
    struct block *block = block_create();
    if (!block)
        return error_no_memory();
    accel_status status = device->backend->memory.allocate(device->handle, size, &block->memory);
    if (status != ACCEL_OK) {
        block_destroy(block);
        return status;
    }
    block->memory.size = size;
    usage_move(pool, NULL, &pool->usage.used, size);
    *out = block;
    return ACCEL_OK;
}

static accel_status block_allocate_with_retry(accel_device *device, size_t size, struct block **out)
{
    accel_status status = block_allocate(device, size, out);
    if (status != ACCEL_ERROR_OUT_OF_MEMORY)
        return status;
    retire_drain(device);
    if ((*out = cache_take(&device->pool, size)))
        return ACCEL_OK;
    cache_shrink(device, 0);
    return block_allocate(device, size, out);
}

accel_status pool_take(accel_device *device, size_t size, accel_stream *stream, struct block **out,
                       bool *busy)
{
    struct pool *pool = &device->pool;
    size_t rounded = smaller(round_up(size, smaller(bin_step(size), LARGEST_STEP)),
                             device->info->max_buffer_bytes);
    *busy = false;
    if ((*out = cache_take(pool, rounded)))
        return ACCEL_OK;
    if (stream && (*out = retire_reclaim(stream, is_block_of_size, rounded))) {
        usage_move(pool, &pool->usage.pending, &pool->usage.used, rounded);
        *busy = true;
        return ACCEL_OK;
    }
    retire_collect(device);
    if (usage_read(pool).pending > device->info->memory_bytes / PENDING_SHARE)
        retire_drain(device);
    if ((*out = cache_take(pool, rounded)))
        return ACCEL_OK;

    accel_status status = block_allocate_with_retry(device, rounded, out);
    if (status == ACCEL_ERROR_OUT_OF_MEMORY)
        error_set(status, "%s is out of memory for %zu bytes, with buffers in %zu of its %zu: %s",
                  device->info->name, size, usage_read(pool).used, device->info->memory_bytes,
                  accel_last_error());
    return status;
}

void pool_give(accel_device *device, struct block *block)
{
    struct pool *pool = &device->pool;
    usage_move(pool, &pool->usage.used, &pool->usage.pending, block->memory.size);
    retire(device, block->streams, &block->retirement, cache_insert, block);
}

accel_pool_usage accel_device_pool_usage(accel_device *device)
{
    if (!device || process_forked)
        return (accel_pool_usage){0};
    retire_collect(device);
    return usage_read(&device->pool);
}

void accel_device_pool_trim(accel_device *device)
{
    TRACE_CALL();
    if (!device || process_forked)
        return;
    retire_collect(device);
    cache_shrink(device, 0);
}

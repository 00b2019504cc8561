/* Global memory. The host reaches it directly, and is charged a cycle for each word. */
#include "backend.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* In use, and listed by offset. The core's pool spares most calls the search. */
struct block {
    size_t offset, end;
    struct block *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct block *blocks;

static bool insert_in_first_gap(struct block *block, size_t size)
{
    struct block **link = &blocks;
    size_t offset = 0;
    for (; *link && (*link)->offset - offset < size; link = &(*link)->next)
        offset = align_up((*link)->end);
    if (offset + size > MAILBOX_OFFSET)
        return false;
    *block = (struct block){offset, offset + size, *link};
    *link = block;
    return true;
}

static accel_status allocate(void *device, size_t size, accel_backend_memory *out)
{
    (void)device;
    struct block *block = malloc(sizeof *block);
    if (!block)
        return fail_for_memory();
    pthread_mutex_lock(&lock);
    bool fits = insert_in_first_gap(block, size);
    pthread_mutex_unlock(&lock);
    if (!fits) {
        free(block);
        return host->fail(ACCEL_ERROR_OUT_OF_MEMORY, "rv32 has no room for %zu more bytes", size);
    }
    *out = (accel_backend_memory){block, GLOBAL_BASE + block->offset, .size = size};
    return ACCEL_OK;
}

static void release(void *device, const accel_backend_memory *memory)
{
    (void)device;
    pthread_mutex_lock(&lock);
    struct block **link = &blocks;
    while (*link != memory->handle)
        link = &(*link)->next;
    *link = (*link)->next;
    pthread_mutex_unlock(&lock);
    free(memory->handle);
}

const accel_backend_memory_ops memory_ops = {.allocate = allocate, .free = release};

static unsigned char *on_host(const accel_backend_memory *memory, size_t offset)
{
    return engine.memory + (memory->address - GLOBAL_BASE) + offset;
}

static unsigned char *row_of(const accel_backend_place *place, size_t y, size_t z)
{
    unsigned char *start = place->memory ? on_host(place->memory, place->offset) : place->host;
    return start + y * place->row_pitch + z * place->slice_pitch;
}

uint64_t memory_copy(const accel_backend_copy *copy)
{
    for (size_t z = 0; z < copy->size[2]; z++)
        for (size_t y = 0; y < copy->size[1]; y++)
            memmove(row_of(&copy->to, y, z), row_of(&copy->from, y, z), copy->size[0]);
    return (copy->size[0] + 3) / 4 * copy->size[1] * copy->size[2];
}

uint64_t memory_fill(const accel_backend_fill *fill)
{
    unsigned char *start = on_host(fill->memory, fill->offset);
    memcpy(start, fill->pattern, fill->pattern_size);
    for (size_t done = fill->pattern_size; done < fill->size; done *= 2)
        memcpy(start + done, start, done < fill->size - done ? done : fill->size - done);
    return (fill->size + 3) / 4;
}

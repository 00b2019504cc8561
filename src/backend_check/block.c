#include "block.h"

#include "backend_cpu/backend.h"
#include "backend_cpu/memory.h"
#include "backend_cpu/module.h"

#include <pthread.h>

/* Left after each allocation, so that a pointer just past one is never taken for the next. */
enum { GAP_BYTES = 256 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* of the list, its sizes and counts */
static LIST_HEAD(, block) blocks;

bool contents_track(struct contents *contents)
{
    if (!contents->defined && (contents->defined = malloc(bits_bytes(contents->size))))
        memset(contents->defined, UINT8_MAX, bits_bytes(contents->size));
    return contents->defined;
}

bool contents_copy(struct contents *to, uint64_t to_offset, const struct contents *from,
                   uint64_t from_offset, uint64_t size)
{
    if (!from || contents_are_defined(from, from_offset, size)) {
        contents_define(to, to_offset, size);
        return true;
    }
    if (!contents_track(to))
        return false;
    for (uint64_t done = 0; done < size; done++) {
        uint64_t i = to_offset > from_offset ? size - 1 - done : done; /* they may overlap */
        bits_put(to->defined, to_offset + i, bits_get(from->defined, from_offset + i));
    }
    return true;
}

static struct block *find(const void *address, size_t size)
{
    for (struct block *block = LIST_FIRST(&blocks); block; block = LIST_NEXT(block, link)) {
        uintptr_t offset = (uintptr_t)address - (uintptr_t)block->contents.base;
        if (offset < block->contents.size && size <= block->contents.size - offset)
            return block;
    }
    return NULL;
}

struct block *block_at(const void *address, size_t size)
{
    pthread_mutex_lock(&lock);
    struct block *block = find(address, size);
    pthread_mutex_unlock(&lock);
    return block;
}

static struct block *block_create(void *base, size_t size, const void *module)
{
    struct block *block = malloc(sizeof *block);
    if (!block)
        return NULL;
    *block =
        (struct block){{base, size, NULL}, .trail.size = size, .references = 1, .module = module};
    pthread_mutex_lock(&lock);
    LIST_INSERT_HEAD(&blocks, block, link);
    pthread_mutex_unlock(&lock);
    return block;
}

static void block_release(struct block *block)
{
    pthread_mutex_lock(&lock);
    bool last = --block->references == 0;
    if (last)
        LIST_REMOVE(block, link);
    pthread_mutex_unlock(&lock);
    if (!last)
        return;
    trail_clear(&block->trail);
    free(block->contents.defined);
    free(block);
}

static accel_status allocate(void *device, size_t size, accel_backend_memory *out)
{
    (void)device;
    bool zeroed;
    void *base = memory_allocate(size + GAP_BYTES, &zeroed);
    struct block *block = base ? block_create(base, size, NULL) : NULL;
    if (block) {
        *out = (accel_backend_memory){block, (uintptr_t)base, size, zeroed};
        return ACCEL_OK;
    }
    if (base)
        memory_free(base, size + GAP_BYTES);
    return cpu_core->fail(ACCEL_ERROR_OUT_OF_MEMORY, "check has no room for %zu bytes", size);
}

static void deallocate(void *device, const accel_backend_memory *memory)
{
    (void)device;
    block_release(memory->handle);
    memory_free((void *)memory->address, memory->size + GAP_BYTES);
}

/* Two buffers over the same memory must agree on what is in it. */
static accel_status wrap(void *device, uintptr_t native, size_t size, accel_backend_memory *out)
{
    (void)device;
    pthread_mutex_lock(&lock);
    struct block *block = find((void *)native, size);
    if (block)
        block->references++;
    pthread_mutex_unlock(&lock);
    *out =
        (accel_backend_memory){.handle = block ? block : block_create((void *)native, size, NULL),
                               .address = native,
                               .size = size};
    return out->handle ? ACCEL_OK : cpu_no_memory();
}

static void unwrap(void *device, const accel_backend_memory *memory)
{
    (void)device;
    block_release(memory->handle);
}

struct renewal {
    struct step step;
    struct block *block;
    size_t size;
    uint8_t *defined;
    bool zeroed;
};

/* Even uninitialized bytes are zeroed, so that each run is like the last. */
static void run_renewal(struct step *step)
{
    const struct renewal *renewal = (struct renewal *)step;
    struct block *block = renewal->block;
    if (!renewal->zeroed)
        memset(block->contents.base, 0, renewal->size);
    trail_clear(&block->trail);
    free(block->contents.defined);
    block->contents.defined = renewal->defined;
    pthread_mutex_lock(&lock);
    block->contents.size = renewal->size;
    pthread_mutex_unlock(&lock);
}

static accel_status renew(void *device, void *stream, const accel_backend_memory *memory,
                          size_t size, bool uninitialized)
{
    (void)device;
    struct renewal renewal = {.block = memory->handle,
                              .size = size,
                              .defined = uninitialized ? bits_create(size) : NULL,
                              .zeroed = memory->zeroed && !stream};
    if (uninitialized && !renewal.defined)
        return cpu_no_memory();
    if (!stream) {
        run_renewal(&renewal.step);
        return ACCEL_OK;
    }
    order_begin(stream);
    struct renewal *queued = step_prepare(stream, run_renewal, sizeof *queued);
    if (queued) {
        renewal.step = queued->step;
        *queued = renewal;
        step_submit(&queued->step, false);
    } else {
        free(renewal.defined);
    }
    order_end();
    return queued ? ACCEL_OK : cpu_no_memory();
}

static accel_status load(void *device, const accel_backend_image *image, void **module)
{
    accel_status status = module_load(device, image, module);
    if (status != ACCEL_OK || image->general_module || !image->variable_bytes)
        return status;
    accel_backend_memory variables;
    module_variable(*module, "", 0, image->variable_bytes, &variables);
    if (block_create(variables.handle, variables.size, *module))
        return ACCEL_OK;
    module_unload(*module);
    return cpu_no_memory();
}

static void unload(void *module)
{
    pthread_mutex_lock(&lock);
    struct block *block = LIST_FIRST(&blocks);
    while (block && block->module != module)
        block = LIST_NEXT(block, link);
    if (block)
        block->module = NULL;
    pthread_mutex_unlock(&lock);
    if (block)
        block_release(block);
    module_unload(module);
}

static accel_status variable(void *module, const char *symbol, size_t offset, size_t size,
                             accel_backend_memory *out)
{
    accel_status status = module_variable(module, symbol, offset, size, out);
    out->handle = block_at(out->handle, size);
    return status;
}

void block_fill_table(accel_backend *backend)
{
    backend->memory = (accel_backend_memory_ops){
        .allocate = allocate, .free = deallocate, .wrap = wrap, .unwrap = unwrap, .renew = renew};
    backend->loader.load = load;
    backend->loader.unload = unload;
    backend->loader.variable = variable;
}

/* The buffers, arrays and variables that a launch's pointers come from. */
#include "run.h"

#include <dlfcn.h>

enum { PAGE_BYTES = 4096 };

/* For memory that is reached only through a pointer that was read from memory. */
static const struct check_site unnamed_global = {.name = "", .unit = 1};
static const struct check_site unnamed_local = {.name = "", .unit = 1, .flags = CHECK_LOCAL};

static struct region *region_of(struct run *run, struct block *block)
{
    struct region *region = run->regions;
    while (region && region->block != block)
        region = region->next;
    if (region)
        return region;
    region = run_require(run, calloc(1, sizeof *region));
    *region = (struct region){&block->contents, block, .next = run->regions};
    bool is_bound = false;
    for (size_t i = 0; i < run->launch->kernel->info.parameter_count; i++) {
        const struct binding *binding = &run->launch->bindings[i];
        is_bound |= binding->block == block;
        region->may_race |= binding->block == block && binding->written;
    }
    region->may_race |= !is_bound;
    return run->regions = region;
}

static struct check_object *object_create(struct run *run, const struct check_site *site,
                                          char *base, uint64_t size, struct block *block)
{
    struct region *region = site->flags & CHECK_LOCAL ? &run->local
                            : block                   ? region_of(run, block)
                                                      : NULL;
    run->objects = run_grow(run, (void *)run->objects, run->object_count, sizeof(void *));
    struct check_object *object = run_require(run, malloc(sizeof *object));
    *object = (struct check_object){
        .base = base,
        .size = size,
        .site = site,
        .contents = region ? region->contents : NULL,
        .region = region,
        .number = run->object_count,
        .own = {base, size, NULL},
    };
    run->objects[run->object_count++] = object;
    if (site->flags & CHECK_PRIVATE) {
        object->contents = &object->own;
    } else {
        object->next = run->shared_objects;
        run->shared_objects = object;
    }
    return object;
}

static struct check_object *object_declare(struct run *run, const struct check_site *site,
                                           char *base)
{
    if (site->flags & CHECK_PARAMETER) {
        const struct binding *binding = &run->launch->bindings[site->position];
        return object_create(run, site, base, binding->size, binding->block);
    }
    uint64_t size = site->flags & CHECK_DYNAMIC ? run->launch->dynamic_local_bytes : site->size;
    return object_create(run, site, base, size,
                         site->flags & (CHECK_PRIVATE | CHECK_LOCAL) ? NULL : block_at(base, size));
}

/* A stack's frames are used again, by later calls and later work-items. */
static void give_to_item(struct run *run, struct check_object *object)
{
    uint32_t item = run_item(run);
    uint64_t owner = run->group_start * CPU_MAX_GROUP_ITEMS + item;
    object->declared = ++run->declarations;
    contents_define(&object->own, 0, object->size);
    if (object->owner == owner)
        return;
    object->owner = owner;
    object->next = run->items[item].privates;
    run->items[item].privates = object;
}

struct check_object *hook_declare(struct cpu_worker *worker, const struct check_site *site,
                                  void *base)
{
    struct run *run = run_of(worker);
    struct check_object **bucket =
        &run->buckets[(hash_pointer(site) ^ hash_pointer(base)) % OBJECT_BUCKETS];
    struct check_object *object = *bucket;
    while (object && (object->site != site || object->base != base))
        object = object->same_bucket;
    if (!object) {
        object = object_declare(run, site, base);
        object->same_bucket = *bucket;
        *bucket = object;
    }
    if (site->flags & CHECK_PRIVATE)
        give_to_item(run, object);
    return object;
}

void hook_begin(struct cpu_worker *worker, struct check_object *object)
{
    if (!object->own.defined)
        object->own.defined = run_require(run_of(worker), bits_create(object->size));
    memset(object->own.defined, 0, bits_bytes(object->size));
    memset(object->base, 0, object->size);
}

/* A pointer is known again by its value, however it was copied. Where two objects have given the
 * same value, as the end of one and the start of the next, it is judged by its address alone. */
void hook_remember(struct cpu_worker *worker, const void *pointer, struct check_object *object)
{
    struct escape *escape = &run_of(worker)->escapes[hash_pointer(pointer) % ESCAPE_SLOTS];
    bool is_ambiguous = escape->pointer == pointer && escape->object != object;
    if (object)
        *escape = (struct escape){pointer, is_ambiguous ? NULL : object};
}

struct check_object *hook_recall(struct cpu_worker *worker, const void *pointer)
{
    const struct escape *escape = &run_of(worker)->escapes[hash_pointer(pointer) % ESCAPE_SLOTS];
    return escape->pointer == pointer ? escape->object : NULL;
}

static bool holds(const char *base, uint64_t length, const char *address, uint64_t size)
{
    uint64_t offset = (uintptr_t)address - (uintptr_t)base;
    return offset < length && size <= length - offset;
}

static bool is_in_code(const struct check_site *site, const char *address)
{
    Dl_info code, found;
    return dladdr(site, &code) && dladdr(address, &found) && code.dli_fbase == found.dli_fbase;
}

struct check_object *object_at(struct run *run, const struct check_site *site, const char *address,
                               uint64_t size)
{
    struct check_object *found = NULL;
    for (struct check_object *own = run->items[run_item(run)].privates; own; own = own->next)
        if (holds(own->base, own->size, address, size) &&
            (!found || own->declared > found->declared))
            found = own;
    for (struct check_object *shared = run->shared_objects; shared && !found; shared = shared->next)
        if (holds(shared->base, shared->size, address, size))
            found = shared;
    if (found)
        return found;

    const struct contents *local = &run->local_contents;
    if (holds(local->base, local->size, address, size))
        return object_create(run, &unnamed_local, local->base, local->size, NULL);
    struct block *block = block_at(address, size);
    if (block)
        return object_create(run, &unnamed_global, block->contents.base, block->contents.size,
                             block);
    if (!is_in_code(site, address) || !is_in_code(site, address + size - 1))
        return NULL;
    uintptr_t page = (uintptr_t)address / PAGE_BYTES * PAGE_BYTES;
    return object_create(run, &unnamed_global, (char *)page,
                         round_up((uintptr_t)address + size, PAGE_BYTES) - page, NULL);
}

void objects_free(struct run *run)
{
    for (uint32_t i = 0; i < run->object_count; i++) {
        free(run->objects[i]->own.defined);
        free(run->objects[i]);
    }
    free((void *)run->objects);
    races_free(&run->local);
    for (struct region *region; (region = run->regions); free(region)) {
        run->regions = region->next;
        races_free(region);
        for (enum touch touch = 0; touch < TOUCH_COUNT; touch++)
            free(region->footprints[touch].bits);
    }
}

/* Judges each access against its object, and keeps track of which bytes have been given a value. */
#include "run.h"

/* An address below this is taken for an offset from a null pointer. */
enum { NULL_BYTES = 1 << 16 };

/* Returns only if the access may be made. */
static inline struct access admit(struct run *run, const struct check_site *site,
                                  const struct check_object *object, const char *address,
                                  uint64_t size)
{
    struct access access = {site, object, address, size, .item = run_item(run)};
    if (run->findings.count || run->findings.cut_short)
        run_count_step(run);
    run->items[access.item].last = site;
    if (object ? !object->base : (uintptr_t)address < NULL_BYTES)
        report_bad_access(run, FINDING_NULL, &access);
    if (!object && !(access.object = object = object_at(run, site, address, size)))
        report_bad_access(run, FINDING_OUT_OF_BOUNDS, &access);
    uint64_t offset = (uintptr_t)address - (uintptr_t)object->base;
    if (offset > object->size || size > object->size - offset)
        report_bad_access(run, FINDING_OUT_OF_BOUNDS, &access);
    if ((uintptr_t)address & (site->unit - 1))
        report_bad_access(run, FINDING_MISALIGNED, &access);
    if (site->flags & CHECK_WRITES && (!object->contents || object->site->flags & CHECK_CONSTANT))
        report_bad_access(run, FINDING_CONSTANT, &access);
    return access;
}

static uint64_t offset_of(const struct access *access)
{
    return (uint64_t)(access->address - access->object->contents->base);
}

static void leave_footprint(struct run *run, const struct access *access)
{
    struct region *region = access->object->region;
    uint32_t flags = access->site->flags;
    enum touch touch = flags & CHECK_ATOMIC   ? TOUCH_ATOMIC
                       : flags & CHECK_WRITES ? TOUCH_WRITE
                                              : TOUCH_READ;
    struct footprint *footprint = &region->footprints[touch];
    if (!footprint->bits) {
        footprint->bits = run_require(run, bits_create(region->contents->size));
        footprint->first = UINT64_MAX;
        region->touchers[touch] = (struct toucher){touch, run->launch->kernel->info.name,
                                                   access->object->site->name, access->site};
    }
    footprint_mark(footprint, offset_of(access), offset_of(access) + access->size);
}

static inline void share(struct run *run, const struct access *access)
{
    const struct region *region = access->object->region;
    if (region && region->block)
        leave_footprint(run, access);
    if (region && region->may_race)
        races_check(run, access);

    /* An atomic or volatile access may be a flag, through which fenced writes are handed over. */
    uint32_t flags = access->site->flags;
    if (!region || !(flags & (CHECK_ATOMIC | CHECK_VOLATILE)))
        return;
    if (flags & CHECK_WRITES)
        meetings_release(run, access->item);
    if (flags & CHECK_READS)
        run->items[access->item].acquired = ++run->now;
}

static check_origin origin_of(struct run *run, const struct access *access)
{
    const struct check_object *object = access->object;
    return origin_create(run, access->site, object,
                         (uint64_t)(access->address - object->base) /
                             larger(object->site->unit, 1));
}

/* A byte counts as initialized if any of its bits is, as where a bit-field has been set. */
static void store_shadow(struct run *run, const struct access *access, const uint8_t *shadow,
                         check_origin origin)
{
    struct contents *contents = access->object->contents;
    const struct region *region = access->object->region;
    if (region && region->block && access->site->flags & CHECK_ASSIGNS &&
        memchr(shadow, UINT8_MAX, access->size)) {
        report_uninitialized(run, access->site, origin);
        contents_define(contents, offset_of(access), access->size);
        return;
    }
    run_require(run, contents_track(contents) ? contents : NULL);
    for (uint64_t i = 0; i < access->size; i++)
        bits_put(contents->defined, offset_of(access) + i, shadow[i] != UINT8_MAX);
}

check_origin hook_access(struct cpu_worker *worker, const struct check_site *site,
                         struct check_object *object, const char *address, uint8_t *exchange,
                         check_origin stored)
{
    struct run *run = run_of(worker);
    uint64_t size = site->size;
    struct access access = admit(run, site, object, address, size);
    struct contents *contents = access.object->contents;
    if (!contents)
        return 0;
    uint64_t offset = offset_of(&access);
    bool writes = site->flags & CHECK_WRITES;
    access.changes_nothing = writes && exchange && memcmp(address, exchange + size, size) == 0;
    share(run, &access);

    if (!writes && !contents_are_defined(contents, offset, size)) {
        for (uint64_t i = 0; i < size; i++)
            exchange[i] = bits_get(contents->defined, offset + i) ? 0 : UINT8_MAX;
        return origin_of(run, &access);
    }
    if (!exchange && site->flags & CHECK_UPDATES && !contents_are_defined(contents, offset, size))
        report_uninitialized(run, site, origin_of(run, &access));
    if (exchange && stored)
        store_shadow(run, &access, exchange, stored);
    else if (writes)
        contents_define(contents, offset, size);
    return 0;
}

void hook_copy(struct cpu_worker *worker, const struct check_site *sites,
               struct check_object *to_object, const char *to, struct check_object *from_object,
               const char *from, uint64_t size)
{
    struct run *run = run_of(worker);
    if (size == 0)
        return;
    const struct access read = admit(run, &sites[1], from_object, from, size);
    struct access write = admit(run, &sites[0], to_object, to, size);
    write.changes_nothing = memcmp(to, from, size) == 0;
    share(run, &read);
    share(run, &write);
    const struct contents *source = read.object->contents;
    if (!contents_copy(write.object->contents, offset_of(&write), source,
                       source ? offset_of(&read) : 0, size))
        run_require(run, NULL);
}

void hook_fill(struct cpu_worker *worker, const struct check_site *site,
               struct check_object *object, const char *address, uint32_t byte, uint64_t size)
{
    struct run *run = run_of(worker);
    if (size == 0)
        return;
    struct access write = admit(run, site, object, address, size);
    write.changes_nothing =
        (uint8_t)*address == byte && memcmp(address, address + 1, size - 1) == 0;
    share(run, &write);
    contents_define(write.object->contents, offset_of(&write), size);
}

void hook_use(struct cpu_worker *worker, const struct check_site *site, check_origin origin)
{
    if (!origin)
        return;
    report_uninitialized(run_of(worker), site, origin);
    run_stop_item(run_of(worker));
}

/* A launch while it runs, and the hooks that its code calls.
 *
 * One thread runs the groups in order. `now` ticks whenever a work-item synchronizes, and an access
 * is recorded with the time that it was made at. */
#ifndef ACCEL_CHECK_RUN_H
#define ACCEL_CHECK_RUN_H

#include "backend_cpu/fibers.h"
#include "backend_cpu/services.h"
#include "block.h"

enum { SITE_BITS = 14, OBJECT_BUCKETS = 4096, ESCAPE_SLOTS = 4096 };

struct binding {
    struct block *block;
    size_t size;
    bool written;
};

struct launch {
    struct step step;
    const struct cpu_kernel *code;
    const accel_backend_kernel *kernel;
    struct cpu_launch range;
    size_t dynamic_local_bytes;
    char *arguments;
    struct binding bindings[];
};

/* Memory that work-items share: a block, or the group's local memory. */
struct region {
    struct contents *contents;
    struct block *block;
    bool may_race; /* false if the kernel only reads it */
    struct race_page *pages;
    struct footprint footprints[TOUCH_COUNT];
    struct toucher touchers[TOUCH_COUNT];
    struct region *next;
};

struct check_object {
    char *base;
    uint64_t size;
    const struct check_site *site; /* its name, space and element size */
    struct contents *contents;     /* NULL for a table in the code */
    struct region *region;         /* NULL for that and for private memory */
    uint32_t number;
    struct check_object *same_bucket;
    struct check_object *next; /* among the shared objects, or its owner's private ones */
    struct contents own;
    uint64_t owner, declared;
};

/* A work-item of the present group. */
struct item {
    const struct check_site *last; /* its latest access, barrier or warp operation */
    bool waiting;                  /* at that barrier or warp operation */
    /* A fence waits here until the work-item tells another, through a flag or a barrier. */
    uint64_t fenced, fenced_for_device, barrier_before_fence;
    uint64_t released; /* its accesses before this time are published to its group */
    uint64_t acquired; /* it sees what was published before this time */
    struct check_object *privates;
};

/* What is kept of a group that has touched global memory. */
struct past_group {
    uint64_t start, number;
    /* Accesses before these times are published to the device: all, and each work-item's. */
    uint64_t released, *released_by_item;
};

struct run {
    struct service_worker services;
    const struct launch *launch;
    struct findings findings;
    bool broken;            /* a work-item was stopped, so others may miss it or its writes */
    bool out_of_memory;     /* then the launch is given up */
    uint64_t steps_in_vain; /* since the first finding */

    uint64_t now, group, group_start, barrier_time;
    uint32_t item_count, arrived, first_arrived;
    struct item items[CPU_MAX_GROUP_ITEMS];
    /* By work-item and lane: that lane's accesses before this time are ordered before its own. */
    uint64_t warp_times[CPU_MAX_GROUP_ITEMS][CPU_WARP_SIZE];
    struct past_group *groups;
    size_t group_count;

    struct contents local_contents;
    struct region local, *regions;
    struct check_object **objects, *shared_objects;
    uint32_t object_count;
    uint64_t declarations;
    struct check_object *buckets[OBJECT_BUCKETS];
    struct escape {
        const void *pointer;
        struct check_object *object;
    } escapes[ESCAPE_SLOTS];
    const struct check_site *sites[1 << SITE_BITS];
    uint32_t site_count;
};

/* One access, once it is known to lie within its object. */
struct access {
    const struct check_site *site;
    const struct check_object *object;
    const char *address;
    uint64_t size;
    uint32_t item;
    bool changes_nothing; /* a store of the bytes that are there */
};

static inline struct run *run_of(struct cpu_worker *worker)
{
    return (struct run *)worker;
}

static inline uint32_t run_item(struct run *run)
{
    return fibers_current(&run->services.worker);
}

static inline uint64_t hash_pointer(const void *pointer)
{
    return (uintptr_t)pointer * UINT64_C(0x9e3779b97f4a7c15) >> 40;
}

/* launch.c */

/* Ends the running work-item. */
_Noreturn void run_stop_item(struct run *run);
/* Returns `memory`, unless that is NULL. */
void *run_require(struct run *run, void *memory);
/* Makes room for one more element in an array that has grown only by this call. */
void *run_grow(struct run *run, void *array, size_t count, size_t size);
/* A kernel that has gone wrong may never end, so it gets only so many more steps. */
void run_count_step(struct run *run);
/* The sizes of a group, which are less than the launch's where the range ends, and its id. */
void run_locate_group(const struct run *run, uint64_t group, uint64_t id[3], uint64_t extent[3]);

/* objects.c */

struct check_object *hook_declare(struct cpu_worker *worker, const struct check_site *site,
                                  void *base);
void hook_begin(struct cpu_worker *worker, struct check_object *object);
void hook_remember(struct cpu_worker *worker, const void *pointer, struct check_object *object);
struct check_object *hook_recall(struct cpu_worker *worker, const void *pointer);
/* For a pointer of unknown descent: what holds these bytes, or NULL. */
struct check_object *object_at(struct run *run, const struct check_site *site, const char *address,
                               uint64_t size);
void objects_free(struct run *run);

/* accesses.c */

check_origin hook_access(struct cpu_worker *worker, const struct check_site *site,
                         struct check_object *object, const char *address, uint8_t *exchange,
                         check_origin stored);
void hook_copy(struct cpu_worker *worker, const struct check_site *sites,
               struct check_object *to_object, const char *to, struct check_object *from_object,
               const char *from, uint64_t size);
void hook_fill(struct cpu_worker *worker, const struct check_site *site,
               struct check_object *object, const char *address, uint32_t byte, uint64_t size);
void hook_use(struct cpu_worker *worker, const struct check_site *site, check_origin origin);

/* races.c */

void races_check(struct run *run, const struct access *access);
void races_free(struct region *region);
/* A number below 2^SITE_BITS, for run_site() to turn back. */
uint32_t run_site_number(struct run *run, const struct check_site *site);
const struct check_site *run_site(const struct run *run, uint32_t number);
/* The present group's record. */
struct past_group *run_group(struct run *run);

/* meetings.c */

void hook_fence(struct cpu_worker *worker, const struct check_site *site);
void hook_barrier(struct cpu_worker *worker, const struct check_site *site);
check_origin hook_warp(struct cpu_worker *worker, const struct check_site *site, uint32_t operation,
                       uint32_t mask, check_origin origin, uint32_t lane, uint32_t clamp);
/* Publishes what the work-item has fenced. */
void meetings_release(struct run *run, uint32_t item);

/* report.c */

/* These append to a finding's text. */
void say_item(const struct run *run, struct finding *finding, uint64_t group, uint32_t item);
void say_place(struct finding *finding, const struct check_object *object, const char *address);
const char *verb_of(const struct check_site *site);

/* `object` is NULL for a shuffle, and `index` is then the lane that it found absent. */
check_origin origin_create(struct run *run, const struct check_site *site,
                           const struct check_object *object, uint64_t index);
void report_uninitialized(struct run *run, const struct check_site *use, check_origin whole);
/* Stops the work-item. */
_Noreturn void report_bad_access(struct run *run, enum finding_kind kind,
                                 const struct access *access);

#endif

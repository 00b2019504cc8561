/* A fiber runs one work-item after another until one must wait. Only then is a second fiber needed,
 * so a kernel that never waits costs two switches for all its groups. */
#include "backend_cpu/fibers.h"

#include "backend_cpu/fiber_context.h"
#include "backend_cpu/fiber_schedule.h"
#include "backend_cpu/services.h"
#include "common/arithmetic.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    SERVICE_STACK_BYTES = 128 * 1024, /* below the kernel's frames: for printf, and for signals */
    STACK_STEP_BYTES = 64 * 1024,
    KEPT_STACK_BYTES = 64 << 20, /* larger sets of frames go back to the system after use */
};

/* Lies at the top of its own stack. There is no guard page, since thousands would use up the
 * process's mappings: the compiler bounds each frame, and checks the depth of recursion. */
struct fiber {
    struct fiber_context context;
    struct cpu_item item;
    struct fibers *owner;
    struct fiber *next_idle;
    jmp_buf leave;
};

struct fibers {
    const struct cpu_launch *launch;
    struct cpu_worker *worker;
    cpu_item_function *function;
    uint64_t next_group, end_group;

    /* The present group. One that is too large cannot be observed, and is run in batches. */
    uint64_t group_id[3];
    uint64_t extent[3]; /* less than the group size where the range ends */
    uint64_t next_local_id[3];
    uint64_t unscheduled;
    uint32_t started; /* of the batch */

    uint32_t current;
    struct fiber *running;
    struct fiber *idle;
    struct fiber_context caller;
    bool out_of_memory;

    uint64_t frame_bytes;
    uint32_t count;
    struct fiber *all[CPU_MAX_GROUP_ITEMS];
    struct fiber *of_item[CPU_MAX_GROUP_ITEMS];
    struct schedule schedule;
};

static struct fibers *fibers_of(struct cpu_worker *worker)
{
    return service_worker_of(worker)->fibers;
}

static size_t mapping_bytes(const struct fibers *fibers)
{
    return SERVICE_STACK_BYTES + fibers->frame_bytes + STACK_STEP_BYTES;
}

static void unmap_fibers(struct fibers *fibers)
{
    for (uint32_t i = 0; i < fibers->count; i++) {
        fiber_context_destroy(&fibers->all[i]->context);
        munmap((void *)fibers->all[i]->context.stack, mapping_bytes(fibers));
    }
    fibers->count = 0;
    fibers->idle = NULL;
}

static void enter_group(struct fibers *fibers, uint64_t group)
{
    const struct cpu_launch *launch = fibers->launch;
    fibers->unscheduled = 1;
    for (int d = 0; d < 3; d++) {
        fibers->group_id[d] = group % launch->group_count[d];
        group /= launch->group_count[d];
        uint64_t first = fibers->group_id[d] * launch->group_size[d];
        fibers->extent[d] = smaller(launch->group_size[d], launch->global_size[d] - first);
        fibers->next_local_id[d] = 0;
        fibers->unscheduled *= fibers->extent[d];
    }
}

/* Sets `current` to the work-item that runs next. False when all groups are done. */
static bool advance(struct fibers *fibers)
{
    while (!fibers->schedule.warp_count || !schedule_next(&fibers->schedule, &fibers->current)) {
        while (fibers->unscheduled == 0) {
            if (fibers->next_group == fibers->end_group)
                return false;
            enter_group(fibers, fibers->next_group++);
        }
        uint32_t batch = smaller(fibers->unscheduled, CPU_MAX_GROUP_ITEMS);
        fibers->unscheduled -= batch;
        fibers->started = 0;
        schedule_start(&fibers->schedule, batch);
    }
    return true;
}

static bool current_is_new(const struct fibers *fibers)
{
    return fibers->current == fibers->started;
}

static void give_current_to(struct fibers *fibers, struct fiber *fiber)
{
    fibers->of_item[fibers->started++] = fiber;
    fiber->item.launch = fibers->launch;
    fiber->item.worker = fibers->worker;
    memcpy(fiber->item.group_id, fibers->group_id, sizeof fibers->group_id);
    bool carry = true;
    for (int d = 0; d < 3; d++) {
        uint64_t id = fiber->item.local_id[d] = fibers->next_local_id[d];
        id += carry;
        carry = id == fibers->extent[d];
        fibers->next_local_id[d] = carry ? 0 : id;
    }
}

static void switch_to(struct fibers *fibers, struct fiber *next)
{
    struct fiber *previous = fibers->running;
    fibers->running = next;
    if (next != previous)
        fiber_context_switch(previous ? &previous->context : &fibers->caller,
                             next ? &next->context : &fibers->caller);
}

static struct warp_schedule *current_warp(struct fibers *fibers)
{
    return &fibers->schedule.warps[fibers->current / CPU_WARP_SIZE];
}

static uint32_t current_lane(const struct fibers *fibers)
{
    return fibers->current % CPU_WARP_SIZE;
}

/* Returns once this fiber has another work-item. */
static void finish_item(struct fibers *fibers, struct fiber *fiber)
{
    current_warp(fibers)->live &= ~(1U << current_lane(fibers));
    bool more = advance(fibers);
    if (more && current_is_new(fibers)) {
        give_current_to(fibers, fiber);
        return;
    }
    fiber->next_idle = fibers->idle;
    fibers->idle = fiber;
    switch_to(fibers, more ? fibers->of_item[fibers->current] : NULL);
}

static void run_fiber(struct fiber_context *context)
{
    struct fiber *fiber = (struct fiber *)context;
    if (_setjmp(fiber->leave))
        finish_item(fiber->owner, fiber);
    for (;;) {
        fiber->owner->function(&fiber->item);
        finish_item(fiber->owner, fiber);
    }
}

static struct fiber *create_fiber(struct fibers *fibers)
{
    size_t size = mapping_bytes(fibers);
    char *stack = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED)
        return NULL;
    madvise(stack, size, MADV_NOHUGEPAGE);
    /* Staggered, or the tops of all stacks would compete for a few cache sets. */
    size_t top = size - round_up(sizeof(struct fiber), 64) - fibers->count % 64 * 320;
    struct fiber *fiber = (struct fiber *)(stack + top);
    fiber_context_init(&fiber->context, stack, top, run_fiber);
    fiber->owner = fibers;
    fiber->item.stack_limit = stack + SERVICE_STACK_BYTES;
    fibers->all[fibers->count++] = fiber;
    return fiber;
}

/* The fiber of the current work-item; NULL, which stands for the caller, if there is no memory. */
static struct fiber *current_fiber(struct fibers *fibers)
{
    if (!current_is_new(fibers))
        return fibers->of_item[fibers->current];
    struct fiber *fiber = fibers->idle ? fibers->idle : create_fiber(fibers);
    if (!fiber) {
        fibers->out_of_memory = true;
        return NULL;
    }
    fibers->idle = fiber->next_idle;
    give_current_to(fibers, fiber);
    return fiber;
}

/* Puts the running work-item in one of its warp's sets, and returns when it is its turn again. */
static void wait_in(struct fibers *fibers, uint32_t *set)
{
    *set |= 1U << current_lane(fibers);
    advance(fibers);
    switch_to(fibers, current_fiber(fibers));
}

void fibers_barrier(struct cpu_worker *worker)
{
    struct fibers *fibers = fibers_of(worker);
    wait_in(fibers, &current_warp(fibers)->at_barrier);
}

uint32_t fibers_converge(struct cpu_worker *worker, uint32_t site)
{
    struct fibers *fibers = fibers_of(worker);
    struct warp_schedule *warp = current_warp(fibers);
    uint32_t lane = current_lane(fibers);
    warp->keys[lane] = site;
    wait_in(fibers, &warp->converging);
    return warp->keys[lane];
}

void fibers_poll(struct cpu_worker *worker)
{
    struct fibers *fibers = fibers_of(worker);
    if (schedule_poll(current_warp(fibers), current_lane(fibers)))
        wait_in(fibers, &current_warp(fibers)->parked);
}

struct warp_exchange fibers_exchange(struct cpu_worker *worker, uint32_t mask, uint64_t value)
{
    struct fibers *fibers = fibers_of(worker);
    struct warp_schedule *warp = current_warp(fibers);
    uint32_t lane = current_lane(fibers);
    warp->keys[lane] = mask;
    warp->offered[lane] = value;
    wait_in(fibers, &warp->exchanging);
    return (struct warp_exchange){lane, warp->keys[lane], warp->exchanged};
}

uint32_t fibers_current(struct cpu_worker *worker)
{
    return fibers_of(worker)->current;
}

void fibers_leave(struct cpu_worker *worker)
{
    _longjmp(fibers_of(worker)->running->leave, 1);
}

static bool run(struct fibers *fibers, uint64_t stack_bytes)
{
    if (stack_bytes > fibers->frame_bytes) {
        unmap_fibers(fibers);
        fibers->frame_bytes = round_up(stack_bytes, STACK_STEP_BYTES);
    }
    fibers->schedule.warp_count = 0;
    fibers->caller = (struct fiber_context){0};
    if (advance(fibers))
        switch_to(fibers, current_fiber(fibers));
    if (fibers->count * stack_bytes > KEPT_STACK_BYTES) {
        unmap_fibers(fibers);
        fibers->frame_bytes = 0;
    }
    return !fibers->out_of_memory;
}

void fibers_run_items(const struct cpu_launch *launch, struct cpu_worker *worker, uint64_t first,
                      uint64_t end, cpu_item_function *function, uint64_t stack_bytes)
{
    struct service_worker *state = service_worker_of(worker);
    if (!state->fibers)
        state->fibers = calloc(1, sizeof *state->fibers);
    struct fibers *fibers = state->fibers;
    if (fibers) {
        fibers->launch = launch;
        fibers->worker = worker;
        fibers->function = function;
        fibers->next_group = first;
        fibers->end_group = end;
        if (run(fibers, stack_bytes))
            return;
    }
    /* Work-items are left waiting on their stacks, so nothing of this can be used again. */
    fibers_destroy(fibers);
    state->fibers = NULL;
    worker->services->fault(worker, "", 0, "out of memory for the work-items' stacks", NULL);
}

void fibers_destroy(struct fibers *fibers)
{
    if (fibers)
        unmap_fibers(fibers);
    free(fibers);
}

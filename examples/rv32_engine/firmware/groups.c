/* Each core asks the dispatcher for groups until there are none left, and runs their work-items one
 * at a time. Where the kernel may have barriers, each work-item has a stack, and they take turns.
 */
#include "core.h"

#include <stddef.h>

/* At the top of its stack. Those that have not returned form a ring. */
struct fiber {
    alignas(16) accel_item item;
    void *stack;
    void *floor;
    struct fiber *next;
};

enum { SWITCH_FRAME_BYTES = 64 };

extern const struct launch launch;
void switch_stack(void **from, void *to, void *floor);
void run_groups(void);

static struct fiber *current, *previous;
static void *own_stack;

static void resume_next(void)
{
    struct fiber *from = current;
    current = from->next;
    switch_stack(&from->stack, current->stack, current->floor);
}

static void barrier(accel_worker *worker)
{
    (void)worker;
    previous = current;
    if (current->next != current)
        resume_next();
}

static void run_fiber(void)
{
    ((accel_item_function *)launch.function)(&current->item);
    if (current->next == current)
        switch_stack(&current->stack, own_stack, NULL);
    previous->next = current->next;
    resume_next();
}

/* Adds a fiber whose stack ends at `top` to the ring, after `previous`. */
static void add_fiber(const accel_item *item, char *top, uint32_t stack_bytes)
{
    struct fiber *fiber = (struct fiber *)top - 1;
    void (**frame)(void) = (void *)((char *)fiber - SWITCH_FRAME_BYTES);
    *frame = run_fiber;
    fiber->item = *item;
    fiber->stack = frame;
    fiber->floor = top - stack_bytes;
    if (previous)
        previous->next = fiber;
    else
        current = fiber;
    fiber->next = current;
    previous = fiber;
}

static void run_group(accel_item *item, const uint32_t size[3])
{
    char *top = (char *)CORE_BASE + CORE_BYTES - FIRMWARE_BYTES;
    uint32_t stack_bytes = ((uint32_t)top - launch.local_end) / (size[0] * size[1] * size[2]) & ~15;
    previous = NULL;
    for (uint32_t z = 0; z < size[2]; z++) {
        item->local_id[2] = z;
        for (uint32_t y = 0; y < size[1]; y++) {
            item->local_id[1] = y;
            for (uint32_t x = 0; x < size[0]; x++, top -= stack_bytes) {
                item->local_id[0] = x;
                if (launch.has_barriers)
                    add_fiber(item, top, stack_bytes);
                else
                    ((accel_item_function *)launch.function)(item);
            }
        }
    }
    if (launch.has_barriers)
        switch_stack(&own_stack, current->stack, current->floor);
}

/* The host formats it after the launch. The firmware's variables lie above every stack, so reading
 * past the arguments is safe. */
static int32_t print(accel_worker *worker, const char *format, const void *arguments)
{
    (void)worker;
    uint32_t index = atomic_unit(ATOMIC_ADD, &MAILBOX->head.print_count, 1);
    if (index >= MAX_PRINTS)
        return -1;
    struct print *record = &MAILBOX->prints[index];
    if (arguments)
        __builtin_memcpy(record->arguments, arguments, sizeof record->arguments);
    record->format = (uint32_t)format;
    return 0;
}

static void fault(accel_worker *worker, const char *file, uint32_t line, const char *what,
                  const char *detail)
{
    (void)worker, (void)detail;
    /* The first core to come here stops the others, once it has said why. */
    if (atomic_unit(ATOMIC_ADD, &MAILBOX->head.fault_count, 1))
        for (;;) {
        }
    MAILBOX->head.file = (uint32_t)file;
    MAILBOX->head.line = line;
    MAILBOX->head.what = (uint32_t)what;
    __asm__ volatile("ebreak" ::: "memory");
}

/* No work-items run in lockstep here, and none may wait for another but at a barrier. */
static uint32_t converge(accel_worker *worker, uint32_t site)
{
    (void)worker, (void)site;
    return 1;
}

static void poll(accel_worker *worker)
{
    (void)worker;
}

void run_groups(void)
{
    static const accel_services services = {
        .print = print, .fault = fault, .barrier = barrier, .converge = converge, .poll = poll};
    const accel_grid *grid = &launch.grid;
    accel_worker worker = {&launch + 1, (void *)launch.local, .services = &services};
    accel_item item = {grid, .worker = &worker};
    REGISTERS[STACK_FLOOR] = launch.local_end;
    for (uint32_t group; (group = REGISTERS[NEXT_GROUP]) != UINT32_MAX;) {
        uint32_t size[3];
        for (unsigned d = 0; d < 3; d++) {
            uint32_t count = grid->groups[d], id = group;
            group = id < count ? 0 : id / count;
            item.group_id[d] = id -= group * count;
            uint32_t left = (uint32_t)grid->items[d] - id * (uint32_t)grid->group[d];
            size[d] = left < grid->group[d] ? left : grid->group[d];
        }
        run_group(&item, size);
    }
}

/* Runs a group's work-items in turn on one thread, each on a stack of its own once it waits. */
#ifndef ACCEL_CPU_FIBERS_H
#define ACCEL_CPU_FIBERS_H

#include "common/cpu_services.h"

struct fibers;

/* These are the services of the same names. */
void fibers_run_items(const struct cpu_launch *launch, struct cpu_worker *worker, uint64_t first,
                      uint64_t end, cpu_item_function *function, uint64_t stack_bytes);
void fibers_barrier(struct cpu_worker *worker);
uint32_t fibers_converge(struct cpu_worker *worker, uint32_t site);
void fibers_poll(struct cpu_worker *worker);
void fibers_leave(struct cpu_worker *worker);

/* The running work-item's place in its group, counted with dimension 0 varying fastest. */
uint32_t fibers_current(struct cpu_worker *worker);

/* What the lanes of a warp brought to one exchange. */
struct warp_exchange {
    uint32_t lane;    /* the caller's */
    uint32_t present; /* the lanes that took part */
    /* By lane, for those present. Valid until the caller next waits. */
    const uint64_t *values;
};

/* Waits until each lane of `mask` that has not returned calls this with the same mask. */
struct warp_exchange fibers_exchange(struct cpu_worker *worker, uint32_t mask, uint64_t value);

void fibers_destroy(struct fibers *fibers);

#endif

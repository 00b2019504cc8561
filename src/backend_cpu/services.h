/* The back end's side of cpu_services. */
#ifndef ACCEL_CPU_SERVICES_WORKER_H
#define ACCEL_CPU_SERVICES_WORKER_H

#include "common/cpu_services.h"

#include <stdbool.h>

enum { SERVICE_FAULT_BYTES = 512 };

/* A cpu_worker with the state that its services keep. Entries must be given `&this->worker`. One
 * thread uses it at a time; keep it between launches, for it holds the fibers' stacks. */
struct service_worker {
    struct cpu_worker worker;
    struct fibers *fibers;
    /* Set by the first fault. Whoever ran the entry reads the message and clears the flag. */
    bool faulted;
    char fault[SERVICE_FAULT_BYTES];
};

/* Zeroes it and sets `worker.services`. Allocates nothing. */
void service_worker_init(struct service_worker *state);
void service_worker_destroy(struct service_worker *state);

static inline struct service_worker *service_worker_of(struct cpu_worker *worker)
{
    return (struct service_worker *)worker;
}

#endif

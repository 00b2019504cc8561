#include "backend_cpu/services.h"

#include "backend_cpu/fibers.h"
#include "backend_cpu/warp.h"
#include "common/print.h"

#include <stdio.h>

static int32_t print(struct cpu_worker *worker, const char *format, const void *arguments)
{
    (void)worker;
    return print_packed(format, arguments, SIZE_MAX, NULL, NULL);
}

static void record_fault(struct cpu_worker *worker, const char *file, uint32_t line,
                         const char *what, const char *detail)
{
    struct service_worker *state = service_worker_of(worker);
    if (state->faulted)
        return;
    state->faulted = true;
    const char *separator = detail ? ": " : "";
    detail = detail ? detail : "";
    if (line)
        snprintf(state->fault, sizeof state->fault, "%s:%u: %s%s%s", file, line, what, separator,
                 detail);
    else
        snprintf(state->fault, sizeof state->fault, "%s%s%s", what, separator, detail);
}

static const struct cpu_services services = {
    .print = print,
    .fault = record_fault,
    .run_items = fibers_run_items,
    .barrier = fibers_barrier,
    .converge = fibers_converge,
    .poll = fibers_poll,
    .warp = warp_operate,
    .leave = fibers_leave,
};

void service_worker_init(struct service_worker *state)
{
    *state = (struct service_worker){.worker.services = &services};
}

void service_worker_destroy(struct service_worker *state)
{
    fibers_destroy(state->fibers);
    state->fibers = NULL;
}

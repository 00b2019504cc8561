/* What the files of the cpu back end share. */
#ifndef ACCEL_CPU_BACKEND_H
#define ACCEL_CPU_BACKEND_H

#include "host.h"

#include <accel_backend.h>

/* Both are set before any device opens. */
extern const accel_backend_host *cpu_core;
extern struct host cpu_host;

/* The table that the module exports, and that the check device builds on. */
const accel_backend *cpu_backend(const accel_backend_host *host);

static inline accel_status cpu_no_memory(void)
{
    return cpu_core->fail(ACCEL_ERROR_OUT_OF_MEMORY, "the host is out of memory");
}

#endif

/* What a thread needs before it can run kernels, be it one of the pool's or a waiting caller. */
#ifndef ACCEL_CPU_CONTEXT_H
#define ACCEL_CPU_CONTEXT_H

#include "services.h"

#include <stdbool.h>
#include <stddef.h>

/* A caller runs kernels only if this much of its stack is left. */
enum { KERNEL_STACK_BYTES = 4 << 20 };

bool stack_is_ample(void);

#if defined(__x86_64__)
typedef unsigned arithmetic_mode;
#else
#include <fenv.h>
typedef fenv_t arithmetic_mode;
#endif

/* Selects rounding to nearest, subnormals and no traps. Returns the mode and flags it replaced. */
arithmetic_mode arithmetic_mode_reset(void);
void arithmetic_mode_restore(arithmetic_mode mode);

struct workspace {
    struct service_worker services;
    char *memory; /* aligned to CPU_ALIGNMENT, with arbitrary contents */
    size_t size;
};

/* This thread's workspace, with at least `size` bytes of memory, or NULL if there is not enough. */
struct workspace *workspace_get(size_t size);

#endif

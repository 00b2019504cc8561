/* What every public call does first, and what every handle has. */
#ifndef ACCEL_CORE_HANDLE_H
#define ACCEL_CORE_HANDLE_H

#include "core/error.h"
#include "core/trace.h"

#include <stdatomic.h>

/* Threads and driver state do not survive a fork, so the child must touch no back end. */
extern __attribute__((visibility("hidden"))) bool process_forked;

void fork_watch(void);
accel_status fork_error(void);

static inline accel_status require(const void *pointer, const char *what)
{
    if (process_forked)
        return fork_error();
    if (pointer)
        return ACCEL_OK;
    error_set(ACCEL_ERROR_INVALID_ARGUMENT, "%s is NULL", what);
    return ACCEL_ERROR_INVALID_ARGUMENT;
}

/* For a call that makes something from `handle`. Clears the pointer that `out` points to. */
accel_status require_out(const void *handle, const char *what, void *out);

/* Copies a descriptor that may come from an older or a newer header. */
accel_status descriptor_read(void *to, size_t size, const void *from, size_t from_size);

typedef atomic_size_t references;

static inline void reference_add(references *count)
{
    atomic_fetch_add_explicit(count, 1, memory_order_relaxed);
}

/* True if that was the last, and the object is to be destroyed. */
static inline bool reference_drop(references *count)
{
    return !process_forked && atomic_fetch_sub_explicit(count, 1, memory_order_acq_rel) == 1;
}

#endif

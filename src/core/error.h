/* The calling thread's error message. */
#ifndef ACCEL_CORE_ERROR_H
#define ACCEL_CORE_ERROR_H

#include <accel.h>

/* Returns `status`. The arguments may include accel_last_error(). */
accel_status error_set(accel_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3), cold));

static inline accel_status error_no_memory(void)
{
    error_set(ACCEL_ERROR_OUT_OF_MEMORY, "the host is out of memory");
    return ACCEL_ERROR_OUT_OF_MEMORY;
}

#endif

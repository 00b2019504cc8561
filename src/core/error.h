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

/* Housekeeping between these two leaves the message that the user has yet to read as it was. */
char *error_save(void);
void error_restore(char *saved);

/* A failure that waits for someone to report it to. Zeroed, it holds none. */
struct failure {
    struct kept_failure *_Atomic kept;
};

/* Keeps `status` and this thread's message, unless all is well or an earlier failure is kept. */
void failure_keep(struct failure *failure, accel_status status);
/* Makes the kept failure this thread's error and forgets it. ACCEL_OK if there is none. */
accel_status failure_take(struct failure *failure);

/* Appends `item` to a list such as "a, b" that the caller frees. A long list is cut short. */
void error_list_append(char **list, const char *item);

#endif

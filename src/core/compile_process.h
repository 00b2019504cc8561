/* Runs accel-compiler, in a process of its own so that nothing it does can harm the host. */
#ifndef ACCEL_CORE_COMPILE_PROCESS_H
#define ACCEL_CORE_COMPILE_PROCESS_H

#include "accel.h"
#include "common/sections.h"

enum { NO_CANCEL = -1 };

/* Whether the user has asked the compiler to show its work on standard error. */
bool compile_process_is_verbose(void);

/* Sends `request` to `program` and returns all of its output, in memory from malloc(). Gives up
 * when the descriptor `cancel` becomes readable. */
accel_status compile_process_run(const char *program, struct bytes request, int cancel,
                                 void **output, size_t *size);

#endif

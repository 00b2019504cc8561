/* A kernel's printf. */
#ifndef ACCEL_CPU_PRINT_H
#define ACCEL_CPU_PRINT_H

#include "common/cpu_abi.h"

/* cpu_services.print. Writes to stdout in one piece, and returns how many arguments it used. */
int32_t print_packed(struct cpu_worker *worker, const char *format, const void *arguments);

#endif

/* A worker's private copy of a buffer that the kernel only accumulates into. */
#ifndef ACCEL_CPU_REDUCTION_H
#define ACCEL_CPU_REDUCTION_H

#include "common/cpu_abi.h"

#include <stdbool.h>
#include <stddef.h>

/* Whether the functions below can handle this reduction on a buffer at `address`. */
bool reduction_is_supported(const struct cpu_reduction *reduction, uint64_t address);

/* Fills `copy` with the operation's identity, up to the next multiple of 8 bytes. */
void reduction_start(const struct cpu_reduction *reduction, void *copy, size_t bytes);

/* Combines `copy` into `buffer` with atomics, which other workers and streams may be using too. */
void reduction_merge(const struct cpu_reduction *reduction, void *buffer, const void *copy,
                     size_t bytes);

#endif

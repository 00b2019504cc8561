/* Shuffles, votes and matches among the fibers of one warp. */
#ifndef ACCEL_CPU_WARP_H
#define ACCEL_CPU_WARP_H

#include "common/cpu_services.h"

/* The lane that PTX's shfl reads: the caller's own, if the one asked for is outside its segment. */
int warp_shuffle_source(uint32_t operation, int self, uint32_t operand, uint32_t clamp);

/* This is cpu_services.warp. */
uint32_t warp_operate(struct cpu_worker *worker, uint32_t operation, uint32_t mask, uint64_t value,
                      uint32_t lane, uint32_t clamp);

#endif

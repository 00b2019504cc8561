/* Shuffles, votes and matches among the fibers of one warp. */
#ifndef ACCEL_CPU_WARP_H
#define ACCEL_CPU_WARP_H

#include "common/cpu_services.h"

/* This is cpu_services.warp. */
uint32_t warp_operate(struct cpu_worker *worker, uint32_t operation, uint32_t mask, uint64_t value,
                      uint32_t lane, uint32_t clamp);

#endif

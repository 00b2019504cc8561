/* The loops around a region's code. */
#ifndef ACCEL_VECTOR_SWEEP_H
#define ACCEL_VECTOR_SWEEP_H

#include "compiler/vector/plan.h"

/* A function with the signature of item.h that runs the region for all of ITEM_EXTENT. */
LLVMValueRef sweep_create(const struct staged_kernel *staged, struct stage *stage,
                          struct wave_size size);

/* Adds a candidate to the kernel: a cpu_entry that runs groups, region by region. */
void groups_create_entry(const struct staged_kernel *staged, const struct plan *plan);

#endif

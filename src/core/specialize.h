/* Watches a kernel's launches and, once it has run long enough to repay a compile, builds it again
 * with the integer arguments and the group size that have stayed the same as constants. */
#ifndef ACCEL_CORE_SPECIALIZE_H
#define ACCEL_CORE_SPECIALIZE_H

#include "variant.h"

struct specializer;

/* Returns NULL if the kernel is not to be specialized, or if memory has run out. */
struct specializer *specializer_create(const struct general_kernel *kernel);

/* Cancels a build that is under way. */
void specializer_destroy(struct specializer *specializer);

/* Replaces launch->function if a specialized variant is ready. It can fail or wait only with
 * ACCEL_SPECIALIZE=now. */
accel_status specializer_choose(struct specializer *specializer, accel_backend_launch *launch);

/* Before the first launch: makes each wait for a variant with all of its values fixed. */
void specializer_hurry(struct specializer *specializer);

#endif

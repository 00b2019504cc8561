/* Chooses the groups of a kernel that cannot observe them. */
#ifndef ACCEL_CPU_SHAPE_H
#define ACCEL_CPU_SHAPE_H

#include "common/cpu_abi.h"

/* Sets the group size and count of `launch` from its global size: the candidate's tile, cut down
 * to the range and, if need be, until each of `cores` has a fair share. */
void shape_choose(struct cpu_launch *launch, const struct cpu_candidate *candidate, unsigned cores);

#endif

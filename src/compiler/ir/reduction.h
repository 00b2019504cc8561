/* Finds buffers that a kernel only accumulates into, such as a histogram's bins. */
#ifndef ACCEL_COMPILER_REDUCTION_H
#define ACCEL_COMPILER_REDUCTION_H

#include "compiler/ir/ir.h"

/* The atomics on `buffer`, a pointer parameter, if nothing else uses it and they all have one type
 * and one integer operation whose order does not matter, with the result ignored. Otherwise none.
 * Addition and subtraction count as one operation. */
struct value_list reduction_atomics(struct unit *unit, LLVMValueRef buffer);

/* An enum cpu_reduction_operation; -1 if `atomic` has none. */
int reduction_operation(LLVMValueRef atomic);

#endif

/* The reference path: a kernel becomes a function of one work-item, and the back end's services
 * call it for each. It takes any valid kernel, and it is what the vector path is tested against.
 *
 * A helper is a function that was not inlined. Only this path calls one. */
#ifndef ACCEL_COMPILER_REFERENCE_H
#define ACCEL_COMPILER_REFERENCE_H

#include "common/cpu_services.h"
#include "compiler/ir/primitives.h"

/* Gives the kernel, alone in the unit's module, its one candidate. */
bool reference_build(struct unit *unit, struct kernel *kernel);

/* Replaces the primitives in `function`, whose last parameter is the cpu_item. */
void reference_lower(struct unit *unit, LLVMValueRef function);

/* For any warp primitive but the active mask. */
enum cpu_warp_operation reference_warp_operation(enum primitive primitive);

/* Lets other work-items run where this one may be waiting for them without a barrier. */
void reference_add_yields(struct unit *unit, LLVMValueRef function);

/* True only until the kernels are given modules of their own. */
bool reference_is_helper(LLVMValueRef function);

/* The function's first call of a helper or through a pointer; NULL if it has none. */
LLVMValueRef reference_first_call(LLVMValueRef function);

/* Two stages: the first passes the cpu_item to each helper, and the second lowers them. */
bool reference_add_item_parameters(struct unit *unit);
bool reference_lower_helpers(struct unit *unit);

#endif

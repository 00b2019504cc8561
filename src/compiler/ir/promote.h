#ifndef ACCEL_COMPILER_PROMOTE_H
#define ACCEL_COMPILER_PROMOTE_H

#include "compiler/ir/ir.h"

/* Turns allocas that are only loaded and stored whole into SSA values. LLVM's own pass takes time
 * in proportion to variables times blocks; this, to the sum of the variables' live ranges. Every
 * block must be reachable or have no predecessor. */
void promote_variables(struct unit *unit, LLVMValueRef function, struct value_list variables);

/* The same for all such allocas of the function. Their lifetime markers go too. */
void promote_simple_variables(struct unit *unit, LLVMValueRef function);

#endif

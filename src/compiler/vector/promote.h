#ifndef ACCEL_VECTOR_PROMOTE_H
#define ACCEL_VECTOR_PROMOTE_H

#include "compiler/ir/ir.h"

/* Turns allocas that are only loaded and stored whole into SSA values. LLVM's own pass takes time
 * in proportion to variables times blocks; this, to the sum of the variables' live ranges. */
void promote_variables(struct unit *unit, LLVMValueRef function, struct value_list variables);

#endif

/* For math on vectors that are longer than a register. These build with the unit's builder. */
#ifndef ACCEL_COMPILER_LANES_H
#define ACCEL_COMPILER_LANES_H

#include "compiler/ir/ir.h"

/* The type of a function of one or two reals, with vectors in their place. */
LLVMTypeRef lanes_function_type(LLVMValueRef scalar, unsigned lanes);

/* The lower half of `vector` if `side` is 0, and the upper if it is 1. */
LLVMValueRef lanes_half(struct unit *unit, LLVMValueRef vector, unsigned side);
LLVMValueRef lanes_join(struct unit *unit, const LLVMValueRef halves[2]);

#endif

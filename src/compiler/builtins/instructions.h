/* Steps of the math library that AVX-512 does in one instruction, and for which LLVM has no
 * portable form. Until the code is final they are pure calls, of a number or of a vector of any
 * length. */
#ifndef ACCEL_COMPILER_INSTRUCTIONS_H
#define ACCEL_COMPILER_INSTRUCTIONS_H

#include "compiler/unit.h"

/* The declaration of the same step for a vector. */
LLVMValueRef instruction_for_lanes(struct unit *unit, LLVMValueRef scalar, unsigned lanes);

#endif

/* The stages that prepare a program for the check device. They do nothing for another target. */
#ifndef ACCEL_COMPILER_CHECK_H
#define ACCEL_COMPILER_CHECK_H

#include "compiler/unit.h"

/* A call of a function so named is the value of a variable that has not been given one. */
#define CHECK_UNSET_PREFIX "__accel_unset."

/* On Clang's output: keeps the shared passes from optimizing a bug away. */
bool check_prepare(struct unit *unit);

/* After them: adds the calls of src/common/check_abi.h. */
bool check_instrument(struct unit *unit);

/* The hook that belongs to a memory access, or else the instruction itself. No other work-item may
 * run between the two. */
LLVMValueRef check_start_of(LLVMValueRef instruction);

#endif

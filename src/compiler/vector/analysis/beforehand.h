/* Values that a sweep can compute without running its region. */
#ifndef ACCEL_VECTOR_BEFOREHAND_H
#define ACCEL_VECTOR_BEFOREHAND_H

#include "compiler/ir/ir.h"
#include "compiler/map.h"

/* Whether `value` follows in a few steps from the parameters of item.h and memory that is fixed. */
bool is_known_beforehand(LLVMValueRef value);

/* Builds such a value. `copies` maps the region's parameters, and remembers what has been built.
 * The result is never poison, and no division in it traps. */
LLVMValueRef build_beforehand(struct unit *unit, LLVMValueRef value, struct map *copies);

/* A copy of an instruction, with these operands, that wraps where the original would be poison. */
LLVMValueRef build_wrapping_copy(struct unit *unit, LLVMValueRef instruction,
                                 const LLVMValueRef *operands);

#endif

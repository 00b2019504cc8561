/* Copies blocks into another function. */
#ifndef ACCEL_COMPILER_CLONE_H
#define ACCEL_COMPILER_CLONE_H

#include "compiler/ir/ir.h"
#include "compiler/map.h"

struct cloner {
    struct unit *unit;
    LLVMValueRef function; /* receives the copies */
    struct map copies;     /* of values and blocks; an operand that has none stays as it is */
    /* A value with an alloca here is stored to it where it is defined, and loaded at each use. */
    struct map variables;
};

/* Starts with each parameter of `from` mapped to the one `shift` places later in `to`. */
struct cloner cloner_start(struct unit *unit, LLVMValueRef from, LLVMValueRef to, unsigned shift);

/* Phis keep only their edges from `blocks`. A branch out of them must have a copy for its target.
 */
void clone_blocks(struct cloner *cloner, LLVMBasicBlockRef *blocks, size_t count);

/* Copies all the blocks of `from`. */
void clone_body(struct cloner *cloner, LLVMValueRef from);

/* Inserts a copy of `instruction`, with the same operands, at the unit's builder. */
LLVMValueRef clone_instruction(struct unit *unit, LLVMValueRef instruction);

#endif

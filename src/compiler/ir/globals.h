/* Replaces global variables by addresses that are known only at run time. */
#ifndef ACCEL_COMPILER_GLOBALS_H
#define ACCEL_COMPILER_GLOBALS_H

#include "compiler/ir/ir.h"
#include "compiler/map.h"

struct global_mover {
    struct unit *unit;
    /* Builds the new address of a global, of the global's own type, or returns NULL to leave it. It
     * is asked once per function, with the builder in the entry block. */
    LLVMValueRef (*address)(struct global_mover *mover, LLVMValueRef global);
    void *data;
    struct map built; /* by constant, for the present function */
};

/* Rewrites a function's uses, even those deep in constant expressions and aggregates. */
void globals_move(struct global_mover *mover, LLVMValueRef function);

/* `constant` with the globals in it moved, built where the builder is. */
LLVMValueRef globals_rebuild(struct global_mover *mover, LLVMValueRef constant);

/* Adds to `set` each global whose initializer holds the address of one that is in it. `global` is
 * where to begin, and is added too. */
void globals_add_referrers(struct map *set, LLVMValueRef global);

/* The set of the program's variables, and of the globals that hold their addresses. */
struct map globals_find_variables(struct unit *unit);

#endif

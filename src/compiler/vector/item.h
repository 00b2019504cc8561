/* The signature of every function that the vector path makes below a kernel's entry.
 *
 * All that a work-item can ask arrives as a parameter, so that the same code can stand for one
 * work-item, for a wave that starts at it, or for a box of them. The result is false if the
 * function gave up before doing anything. */
#ifndef ACCEL_VECTOR_ITEM_H
#define ACCEL_VECTOR_ITEM_H

#include "compiler/ir/ir.h"

/* Integers are i64. Those with room after them have one parameter for each dimension. */
enum item_parameter {
    ITEM_LOCAL_ID = 0,
    ITEM_GLOBAL_ID = 3,
    ITEM_EXTENT = 6, /* how many work-items to run, from this one on */
    ITEM_GROUP_ID = 9,
    ITEM_GROUP_SIZE = 12,
    ITEM_GROUP_COUNT = 15,
    ITEM_GLOBAL_SIZE = 18,
    ITEM_GLOBAL_OFFSET = 21,
    ITEM_WORK_DIM = 24,
    /* The work-item's column in scratch memory, and the number of columns. Where a group's
     * work-items meet, each has a column of its own; otherwise only those of one wave do. */
    ITEM_INDEX,
    ITEM_PITCH,
    ITEM_PHASE, /* 0 and 1 in turn, from one barrier to the next */
    ITEM_STREAMING,
    ITEM_PRIVATE_REDUCTIONS,
    ITEM_LOCAL_BASE,
    ITEM_VARIABLES,
    ITEM_WORKER,
    ITEM_SCRATCH,
    /* What the whole group carries across barriers: as it was at the last, and for the next. */
    ITEM_CARRIED_IN,
    ITEM_CARRIED_OUT,
    ITEM_ARGUMENTS, /* the kernel's own parameters follow */
};

/* A copy of the kernel's function in this form. */
LLVMValueRef item_from_kernel(struct unit *unit, const struct kernel *kernel);

/* Adds an internal function with no body and the signature of `like`. It will be inlined. */
LLVMValueRef item_function_add(struct unit *unit, LLVMValueRef like, const char *name);

/* The same, with the body of `like`. */
LLVMValueRef item_function_copy(struct unit *unit, LLVMValueRef like, const char *name);

/* Says what is known of the parameters of a function that holds no barrier. */
void item_function_describe(LLVMValueRef function);

bool item_uses_axis(LLVMValueRef function, int axis);

/* A copy of the function's parameters, to change and pass on. */
LLVMValueRef *item_parameters(struct unit *unit, LLVMValueRef function);

LLVMValueRef item_call(struct unit *unit, LLVMValueRef function, LLVMValueRef *arguments);

#endif

/* Rewrites of a work-item's code that come before it is widened. Each takes a function with the
 * signature of item.h. */
#ifndef ACCEL_VECTOR_PREPARE_H
#define ACCEL_VECTOR_PREPARE_H

#include "compiler/vector/analysis/divergence.h"

/* Returns the dimension to put lanes along, after swapping it with dimension 0 in the function. The
 * analysis must be of EXTENT_GROUP. */
int choose_lane_axis(const struct divergence *divergence);

/* Erases calls that only inform LLVM, and turns memset and memcpy into loads and stores. */
void expand_transfers(struct unit *unit, LLVMValueRef item);

/* Moves private arrays to scratch memory from `scratch_offset` on. Returns the bytes per column. */
uint64_t place_private_arrays(struct unit *unit, LLVMValueRef item, uint64_t scratch_offset);

/* Marks atomics on memory that only one thread sees as single-threaded, and records the kernel's
 * reductions. */
void mark_private_atomics(struct unit *unit, struct kernel *kernel, LLVMValueRef item);

/* Makes single-threaded atomics plain loads and stores, once work-items no longer run in lanes. */
void lower_private_atomics(struct unit *unit, LLVMValueRef function);

/* What an atomicrmw stores, given what it loaded. */
LLVMValueRef build_atomic_update(struct unit *unit, LLVMValueRef atomic, LLVMValueRef old,
                                 LLVMValueRef operand);

/* Asks LLVM to unroll the loops in which each work-item walks along its own row. Returns whether
 * there are any. */
bool mark_row_walks(const struct divergence *divergence);

/* Builds, in `sweep`, how much of each row the analysed region must run for. The sweep must cover a
 * whole group, and the analysis be of EXTENT_GROUP. */
LLVMValueRef build_active_extent(const struct divergence *divergence, LLVMValueRef sweep);

/* A warp operation at which lanes may have to meet those on the other side of a branch; or NULL. */
LLVMValueRef find_split_warp_operation(const struct divergence *divergence);

enum waiting {
    WAITING_NONE,
    WAITING_FOR_LOCK,  /* lanes that took turns at a lock would never release it */
    WAITING_FOR_OTHER, /* a work-item may wait for one that has not started */
};

/* The worst way in which the code may wait in a loop, and where. */
enum waiting find_waiting(struct unit *unit, const struct cfg *cfg, LLVMValueRef *at);

#endif

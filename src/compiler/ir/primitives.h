/* The calls through which a kernel learns where it is and meets other work-items. After the shared
 * passes these are the only ones, in both languages. Atomics are atomicrmw and cmpxchg, and fences
 * are `fence`. */
#ifndef ACCEL_COMPILER_PRIMITIVES_H
#define ACCEL_COMPILER_PRIMITIVES_H

#include "compiler/unit.h"

enum primitive {
    PRIMITIVE_NONE,

    /* `i64 __accel_global_id(i32 dimension)` and so on: pure, with a constant dimension 0 to 2.
     * Device code may pass any dimension; the "primitives" stage makes it so. */
    PRIMITIVE_GLOBAL_ID, /* includes the offset */
    PRIMITIVE_LOCAL_ID,
    PRIMITIVE_GROUP_ID,
    PRIMITIVE_GROUP_SIZE,
    PRIMITIVE_GROUP_COUNT,
    PRIMITIVE_GLOBAL_SIZE,
    PRIMITIVE_GLOBAL_OFFSET,
    PRIMITIVE_WORK_DIM, /* i64 __accel_work_dim() */

    /* Pure, and made by the cpu stages. */
    PRIMITIVE_LOCAL_BASE, /* ptr addrspace(3) __accel_local_base(): cpu_worker.local */
    PRIMITIVE_VARIABLES,  /* ptr __accel_variables(): cpu_launch.variables */
    PRIMITIVE_WORKER,     /* ptr __accel_worker() */
    PRIMITIVE_ITEM,       /* ptr __accel_item(): the cpu_item, so for the reference path only */

    PRIMITIVE_BARRIER, /* void llvm.nvvm.barrier0() */

    /* i32 llvm.nvvm.shfl.sync.{idx,up,down,bfly}.i32(i32 mask, i32 value, i32 lane, i32 clamp) */
    PRIMITIVE_SHUFFLE_INDEX,
    PRIMITIVE_SHUFFLE_UP,
    PRIMITIVE_SHUFFLE_DOWN,
    PRIMITIVE_SHUFFLE_XOR,
    PRIMITIVE_BALLOT,       /* i32 llvm.nvvm.vote.ballot.sync(i32 mask, i1 vote) */
    PRIMITIVE_MATCH_ANY_32, /* i32 llvm.nvvm.match.any.sync.i32(i32 mask, i32 value) */
    PRIMITIVE_MATCH_ANY_64, /* i32 llvm.nvvm.match.any.sync.i64(i32 mask, i64 value) */
    PRIMITIVE_WARP_SYNC,    /* void llvm.nvvm.bar.warp.sync(i32 mask) */
    PRIMITIVE_ACTIVE_MASK,  /* i32 llvm.nvvm.activemask() */

    PRIMITIVE_COUNT,
};

const char *primitive_name(enum primitive primitive);

/* Which primitive `value` calls or, if it is a function, is. */
enum primitive primitive_of(LLVMValueRef value);

/* The dimension that a query asks about. */
unsigned primitive_dimension(LLVMValueRef call);

/* Builds a call with the unit's builder. Not for warp operations. `dimension` is ignored where the
 * primitive takes none. */
LLVMValueRef primitive_build(struct unit *unit, enum primitive primitive, unsigned dimension);

static inline bool primitive_has_dimension(enum primitive primitive)
{
    return primitive >= PRIMITIVE_GLOBAL_ID && primitive <= PRIMITIVE_GLOBAL_OFFSET;
}

static inline bool primitive_is_pure(enum primitive primitive)
{
    return primitive >= PRIMITIVE_GLOBAL_ID && primitive <= PRIMITIVE_ITEM;
}

static inline bool primitive_is_warp(enum primitive primitive)
{
    return primitive >= PRIMITIVE_SHUFFLE_INDEX && primitive <= PRIMITIVE_ACTIVE_MASK;
}

#endif

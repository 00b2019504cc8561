/* What a work-item still needs after each barrier, and where that is kept meanwhile. */
#ifndef ACCEL_VECTOR_CARRIED_H
#define ACCEL_VECTOR_CARRIED_H

#include "compiler/vector/analysis/divergence.h"

/* Columns of scratch memory for a group: a wave may reach past its last work-item. */
enum { GROUP_COLUMNS = CPU_MAX_GROUP_ITEMS + 32 };

struct carried_set {
    struct value_list live; /* used after the barrier, and defined before it */
    struct value_list kept; /* those of them, and of their operands, that are not recomputed */
};

struct carried {
    const struct divergence *divergence;
    struct carried_set *sets; /* by the position of the block that follows the barrier */
    struct map costs, places;
    bool all_arrive;        /* each barrier is reached by all of the group or by none of it */
    uint64_t shared_bytes;  /* of ITEM_CARRIED_IN and ITEM_CARRIED_OUT */
    uint64_t scratch_bytes; /* of ITEM_SCRATCH */
};

/* Whether `block` has one predecessor, which ends with a barrier. */
bool block_follows_barrier(const struct block *block);

/* Each barrier must end its block. The first bytes of both memories are left to the caller. */
struct carried *carried_find(const struct divergence *divergence, uint64_t shared_reserved,
                             uint64_t scratch_reserved);

/* Whether a kept value is kept once for the group, and if so where. */
bool carried_is_shared(const struct carried *carried, LLVMValueRef value, uint64_t *offset);

/* These build in `region`, a function with the signature of item.h. `restored` remembers what has
 * been restored already, and maps the original's parameters to the region's. */
LLVMValueRef carried_restore(const struct carried *carried, LLVMValueRef region, LLVMValueRef value,
                             struct map *restored);
void carried_keep(const struct carried *carried, LLVMValueRef region, LLVMValueRef value,
                  LLVMValueRef copy);

/* The address of the work-item's element in the array at `offset` of scratch memory. */
LLVMValueRef scratch_element(struct unit *unit, LLVMValueRef region, uint64_t offset,
                             LLVMTypeRef type);

#endif

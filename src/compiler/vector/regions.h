/* Cuts a work-item's code at its barriers. A region is all that can run from the start, or from one
 * barrier, up to the next; a group runs one region for all its work-items before it runs another.
 */
#ifndef ACCEL_VECTOR_REGIONS_H
#define ACCEL_VECTOR_REGIONS_H

#include "compiler/ir/ir.h"

/* A part of ITEM_CARRIED_OUT. */
struct shared_slot {
    uint64_t offset;
    LLVMTypeRef type;
};

struct region {
    LLVMValueRef function; /* has the signature of item.h and no barrier */
    unsigned *successors;  /* the regions that may follow */
    size_t successor_count;
    struct shared_slot *written;
    size_t written_count;
    unsigned loop_depth; /* of the barrier that it starts at */
};

/* The i64 at offset 0 of ITEM_CARRIED_OUT is zero when a region starts. If `all_arrive`, the region
 * leaves there the number of the next, and zero at the kernel's end. Otherwise it sets the bit of
 * each region that some work-item waits for, and these run in the next phase. */
struct regions {
    struct region *items; /* the first is the kernel's start */
    size_t count;
    bool all_arrive;
    uint64_t shared_bytes;
    uint64_t scratch_bytes;
};

enum { MOST_DIVERGENT_REGIONS = 64 };

/* `item` must be in canonical form (ir/cfg.h). Private arrays must be in scratch memory already. */
struct regions regions_cut(struct unit *unit, LLVMValueRef item, uint64_t scratch_reserved);

bool function_has_barrier(LLVMValueRef function);

#endif

/* Which values and branches differ among work-items that run together. */
#ifndef ACCEL_VECTOR_DIVERGENCE_H
#define ACCEL_VECTOR_DIVERGENCE_H

#include "compiler/ir/cfg.h"
#include "compiler/vector/analysis/shape.h"

enum extent {
    EXTENT_ROW,   /* neighbours along x */
    EXTENT_ROWS,  /* the same stretch of several rows */
    EXTENT_WARP,  /* neighbours in the group's flat order, which may cross rows */
    EXTENT_GROUP, /* all of a group */
};

/* How the lanes come to a block. */
enum arrival {
    ARRIVAL_JUMP,    /* all of its parent's lanes by one edge, or none */
    ARRIVAL_CERTAIN, /* all of its parent's lanes, but by different edges or at different times */
    ARRIVAL_TESTED,  /* any of them: the block has a mask of its own, which may be empty */
};

struct block_flow {
    const struct block *owner; /* where the block's mask was made */
    enum arrival arrival;
    bool branch_diverges;
    bool loop_diverges; /* of a header: lanes may leave in different iterations */
};

enum analysis_option {
    ANALYZE_SPECULATIVELY = 1, /* speculation.h */
    ANALYZE_SEGMENTS = 2,      /* segments.h */
};

struct divergence {
    struct unit *unit;
    const struct cfg *cfg;
    enum extent extent;
    unsigned options;
    struct block_flow *flows; /* by position */
    struct map shapes;
    struct map indices;        /* the arithmetic that addresses are made of */
    struct map before_effects; /* the instructions that no side effect can precede */
    struct map assumed;        /* to 1 for the branches and indices that are taken to be regular */
    struct map segmented;      /* to 1 for the indices that segments make regular */
};

/* `cfg` is that of a function with the signature of item.h. */
struct divergence *divergence_analyze(struct unit *unit, const struct cfg *cfg, enum extent extent,
                                      unsigned options);

const struct shape *shape_of(const struct divergence *divergence, LLVMValueRef value);

static inline const struct block_flow *flow_of(const struct divergence *divergence,
                                               const struct block *block)
{
    return &divergence->flows[block->position];
}

/* Whether the block runs, if at all, with every lane that entered the function. */
static inline bool block_has_all_lanes(const struct divergence *divergence,
                                       const struct block *block)
{
    return flow_of(divergence, block)->owner->position == 0;
}

/* Whether no lane is left behind when the forward edge is taken. */
bool edge_is_jump(const struct divergence *divergence, const struct block *from,
                  const struct block *to);

/* Whether the lanes may reach a phi with values that they brought by different edges, or out of
 * different iterations. */
bool phi_is_blended(const struct divergence *divergence, LLVMValueRef phi);

/* Whether the instruction does something that must happen once for each work-item. */
bool has_side_effect(LLVMValueRef instruction);

#endif

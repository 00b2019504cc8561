/* A function's blocks, with their dominators, loops and nesting. */
#ifndef ACCEL_COMPILER_CFG_H
#define ACCEL_COMPILER_CFG_H

#include "compiler/ir/ir.h"
#include "compiler/map.h"

/* The function must be reducible, with its loops in simplified and closed SSA form. */
#define CFG_CANONICAL_PASSES "lower-switch,fix-irreducible,loop-simplify,lcssa"

struct loop {
    struct block *preheader, *header, *latch;
    struct loop *outer;
    unsigned depth; /* 1 for an outermost loop */
    bool has_inner;
};

struct block {
    LLVMBasicBlockRef ir;
    struct block *successors[2];
    unsigned successor_count;
    struct block **predecessors;
    size_t predecessor_count;
    struct block *dominator;
    struct loop *loop; /* the innermost */

    /* Blocks nest as in the dominator tree, except that a loop's exits hang from its preheader.
     * A block and all that nest in it fill the positions from `position` up to `end`. */
    struct block *parent, *first_child, *next_sibling;
    unsigned position, end;
    bool follows_parent; /* every path from the parent comes here, in the same iteration */
};

struct cfg {
    LLVMValueRef function;
    struct block **blocks; /* by position: only back edges go backwards */
    unsigned block_count;
    struct map by_ir;
};

struct cfg *cfg_create(struct unit *unit, LLVMValueRef function);

/* NULL for an unreachable block. */
static inline struct block *cfg_block(const struct cfg *cfg, LLVMBasicBlockRef block)
{
    return map_get(&cfg->by_ir, block);
}

/* NULL for a value that is no instruction. */
static inline struct block *cfg_block_of(const struct cfg *cfg, LLVMValueRef value)
{
    return LLVMIsAInstruction(value) ? cfg_block(cfg, LLVMGetInstructionParent(value)) : NULL;
}

static inline bool block_encloses(const struct block *outer, const struct block *inner)
{
    return inner->position >= outer->position && inner->position < outer->end;
}

static inline bool loop_contains(const struct loop *loop, const struct block *block)
{
    return block && block_encloses(loop->header, block);
}

static inline bool block_is_header(const struct block *block)
{
    return block->loop && block->loop->header == block;
}

enum { ASSUMED_ITERATIONS = 16 };

/* A guess at how often the block runs. */
static inline double block_weight(const struct block *block)
{
    double weight = 1;
    for (const struct loop *loop = block->loop; loop; loop = loop->outer)
        weight *= ASSUMED_ITERATIONS;
    return weight;
}

/* What `phi` takes on the edge from `from`. */
LLVMValueRef phi_value_from(LLVMValueRef phi, const struct block *from);

#endif

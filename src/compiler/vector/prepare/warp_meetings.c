/* Lanes may meet at a warp operation that each side of a branch has its own copy of. In lockstep
 * one side finishes before the other starts, so that needs the reference path. */
#include "compiler/ir/primitives.h"
#include "compiler/vector/prepare/prepare.h"

/* A mask that the warp computed names only lanes that are there. */
static bool may_name_absent_lanes(LLVMValueRef call)
{
    enum primitive primitive = primitive_of(call);
    return primitive_is_warp(primitive) && primitive != PRIMITIVE_ACTIVE_MASK &&
           !primitive_is_warp(primitive_of(LLVMGetOperand(call, 0)));
}

static void mark_reached(const struct cfg *cfg, const struct block *from, bool *reached)
{
    for (unsigned i = 0; i < cfg->block_count; i++) {
        const struct block *block = cfg->blocks[i];
        reached[i] = block == from;
        for (size_t p = 0; p < block->predecessor_count; p++) {
            unsigned before = block->predecessors[p]->position;
            reached[i] |= before < i && reached[before];
        }
    }
}

/* Of the branch at which the ways to `first` and `second` part. */
static bool fork_diverges(const struct divergence *divergence, const struct block *first,
                          const struct block *second)
{
    const struct block *fork = first;
    while (!block_encloses(fork, second))
        fork = fork->parent;
    const struct block *owner = flow_of(divergence, fork)->owner;
    return flow_of(divergence, first)->owner != owner &&
           flow_of(divergence, second)->owner != owner;
}

LLVMValueRef find_split_warp_operation(const struct divergence *divergence)
{
    const struct cfg *cfg = divergence->cfg;
    struct arena *arena = &divergence->unit->arena;
    struct value_list calls = {0};
    for (unsigned i = 0; i < cfg->block_count; i++)
        FOR_EACH_IN_BLOCK (call, cfg->blocks[i]->ir)
            if (!block_has_all_lanes(divergence, cfg->blocks[i]) && may_name_absent_lanes(call))
                ARENA_PUSH(arena, calls.items, calls.count, call);
    bool *reached = ARENA_NEW(arena, bool, cfg->block_count);
    for (size_t a = 0; a < calls.count; a++) {
        const struct block *first = cfg_block_of(cfg, calls.items[a]);
        mark_reached(cfg, first, reached);
        for (size_t b = a + 1; b < calls.count; b++) {
            const struct block *second = cfg_block_of(cfg, calls.items[b]);
            if (!reached[second->position] &&
                primitive_of(calls.items[a]) == primitive_of(calls.items[b]) &&
                LLVMGetOperand(calls.items[a], 0) == LLVMGetOperand(calls.items[b], 0) &&
                fork_diverges(divergence, first, second))
                return calls.items[b];
        }
    }
    return NULL;
}

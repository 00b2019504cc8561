#include "compiler/ir/cfg.h"

/* Until number_by_nesting(), a block's position is its place in reverse post-order. */

static struct block *add_block(struct unit *unit, struct cfg *cfg, LLVMBasicBlockRef ir)
{
    struct block *block = ARENA_NEW(&unit->arena, struct block, 1);
    block->ir = ir;
    map_put(&cfg->by_ir, ir, block);
    return block;
}

static void find_blocks(struct unit *unit, struct cfg *cfg)
{
    unsigned capacity = LLVMCountBasicBlocks(cfg->function), free_slots = capacity, depth = 0;
    struct block **order = ARENA_NEW(&unit->arena, struct block *, capacity);
    struct block **stack = ARENA_NEW(&unit->arena, struct block *, capacity);
    stack[depth++] = add_block(unit, cfg, LLVMGetEntryBasicBlock(cfg->function));
    while (depth) {
        struct block *block = stack[depth - 1];
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block->ir);
        if (block->successor_count == LLVMGetNumSuccessors(terminator)) {
            order[--free_slots] = stack[--depth];
            continue;
        }
        LLVMBasicBlockRef target = LLVMGetSuccessor(terminator, block->successor_count);
        struct block *next = cfg_block(cfg, target);
        if (!next)
            next = stack[depth++] = add_block(unit, cfg, target);
        block->successors[block->successor_count++] = next;
        ARENA_PUSH(&unit->arena, next->predecessors, next->predecessor_count, block);
    }
    cfg->blocks = order + free_slots;
    cfg->block_count = capacity - free_slots;
    for (unsigned i = 0; i < cfg->block_count; i++)
        cfg->blocks[i]->position = i;
}

static struct block *common_dominator(struct block *a, struct block *b)
{
    while (a != b) {
        if (a->position > b->position)
            a = a->dominator;
        else
            b = b->dominator;
    }
    return a;
}

/* One sweep is enough in a reducible graph, where back edges change no dominator. */
static void find_dominators(struct unit *unit, struct cfg *cfg)
{
    for (unsigned i = 1; i < cfg->block_count; i++) {
        struct block *block = cfg->blocks[i], *latch = NULL;
        for (size_t p = 0; p < block->predecessor_count; p++) {
            struct block *from = block->predecessors[p];
            if (from->position >= i)
                latch = from;
            else
                block->dominator =
                    block->dominator ? common_dominator(block->dominator, from) : from;
        }
        if (latch) {
            block->loop = ARENA_NEW(&unit->arena, struct loop, 1);
            *block->loop =
                (struct loop){.preheader = block->dominator, .header = block, .latch = latch};
        }
    }
}

/* Walks back from the latch. Inner loops are complete already, and are crossed in one step. */
static void fill_loop(struct unit *unit, struct loop *loop)
{
    struct block **stack = NULL;
    size_t depth = 0;
    ARENA_PUSH(&unit->arena, stack, depth, loop->latch);
    while (depth) {
        struct block *block = stack[--depth];
        struct loop *inner = block->loop;
        while (inner && inner->outer)
            inner = inner->outer;
        if (inner == loop)
            continue;
        if (inner) {
            inner->outer = loop;
            loop->has_inner = true;
            ARENA_PUSH(&unit->arena, stack, depth, inner->preheader);
            continue;
        }
        block->loop = loop;
        for (size_t p = 0; p < block->predecessor_count; p++)
            ARENA_PUSH(&unit->arena, stack, depth, block->predecessors[p]);
    }
}

static void find_loops(struct unit *unit, struct cfg *cfg)
{
    for (unsigned i = cfg->block_count; i--;)
        if (block_is_header(cfg->blocks[i]))
            fill_loop(unit, cfg->blocks[i]->loop);
    for (unsigned i = 0; i < cfg->block_count; i++) {
        struct loop *loop = cfg->blocks[i]->loop;
        if (block_is_header(cfg->blocks[i]))
            loop->depth = loop->outer ? loop->outer->depth + 1 : 1;
    }
}

static struct block *find_parent(const struct block *block)
{
    const struct loop *level = block_is_header(block) ? block->loop->outer : block->loop;
    struct block *parent = block->dominator;
    while (parent->loop != level)
        parent = parent->loop->preheader;
    return parent;
}

static void number_by_nesting(struct unit *unit, struct cfg *cfg)
{
    unsigned *sizes = ARENA_NEW(&unit->arena, unsigned, cfg->block_count);
    for (unsigned i = cfg->block_count; i--;) {
        struct block *block = cfg->blocks[i];
        block->end = ++sizes[i];
        if (i == 0)
            break;
        block->parent = find_parent(block);
        block->next_sibling = block->parent->first_child;
        block->parent->first_child = block;
        sizes[block->parent->position] += sizes[i];
    }
    struct block **order = ARENA_NEW(&unit->arena, struct block *, cfg->block_count);
    for (unsigned i = 0; i < cfg->block_count; i++) {
        struct block *block = cfg->blocks[i];
        order[block->position] = block;
        unsigned next = block->position + 1;
        for (struct block *child = block->first_child; child; child = child->next_sibling) {
            child->position = next;
            next = child->end += next;
        }
    }
    cfg->blocks = order;
}

/* How far the block's edges go, in half positions, so that a back edge can land just before the end
 * of its loop. */
static unsigned edge_reach(const struct cfg *cfg, const struct block *block)
{
    unsigned reach = block->successor_count ? 0 : 2 * cfg->block_count;
    for (unsigned s = 0; s < block->successor_count; s++) {
        const struct block *to = block->successors[s];
        unsigned edge = to->position > block->position ? 2 * to->position : 2 * to->end - 1;
        reach = edge > reach ? edge : reach;
    }
    return reach;
}

static void find_followers(struct unit *unit, struct cfg *cfg)
{
    unsigned *reaches = ARENA_NEW(&unit->arena, unsigned, cfg->block_count);
    for (unsigned i = cfg->block_count; i--;) {
        unsigned reach = edge_reach(cfg, cfg->blocks[i]);
        for (struct block *child = cfg->blocks[i]->first_child; child;
             child = child->next_sibling) {
            child->follows_parent = reach <= 2 * child->position;
            if (reaches[child->position] > reach)
                reach = reaches[child->position];
        }
        reaches[i] = reach;
    }
}

struct cfg *cfg_create(struct unit *unit, LLVMValueRef function)
{
    struct cfg *cfg = ARENA_NEW(&unit->arena, struct cfg, 1);
    *cfg = (struct cfg){.function = function, .by_ir = {.arena = &unit->arena}};
    find_blocks(unit, cfg);
    find_dominators(unit, cfg);
    find_loops(unit, cfg);
    number_by_nesting(unit, cfg);
    find_followers(unit, cfg);
    return cfg;
}

LLVMValueRef phi_value_from(LLVMValueRef phi, const struct block *from)
{
    unsigned i = 0;
    while (LLVMGetIncomingBlock(phi, i) != from->ir)
        i++;
    return LLVMGetIncomingValue(phi, i);
}

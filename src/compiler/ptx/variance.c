#include "compiler/ptx/variance.h"

#include "compiler/ir/globals.h"
#include "compiler/ir/primitives.h"

static bool is_local(LLVMValueRef value)
{
    return ir_is_pointer(value) && LLVMGetPointerAddressSpace(LLVMTypeOf(value)) == SPACE_LOCAL;
}

/* Makes one instruction the only user of a local array, so that no constant hides it. */
static LLVMValueRef anchor_local(struct global_mover *mover, LLVMValueRef global)
{
    struct variance *variance = mover->data;
    if (!is_local(global))
        return NULL;
    ARENA_PUSH(&mover->unit->arena, variance->locals.items, variance->locals.count, global);
    return LLVMBuildFreeze(mover->unit->builder, global, "");
}

static bool is_hint(LLVMValueRef instruction)
{
    LLVMValueRef callee = ir_callee(instruction);
    return callee &&
           (ir_name_starts(callee, "llvm.assume") || ir_name_starts(callee, "llvm.lifetime."));
}

static bool meets_others(LLVMValueRef instruction)
{
    return primitive_of(instruction) >= PRIMITIVE_BARRIER;
}

/* A copy that waits for another, as on a lock or a flag, would wait for ever. */
static bool can_be_copied(LLVMValueRef instruction, const struct block *block)
{
    switch (ir_opcode(instruction)) {
    case LLVMLoad:
    case LLVMStore:
        return !LLVMGetVolatile(instruction) &&
               LLVMGetOrdering(instruction) == LLVMAtomicOrderingNotAtomic;
    case LLVMAtomicRMW: return !block->loop || !LLVMGetFirstUse(instruction);
    case LLVMAtomicCmpXchg: return false;
    case LLVMAlloca: return block->position == 0;
    case LLVMCall: {
        LLVMValueRef callee = ir_callee(instruction);
        return meets_others(instruction) || is_hint(instruction) ||
               LLVMIsAMemIntrinsic(instruction) || ir_is_arithmetic_assembly(instruction) ||
               (callee && LLVMIsDeclaration(callee) && ir_is_pure(instruction) &&
                !ir_get_attribute(callee, LLVMAttributeFunctionIndex, "convergent"));
    }
    default: return true;
    }
}

static void widen(struct variance *variance, LLVMValueRef value, unsigned mask)
{
    unsigned old = variance_of(variance, value);
    if (mask & ~old) {
        map_put_number(&variance->masks, value, old | mask);
        variance->changed = true;
    }
}

/* Groups share a local array along the dimensions in which they all write the same to it. */
static void widen_written_locals(struct variance *variance, LLVMValueRef pointer, unsigned mask)
{
    if (LLVMGetPointerAddressSpace(LLVMTypeOf(pointer)) == SPACE_GLOBAL)
        return;
    if (ptx_is_wild(pointer)) {
        for (size_t i = 0; i < variance->locals.count; i++)
            widen(variance, variance->locals.items[i], variance->all);
        return;
    }
    LLVMValueRef objects[IR_MAX_OBJECTS];
    for (unsigned i = ir_underlying_objects(pointer, objects); i-- > 0;) {
        if (is_local(objects[i]))
            widen(variance, objects[i], mask);
    }
}

/* Returns whether the instruction leaves its block pristine. */
static bool visit_instruction(struct variance *variance, LLVMValueRef instruction, unsigned mask)
{
    if (LLVMIsAAllocaInst(instruction) || LLVMIsAAtomicRMWInst(instruction))
        mask = variance->all;
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        mask |= variance_of(variance, LLVMGetOperand(instruction, i));
    widen(variance, instruction, mask);

    struct memory_access access = ir_memory_access(instruction);
    if (access.written)
        widen_written_locals(variance, access.written, variance_of(variance, instruction));
    return !access.written && !(access.read && mask);
}

/* The region ends at the first block, in the same loop, that every path from `start` has reached.
 */
static bool find_region(struct variance *variance, struct block *start, struct route *route)
{
    struct cfg *cfg = variance->cfg;
    bool *pending = ARENA_NEW(&variance->unit->arena, bool, cfg->block_count);
    unsigned pending_count = 0;
    for (struct block *block = start;;) {
        for (unsigned i = 0; i < block->successor_count; i++) {
            unsigned next = block->successors[i]->position;
            if (next <= start->position)
                return false; /* the copies would go round a loop different numbers of times */
            if (next > block->position && !pending[next]) {
                pending[next] = true;
                pending_count++;
            }
        }
        if (block->successor_count == 0 || pending_count == 0)
            return false;
        do
            block = cfg->blocks[block->position + 1];
        while (!pending[block->position]);
        if (--pending_count == 0 && block->loop == start->loop) {
            route->join = block;
            return true;
        }
        ARENA_PUSH(&variance->unit->arena, route->region, route->region_count, block);
    }
}

static bool visit_region(struct variance *variance, const struct route *route)
{
    for (size_t i = 0; i < route->region_count; i++) {
        FOR_EACH_IN_BLOCK (instruction, route->region[i]->ir) {
            if (meets_others(instruction))
                return false;
            visit_instruction(variance, instruction, variance->all);
        }
    }
    FOR_EACH_IN_BLOCK (phi, route->join->ir)
        if (LLVMIsAPHINode(phi))
            widen(variance, phi, variance->all);
    return true;
}

static void reach(struct variance *variance, const struct block *block)
{
    struct route *route = &variance->routes[block->position];
    if (route->passage == PASSAGE_UNREACHED)
        route->passage = PASSAGE_TOGETHER;
}

static bool visit_block(struct variance *variance, struct block *block)
{
    struct route *route = &variance->routes[block->position];
    bool pristine = variance->can_restart && !block->loop;
    for (size_t i = 0; i < block->predecessor_count; i++)
        pristine &= variance->routes[block->predecessors[i]->position].pristine;
    FOR_EACH_IN_BLOCK (instruction, block->ir)
        pristine &= visit_instruction(variance, instruction, 0);
    route->pristine = pristine;

    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->ir);
    if (block->successor_count == 2 && variance_of(variance, LLVMGetCondition(branch)))
        route->passage = pristine ? PASSAGE_GUARDED : PASSAGE_IN_TURN;
    if (route->passage == PASSAGE_IN_TURN) {
        if ((!route->join && !find_region(variance, block, route)) ||
            !visit_region(variance, route))
            return false;
        reach(variance, route->join);
        return true;
    }
    for (unsigned i = 0; i < block->successor_count; i++)
        reach(variance, block->successors[i]);
    return true;
}

static bool survey(struct variance *variance, const struct body *body)
{
    struct global_mover mover = {variance->unit, anchor_local, .data = variance};
    globals_move(&mover, body->function);
    for (unsigned i = 0; i < body->kernel->info.parameter_count; i++) {
        if (is_local(LLVMGetParam(body->function, i)))
            ARENA_PUSH(&variance->unit->arena, variance->locals.items, variance->locals.count,
                       LLVMGetParam(body->function, i));
    }
    variance->can_restart = variance->locals.count == 0;
    for (unsigned i = 0; i < variance->cfg->block_count; i++) {
        FOR_EACH_IN_BLOCK (instruction, variance->cfg->blocks[i]->ir) {
            if (!can_be_copied(instruction, variance->cfg->blocks[i]))
                return false;
            variance->can_restart &= !meets_others(instruction);
        }
    }
    return true;
}

bool variance_analyze(struct unit *unit, const struct body *body, unsigned dimensions,
                      struct variance *variance)
{
    struct cfg *cfg = cfg_create(unit, body->function);
    *variance =
        (struct variance){.unit = unit,
                          .cfg = cfg,
                          .all = dimensions,
                          .masks.arena = &unit->arena,
                          .routes = ARENA_NEW(&unit->arena, struct route, cfg->block_count)};
    if (!survey(variance, body))
        return false;
    for (unsigned d = 0; d < 3; d++)
        widen(variance, body_extra(body->function, BODY_POSITION + d), dimensions & 1u << d);
    do {
        variance->changed = false;
        for (unsigned i = 0; i < cfg->block_count; i++) {
            variance->routes[i].passage = i == 0 ? PASSAGE_TOGETHER : PASSAGE_UNREACHED;
            variance->routes[i].pristine = false;
        }
        for (unsigned i = 0; i < cfg->block_count; i++) {
            if (variance->routes[i].passage != PASSAGE_UNREACHED &&
                !visit_block(variance, cfg->blocks[i]))
                return false;
        }
    } while (variance->changed);
    return true;
}

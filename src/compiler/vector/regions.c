#include "compiler/vector/regions.h"

#include "compiler/ir/clone.h"
#include "compiler/ir/primitives.h"
#include "compiler/vector/build.h"
#include "compiler/vector/carried.h"
#include "compiler/vector/item.h"

struct cut {
    struct unit *unit;
    LLVMValueRef item;
    const struct cfg *cfg;
    const struct carried *carried;
    unsigned *numbers;     /* by position: the region that starts there */
    uint64_t state_offset; /* of each work-item's next region and phase, unless all arrive */
};

/* One region under construction. */
struct piece {
    struct region *region;
    struct cloner cloner;
    LLVMBasicBlockRef *blocks;
    size_t block_count;
    struct map included;
    const struct block **exits; /* the blocks after the barriers that end it */
    size_t exit_count;
};

bool function_has_barrier(LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (instruction, function) {
        if (primitive_of(instruction) == PRIMITIVE_BARRIER)
            return true;
    }
    return false;
}

static void end_blocks_at_barriers(struct unit *unit, LLVMValueRef item)
{
    FOR_EACH_INSTRUCTION (instruction, item) {
        if (primitive_of(instruction) != PRIMITIVE_BARRIER)
            continue;
        LLVMValueRef next = LLVMGetNextInstruction(instruction);
        LLVMBuilderRef builder = ir_at_end(unit, ir_split_before(unit, next));
        LLVMBuildBr(builder, LLVMGetInstructionParent(next));
    }
}

static void find_blocks(const struct cut *cut, struct piece *piece, const struct block *start)
{
    struct arena *arena = &cut->unit->arena;
    map_add(&piece->included, start->ir);
    ARENA_PUSH(arena, piece->blocks, piece->block_count, start->ir);
    for (size_t i = 0; i < piece->block_count; i++) {
        const struct block *block = cfg_block(cut->cfg, piece->blocks[i]);
        for (unsigned s = 0; s < block->successor_count; s++) {
            const struct block *next = block->successors[s];
            if (block_follows_barrier(next))
                ARENA_PUSH(arena, piece->exits, piece->exit_count, next);
            else if (map_add(&piece->included, next->ir))
                ARENA_PUSH(arena, piece->blocks, piece->block_count, next->ir);
        }
    }
}

static LLVMValueRef variable_of(const struct cut *cut, struct piece *piece, LLVMValueRef value)
{
    LLVMValueRef variable = map_get(&piece->cloner.variables, value);
    if (!variable) {
        variable = build_variable(cut->unit, LLVMTypeOf(value));
        map_put(&piece->cloner.variables, value, variable);
    }
    return variable;
}

static LLVMValueRef state_address(const struct cut *cut, const struct piece *piece)
{
    return scratch_element(cut->unit, piece->region->function, cut->state_offset,
                           ir_integer_type(cut->unit, 32));
}

/* The phase is part of the state, so that no work-item runs two regions in one phase. */
static LLVMValueRef state_value(const struct cut *cut, const struct piece *piece, unsigned number,
                                bool in_next_phase)
{
    struct unit *unit = cut->unit;
    LLVMValueRef phase =
        LLVMBuildTrunc(unit->builder, LLVMGetParam(piece->region->function, ITEM_PHASE),
                       ir_integer_type(unit, 32), "");
    return LLVMBuildXor(unit->builder, phase, ir_int32(unit, 2 * number + in_next_phase), "");
}

static void build_start(const struct cut *cut, struct piece *piece, const struct block *start)
{
    struct unit *unit = cut->unit;
    unsigned number = cut->numbers[start->position];
    if (number && !cut->carried->all_arrive) {
        LLVMValueRef state =
            build_load(unit, ir_integer_type(unit, 32), state_address(cut, piece), 4);
        LLVMValueRef waits_here = LLVMBuildICmp(unit->builder, LLVMIntEQ, state,
                                                state_value(cut, piece, number, false), "");
        LLVMBasicBlockRef absent = build_block(unit);
        build_require(unit, waits_here, absent);
        LLVMBasicBlockRef present = LLVMGetInsertBlock(unit->builder);
        LLVMBuildRet(ir_at_end(unit, absent), build_truth(unit, true));
        ir_at_end(unit, present);
    }
    struct map restored = cloner_start(unit, cut->item, piece->region->function, 0).copies;
    const struct carried_set *set = &cut->carried->sets[start->position];
    const struct value_list *lists[] = {&set->live, &set->kept};
    for (size_t l = 0; l < ARRAY_LEN(lists); l++) {
        for (size_t i = 0; i < lists[l]->count; i++) {
            LLVMValueRef value = lists[l]->items[i];
            LLVMValueRef copy =
                carried_restore(cut->carried, piece->region->function, value, &restored);
            LLVMBuildStore(unit->builder, copy, variable_of(cut, piece, value));
        }
    }
}

static void keep_values(const struct cut *cut, struct piece *piece, const struct block *exit)
{
    struct unit *unit = cut->unit;
    struct region *region = piece->region;
    const struct value_list *kept = &cut->carried->sets[exit->position].kept;
    for (size_t i = 0; i < kept->count; i++) {
        LLVMValueRef value = kept->items[i];
        if (!map_has(&piece->included, LLVMGetInstructionParent(value)))
            continue;
        carried_keep(cut->carried, region->function, value,
                     build_variable_load(unit, variable_of(cut, piece, value)));
        struct shared_slot slot = {.type = LLVMTypeOf(value)};
        if (carried_is_shared(cut->carried, value, &slot.offset))
            ARENA_PUSH(&unit->arena, region->written, region->written_count, slot);
    }
}

static LLVMBasicBlockRef build_exit(const struct cut *cut, struct piece *piece,
                                    const struct block *exit)
{
    struct unit *unit = cut->unit;
    struct region *region = piece->region;
    LLVMBasicBlockRef block = build_block(unit);
    ir_at_end(unit, block);
    keep_values(cut, piece, exit);
    unsigned number = cut->numbers[exit->position];
    ARENA_PUSH(&unit->arena, region->successors, region->successor_count, number);
    LLVMValueRef out = LLVMGetParam(region->function, ITEM_CARRIED_OUT),
                 next = ir_int64(unit, number);
    if (!cut->carried->all_arrive) {
        build_store(unit, state_value(cut, piece, number, true), state_address(cut, piece), 4);
        next = LLVMBuildOr(unit->builder, build_load(unit, LLVMTypeOf(next), out, 8),
                           ir_int64(unit, UINT64_C(1) << number % MOST_DIVERGENT_REGIONS), "");
    }
    build_store(unit, next, out, 8);
    LLVMBuildRet(unit->builder, build_truth(unit, true));
    return block;
}

static void finish_copies(const struct cut *cut, struct piece *piece)
{
    for (size_t i = 0; i < piece->block_count; i++) {
        LLVMBasicBlockRef copy = map_get(&piece->cloner.copies, piece->blocks[i]);
        FOR_EACH_IN_BLOCK (instruction, copy) {
            if (primitive_of(instruction) == PRIMITIVE_BARRIER)
                LLVMInstructionEraseFromParent(instruction);
            else if (LLVMIsAReturnInst(instruction) && !cut->carried->all_arrive) {
                ir_before(cut->unit, instruction);
                build_store(cut->unit, ir_int32(cut->unit, 0), state_address(cut, piece), 4);
            }
        }
    }
}

static void build_region(const struct cut *cut, struct region *region, const struct block *start)
{
    struct unit *unit = cut->unit;
    region->function = item_function_add(unit, cut->item, "region");
    region->loop_depth = start->loop ? start->loop->depth : 0;
    item_function_describe(region->function);
    struct piece piece = {
        .region = region,
        .cloner = cloner_start(unit, cut->item, region->function, 0),
        .included = {.arena = &unit->arena},
    };
    find_blocks(cut, &piece, start);
    ir_at_end(unit, LLVMAppendBasicBlockInContext(unit->context, region->function, ""));
    build_start(cut, &piece, start);
    LLVMBasicBlockRef prologue = LLVMGetInsertBlock(unit->builder);

    /* A region in a loop may end at its own start, so its exits are connected last. */
    LLVMBasicBlockRef *exits = ARENA_NEW(&unit->arena, LLVMBasicBlockRef, piece.exit_count);
    for (size_t i = 0; i < piece.exit_count; i++)
        exits[i] = build_exit(cut, &piece, piece.exits[i]);
    clone_blocks(&piece.cloner, piece.blocks, piece.block_count);
    for (size_t i = 0; i < piece.exit_count; i++) {
        LLVMBasicBlockRef last = map_get(&piece.cloner.copies, piece.exits[i]->predecessors[0]->ir);
        LLVMSetSuccessor(LLVMGetBasicBlockTerminator(last), 0, exits[i]);
    }
    LLVMBuildBr(ir_at_end(unit, prologue), map_get(&piece.cloner.copies, start->ir));
    finish_copies(cut, &piece);
}

struct regions regions_cut(struct unit *unit, LLVMValueRef item, uint64_t scratch_reserved)
{
    struct regions regions = {
        .all_arrive = true, .shared_bytes = 8, .scratch_bytes = scratch_reserved};
    if (!function_has_barrier(item)) {
        struct region whole = {.function = item};
        ARENA_PUSH(&unit->arena, regions.items, regions.count, whole);
        return regions;
    }
    end_blocks_at_barriers(unit, item);
    struct cut cut = {.unit = unit, .item = item, .cfg = cfg_create(unit, item)};
    cut.state_offset = round_up(scratch_reserved, 64);
    cut.carried = carried_find(divergence_analyze(unit, cut.cfg, EXTENT_GROUP, 0),
                               regions.shared_bytes, cut.state_offset + GROUP_COLUMNS * 4);
    cut.numbers = ARENA_NEW(&unit->arena, unsigned, cut.cfg->block_count);
    regions.count = 1;
    for (unsigned i = 0; i < cut.cfg->block_count; i++)
        if (block_follows_barrier(cut.cfg->blocks[i]))
            cut.numbers[i] = regions.count++;
    regions.items = ARENA_NEW(&unit->arena, struct region, regions.count);
    for (unsigned i = 0; i < cut.cfg->block_count; i++)
        if (i == 0 || cut.numbers[i])
            build_region(&cut, &regions.items[cut.numbers[i]], cut.cfg->blocks[i]);
    regions.all_arrive = cut.carried->all_arrive;
    regions.shared_bytes = cut.carried->shared_bytes;
    regions.scratch_bytes = cut.carried->scratch_bytes;
    LLVMDeleteFunction(item);
    return regions;
}

/* A value that the whole group shares is kept once. One that follows cheaply from such values and
 * the ids is recomputed, which keeps indices linear. The rest get an array in scratch memory. */
#include "compiler/vector/carried.h"

#include "compiler/ir/clone.h"
#include "compiler/ir/primitives.h"
#include "compiler/vector/build.h"
#include "compiler/vector/item.h"

enum { DEAREST_RECOMPUTATION = 24, TOO_DEAR = DEAREST_RECOMPUTATION + 1 };

bool block_follows_barrier(const struct block *block)
{
    if (block->predecessor_count != 1)
        return false;
    LLVMValueRef last =
        LLVMGetPreviousInstruction(LLVMGetBasicBlockTerminator(block->predecessors[0]->ir));
    return last && primitive_of(last) == PRIMITIVE_BARRIER;
}

static bool is_uniform(const struct carried *carried, LLVMValueRef value)
{
    return shape_is_uniform(shape_of(carried->divergence, value));
}

static bool is_cheap(const struct carried *carried, LLVMValueRef value)
{
    if (is_uniform(carried, value))
        return LLVMIsAGetElementPtrInst(value) || LLVMIsAAddrSpaceCastInst(value);
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    /* Segments can make this one scalar division. */
    if (is_division(value))
        return step_is_known(shape_of(carried->divergence, value)->along[AXIS_X]);
    if (LLVMIsABinaryOperator(value))
        return opcode != LLVMFDiv && opcode != LLVMFRem;
    return LLVMIsACastInst(value) || opcode == LLVMICmp || opcode == LLVMGetElementPtr ||
           opcode == LLVMSelect || is_minimum_or_maximum(value);
}

static size_t operand_cost(const struct carried *carried, LLVMValueRef operand)
{
    if (!LLVMIsAInstruction(operand))
        return 0;
    size_t cost = map_get_number(&carried->costs, operand);
    return cost == TOO_DEAR && is_uniform(carried, operand) ? 0 : cost;
}

static void find_cost(struct carried *carried, LLVMValueRef value)
{
    size_t cost = is_cheap(carried, value) ? 1 : TOO_DEAR;
    for (int i = 0; i < LLVMGetNumOperands(value) && cost < TOO_DEAR; i++)
        cost += operand_cost(carried, LLVMGetOperand(value, i));
    map_put_number(&carried->costs, value, cost < TOO_DEAR ? cost : TOO_DEAR);
}

static bool is_recomputed(const struct carried *carried, LLVMValueRef value)
{
    return map_get_number(&carried->costs, value) < TOO_DEAR;
}

struct walk {
    LLVMValueRef value;
    LLVMValueRef *marks; /* by position: the last value that was found live into the block */
    const struct block **stack;
    size_t depth;
};

static void push_block(struct carried *carried, struct walk *walk, const struct block *block)
{
    if (!block || block->ir == LLVMGetInstructionParent(walk->value) ||
        walk->marks[block->position] == walk->value)
        return;
    walk->marks[block->position] = walk->value;
    ARENA_PUSH(&carried->divergence->unit->arena, walk->stack, walk->depth, block);
}

static void find_live_range(struct carried *carried, struct walk *walk)
{
    const struct cfg *cfg = carried->divergence->cfg;
    FOR_EACH_USE (use, walk->value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsAPHINode(user))
            push_block(carried, walk, cfg_block_of(cfg, user));
        for (unsigned i = 0; LLVMIsAPHINode(user) && i < LLVMCountIncoming(user); i++)
            if (LLVMGetIncomingValue(user, i) == walk->value)
                push_block(carried, walk, cfg_block(cfg, LLVMGetIncomingBlock(user, i)));
    }
    while (walk->depth) {
        const struct block *block = walk->stack[--walk->depth];
        struct value_list *live = &carried->sets[block->position].live;
        if (block_follows_barrier(block))
            ARENA_PUSH(&carried->divergence->unit->arena, live->items, live->count, walk->value);
        for (size_t p = 0; p < block->predecessor_count; p++)
            push_block(carried, walk, block->predecessors[p]);
    }
}

/* A vector is kept element by element, so that each is contiguous across work-items. */
static unsigned element_count(LLVMTypeRef type)
{
    return is_vector_type(type) ? LLVMGetVectorSize(type) : 1;
}

static LLVMTypeRef stored_type(struct unit *unit, LLVMTypeRef type)
{
    LLVMTypeRef element = ir_scalar_type(type);
    return element == ir_integer_type(unit, 1) ? ir_integer_type(unit, 8) : element;
}

static uint64_t array_bytes(struct unit *unit, LLVMTypeRef type)
{
    return round_up(GROUP_COLUMNS * LLVMABISizeOfType(unit_layout(unit), stored_type(unit, type)),
                    64);
}

static void find_place(struct carried *carried, LLVMValueRef value)
{
    struct unit *unit = carried->divergence->unit;
    LLVMTypeRef type = LLVMTypeOf(value);
    bool shared = is_uniform(carried, value);
    uint64_t *end = shared ? &carried->shared_bytes : &carried->scratch_bytes;
    map_put_number(&carried->places, value, *end);
    *end += shared ? round_up(size_of_type(unit, type), 8)
                   : element_count(type) * array_bytes(unit, type);
}

static void find_kept(struct carried *carried, LLVMValueRef value, struct value_list *kept,
                      struct map *seen)
{
    if (!LLVMIsAInstruction(value) || !map_add(seen, value))
        return;
    if (is_recomputed(carried, value)) {
        for (int i = 0; i < LLVMGetNumOperands(value); i++)
            find_kept(carried, LLVMGetOperand(value, i), kept, seen);
        return;
    }
    ARENA_PUSH(&carried->divergence->unit->arena, kept->items, kept->count, value);
    if (!map_has(&carried->places, value))
        find_place(carried, value);
}

struct carried *carried_find(const struct divergence *divergence, uint64_t shared_reserved,
                             uint64_t scratch_reserved)
{
    struct arena *arena = &divergence->unit->arena;
    const struct cfg *cfg = divergence->cfg;
    struct carried *carried = ARENA_NEW(arena, struct carried, 1);
    *carried = (struct carried){
        .divergence = divergence,
        .sets = ARENA_NEW(arena, struct carried_set, cfg->block_count),
        .costs = {.arena = arena},
        .places = {.arena = arena},
        .all_arrive = true,
        .shared_bytes = shared_reserved,
        .scratch_bytes = scratch_reserved,
    };
    struct walk walk = {.marks = ARENA_NEW(arena, LLVMValueRef, cfg->block_count)};
    for (unsigned i = 0; i < cfg->block_count; i++) {
        FOR_EACH_IN_BLOCK (instruction, cfg->blocks[i]->ir) {
            find_cost(carried, instruction);
            walk.value = instruction;
            find_live_range(carried, &walk);
        }
    }
    for (unsigned i = 0; i < cfg->block_count; i++) {
        struct carried_set *set = &carried->sets[i];
        struct map seen = {.arena = arena};
        for (size_t v = 0; v < set->live.count; v++)
            find_kept(carried, set->live.items[v], &set->kept, &seen);
        if (block_follows_barrier(cfg->blocks[i]) &&
            !block_has_all_lanes(divergence, cfg->blocks[i]))
            carried->all_arrive = false;
    }
    return carried;
}

bool carried_is_shared(const struct carried *carried, LLVMValueRef value, uint64_t *offset)
{
    *offset = map_get_number(&carried->places, value);
    return is_uniform(carried, value);
}

LLVMValueRef scratch_element(struct unit *unit, LLVMValueRef region, uint64_t offset,
                             LLVMTypeRef type)
{
    LLVMValueRef array = ir_offset(unit, LLVMGetParam(region, ITEM_SCRATCH), offset);
    return LLVMBuildGEP2(unit->builder, type, array,
                         (LLVMValueRef[]){LLVMGetParam(region, ITEM_INDEX)}, 1, "");
}

/* The columns of work-items that did not arrive hold nothing, so the shape is then only a guess. */
static struct shape shape_when_restored(const struct carried *carried, LLVMValueRef value)
{
    struct shape shape = *shape_of(carried->divergence, value);
    for (int axis = 0; axis < AXIS_COUNT && !carried->all_arrive; axis++)
        if (step_is_known(shape.along[axis]))
            shape.along[axis].bits = BITS_GUESSED;
    return shape;
}

static LLVMValueRef load_kept(const struct carried *carried, LLVMValueRef region,
                              LLVMValueRef value)
{
    struct unit *unit = carried->divergence->unit;
    LLVMTypeRef type = LLVMTypeOf(value), stored = stored_type(unit, type);
    uint64_t offset;
    if (carried_is_shared(carried, value, &offset)) {
        LLVMValueRef address = ir_offset(unit, LLVMGetParam(region, ITEM_CARRIED_IN), offset);
        LLVMValueRef load = build_load(unit, type, address, 8);
        shape_attach(unit, load, shape_of(carried->divergence, value));
        return load;
    }
    struct shape shape = shape_when_restored(carried, value);
    LLVMValueRef result = LLVMGetPoison(type);
    for (unsigned i = 0; i < element_count(type); i++, offset += array_bytes(unit, type)) {
        LLVMValueRef element = LLVMBuildLoad2(unit->builder, stored,
                                              scratch_element(unit, region, offset, stored), "");
        shape_attach(unit, element, &shape);
        if (stored != ir_scalar_type(type))
            element = LLVMBuildTrunc(unit->builder, element, ir_scalar_type(type), "");
        result = is_vector_type(type)
                     ? LLVMBuildInsertElement(unit->builder, result, element, ir_int32(unit, i), "")
                     : element;
    }
    return result;
}

LLVMValueRef carried_restore(const struct carried *carried, LLVMValueRef region, LLVMValueRef value,
                             struct map *restored)
{
    LLVMValueRef copy = map_get(restored, value);
    if (copy || !LLVMIsAInstruction(value))
        return copy ? copy : value;
    if (is_recomputed(carried, value)) {
        for (int i = 0; i < LLVMGetNumOperands(value); i++)
            carried_restore(carried, region, LLVMGetOperand(value, i), restored);
        copy = clone_instruction(carried->divergence->unit, value);
        for (int i = 0; i < LLVMGetNumOperands(value); i++)
            LLVMSetOperand(copy, i,
                           carried_restore(carried, region, LLVMGetOperand(value, i), restored));
    } else {
        copy = load_kept(carried, region, value);
    }
    map_put(restored, value, copy);
    return copy;
}

void carried_keep(const struct carried *carried, LLVMValueRef region, LLVMValueRef value,
                  LLVMValueRef copy)
{
    struct unit *unit = carried->divergence->unit;
    LLVMTypeRef type = LLVMTypeOf(value), stored = stored_type(unit, type);
    uint64_t offset;
    if (carried_is_shared(carried, value, &offset)) {
        build_store(unit, copy, ir_offset(unit, LLVMGetParam(region, ITEM_CARRIED_OUT), offset), 8);
        return;
    }
    for (unsigned i = 0; i < element_count(type); i++, offset += array_bytes(unit, type)) {
        LLVMValueRef element = is_vector_type(type) ? LLVMBuildExtractElement(unit->builder, copy,
                                                                              ir_int32(unit, i), "")
                                                    : copy;
        if (stored != ir_scalar_type(type))
            element = LLVMBuildZExt(unit->builder, element, stored, "");
        LLVMBuildStore(unit->builder, element, scratch_element(unit, region, offset, stored));
    }
}

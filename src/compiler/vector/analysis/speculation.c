#include "compiler/vector/analysis/speculation.h"

/* An index that wraps more often than this would cost too many waves. */
enum { SHORTEST_PERIOD = 256, DEEPEST_CONDITION = 16 };

struct speculation {
    struct map before_effects; /* the instructions that no side effect can precede */
    struct map indices;        /* the arithmetic that addresses are made of */
};

static bool block_has_effect(const struct block *block)
{
    FOR_EACH_IN_BLOCK (instruction, block->ir) {
        if (has_side_effect(instruction))
            return true;
    }
    return false;
}

static bool may_follow_effect(const struct speculation *speculation, const struct cfg *cfg,
                              const struct block *block)
{
    if (block_is_header(block))
        for (unsigned i = block->position; i < block->end; i++)
            if (block_has_effect(cfg->blocks[i]))
                return true;
    for (size_t p = 0; p < block->predecessor_count; p++) {
        const struct block *from = block->predecessors[p];
        if (from->position < block->position &&
            !map_has(&speculation->before_effects, LLVMGetBasicBlockTerminator(from->ir)))
            return true;
    }
    return false;
}

static void mark_index(struct unit *unit, struct speculation *speculation, LLVMValueRef address)
{
    struct value_list stack = {0};
    ARENA_PUSH(&unit->arena, stack.items, stack.count, address);
    while (stack.count) {
        LLVMValueRef value = stack.items[--stack.count];
        if (!LLVMIsAInstruction(value) || LLVMIsALoadInst(value) ||
            !map_add(&speculation->indices, value))
            continue;
        for (int i = LLVMIsASelectInst(value) ? 1 : 0; i < LLVMGetNumOperands(value); i++)
            ARENA_PUSH(&unit->arena, stack.items, stack.count, LLVMGetOperand(value, i));
    }
}

struct speculation *speculation_create(struct unit *unit, const struct cfg *cfg)
{
    struct speculation *speculation = ARENA_NEW(&unit->arena, struct speculation, 1);
    speculation->before_effects.arena = speculation->indices.arena = &unit->arena;
    for (unsigned i = 0; i < cfg->block_count; i++) {
        bool clean = !may_follow_effect(speculation, cfg, cfg->blocks[i]);
        FOR_EACH_IN_BLOCK (instruction, cfg->blocks[i]->ir) {
            clean = clean && !has_side_effect(instruction);
            if (clean)
                map_add(&speculation->before_effects, instruction);
            if (ir_accessed_pointer(instruction))
                mark_index(unit, speculation, ir_accessed_pointer(instruction));
        }
    }
    return speculation;
}

/* Giving up has to be possible here, and no lane may be waiting elsewhere. */
static bool may_give_up(const struct divergence *divergence, LLVMValueRef instruction)
{
    return divergence->speculation &&
           map_has(&divergence->speculation->before_effects, instruction) &&
           block_has_all_lanes(divergence, cfg_block_of(divergence->cfg, instruction));
}

/* Whether a condition changes at only a few places in the range, as a bounds check does. */
static bool is_smooth(const struct divergence *divergence, LLVMValueRef condition, int depth)
{
    if (shape_is_uniform(shape_of(divergence, condition)))
        return true;
    LLVMOpcode opcode = ir_opcode(condition);
    bool is_logic = opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor ||
                    opcode == LLVMSelect || opcode == LLVMFreeze;
    if ((!is_logic && opcode != LLVMICmp) || depth == DEEPEST_CONDITION)
        return false;
    for (int i = 0; i < LLVMGetNumOperands(condition); i++) {
        LLVMValueRef operand = LLVMGetOperand(condition, i);
        const struct shape *shape = shape_of(divergence, operand);
        struct step x = shape->along[AXIS_X];
        if (is_logic ? !is_smooth(divergence, operand, depth + 1)
                     : x.bits < BITS_OFFSET ||
                           (!x.stride && LLVMIsALoadInst(operand) && !shape_is_uniform(shape)))
            return false;
    }
    return true;
}

bool speculation_covers_branch(const struct divergence *divergence, LLVMValueRef branch)
{
    /* In a loop, the place where the condition changes would sweep through every wave. */
    return may_give_up(divergence, branch) && !cfg_block_of(divergence->cfg, branch)->loop &&
           is_smooth(divergence, LLVMGetCondition(branch), 0);
}

static bool has_long_period(LLVMValueRef instruction, const struct shape *dividend)
{
    LLVMValueRef operand = LLVMGetOperand(instruction, 1);
    int64_t stride = dividend->along[AXIS_X].stride;
    if (stride <= 0 || stride > SHORTEST_PERIOD)
        return false;
    if (!LLVMIsAConstantInt(operand))
        return true;
    return LLVMConstIntGetZExtValue(operand) / (uint64_t)stride >= SHORTEST_PERIOD - 1;
}

static bool is_one_less(LLVMValueRef value)
{
    return ir_opcode(value) == LLVMAdd && LLVMIsAConstantInt(LLVMGetOperand(value, 1)) &&
           LLVMConstIntGetSExtValue(LLVMGetOperand(value, 1)) == -1;
}

static bool rarely_breaks(const struct divergence *divergence, LLVMValueRef instruction,
                          const struct shape *shape)
{
    if (is_minimum_or_maximum(instruction))
        return true;
    if (cfg_block_of(divergence->cfg, instruction)->loop)
        return false;
    if (LLVMIsASelectInst(instruction))
        return is_smooth(divergence, LLVMGetOperand(instruction, 0), 0);
    if (!LLVMIsABinaryOperator(instruction))
        return false;
    LLVMValueRef left = LLVMGetOperand(instruction, 0), right = LLVMGetOperand(instruction, 1);
    if (is_division(instruction))
        return step_is_uniform(shape_of(divergence, right)->along[AXIS_X]) &&
               has_long_period(instruction, shape_of(divergence, left));
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMAnd:
        if (!LLVMIsAConstantInt(right))
            return is_one_less(left) || is_one_less(right);
        return shape->along[AXIS_X].stride &&
               has_long_period(instruction, shape_of(divergence, left));
    case LLVMLShr:
    case LLVMAShr:
        return !shape->along[AXIS_X].stride && LLVMIsAConstantInt(right) &&
               LLVMConstIntGetZExtValue(right) >= (unsigned)__builtin_ctz(SHORTEST_PERIOD);
    default: return false;
    }
}

bool speculation_covers_index(const struct divergence *divergence, LLVMValueRef instruction,
                              const struct shape *shape)
{
    struct step x = shape->along[AXIS_X];
    if (!step_is_known(x) || x.bits >= BITS_OFFSET || !may_give_up(divergence, instruction) ||
        !map_has(&divergence->speculation->indices, instruction) || ir_is_pointer(instruction))
        return false;
    for (int i = LLVMIsASelectInst(instruction) ? 1 : 0; i < LLVMGetNumOperands(instruction); i++)
        if (!step_is_exact(shape_of(divergence, LLVMGetOperand(instruction, i))->along[AXIS_X]))
            return false;
    return rarely_breaks(divergence, instruction, shape);
}

#include "compiler/vector/analysis/speculation.h"

enum { DEEPEST_CONDITION = 16 };

static bool block_has_effect(const struct block *block)
{
    FOR_EACH_IN_BLOCK (instruction, block->ir) {
        if (has_side_effect(instruction))
            return true;
    }
    return false;
}

static bool may_follow_effect(const struct divergence *divergence, const struct block *block)
{
    if (block_is_header(block))
        for (unsigned i = block->position; i < block->end; i++)
            if (block_has_effect(divergence->cfg->blocks[i]))
                return true;
    for (size_t p = 0; p < block->predecessor_count; p++) {
        const struct block *from = block->predecessors[p];
        if (from->position < block->position &&
            !map_has(&divergence->before_effects, LLVMGetBasicBlockTerminator(from->ir)))
            return true;
    }
    return false;
}

void speculation_prepare(struct divergence *divergence)
{
    for (unsigned i = 0; i < divergence->cfg->block_count; i++) {
        const struct block *block = divergence->cfg->blocks[i];
        if (may_follow_effect(divergence, block))
            continue;
        for (LLVMValueRef instruction = LLVMGetFirstInstruction(block->ir);
             instruction && !has_side_effect(instruction);
             instruction = LLVMGetNextInstruction(instruction))
            map_add(&divergence->before_effects, instruction);
    }
}

/* Giving up has to be possible here, and no lane may be waiting elsewhere. */
static bool may_give_up(const struct divergence *divergence, LLVMValueRef instruction)
{
    return map_has(&divergence->before_effects, instruction) &&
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

bool speculation_covers_index(const struct divergence *divergence, LLVMValueRef instruction,
                              const struct shape *shape)
{
    struct step x = shape->along[AXIS_X];
    if (!step_is_known(x) || x.bits >= BITS_OFFSET || !may_give_up(divergence, instruction) ||
        !map_has(&divergence->indices, instruction) || ir_is_pointer(instruction))
        return false;
    for (int i = LLVMIsASelectInst(instruction) ? 1 : 0; i < LLVMGetNumOperands(instruction); i++)
        if (!step_is_exact(shape_of(divergence, LLVMGetOperand(instruction, i))->along[AXIS_X]))
            return false;
    if (!LLVMIsASelectInst(instruction))
        return is_minimum_or_maximum(instruction);
    return !cfg_block_of(divergence->cfg, instruction)->loop &&
           is_smooth(divergence, LLVMGetOperand(instruction, 0), 0);
}

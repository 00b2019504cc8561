#include "compiler/ir/clone.h"

#include <llvm-c/DebugInfo.h>

struct cloner cloner_start(struct unit *unit, LLVMValueRef from, LLVMValueRef to, unsigned shift)
{
    struct cloner cloner = {
        .unit = unit,
        .function = to,
        .copies = {.arena = &unit->arena},
        .variables = {.arena = &unit->arena},
    };
    for (unsigned i = 0; i < LLVMCountParams(from); i++)
        map_put(&cloner.copies, LLVMGetParam(from, i), LLVMGetParam(to, i + shift));
    return cloner;
}

LLVMValueRef clone_instruction(struct unit *unit, LLVMValueRef instruction)
{
    LLVMValueRef copy = LLVMInstructionClone(instruction);
    LLVMInsertIntoBuilder(unit->builder, copy);
    LLVMInstructionSetDebugLoc(copy, LLVMInstructionGetDebugLoc(instruction));
    return copy;
}

static void copy_instructions(struct cloner *cloner, LLVMBasicBlockRef block)
{
    LLVMBuilderRef builder = ir_at_end(cloner->unit, map_get(&cloner->copies, block));
    FOR_EACH_IN_BLOCK (instruction, block) {
        LLVMValueRef copy = LLVMIsAPHINode(instruction)
                                ? LLVMBuildPhi(builder, LLVMTypeOf(instruction), "")
                                : clone_instruction(cloner->unit, instruction);
        map_put(&cloner->copies, instruction, copy);
    }
}

static LLVMValueRef operand_before(struct cloner *cloner, LLVMValueRef value, LLVMValueRef user)
{
    LLVMValueRef variable = map_get(&cloner->variables, value);
    if (variable)
        return LLVMBuildLoad2(ir_before(cloner->unit, user), LLVMTypeOf(value), variable, "");
    LLVMValueRef copy = map_get(&cloner->copies, value);
    return copy ? copy : value;
}

static void connect_phi(struct cloner *cloner, LLVMValueRef phi, const struct map *cloned)
{
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        if (!map_has(cloned, LLVMGetIncomingBlock(phi, i)))
            continue;
        LLVMBasicBlockRef from = map_get(&cloner->copies, LLVMGetIncomingBlock(phi, i));
        LLVMValueRef value =
            operand_before(cloner, LLVMGetIncomingValue(phi, i), LLVMGetBasicBlockTerminator(from));
        LLVMAddIncoming(map_get(&cloner->copies, phi), &value, &from, 1);
    }
}

static void store_definition(struct cloner *cloner, LLVMValueRef instruction)
{
    LLVMValueRef variable = map_get(&cloner->variables, instruction);
    if (!variable)
        return;
    LLVMValueRef copy = map_get(&cloner->copies, instruction), next = LLVMGetNextInstruction(copy);
    while (LLVMIsAPHINode(next))
        next = LLVMGetNextInstruction(next);
    LLVMBuildStore(ir_before(cloner->unit, next), copy, variable);
}

static void connect_operands(struct cloner *cloner, LLVMValueRef instruction)
{
    LLVMValueRef copy = map_get(&cloner->copies, instruction);
    for (int i = 0; i < LLVMGetNumOperands(copy); i++)
        LLVMSetOperand(copy, i, operand_before(cloner, LLVMGetOperand(copy, i), copy));
}

void clone_blocks(struct cloner *cloner, LLVMBasicBlockRef *blocks, size_t count)
{
    struct map cloned = {.arena = &cloner->unit->arena};
    for (size_t i = 0; i < count; i++) {
        map_add(&cloned, blocks[i]);
        map_put(&cloner->copies, blocks[i],
                LLVMAppendBasicBlockInContext(cloner->unit->context, cloner->function, ""));
        copy_instructions(cloner, blocks[i]);
    }
    for (size_t i = 0; i < count; i++) {
        FOR_EACH_IN_BLOCK (instruction, blocks[i]) {
            if (LLVMIsAPHINode(instruction))
                connect_phi(cloner, instruction, &cloned);
            else
                connect_operands(cloner, instruction);
            store_definition(cloner, instruction);
        }
    }
}

void clone_body(struct cloner *cloner, LLVMValueRef from)
{
    unsigned count = LLVMCountBasicBlocks(from);
    LLVMBasicBlockRef *blocks = ARENA_NEW(&cloner->unit->arena, LLVMBasicBlockRef, count);
    LLVMGetBasicBlocks(from, blocks);
    clone_blocks(cloner, blocks, count);
}

#include "compiler/vector/analysis/beforehand.h"

#include "compiler/ir/clone.h"
#include "compiler/vector/analysis/shape.h"
#include "compiler/vector/build.h"
#include "compiler/vector/item.h"

enum { MOST_STEPS = 48 };

static bool reads_fixed_memory(LLVMValueRef load)
{
    LLVMValueRef pointer = LLVMGetOperand(load, 0), function = ir_function_of(load);
    for (; LLVMIsAGetElementPtrInst(pointer); pointer = LLVMGetOperand(pointer, 0))
        for (int i = 1; i < LLVMGetNumOperands(pointer); i++)
            if (!LLVMIsAConstantInt(LLVMGetOperand(pointer, i)))
                return false;
    /* Only a struct argument is marked so. */
    for (unsigned i = ITEM_ARGUMENTS; i < LLVMCountParams(function); i++)
        if (pointer == LLVMGetParam(function, i))
            return ir_get_attribute(function, i + 1, "dereferenceable");
    return pointer == LLVMGetParam(function, ITEM_CARRIED_IN);
}

static bool is_known_within(LLVMValueRef value, int *steps)
{
    if (!LLVMIsAInstruction(value))
        return true;
    if (LLVMIsALoadInst(value))
        return reads_fixed_memory(value);
    bool is_arithmetic = LLVMIsABinaryOperator(value) || LLVMIsACastInst(value) ||
                         LLVMIsACmpInst(value) || LLVMIsASelectInst(value) ||
                         LLVMIsAFreezeInst(value) || LLVMIsAExtractElementInst(value) ||
                         is_minimum_or_maximum(value);
    if (!is_arithmetic || (*steps)-- <= 0)
        return false;
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        if (!is_known_within(LLVMGetOperand(value, i), steps))
            return false;
    return true;
}

bool is_known_beforehand(LLVMValueRef value)
{
    return is_known_within(value, &(int){MOST_STEPS});
}

static void drop_poison_flags(LLVMValueRef instruction)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul:
    case LLVMShl:
    case LLVMTrunc:
        LLVMSetNSW(instruction, false);
        LLVMSetNUW(instruction, false);
        break;
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMLShr:
    case LLVMAShr: LLVMSetExact(instruction, false); break;
    case LLVMZExt: LLVMSetNNeg(instruction, false); break;
    case LLVMGetElementPtr: LLVMGEPSetNoWrapFlags(instruction, 0); break;
    default: break;
    }
}

/* 1 where the division would trap, which it does only where the original is not reached. */
static LLVMValueRef safe_divisor(struct unit *unit, LLVMValueRef division,
                                 const LLVMValueRef *operands)
{
    LLVMTypeRef type = LLVMTypeOf(division);
    LLVMValueRef divisor = LLVMBuildFreeze(unit->builder, operands[1], "");
    LLVMValueRef traps = build_compare_constant(unit, LLVMIntEQ, divisor, 0);
    if (is_signed_division(division)) {
        LLVMValueRef lowest =
            LLVMBuildShl(unit->builder, ir_integer(type, 1),
                         ir_integer(type, LLVMGetIntTypeWidth(ir_scalar_type(type)) - 1), "");
        LLVMValueRef overflows =
            LLVMBuildAnd(unit->builder, build_compare_constant(unit, LLVMIntEQ, divisor, -1),
                         LLVMBuildICmp(unit->builder, LLVMIntEQ, operands[0], lowest, ""), "");
        traps = LLVMBuildOr(unit->builder, traps, overflows, "");
    }
    return LLVMBuildSelect(unit->builder, traps, ir_integer(type, 1), divisor, "");
}

LLVMValueRef build_wrapping_copy(struct unit *unit, LLVMValueRef instruction,
                                 const LLVMValueRef *operands)
{
    if (is_disjoint_or(instruction))
        return LLVMBuildAdd(unit->builder, operands[0], operands[1], "");
    LLVMValueRef divisor =
        is_division(instruction) ? safe_divisor(unit, instruction, operands) : NULL;
    LLVMValueRef copy = clone_instruction(unit, instruction);
    for (int i = 0; i < LLVMGetNumOperands(copy); i++)
        LLVMSetOperand(copy, i, i == 1 && divisor ? divisor : operands[i]);
    drop_poison_flags(copy);
    return copy;
}

LLVMValueRef build_beforehand(struct unit *unit, LLVMValueRef value, struct map *copies)
{
    LLVMValueRef copy = map_get(copies, value);
    if (copy || !LLVMIsAInstruction(value))
        return copy ? copy : value;
    LLVMValueRef *operands = ARENA_NEW(&unit->arena, LLVMValueRef, LLVMGetNumOperands(value));
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        operands[i] = build_beforehand(unit, LLVMGetOperand(value, i), copies);
    copy = build_wrapping_copy(unit, value, operands);
    if (!ir_is_pointer(copy))
        copy = LLVMBuildFreeze(unit->builder, copy, "");
    map_put(copies, value, copy);
    return copy;
}

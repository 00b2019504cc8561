/* Instructions that only compute, and the dispatch to the files for the others. */
#include "compiler/ir/clone.h"
#include "compiler/ir/primitives.h"
#include "compiler/vector/analysis/beforehand.h"
#include "compiler/vector/analysis/speculation.h"
#include "compiler/vector/widen/wave.h"

static LLVMValueRef build_first_lane(struct wave *wave, LLVMValueRef instruction, unsigned row)
{
    int count = LLVMGetNumOperands(instruction);
    LLVMValueRef *operands = ARENA_NEW(&wave->unit->arena, LLVMValueRef, count);
    bool is_uniform = true;
    for (int i = 0; i < count; i++) {
        operands[i] = wave_scalar(wave, LLVMGetOperand(instruction, i), row);
        is_uniform &= shape_is_uniform(shape_of(wave->divergence, LLVMGetOperand(instruction, i)));
    }
    /* The first lane may be inactive and overflow, while the lanes that count on from it do not. */
    if (!is_uniform)
        return build_wrapping_copy(wave->unit, instruction, operands);
    LLVMValueRef copy = clone_instruction(wave->unit, instruction);
    for (int i = 0; i < count; i++)
        LLVMSetOperand(copy, i, operands[i]);
    return copy;
}

static LLVMValueRef with_math_flags(LLVMValueRef result, LLVMValueRef source)
{
    if (LLVMIsAInstruction(result) && LLVMCanValueUseFastMathFlags(source))
        LLVMSetFastMathFlags(result, LLVMGetFastMathFlags(source));
    return result;
}

static LLVMValueRef widen_address(struct wave *wave, LLVMValueRef gep, unsigned part)
{
    unsigned count = LLVMGetNumOperands(gep);
    LLVMValueRef *operands = ARENA_NEW(&wave->unit->arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        operands[i] = wave_operand(wave, LLVMGetOperand(gep, i), part);
    LLVMValueRef address = LLVMBuildGEP2(wave->unit->builder, LLVMGetGEPSourceElementType(gep),
                                         operands[0], operands + 1, count - 1, "");
    return is_vector_type(LLVMTypeOf(address)) ? address : wave_splat(wave, address);
}

static LLVMValueRef extract_member(struct wave *wave, LLVMValueRef aggregate, const unsigned *path,
                                   unsigned depth)
{
    for (unsigned i = 0; i < depth; i++)
        aggregate = LLVMBuildExtractValue(wave->unit->builder, aggregate, path[i], "");
    return aggregate;
}

static LLVMValueRef insert_member(struct wave *wave, LLVMValueRef aggregate, LLVMValueRef member,
                                  const unsigned *path, unsigned depth)
{
    if (depth > 1)
        member = insert_member(wave, extract_member(wave, aggregate, path, 1), member, path + 1,
                               depth - 1);
    return LLVMBuildInsertValue(wave->unit->builder, aggregate, member, path[0], "");
}

/* NULL unless the instruction takes a member out of an aggregate or a vector, or puts one in. */
static LLVMValueRef widen_member(struct wave *wave, LLVMValueRef instruction, unsigned part)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    LLVMValueRef whole = LLVMGetOperand(instruction, 0);
    unsigned element, depth = 1;
    const unsigned *path = &element;
    if (opcode == LLVMExtractValue || opcode == LLVMInsertValue) {
        path = LLVMGetIndices(instruction);
        depth = LLVMGetNumIndices(instruction);
    } else {
        LLVMValueRef index = LLVMGetOperand(instruction, LLVMGetNumOperands(instruction) - 1);
        if (!LLVMIsAConstantInt(index) ||
            LLVMConstIntGetZExtValue(index) >= LLVMGetVectorSize(LLVMTypeOf(whole)))
            return NULL;
        element = LLVMConstIntGetZExtValue(index);
    }
    whole = wave_vector(wave, whole, part);
    if (opcode == LLVMExtractValue || opcode == LLVMExtractElement)
        return extract_member(wave, whole, path, depth);
    return insert_member(wave, whole, wave_vector(wave, LLVMGetOperand(instruction, 1), part), path,
                         depth);
}

static LLVMValueRef widen_elementwise(struct wave *wave, LLVMValueRef instruction, unsigned part)
{
    LLVMBuilderRef builder = wave->unit->builder;
    LLVMOpcode opcode =
        is_disjoint_or(instruction) ? LLVMAdd : LLVMGetInstructionOpcode(instruction);
    LLVMValueRef a = wave_vector(wave, LLVMGetOperand(instruction, 0), part);
    if (LLVMIsACastInst(instruction))
        return LLVMBuildCast(builder, opcode, a, wave_type(wave, LLVMTypeOf(instruction)), "");
    if (opcode == LLVMFNeg)
        return LLVMBuildFNeg(builder, a, "");
    LLVMValueRef b = wave_vector(wave, LLVMGetOperand(instruction, 1), part);
    if (opcode == LLVMICmp)
        return LLVMBuildICmp(builder, LLVMGetICmpPredicate(instruction), a, b, "");
    if (opcode == LLVMFCmp)
        return LLVMBuildFCmp(builder, LLVMGetFCmpPredicate(instruction), a, b, "");
    return with_math_flags(LLVMBuildBinOp(builder, opcode, a, b, ""), instruction);
}

/* NULL if the instruction has no vector form. */
static LLVMValueRef widen_computation(struct wave *wave, LLVMValueRef instruction, unsigned part,
                                      LLVMValueRef mask)
{
    LLVMValueRef first = LLVMGetOperand(instruction, 0);
    LLVMTypeRef type = LLVMTypeOf(instruction);
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMCall: return widen_call(wave, instruction, part, mask);
    case LLVMAtomicRMW: return widen_atomic(wave, instruction, part);
    case LLVMExtractElement:
    case LLVMInsertElement:
    case LLVMExtractValue:
    case LLVMInsertValue: return widen_member(wave, instruction, part);
    case LLVMFreeze:
        return LLVMBuildFreeze(wave->unit->builder, wave_vector(wave, first, part), "");
    case LLVMBitCast:
        return wave_bitcast(wave, wave_vector(wave, first, part), LLVMTypeOf(first), type);
    case LLVMSelect:
        if (is_vector_type(LLVMTypeOf(first)))
            return NULL;
        return wave_select(wave, wave_vector(wave, first, part),
                           wave_vector(wave, LLVMGetOperand(instruction, 1), part),
                           wave_vector(wave, LLVMGetOperand(instruction, 2), part));
    case LLVMAtomicCmpXchg:
    case LLVMFRem: return NULL;
    default: break;
    }
    if (is_vector_type(type))
        return NULL;
    if (LLVMIsAGetElementPtrInst(instruction))
        return widen_address(wave, instruction, part);
    if (is_division(instruction))
        return widen_division(wave, instruction, part, mask);
    return widen_elementwise(wave, instruction, part);
}

static LLVMValueRef widen_part(struct wave *wave, LLVMValueRef instruction, unsigned part,
                               unsigned rows)
{
    LLVMValueRef mask = wave_mask(wave, part, rows);
    LLVMValueRef result = widen_computation(wave, instruction, part, mask);
    return result ? result : widen_each_lane(wave, instruction, part, mask);
}

static LLVMValueRef row_is_linear(struct wave *wave, LLVMValueRef instruction, unsigned row,
                                  LLVMValueRef first)
{
    LLVMBuilderRef builder = wave->unit->builder;
    LLVMValueRef equal[MOST_PARTS];
    for (unsigned column = 0; column < wave->columns; column++) {
        LLVMValueRef actual =
            widen_part(wave, instruction, row * wave->columns + column, wave->rows);
        LLVMValueRef assumed =
            wave_ramp(wave, first, step_of(wave, instruction, AXIS_X).stride, column);
        equal[column] = LLVMBuildICmp(builder, LLVMIntEQ, actual, assumed, "");
    }
    return mask_all(wave, equal, wave->columns);
}

static void check_assumption(struct wave *wave, LLVMValueRef instruction,
                             const struct widened *widened)
{
    for (unsigned row = 0; row < widened->rows; row++) {
        LLVMValueRef holds = row_is_linear(wave, instruction, row, widened->scalars[row]);
        build_require(wave->unit, LLVMBuildFreeze(wave->unit->builder, holds, ""), wave->give_up);
    }
}

static void widen_value(struct wave *wave, LLVMValueRef instruction)
{
    struct widened *widened = wave_define(wave, instruction);
    for (unsigned row = 0; widened->scalars && row < widened->rows; row++)
        widened->scalars[row] = build_first_lane(wave, instruction, row);
    for (unsigned part = 0; widened->vectors && part < widened->rows * wave->columns; part++)
        widened->vectors[part] = widen_part(wave, instruction, part, widened->rows);
    if (is_assumed(wave->divergence, instruction))
        check_assumption(wave, instruction, widened);
}

void widen_instruction(struct wave *wave, LLVMValueRef instruction)
{
    if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction))
        widen_access(wave, instruction);
    else if (primitive_is_warp(primitive_of(instruction)))
        widen_warp_operation(wave, instruction);
    else if (LLVMIsAFenceInst(instruction))
        clone_instruction(wave->unit, instruction);
    else if (LLVMGetTypeKind(LLVMTypeOf(instruction)) != LLVMVoidTypeKind)
        widen_value(wave, instruction);
    else
        for (unsigned part = 0; part < wave->parts; part++)
            widen_each_lane(wave, instruction, part, wave->mask.parts[part]);
}

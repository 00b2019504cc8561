/* The last resort for any instruction: a copy of it for each active lane. */
#include "compiler/ir/clone.h"
#include "compiler/vector/widen/wave.h"

static LLVMValueRef extract_lane(struct wave *wave, LLVMValueRef widened, LLVMTypeRef type,
                                 LLVMValueRef lane)
{
    LLVMBuilderRef builder = wave->unit->builder;
    if (is_vector_type(LLVMTypeOf(widened)))
        return LLVMBuildExtractElement(builder, widened, lane, "");
    LLVMValueRef result = LLVMGetPoison(type);
    for (unsigned i = 0; i < member_count(type); i++) {
        LLVMTypeRef member_type = LLVMGetTypeKind(type) == LLVMStructTypeKind
                                      ? LLVMStructGetTypeAtIndex(type, i)
                                      : LLVMGetElementType(type);
        LLVMValueRef member =
            extract_lane(wave, LLVMBuildExtractValue(builder, widened, i, ""), member_type, lane);
        result = is_vector_type(type)
                     ? LLVMBuildInsertElement(builder, result, member, ir_int32(wave->unit, i), "")
                     : LLVMBuildInsertValue(builder, result, member, i, "");
    }
    return result;
}

static LLVMValueRef insert_lane(struct wave *wave, LLVMValueRef widened, LLVMValueRef value,
                                LLVMValueRef lane)
{
    LLVMBuilderRef builder = wave->unit->builder;
    if (is_vector_type(LLVMTypeOf(widened)))
        return LLVMBuildInsertElement(builder, widened, value, lane, "");
    for (unsigned i = 0; i < member_count(LLVMTypeOf(value)); i++) {
        LLVMValueRef member = insert_lane(wave, LLVMBuildExtractValue(builder, widened, i, ""),
                                          build_member(wave->unit, value, i), lane);
        widened = LLVMBuildInsertValue(builder, widened, member, i, "");
    }
    return widened;
}

/* Returns `results` with the lane's put in; NULL if the instruction has none. */
static LLVMValueRef run_lane(struct wave *wave, LLVMValueRef instruction,
                             const LLVMValueRef *operands, LLVMValueRef lane, LLVMValueRef results)
{
    int count = LLVMGetNumOperands(instruction);
    LLVMValueRef *scalars = ARENA_NEW(&wave->unit->arena, LLVMValueRef, count);
    for (int i = 0; i < count; i++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(instruction, i));
        scalars[i] = LLVMTypeOf(operands[i]) == type ? operands[i]
                                                     : extract_lane(wave, operands[i], type, lane);
    }
    LLVMValueRef copy = clone_instruction(wave->unit, instruction);
    for (int i = 0; i < count; i++)
        LLVMSetOperand(copy, i, scalars[i]);
    return results ? insert_lane(wave, results, copy, lane) : NULL;
}

static LLVMValueRef run_active_lanes(struct wave *wave, LLVMValueRef instruction,
                                     const LLVMValueRef *operands, LLVMValueRef mask,
                                     LLVMValueRef results)
{
    struct unit *unit = wave->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef bits =
        LLVMBuildZExt(builder, mask_bits(wave, mask), ir_integer_type(unit, 32), "");
    LLVMBasicBlockRef before = LLVMGetInsertBlock(builder), head = build_block(unit);
    LLVMBasicBlockRef body = build_block(unit), after = build_block(unit);
    build_continue_at(unit, head);
    bits = build_phi(unit, bits, before);
    if (results)
        results = build_phi(unit, results, before);
    LLVMBuildCondBr(builder, build_compare_constant(unit, LLVMIntNE, bits, 0), body, after);

    LLVMPositionBuilderAtEnd(builder, body);
    LLVMValueRef lane = build_binary(unit, "llvm.cttz", bits, build_truth(unit, true));
    LLVMValueRef more = run_lane(wave, instruction, operands, lane, results);
    if (results)
        phi_add(results, more, body);
    phi_add(bits, LLVMBuildAnd(builder, bits, build_add_constant(unit, bits, -1), ""), body);
    LLVMBuildBr(builder, head);
    LLVMPositionBuilderAtEnd(builder, after);
    return results;
}

LLVMValueRef widen_each_lane(struct wave *wave, LLVMValueRef instruction, unsigned part,
                             LLVMValueRef mask)
{
    int count = LLVMGetNumOperands(instruction);
    LLVMValueRef *operands = ARENA_NEW(&wave->unit->arena, LLVMValueRef, count);
    for (int i = 0; i < count; i++)
        operands[i] = wave_operand(wave, LLVMGetOperand(instruction, i), part);
    LLVMTypeRef type = LLVMTypeOf(instruction);
    LLVMValueRef results =
        LLVMGetTypeKind(type) == LLVMVoidTypeKind ? NULL : LLVMGetPoison(wave_type(wave, type));
    /* In line, a call would cost code and save nothing. */
    if (!mask_is_full(mask) || LLVMIsACallInst(instruction))
        return run_active_lanes(wave, instruction, operands, mask, results);
    for (unsigned lane = 0; lane < wave->lanes; lane++)
        results = run_lane(wave, instruction, operands, ir_int32(wave->unit, lane), results);
    return results;
}

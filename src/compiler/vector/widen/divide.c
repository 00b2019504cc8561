/* Integer division, which no CPU has for vectors. A double holds the quotient of two 32-bit numbers
 * closely enough to truncate, and dividing doubles cannot trap in an inactive lane. */
#include "compiler/vector/widen/wave.h"

static bool is_signed(LLVMOpcode opcode)
{
    return opcode == LLVMSDiv || opcode == LLVMSRem;
}

static LLVMValueRef divide_as_doubles(struct wave *wave, LLVMOpcode opcode, bool with_sign,
                                      LLVMValueRef a, LLVMValueRef b)
{
    LLVMBuilderRef builder = wave->unit->builder;
    LLVMTypeRef words = wave_type(wave, ir_integer_type(wave->unit, 32));
    LLVMTypeRef doubles = wave_type(wave, LLVMDoubleTypeInContext(wave->unit->context));
    LLVMOpcode to_real = with_sign ? LLVMSIToFP : LLVMUIToFP;
    LLVMValueRef x = LLVMBuildIntCast2(builder, a, words, is_signed(opcode), "");
    LLVMValueRef y = LLVMBuildIntCast2(builder, b, words, is_signed(opcode), "");
    LLVMValueRef result = LLVMBuildFDiv(builder, LLVMBuildCast(builder, to_real, x, doubles, ""),
                                        LLVMBuildCast(builder, to_real, y, doubles, ""), "");
    result = LLVMBuildCast(builder, with_sign ? LLVMFPToSI : LLVMFPToUI, result, words, "");
    if (opcode == LLVMURem || opcode == LLVMSRem)
        result = LLVMBuildSub(builder, x, LLVMBuildMul(builder, result, y, ""), "");
    return LLVMBuildIntCast2(builder, result, LLVMTypeOf(a), is_signed(opcode), "");
}

LLVMValueRef widen_division(struct wave *wave, LLVMValueRef division, unsigned part,
                            LLVMValueRef mask)
{
    struct unit *unit = wave->unit;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(division);
    LLVMValueRef divisor = LLVMGetOperand(division, 1);
    unsigned bits = LLVMGetIntTypeWidth(LLVMTypeOf(division));
    if (bits > 64)
        return NULL;
    LLVMValueRef a = wave_vector(wave, LLVMGetOperand(division, 0), part);
    LLVMValueRef b = wave_vector(wave, divisor, part);
    if (LLVMIsAConstantInt(divisor) && LLVMConstIntGetSExtValue(divisor) > 0)
        return LLVMBuildBinOp(unit->builder, opcode, a, b, "");
    if (bits <= 32)
        return divide_as_doubles(wave, opcode, is_signed(opcode) || bits < 32, a, b);

    /* Most 64-bit divisions are of ids and sizes. */
    LLVMValueRef is_large =
        build_compare_constant(unit, LLVMIntUGT, LLVMBuildOr(unit->builder, a, b, ""), INT32_MAX);
    is_large = mask_and(wave, mask, LLVMBuildFreeze(unit->builder, is_large, ""));
    struct choice choice =
        choice_begin(unit, LLVMBuildNot(unit->builder, mask_any(wave, &is_large, 1), ""));
    choice_else(unit, &choice, divide_as_doubles(wave, opcode, true, a, b));
    return choice_end(unit, &choice, widen_each_lane(wave, division, part, mask));
}

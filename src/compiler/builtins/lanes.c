#include "compiler/builtins/lanes.h"

LLVMTypeRef lanes_function_type(LLVMValueRef scalar, unsigned lanes)
{
    LLVMTypeRef vector = LLVMVectorType(LLVMTypeOf(LLVMGetParam(scalar, 0)), lanes);
    return LLVMFunctionType(vector, (LLVMTypeRef[]){vector, vector}, LLVMCountParams(scalar),
                            false);
}

/* The `count` lanes from `first` on, of `low` followed by `high`. */
static LLVMValueRef take(struct unit *unit, LLVMValueRef low, LLVMValueRef high, unsigned first,
                         unsigned count)
{
    LLVMValueRef *indices = ARENA_NEW(&unit->arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        indices[i] = ir_int32(unit, first + i);
    return LLVMBuildShuffleVector(unit->builder, low, high, LLVMConstVector(indices, count), "");
}

LLVMValueRef lanes_half(struct unit *unit, LLVMValueRef vector, unsigned side)
{
    unsigned half = LLVMGetVectorSize(LLVMTypeOf(vector)) / 2;
    return take(unit, vector, vector, side * half, half);
}

LLVMValueRef lanes_join(struct unit *unit, const LLVMValueRef halves[2])
{
    return take(unit, halves[0], halves[1], 0, 2 * LLVMGetVectorSize(LLVMTypeOf(halves[0])));
}

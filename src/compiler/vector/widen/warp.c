/* Warp operations. The wave is one warp, so its lanes are already in step. */
#include "common/cpu_services.h"
#include "compiler/ir/primitives.h"
#include "compiler/vector/widen/wave.h"

static LLVMValueRef whole_warp(struct wave *wave, const LLVMValueRef *parts)
{
    return build_concatenation(wave->unit, parts, wave->parts);
}

static LLVMValueRef warp_operand(struct wave *wave, LLVMValueRef call, unsigned index)
{
    LLVMValueRef parts[MOST_PARTS];
    for (unsigned part = 0; part < wave->parts; part++)
        parts[part] = wave_vector(wave, LLVMGetOperand(call, index), part);
    return whole_warp(wave, parts);
}

static LLVMValueRef lane_numbers(struct wave *wave)
{
    LLVMValueRef numbers[CPU_WARP_SIZE];
    for (unsigned lane = 0; lane < CPU_WARP_SIZE; lane++)
        numbers[lane] = ir_int32(wave->unit, lane);
    return LLVMConstVector(numbers, CPU_WARP_SIZE);
}

static LLVMValueRef low_bits(struct wave *wave, LLVMValueRef vector, int from)
{
    LLVMBuilderRef builder = wave->unit->builder;
    LLVMTypeRef type = LLVMTypeOf(vector);
    return LLVMBuildAnd(builder, LLVMBuildLShr(builder, vector, ir_integer(type, from), ""),
                        ir_integer(type, CPU_WARP_SIZE - 1), "");
}

/* As PTX defines shfl. With constant operands, the builder folds all of this. */
static LLVMValueRef source_lanes(struct wave *wave, LLVMValueRef call)
{
    LLVMBuilderRef builder = wave->unit->builder;
    LLVMValueRef own = lane_numbers(wave), control = warp_operand(wave, call, 3);
    LLVMValueRef operand = low_bits(wave, warp_operand(wave, call, 2), 0);
    LLVMValueRef segment = low_bits(wave, control, 8), within = LLVMBuildNot(builder, segment, "");
    LLVMValueRef first = LLVMBuildAnd(builder, own, segment, "");
    LLVMValueRef limit = LLVMBuildOr(
        builder, first, LLVMBuildAnd(builder, low_bits(wave, control, 0), within, ""), "");
    enum primitive primitive = primitive_of(call);
    LLVMValueRef source;
    if (primitive == PRIMITIVE_SHUFFLE_INDEX)
        source = LLVMBuildOr(builder, first, LLVMBuildAnd(builder, operand, within, ""), "");
    else if (primitive == PRIMITIVE_SHUFFLE_XOR)
        source = LLVMBuildXor(builder, own, operand, "");
    else
        source = LLVMBuildBinOp(builder, primitive == PRIMITIVE_SHUFFLE_UP ? LLVMSub : LLVMAdd, own,
                                operand, "");
    LLVMIntPredicate in_range = primitive == PRIMITIVE_SHUFFLE_UP ? LLVMIntSGE : LLVMIntSLE;
    return LLVMBuildSelect(builder, LLVMBuildICmp(builder, in_range, source, limit, ""), source,
                           own, "");
}

static LLVMValueRef if_active(struct wave *wave, LLVMValueRef values)
{
    return LLVMBuildSelect(wave->unit->builder, whole_warp(wave, wave->mask.parts), values,
                           LLVMConstNull(LLVMTypeOf(values)), "");
}

static LLVMValueRef permute_in_registers(struct wave *wave, LLVMValueRef values,
                                         LLVMValueRef sources)
{
    LLVMValueRef arguments[] = {build_slice(wave->unit, values, 0, wave->lanes), sources,
                                build_slice(wave->unit, values, wave->lanes, wave->lanes)};
    return ir_call_intrinsic(wave->unit, "llvm.x86.avx512.vpermi2var.d.512", NULL, 0, arguments, 3);
}

static LLVMValueRef permute_in_memory(struct wave *wave, LLVMValueRef values, LLVMValueRef sources)
{
    struct unit *unit = wave->unit;
    LLVMTypeRef type = LLVMTypeOf(sources);
    LLVMValueRef array = wave_dummy(wave, ir_pointer_type(unit, SPACE_GENERIC));
    build_store(unit, values, array, 4);
    LLVMValueRef pointers =
        LLVMBuildGEP2(unit->builder, ir_scalar_type(type), array, &sources, 1, "");
    LLVMValueRef arguments[] = {pointers, ir_int32(unit, 4),
                                wave_splat(wave, build_truth(unit, true)), LLVMGetPoison(type)};
    return ir_call_intrinsic(unit, "llvm.masked.gather",
                             (LLVMTypeRef[]){type, LLVMTypeOf(pointers)}, 2, arguments, 4);
}

static LLVMValueRef shuffle(struct wave *wave, LLVMValueRef call)
{
    struct unit *unit = wave->unit;
    LLVMValueRef values = if_active(wave, warp_operand(wave, call, 1));
    LLVMValueRef sources = source_lanes(wave, call), parts[MOST_PARTS];
    if (LLVMIsAConstantDataVector(sources) || LLVMIsAConstantAggregateZero(sources))
        return LLVMBuildShuffleVector(unit->builder, values, LLVMGetPoison(LLVMTypeOf(values)),
                                      sources, "");
    sources = low_bits(wave, LLVMBuildFreeze(unit->builder, sources, ""), 0);
    for (unsigned part = 0; part < wave->parts; part++) {
        LLVMValueRef some = build_slice(unit, sources, part * wave->lanes, wave->lanes);
        parts[part] = unit->cpu.vector_bits == 512 ? permute_in_registers(wave, values, some)
                                                   : permute_in_memory(wave, values, some);
    }
    return whole_warp(wave, parts);
}

static LLVMValueRef ballot(struct wave *wave, LLVMValueRef votes)
{
    votes = LLVMBuildFreeze(wave->unit->builder, if_active(wave, votes), "");
    return LLVMBuildBitCast(wave->unit->builder, votes, ir_integer_type(wave->unit, CPU_WARP_SIZE),
                            "");
}

static LLVMValueRef spread(struct wave *wave, LLVMValueRef scalar)
{
    LLVMValueRef part = wave_splat(wave, scalar);
    return build_shuffle(wave->unit, part, NULL, (int[CPU_WARP_SIZE]){0}, CPU_WARP_SIZE);
}

static LLVMValueRef match_any(struct wave *wave, LLVMValueRef call)
{
    struct unit *unit = wave->unit;
    LLVMValueRef values = warp_operand(wave, call, 1), members = warp_operand(wave, call, 0);
    LLVMValueRef result = members;
    for (unsigned lane = 0; lane < CPU_WARP_SIZE; lane++) {
        LLVMValueRef same = LLVMBuildICmp(unit->builder, LLVMIntEQ, values,
                                          spread(wave, build_member(unit, values, lane)), "");
        result = LLVMBuildInsertElement(unit->builder, result, ballot(wave, same),
                                        ir_int32(unit, lane), "");
    }
    return LLVMBuildAnd(unit->builder, result, members, "");
}

static LLVMValueRef warp_result(struct wave *wave, LLVMValueRef call)
{
    switch (primitive_of(call)) {
    case PRIMITIVE_ACTIVE_MASK:
        return spread(wave, ballot(wave, whole_warp(wave, wave->mask.parts)));
    case PRIMITIVE_BALLOT:
        return LLVMBuildAnd(wave->unit->builder,
                            spread(wave, ballot(wave, warp_operand(wave, call, 1))),
                            warp_operand(wave, call, 0), "");
    case PRIMITIVE_MATCH_ANY_32:
    case PRIMITIVE_MATCH_ANY_64: return match_any(wave, call);
    default: return shuffle(wave, call);
    }
}

void widen_warp_operation(struct wave *wave, LLVMValueRef call)
{
    if (primitive_of(call) == PRIMITIVE_WARP_SYNC)
        return;
    LLVMValueRef result = warp_result(wave, call);
    struct widened *widened = wave_define(wave, call);
    if (widened->scalars)
        widened->scalars[0] = build_member(wave->unit, result, 0);
    for (unsigned part = 0; widened->vectors && part < wave->parts; part++)
        widened->vectors[part] = build_slice(wave->unit, result, part * wave->lanes, wave->lanes);
}

#include "compiler/vector/widen/wave.h"

enum { DUMMY_BYTES = 256 };

struct widened *widened_create(struct wave *wave, LLVMValueRef value)
{
    struct arena *arena = &wave->unit->arena;
    struct step x = step_of(wave, value, AXIS_X);
    struct widened *widened = ARENA_NEW(arena, struct widened, 1);
    widened->rows = step_is_uniform(step_of(wave, value, AXIS_Y)) ? 1 : wave->rows;
    if (x.bits >= BITS_OFFSET)
        widened->scalars = ARENA_NEW(arena, LLVMValueRef, widened->rows);
    if (!step_is_exact(x))
        widened->vectors = ARENA_NEW(arena, LLVMValueRef, widened->rows * wave->columns);
    return widened;
}

struct widened *wave_define(struct wave *wave, LLVMValueRef value)
{
    struct widened *widened = widened_create(wave, value);
    map_put(&wave->values, value, widened);
    return widened;
}

LLVMValueRef wave_scalar(struct wave *wave, LLVMValueRef value, unsigned row)
{
    const struct widened *widened = map_get(&wave->values, value);
    if (!widened)
        return value;
    row %= widened->rows;
    if (widened->scalars)
        return widened->scalars[row];
    return LLVMBuildExtractElement(wave->unit->builder, widened->vectors[row * wave->columns],
                                   ir_int32(wave->unit, 0), "");
}

LLVMValueRef wave_ramp(struct wave *wave, LLVMValueRef first, int64_t stride, unsigned column)
{
    if (!stride)
        return wave_splat(wave, first);
    LLVMTypeRef type = ir_is_pointer(first) ? ir_integer_type(wave->unit, 64) : LLVMTypeOf(first);
    LLVMValueRef steps[MOST_LANES];
    for (unsigned lane = 0; lane < wave->lanes; lane++)
        steps[lane] = ir_integer(type, (int64_t)((uint64_t)stride * (column * wave->lanes + lane)));
    LLVMValueRef ramp = LLVMConstVector(steps, wave->lanes);
    if (ir_is_pointer(first))
        return build_offset(wave->unit, first, ramp);
    return LLVMBuildAdd(wave->unit->builder, wave_splat(wave, first), ramp, "");
}

LLVMValueRef wave_vector(struct wave *wave, LLVMValueRef value, unsigned part)
{
    const struct widened *widened = map_get(&wave->values, value);
    if (widened && widened->vectors)
        return widened->vectors[part % (widened->rows * wave->columns)];
    return wave_ramp(wave, wave_scalar(wave, value, part / wave->columns),
                     step_of(wave, value, AXIS_X).stride, part % wave->columns);
}

LLVMValueRef wave_operand(struct wave *wave, LLVMValueRef value, unsigned part)
{
    if (step_is_uniform(step_of(wave, value, AXIS_X)))
        return wave_scalar(wave, value, part / wave->columns);
    return wave_vector(wave, value, part);
}

LLVMTypeRef wave_type(const struct wave *wave, LLVMTypeRef type)
{
    unsigned count = member_count(type);
    switch (LLVMGetTypeKind(type)) {
    case LLVMStructTypeKind: {
        LLVMTypeRef *members = ARENA_NEW(&wave->unit->arena, LLVMTypeRef, count);
        for (unsigned i = 0; i < count; i++)
            members[i] = wave_type(wave, LLVMStructGetTypeAtIndex(type, i));
        return LLVMStructTypeInContext(wave->unit->context, members, count, false);
    }
    case LLVMArrayTypeKind:
    case LLVMVectorTypeKind:
        return LLVMArrayType2(wave_type(wave, LLVMGetElementType(type)), count);
    default: return LLVMVectorType(type, wave->lanes);
    }
}

LLVMValueRef wave_splat(struct wave *wave, LLVMValueRef scalar)
{
    struct unit *unit = wave->unit;
    LLVMTypeRef type = LLVMTypeOf(scalar);
    LLVMValueRef result = LLVMGetPoison(wave_type(wave, type));
    if (is_vector_type(LLVMTypeOf(result))) {
        result = LLVMBuildInsertElement(unit->builder, result, scalar, ir_int32(unit, 0), "");
        return build_shuffle(unit, result, NULL, (int[MOST_LANES]){0}, wave->lanes);
    }
    for (unsigned i = 0; i < member_count(type); i++) {
        LLVMValueRef member = build_member(unit, scalar, i);
        result = LLVMBuildInsertValue(unit->builder, result, wave_splat(wave, member), i, "");
    }
    return result;
}

LLVMValueRef wave_select(struct wave *wave, LLVMValueRef condition, LLVMValueRef a, LLVMValueRef b)
{
    LLVMBuilderRef builder = wave->unit->builder;
    if (is_vector_type(LLVMTypeOf(a)))
        return LLVMBuildSelect(builder, condition, a, b, "");
    LLVMValueRef result = LLVMGetPoison(LLVMTypeOf(a));
    for (unsigned i = 0; i < member_count(LLVMTypeOf(a)); i++) {
        LLVMValueRef member = wave_select(wave, condition, LLVMBuildExtractValue(builder, a, i, ""),
                                          LLVMBuildExtractValue(builder, b, i, ""));
        result = LLVMBuildInsertValue(builder, result, member, i, "");
    }
    return result;
}

static LLVMTypeRef integers_like(struct wave *wave, LLVMTypeRef type)
{
    unsigned bits = LLVMSizeOfTypeInBits(unit_layout(wave->unit), type);
    return wave_type(wave, ir_integer_type(wave->unit, bits));
}

static LLVMValueRef pack(struct wave *wave, LLVMValueRef elements, LLVMTypeRef type)
{
    LLVMBuilderRef builder = wave->unit->builder;
    LLVMTypeRef whole = integers_like(wave, type),
                piece = integers_like(wave, ir_scalar_type(type));
    int64_t bits = LLVMGetIntTypeWidth(ir_scalar_type(piece));
    LLVMValueRef result = LLVMConstNull(whole);
    for (unsigned i = 0; i < member_count(type); i++) {
        /* An element that was never set must not poison its neighbours. */
        LLVMValueRef element =
            LLVMBuildFreeze(builder, LLVMBuildExtractValue(builder, elements, i, ""), "");
        element = LLVMBuildZExtOrBitCast(builder, LLVMBuildBitCast(builder, element, piece, ""),
                                         whole, "");
        result = LLVMBuildOr(builder, result,
                             LLVMBuildShl(builder, element, ir_integer(whole, i * bits), ""), "");
    }
    return result;
}

static LLVMValueRef unpack(struct wave *wave, LLVMValueRef whole, LLVMTypeRef type)
{
    LLVMBuilderRef builder = wave->unit->builder;
    LLVMTypeRef piece = integers_like(wave, ir_scalar_type(type));
    int64_t bits = LLVMGetIntTypeWidth(ir_scalar_type(piece));
    LLVMValueRef result = LLVMGetPoison(wave_type(wave, type));
    for (unsigned i = 0; i < member_count(type); i++) {
        LLVMValueRef element =
            LLVMBuildLShr(builder, whole, ir_integer(LLVMTypeOf(whole), i * bits), "");
        element = LLVMBuildTruncOrBitCast(builder, element, piece, "");
        element = LLVMBuildBitCast(builder, element, wave_type(wave, ir_scalar_type(type)), "");
        result = LLVMBuildInsertValue(builder, result, element, i, "");
    }
    return result;
}

LLVMValueRef wave_bitcast(struct wave *wave, LLVMValueRef value, LLVMTypeRef from, LLVMTypeRef to)
{
    LLVMBuilderRef builder = wave->unit->builder;
    if (from == to)
        return value;
    value = is_vector_type(from) ? pack(wave, value, from)
                                 : LLVMBuildBitCast(builder, value, integers_like(wave, from), "");
    return is_vector_type(to) ? unpack(wave, value, to)
                              : LLVMBuildBitCast(builder, value, wave_type(wave, to), "");
}

LLVMValueRef build_shuffle(struct unit *unit, LLVMValueRef a, LLVMValueRef b, const int *lanes,
                           unsigned count)
{
    LLVMValueRef *indices = ARENA_NEW(&unit->arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        indices[i] =
            lanes[i] < 0 ? LLVMGetPoison(ir_integer_type(unit, 32)) : ir_int32(unit, lanes[i]);
    return LLVMBuildShuffleVector(unit->builder, a, b ? b : LLVMGetPoison(LLVMTypeOf(a)),
                                  LLVMConstVector(indices, count), "");
}

LLVMValueRef mask_bits(struct wave *wave, LLVMValueRef part)
{
    return LLVMBuildBitCast(wave->unit->builder, part, ir_integer_type(wave->unit, wave->lanes),
                            "");
}

LLVMValueRef mask_any(struct wave *wave, const LLVMValueRef *parts, unsigned count)
{
    LLVMValueRef any = parts[0];
    for (unsigned i = 1; i < count; i++)
        any = LLVMBuildOr(wave->unit->builder, any, parts[i], "");
    return build_compare_constant(wave->unit, LLVMIntNE, mask_bits(wave, any), 0);
}

LLVMValueRef mask_all(struct wave *wave, const LLVMValueRef *parts, unsigned count)
{
    LLVMValueRef all = parts[0];
    for (unsigned i = 1; i < count; i++)
        all = LLVMBuildAnd(wave->unit->builder, all, parts[i], "");
    return build_compare_constant(wave->unit, LLVMIntEQ, mask_bits(wave, all), -1);
}

LLVMValueRef mask_and(struct wave *wave, LLVMValueRef part, LLVMValueRef condition)
{
    /* With `and`, the poison of an inactive lane would spread to the mask. */
    LLVMValueRef result =
        LLVMBuildSelect(wave->unit->builder, part, condition, LLVMConstNull(LLVMTypeOf(part)), "");
    /* Only a full mask may be a constant. */
    return LLVMIsConstant(result) ? LLVMBuildFreeze(wave->unit->builder, result, "") : result;
}

LLVMValueRef wave_mask(struct wave *wave, unsigned part, unsigned rows)
{
    LLVMValueRef mask = wave->mask.parts[part];
    for (unsigned row = rows; row < wave->rows; row++)
        mask = LLVMBuildOr(wave->unit->builder, mask, wave->mask.parts[row * wave->columns + part],
                           "");
    return mask;
}

LLVMValueRef wave_unless_idle(struct wave *wave, unsigned row, LLVMValueRef value,
                              LLVMValueRef harmless)
{
    const LLVMValueRef *parts = &wave->mask.parts[row * wave->columns];
    if (mask_is_full(parts[0]))
        return value;
    return LLVMBuildSelect(wave->unit->builder, mask_any(wave, parts, wave->columns), value,
                           harmless, "");
}

LLVMValueRef wave_dummy(struct wave *wave, LLVMTypeRef pointer_type)
{
    struct unit *unit = wave->unit;
    if (!wave->dummy) {
        wave->dummy = build_variable(unit, LLVMArrayType2(ir_integer_type(unit, 8), DUMMY_BYTES));
        LLVMSetAlignment(wave->dummy, 16);
    }
    return LLVMBuildPointerCast(unit->builder, wave->dummy, pointer_type, "");
}

LLVMValueRef build_slice(struct unit *unit, LLVMValueRef vector, unsigned first, unsigned count)
{
    int *lanes = ARENA_NEW(&unit->arena, int, count);
    for (unsigned i = 0; i < count; i++)
        lanes[i] = (int)(first + i);
    return build_shuffle(unit, vector, NULL, lanes, count);
}

LLVMValueRef build_concatenation(struct unit *unit, const LLVMValueRef *vectors, unsigned count)
{
    if (count == 1)
        return vectors[0];
    unsigned length = count * LLVMGetVectorSize(LLVMTypeOf(vectors[0]));
    int *lanes = ARENA_NEW(&unit->arena, int, length);
    for (unsigned i = 0; i < length; i++)
        lanes[i] = (int)i;
    LLVMValueRef low = build_concatenation(unit, vectors, count / 2);
    return build_shuffle(unit, low, build_concatenation(unit, vectors + count / 2, count / 2),
                         lanes, length);
}

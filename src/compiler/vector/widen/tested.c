/* Technique: where addresses are only likely to be uniform, linear, or linear with the lane numbers
 * xored, test whether they are, and gather only if not. Always legal, as the test is of the
 * addresses themselves. */
#include "compiler/vector/widen/access.h"

/* Lane n takes lane n ^ `pattern`, one bit of it at a time. */
static LLVMValueRef swap_lanes(struct wave *wave, LLVMValueRef vector, LLVMValueRef pattern)
{
    struct unit *unit = wave->unit;
    for (unsigned bit = 1; pattern && bit < wave->lanes; bit *= 2) {
        int partners[MOST_LANES];
        for (unsigned lane = 0; lane < wave->lanes; lane++)
            partners[lane] = (int)(lane ^ bit);
        LLVMValueRef wanted =
            LLVMBuildAnd(unit->builder, wave_splat(wave, pattern),
                         ir_integer(wave_type(wave, LLVMTypeOf(pattern)), bit), "");
        vector = wave_select(wave, build_compare_constant(unit, LLVMIntNE, wanted, 0),
                             build_shuffle(unit, vector, NULL, partners, wave->lanes), vector);
    }
    return vector;
}

static LLVMValueRef swap_mask(struct wave *wave, LLVMValueRef mask, LLVMValueRef pattern)
{
    if (!pattern || mask_is_full(mask))
        return mask;
    LLVMValueRef words =
        LLVMBuildSExt(wave->unit->builder, mask, wave_type(wave, LLVMTypeOf(pattern)), "");
    return build_compare_constant(wave->unit, LLVMIntSLT, swap_lanes(wave, words, pattern), 0);
}

static void swap_data(struct access *access, LLVMValueRef pattern)
{
    for (unsigned i = 0; i < access->layout.count; i++)
        access->data[i] = swap_lanes(access->wave, access->data[i], pattern);
}

static void load_once(struct access *access, LLVMValueRef address)
{
    struct unit *unit = access->wave->unit;
    for (unsigned i = 0; i < access->layout.count; i++) {
        LLVMValueRef element = build_load(
            unit, access->layout.element,
            ir_offset(unit, address, i * access->layout.element_bytes), access->alignment);
        access->data[i] = wave_splat(access->wave, copy_scopes(unit, element, access->source));
    }
}

static LLVMValueRef pattern_of(const struct access *access)
{
    struct wave *wave = access->wave;
    LLVMValueRef swizzle = shape_of(wave->divergence, access->pointer)->swizzle;
    if (!swizzle)
        return NULL;
    LLVMValueRef pattern = LLVMBuildIntCast2(wave->unit->builder, wave_scalar(wave, swizzle, 0),
                                             ir_integer_type(wave->unit, 32), false, "");
    pattern = LLVMBuildFreeze(wave->unit->builder, pattern, "");
    return LLVMBuildAnd(wave->unit->builder, pattern, ir_int32(wave->unit, wave->lanes - 1), "");
}

/* Whether the guess holds. If it does, the lowest-numbered lane is at `start` after swapping. */
static LLVMValueRef test_guess(const struct access *access, int64_t stride, LLVMValueRef pattern,
                               LLVMValueRef *start)
{
    struct wave *wave = access->wave;
    struct unit *unit = wave->unit;
    LLVMBuilderRef builder = unit->builder;
    struct addresses addresses = addresses_of(access);
    LLVMValueRef numbers = addresses.offsets;
    if (!addresses.base)
        numbers =
            LLVMBuildPtrToInt(builder, numbers, wave_type(wave, ir_integer_type(unit, 64)), "");
    numbers = LLVMBuildFreeze(builder, numbers, "");

    LLVMValueRef places = wave_ramp(wave, ir_int32(unit, 0), 1, 0);
    if (pattern)
        places = LLVMBuildXor(builder, places, wave_splat(wave, pattern), "");
    places = LLVMBuildZExtOrBitCast(builder, places, LLVMTypeOf(numbers), "");
    LLVMValueRef starts =
        LLVMBuildSub(builder, numbers, build_times_constant(unit, places, stride), "");
    LLVMValueRef first = build_member(unit, starts, 0);
    *start = addresses.base ? build_offset(unit, addresses.base, first)
                            : LLVMBuildIntToPtr(builder, first, LLVMTypeOf(access->pointer), "");

    LLVMValueRef differs = mask_and(
        wave, access->mask, LLVMBuildICmp(builder, LLVMIntNE, starts, wave_splat(wave, first), ""));
    LLVMValueRef holds = LLVMBuildNot(builder, mask_any(wave, &differs, 1), "");
    if (!stride)
        return LLVMBuildAnd(builder, holds, build_member(unit, access->mask, 0), "");
    if (!masks_are_cheap(unit, access->layout))
        return LLVMBuildAnd(builder, holds, mask_all(wave, &access->mask, 1), "");
    return holds;
}

void move_tested(struct access *access)
{
    struct wave *wave = access->wave;
    int64_t stride = step_of(wave, access->pointer, AXIS_X).stride;
    LLVMValueRef pattern = pattern_of(access), start;
    struct access_choice choice = {
        .choice = choice_begin(wave->unit, test_guess(access, stride, pattern, &start))};
    struct access original = *access;
    if (!stride) {
        load_once(access, start);
    } else {
        access->mask = masks_are_cheap(wave->unit, access->layout)
                           ? swap_mask(wave, access->mask, pattern)
                           : LLVMConstAllOnes(LLVMTypeOf(access->mask));
        if (access->is_store)
            swap_data(access, pattern);
        move_linear(access, start, stride);
        if (!access->is_store)
            swap_data(access, pattern);
    }
    access_choice_else(access, &choice);
    *access = original;
    move_scattered(access);
    access_choice_end(access, &choice);
}

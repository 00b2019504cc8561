/* Addresses as 32-bit offsets into their object.
 *
 * Every valid address in an object of under 2 GiB is its start plus a signed 32-bit offset, so the
 * whole computation can be done in 32 bits, where wrapping does no harm. That halves a gather's
 * indices, and places the active lanes rightly even if the first lane's index has wrapped. */
#include "compiler/vector/widen/access.h"

static bool is_derived(LLVMValueRef pointer)
{
    return LLVMIsAGetElementPtrInst(pointer) || LLVMIsAAddrSpaceCastInst(pointer);
}

static LLVMValueRef root_of(LLVMValueRef pointer)
{
    while (is_derived(pointer))
        pointer = LLVMGetOperand(pointer, 0);
    return pointer;
}

static bool has_offset_form(const struct divergence *divergence, LLVMValueRef pointer)
{
    const struct shape *root = shape_of(divergence, root_of(pointer));
    return root->bounded && step_is_uniform(root->along[AXIS_X]);
}

bool address_step_is_sure(const struct divergence *divergence, LLVMValueRef pointer, int axis)
{
    struct step step = shape_of(divergence, pointer)->along[axis];
    return step_is_exact(step) ||
           (step.bits >= BITS_OFFSET && has_offset_form(divergence, pointer));
}

static LLVMValueRef base_of(const struct access *access)
{
    struct wave *wave = access->wave;
    LLVMValueRef root = wave_scalar(wave, root_of(access->pointer), access->part / wave->columns);
    return LLVMBuildPointerCast(wave->unit->builder, root, LLVMTypeOf(access->pointer), "");
}

static LLVMValueRef add_term(struct wave *wave, LLVMValueRef sum, LLVMValueRef index, int64_t scale)
{
    LLVMBuilderRef builder = wave->unit->builder;
    index = LLVMBuildIntCast2(builder, index, LLVMTypeOf(sum), true, "");
    return LLVMBuildAdd(builder, sum, build_times_constant(wave->unit, index, (int32_t)scale), "");
}

static LLVMValueRef offset_of(const struct access *access, bool first_lane_only)
{
    struct wave *wave = access->wave;
    LLVMValueRef scalar = ir_int32(wave->unit, 0), vector = wave_splat(wave, scalar);
    for (LLVMValueRef step = access->pointer; is_derived(step); step = LLVMGetOperand(step, 0)) {
        if (!LLVMIsAGetElementPtrInst(step))
            continue;
        const struct address_term *terms = address_terms(wave->unit, step);
        for (int i = 1; i < LLVMGetNumOperands(step); i++) {
            LLVMValueRef index = LLVMGetOperand(step, i);
            scalar = build_add_constant(wave->unit, scalar, (int32_t)terms[i].offset);
            if (first_lane_only || step_is_uniform(step_of(wave, index, AXIS_X)))
                scalar =
                    add_term(wave, scalar, wave_scalar(wave, index, access->part / wave->columns),
                             terms[i].scale);
            else
                vector =
                    add_term(wave, vector, wave_vector(wave, index, access->part), terms[i].scale);
        }
    }
    return first_lane_only
               ? scalar
               : LLVMBuildAdd(wave->unit->builder, vector, wave_splat(wave, scalar), "");
}

struct addresses addresses_of(const struct access *access)
{
    if (!has_offset_form(access->wave->divergence, access->pointer))
        return (struct addresses){NULL, wave_vector(access->wave, access->pointer, access->part)};
    LLVMValueRef base = base_of(access);
    return (struct addresses){base, offset_of(access, false)};
}

LLVMValueRef addresses_as_vector(struct wave *wave, struct addresses addresses)
{
    return addresses.base ? build_offset(wave->unit, addresses.base, addresses.offsets)
                          : addresses.offsets;
}

void addresses_by_lane(const struct access *access, LLVMValueRef *pointers)
{
    struct wave *wave = access->wave;
    struct addresses addresses = addresses_of(access);
    if (!mask_is_full(access->mask)) {
        LLVMValueRef dummy = wave_splat(wave, wave_dummy(wave, LLVMTypeOf(access->pointer)));
        addresses = (struct addresses){
            NULL, wave_select(wave, access->mask, addresses_as_vector(wave, addresses), dummy)};
    }
    for (unsigned lane = 0; lane < wave->lanes; lane++) {
        LLVMValueRef offset = build_member(wave->unit, addresses.offsets, lane);
        pointers[lane] = addresses_as_vector(wave, (struct addresses){addresses.base, offset});
    }
}

LLVMValueRef address_of_first_lane(const struct access *access)
{
    struct wave *wave = access->wave;
    struct step step = step_of(wave, access->pointer, AXIS_X);
    LLVMValueRef row_start;
    if (step_is_exact(step) || mask_is_full(wave->mask.parts[0])) {
        row_start = wave_scalar(wave, access->pointer, access->part / wave->columns);
    } else {
        LLVMValueRef base = base_of(access);
        row_start = build_offset(wave->unit, base, offset_of(access, true));
    }
    int64_t along = step.stride * (access->part % wave->columns) * wave->lanes;
    return build_offset(wave->unit, row_start, ir_int64(wave->unit, along));
}

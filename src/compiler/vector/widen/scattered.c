/* Gathers and scatters: an address for each lane. */
#include "compiler/vector/widen/access.h"

/* AVX2 has a gather too, but on Zen 5 it takes up to twice as long as separate loads. */
static bool has_instruction(const struct access *access)
{
    return access->wave->unit->cpu.vector_bits == 512 && access->layout.element_bytes >= 4;
}

static void move_with_instruction(struct access *access)
{
    struct wave *wave = access->wave;
    struct unit *unit = wave->unit;
    LLVMTypeRef type = wave_type(wave, access->layout.element);
    struct addresses addresses = addresses_of(access);
    LLVMValueRef alignment = ir_int32(unit, access->alignment);
    for (unsigned i = 0; i < access->layout.count; i++) {
        struct addresses element = addresses;
        LLVMValueRef *moved = addresses.base ? &element.base : &element.offsets;
        *moved = build_offset(unit, *moved, ir_int64(unit, i * access->layout.element_bytes));
        LLVMValueRef pointers = addresses_as_vector(wave, element), call;
        LLVMTypeRef overloads[] = {type, LLVMTypeOf(pointers)};
        if (access->is_store)
            call = ir_call_intrinsic(
                unit, "llvm.masked.scatter", overloads, 2,
                (LLVMValueRef[]){access->data[i], pointers, alignment, access->mask}, 4);
        else
            call = access->data[i] = ir_call_intrinsic(
                unit, "llvm.masked.gather", overloads, 2,
                (LLVMValueRef[]){pointers, alignment, access->mask, LLVMConstNull(type)}, 4);
        copy_scopes(unit, call, access->source);
    }
}

static void move_lane_by_lane(struct access *access)
{
    struct wave *wave = access->wave;
    struct unit *unit = wave->unit;
    LLVMValueRef pointers[MOST_LANES];
    addresses_by_lane(access, pointers);
    for (unsigned i = 0; i < access->layout.count; i++) {
        if (!access->is_store)
            access->data[i] = LLVMGetPoison(wave_type(wave, access->layout.element));
        for (unsigned lane = 0; lane < wave->lanes; lane++) {
            LLVMValueRef address =
                             ir_offset(unit, pointers[lane], i * access->layout.element_bytes),
                         moved;
            if (access->is_store) {
                moved = build_store(unit, build_member(unit, access->data[i], lane), address,
                                    access->alignment);
            } else {
                moved = build_load(unit, access->layout.element, address, access->alignment);
                access->data[i] = LLVMBuildInsertElement(unit->builder, access->data[i], moved,
                                                         ir_int32(unit, lane), "");
            }
            copy_scopes(unit, moved, access->source);
        }
    }
}

void move_scattered(struct access *access)
{
    if (access->layout.count > 1 && is_power_of_two(access->layout.count))
        move_transposed(access);
    else if (has_instruction(access))
        move_with_instruction(access);
    else
        move_lane_by_lane(access);
}

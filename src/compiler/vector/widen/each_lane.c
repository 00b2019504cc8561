/* The last resort for any instruction: a copy of it for each active lane. */
#include "compiler/ir/clone.h"
#include "compiler/vector/widen/access.h"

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

/* An operand, ready to have any lane taken from it. */
struct lanes {
    LLVMValueRef value;
    LLVMValueRef array; /* if set, it holds the lanes: a load is cheaper than an extraction */
    LLVMValueRef base;  /* if set, the lanes are offsets from it */
};

static struct lanes prepare_operand(struct wave *wave, LLVMValueRef operand, unsigned part,
                                    bool is_address)
{
    struct unit *unit = wave->unit;
    LLVMTypeRef type = LLVMTypeOf(operand);
    struct lanes lanes = {.value = wave_operand(wave, operand, part)};
    if (LLVMTypeOf(lanes.value) == type || member_count(type) ||
        LLVMSizeOfTypeInBits(unit_layout(unit), type) !=
            8 * LLVMABISizeOfType(unit_layout(unit), type))
        return lanes;
    if (is_address) {
        struct addresses addresses =
            addresses_of(&(struct access){.wave = wave, .pointer = operand, .part = part});
        lanes = (struct lanes){.value = addresses.offsets, .base = addresses.base};
    }
    lanes.array = build_variable(unit, LLVMTypeOf(lanes.value));
    /* Volatile, or LLVM would go back to extracting. */
    LLVMSetVolatile(LLVMBuildStore(unit->builder, lanes.value, lanes.array), true);
    return lanes;
}

static LLVMValueRef take_lane(struct wave *wave, const struct lanes *lanes, LLVMTypeRef type,
                              LLVMValueRef lane)
{
    struct unit *unit = wave->unit;
    if (LLVMTypeOf(lanes->value) == type)
        return lanes->value;
    if (!lanes->array)
        return extract_lane(wave, lanes->value, type, lane);
    LLVMTypeRef element = ir_scalar_type(LLVMTypeOf(lanes->value));
    LLVMValueRef load =
        LLVMBuildLoad2(unit->builder, element,
                       LLVMBuildGEP2(unit->builder, element, lanes->array, &lane, 1, ""), "");
    LLVMSetVolatile(load, true);
    return lanes->base ? build_offset(unit, lanes->base, load) : load;
}

/* Returns `results` with the lane's put in; NULL if the instruction has none. */
static LLVMValueRef run_lane(struct wave *wave, LLVMValueRef instruction,
                             const struct lanes *operands, LLVMValueRef lane, LLVMValueRef results)
{
    int count = LLVMGetNumOperands(instruction);
    LLVMValueRef *scalars = ARENA_NEW(&wave->unit->arena, LLVMValueRef, count);
    for (int i = 0; i < count; i++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(instruction, i));
        scalars[i] = take_lane(wave, &operands[i], type, lane);
    }
    LLVMValueRef copy = clone_instruction(wave->unit, instruction);
    for (int i = 0; i < count; i++)
        LLVMSetOperand(copy, i, scalars[i]);
    return results ? insert_lane(wave, results, copy, lane) : NULL;
}

static LLVMValueRef run_active_lanes(struct wave *wave, LLVMValueRef instruction,
                                     const struct lanes *operands, LLVMValueRef mask,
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

static LLVMValueRef run_all_lanes(struct wave *wave, LLVMValueRef instruction,
                                  const struct lanes *operands, LLVMValueRef results)
{
    for (unsigned lane = 0; lane < wave->lanes; lane++)
        results = run_lane(wave, instruction, operands, ir_int32(wave->unit, lane), results);
    return results;
}

LLVMValueRef widen_each_lane(struct wave *wave, LLVMValueRef instruction, unsigned part,
                             LLVMValueRef mask)
{
    struct unit *unit = wave->unit;
    int count = LLVMGetNumOperands(instruction);
    struct lanes *operands = ARENA_NEW(&unit->arena, struct lanes, count);
    for (int i = 0; i < count; i++)
        operands[i] =
            prepare_operand(wave, LLVMGetOperand(instruction, i), part,
                            LLVMGetOperand(instruction, i) == ir_accessed_pointer(instruction));
    LLVMTypeRef type = LLVMTypeOf(instruction);
    LLVMValueRef results =
        LLVMGetTypeKind(type) == LLVMVoidTypeKind ? NULL : LLVMGetPoison(wave_type(wave, type));
    /* Only an atomic that will become a plain update is so quick that the loop around it shows. */
    if (!LLVMIsAAtomicRMWInst(instruction) || !LLVMIsAtomicSingleThread(instruction))
        return run_active_lanes(wave, instruction, operands, mask, results);
    struct choice choice = choice_begin(unit, mask_all(wave, &mask, 1));
    choice_else(unit, &choice, run_all_lanes(wave, instruction, operands, results));
    return choice_end(unit, &choice, run_active_lanes(wave, instruction, operands, mask, results));
}

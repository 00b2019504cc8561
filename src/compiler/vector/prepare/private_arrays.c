/* Private arrays live in scratch memory, which has a column for each work-item.
 *
 * Where every access is plain to see, an array is interleaved: element n of all the work-items lies
 * in row n, so that the same index in every lane is one vector access. An array whose address goes
 * anywhere else stays in one piece. */
#include "compiler/vector/build.h"
#include "compiler/vector/item.h"
#include "compiler/vector/prepare/prepare.h"

struct array {
    struct value_list accesses;
    uint64_t element_bytes; /* divides the size and alignment of every access */
};

static bool note_access(struct unit *unit, struct array *array, LLVMValueRef access)
{
    LLVMTypeRef type = accessed_type(access), element = ir_scalar_type(type);
    LLVMTypeKind kind = LLVMGetTypeKind(element);
    if (kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind ||
        LLVMSizeOfTypeInBits(unit_layout(unit), element) % 8 ||
        (kind == LLVMPointerTypeKind && is_vector_type(type)))
        return false;
    uint64_t sizes = array->element_bytes | size_of_type(unit, element) | LLVMGetAlignment(access);
    array->element_bytes = sizes & -sizes;
    ARENA_PUSH(&unit->arena, array->accesses.items, array->accesses.count, access);
    return true;
}

static bool find_accesses(struct unit *unit, struct array *array, LLVMValueRef pointer)
{
    FOR_EACH_USE (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        bool is_access =
            LLVMIsALoadInst(user) || (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != pointer);
        if (LLVMIsAGetElementPtrInst(user) ? !find_accesses(unit, array, user)
                                           : !is_access || !note_access(unit, array, user))
            return false;
    }
    return true;
}

static LLVMValueRef offset_in_array(struct unit *unit, LLVMValueRef pointer)
{
    if (!LLVMIsAGetElementPtrInst(pointer))
        return ir_int64(unit, 0);
    LLVMValueRef offset = offset_in_array(unit, LLVMGetOperand(pointer, 0));
    const struct address_term *terms = address_terms(unit, pointer);
    for (int i = 1; i < LLVMGetNumOperands(pointer); i++) {
        LLVMValueRef index = LLVMBuildIntCast2(unit->builder, LLVMGetOperand(pointer, i),
                                               LLVMTypeOf(offset), true, "");
        LLVMValueRef term = build_times_constant(unit, index, terms[i].scale);
        offset = LLVMBuildAdd(unit->builder, offset,
                              build_add_constant(unit, term, terms[i].offset), "");
    }
    return offset;
}

static LLVMValueRef reinterpret(struct unit *unit, LLVMValueRef value, LLVMTypeRef type)
{
    LLVMTypeRef address = ir_integer_type(unit, 64);
    if (ir_is_pointer(value))
        value = LLVMBuildPtrToInt(unit->builder, value, address, "");
    if (LLVMGetTypeKind(type) != LLVMPointerTypeKind)
        return LLVMBuildBitCast(unit->builder, value, type, "");
    return LLVMBuildIntToPtr(unit->builder, LLVMBuildBitCast(unit->builder, value, address, ""),
                             type, "");
}

static void interleave_access(struct unit *unit, LLVMValueRef access, LLVMValueRef column,
                              uint64_t element_bytes)
{
    LLVMBuilderRef builder = ir_before(unit, access);
    LLVMValueRef pitch = LLVMGetParam(ir_function_of(access), ITEM_PITCH);
    LLVMValueRef offset = offset_in_array(unit, ir_accessed_pointer(access));
    LLVMTypeRef type = accessed_type(access), element = ir_integer_type(unit, 8 * element_bytes);
    LLVMTypeRef pieces_type = LLVMVectorType(element, size_of_type(unit, type) / element_bytes);
    bool is_load = LLVMIsALoadInst(access);
    LLVMValueRef pieces = is_load ? LLVMGetPoison(pieces_type)
                                  : reinterpret(unit, LLVMGetOperand(access, 0), pieces_type);
    for (unsigned i = 0; i < LLVMGetVectorSize(pieces_type); i++) {
        LLVMValueRef row = build_add_constant(unit, offset, (int64_t)(i * element_bytes));
        LLVMValueRef address = build_offset(unit, column, LLVMBuildMul(builder, row, pitch, ""));
        LLVMValueRef index = ir_int32(unit, i);
        if (is_load)
            pieces = LLVMBuildInsertElement(
                builder, pieces, build_load(unit, element, address, element_bytes), index, "");
        else
            build_store(unit, LLVMBuildExtractElement(builder, pieces, index, ""), address,
                        element_bytes);
    }
    if (is_load)
        LLVMReplaceAllUsesWith(access, reinterpret(unit, pieces, type));
    LLVMInstructionEraseFromParent(access);
}

static LLVMValueRef column_start(struct unit *unit, LLVMValueRef item, uint64_t scratch_offset,
                                 uint64_t first_row, uint64_t column_bytes)
{
    LLVMValueRef rows =
        build_times_constant(unit, LLVMGetParam(item, ITEM_PITCH), (int64_t)first_row);
    LLVMValueRef start = build_offset(unit, LLVMGetParam(item, ITEM_SCRATCH),
                                      build_add_constant(unit, rows, (int64_t)scratch_offset));
    return build_offset(
        unit, start,
        build_times_constant(unit, LLVMGetParam(item, ITEM_INDEX), (int64_t)column_bytes));
}

uint64_t place_private_arrays(struct unit *unit, LLVMValueRef item, uint64_t scratch_offset)
{
    struct value_list allocas = {0};
    FOR_EACH_INSTRUCTION (instruction, item) {
        if (LLVMIsAAllocaInst(instruction))
            ARENA_PUSH(&unit->arena, allocas.items, allocas.count, instruction);
    }
    uint64_t bytes = 0;
    for (size_t i = 0; i < allocas.count; i++) {
        LLVMValueRef alloca = allocas.items[i];
        uint64_t alignment = LLVMGetAlignment(alloca);
        uint64_t size = LLVMABISizeOfType(unit_layout(unit), LLVMGetAllocatedType(alloca)) *
                        LLVMConstIntGetZExtValue(LLVMGetOperand(alloca, 0));
        size = round_up(size, alignment);
        struct array array = {.element_bytes = 8};
        bool interleaved = find_accesses(unit, &array, alloca);
        bytes = round_up(bytes, alignment > 8 ? alignment : 8);
        ir_before(unit, alloca);
        LLVMValueRef column = column_start(unit, item, scratch_offset, bytes,
                                           interleaved ? array.element_bytes : size);
        for (size_t a = 0; interleaved && a < array.accesses.count; a++)
            interleave_access(unit, array.accesses.items[a], column, array.element_bytes);
        ir_replace(alloca, column);
        bytes += size;
    }
    return bytes;
}

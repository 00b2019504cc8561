#include "compiler/vector/build.h"
#include "compiler/vector/prepare/prepare.h"

enum { MOST_UNROLLED_PIECES = 32 };

static bool is_only_information(LLVMValueRef callee)
{
    return ir_name_starts(callee, "llvm.lifetime.") || ir_name_starts(callee, "llvm.assume") ||
           ir_name_starts(callee, "llvm.experimental.noalias.") ||
           ir_name_starts(callee, "llvm.prefetch") || ir_name_starts(callee, "llvm.donothing");
}

static uint64_t alignment_of_argument(LLVMValueRef call, unsigned argument)
{
    LLVMAttributeRef alignment = ir_get_attribute(call, argument + 1, "align");
    return alignment ? LLVMGetEnumAttributeValue(alignment) : 1;
}

/* Words rather than anything wider, because most structs and arrays are made of them. */
static unsigned piece_size(LLVMValueRef call)
{
    LLVMValueRef length = LLVMGetOperand(call, 2);
    if (!LLVMIsAConstantInt(length))
        return 1;
    uint64_t sizes = 8 | LLVMConstIntGetZExtValue(length) | alignment_of_argument(call, 0);
    if (ir_is_pointer(LLVMGetOperand(call, 1)))
        sizes |= alignment_of_argument(call, 1);
    return sizes & -sizes;
}

static LLVMValueRef read_piece(struct unit *unit, LLVMValueRef call, LLVMValueRef offset,
                               unsigned size)
{
    LLVMTypeRef type = ir_integer_type(unit, 8 * size);
    LLVMValueRef source = LLVMGetOperand(call, 1);
    if (ir_is_pointer(source))
        return copy_scopes(unit, build_load(unit, type, build_offset(unit, source, offset), size),
                           call);
    LLVMValueRef byte = LLVMBuildZExtOrBitCast(unit->builder, source, type, "");
    return build_times_constant(unit, byte, (int64_t)(UINT64_MAX / 255 >> (64 - 8 * size)));
}

static void write_piece(struct unit *unit, LLVMValueRef call, LLVMValueRef offset,
                        LLVMValueRef piece)
{
    LLVMValueRef target = build_offset(unit, LLVMGetOperand(call, 0), offset);
    copy_scopes(unit, build_store(unit, piece, target, size_of_type(unit, LLVMTypeOf(piece))),
                call);
}

/* Reading everything first makes this right for memmove too. */
static void expand_in_line(struct unit *unit, LLVMValueRef call, unsigned count, unsigned size)
{
    LLVMValueRef pieces[MOST_UNROLLED_PIECES];
    ir_before(unit, call);
    for (unsigned i = 0; i < count; i++)
        pieces[i] = read_piece(unit, call, ir_int64(unit, i * size), size);
    for (unsigned i = 0; i < count; i++)
        write_piece(unit, call, ir_int64(unit, i * size), pieces[i]);
}

static void expand_as_loop(struct unit *unit, LLVMValueRef call, unsigned size)
{
    ir_at_end(unit, ir_split_before(unit, call));
    LLVMBasicBlockRef after = LLVMGetInstructionParent(call);
    LLVMValueRef length = LLVMGetOperand(call, 2);
    build_require(unit, build_compare_constant(unit, LLVMIntNE, length, 0), after);
    LLVMValueRef offset = counted_loop_begin(unit, ir_integer(LLVMTypeOf(length), 0));
    write_piece(unit, call, offset, read_piece(unit, call, offset, size));
    counted_loop_end(unit, offset, ir_integer(LLVMTypeOf(length), size), length);
    LLVMBuildBr(unit->builder, after);
}

static bool expand(struct unit *unit, LLVMValueRef call, bool may_overlap)
{
    LLVMValueRef length = LLVMGetOperand(call, 2);
    unsigned size = piece_size(call);
    uint64_t count =
        LLVMIsAConstantInt(length) ? LLVMConstIntGetZExtValue(length) / size : UINT64_MAX;
    if (count <= MOST_UNROLLED_PIECES)
        expand_in_line(unit, call, count, size);
    else if (!may_overlap)
        expand_as_loop(unit, call, size);
    return count <= MOST_UNROLLED_PIECES || !may_overlap;
}

void expand_transfers(struct unit *unit, LLVMValueRef item)
{
    FOR_EACH_INSTRUCTION (call, item) {
        LLVMValueRef callee = ir_callee(call);
        if (!callee)
            continue;
        bool is_move = ir_name_starts(callee, "llvm.memmove");
        bool is_transfer = is_move || ir_name_starts(callee, "llvm.memcpy") ||
                           ir_name_starts(callee, "llvm.memset");
        if (is_only_information(callee) || (is_transfer && expand(unit, call, is_move)))
            LLVMInstructionEraseFromParent(call);
    }
}

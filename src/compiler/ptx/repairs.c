/* Ways round faults of LLVM 19's PTX writer and of NVIDIA's assembler. They come after the
 * optimizer, which could otherwise bring the faults back. */
#include "compiler/ptx/ptx.h"

#include <string.h>

static bool is_vector_of(LLVMTypeRef type, unsigned lanes)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind && LLVMGetVectorSize(type) == lanes;
}

/* The same layout, with a fourth lane in each vector of three. */
static LLVMTypeRef padded_type(struct unit *unit, LLVMTypeRef type)
{
    if (is_vector_of(type, 3))
        return LLVMVectorType(LLVMGetElementType(type), 4);
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        return LLVMArrayType2(padded_type(unit, LLVMGetElementType(type)),
                              LLVMGetArrayLength2(type));
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
        return type;
    unsigned count = LLVMCountStructElementTypes(type);
    LLVMTypeRef *members = ARENA_NEW(&unit->arena, LLVMTypeRef, count);
    bool changed = false;
    for (unsigned i = 0; i < count; i++) {
        members[i] = padded_type(unit, LLVMStructGetTypeAtIndex(type, i));
        changed |= members[i] != LLVMStructGetTypeAtIndex(type, i);
    }
    return changed
               ? LLVMStructTypeInContext(unit->context, members, count, LLVMIsPackedStruct(type))
               : type;
}

static LLVMValueRef padded_constant(struct unit *unit, LLVMValueRef constant, LLVMTypeRef type)
{
    if (LLVMTypeOf(constant) == type)
        return constant;
    if (LLVMIsNull(constant) || LLVMIsUndef(constant))
        return LLVMConstNull(type);
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    unsigned count = kind == LLVMVectorTypeKind ? 4 : LLVMGetNumOperands(constant);
    LLVMValueRef *parts = ARENA_NEW(&unit->arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++) {
        LLVMTypeRef part = kind == LLVMStructTypeKind ? LLVMStructGetTypeAtIndex(type, i)
                                                      : LLVMGetElementType(type);
        LLVMValueRef old = LLVMGetAggregateElement(constant, i);
        parts[i] = old ? padded_constant(unit, old, part) : LLVMConstNull(part);
    }
    return kind == LLVMVectorTypeKind  ? LLVMConstVector(parts, count)
           : kind == LLVMArrayTypeKind ? LLVMConstArray2(LLVMGetElementType(type), parts, count)
                                       : LLVMConstNamedStruct(type, parts, count);
}

/* LLVM leaves out the padding of a vector of three, which shifts the rest of an initializer. */
static void pad_initializer(struct unit *unit, LLVMValueRef global)
{
    LLVMTypeRef type = padded_type(unit, LLVMGlobalGetValueType(global));
    LLVMValueRef value = LLVMGetInitializer(global);
    if (!value || LLVMIsUndef(value) || type == LLVMTypeOf(value))
        return;
    LLVMValueRef padded = LLVMAddGlobalInAddressSpace(
        unit->module, type, "", LLVMGetPointerAddressSpace(LLVMTypeOf(global)));
    LLVMSetInitializer(padded, padded_constant(unit, value, type));
    LLVMSetLinkage(padded, LLVMGetLinkage(global));
    LLVMSetAlignment(padded, LLVMGetAlignment(global));
    LLVMSetGlobalConstant(padded, LLVMIsGlobalConstant(global));
    LLVMSetExternallyInitialized(padded, LLVMIsExternallyInitialized(global));
    const char *name = arena_format(&unit->arena, "%s", ir_name(global));
    LLVMReplaceAllUsesWith(global, padded);
    LLVMDeleteGlobal(global);
    LLVMSetValueName2(padded, name, strlen(name));
}

/* LLVM loads sixteen bytes as one aligned access, whatever their alignment. */
static void split_byte_load(struct unit *unit, LLVMValueRef load)
{
    LLVMTypeRef type = LLVMTypeOf(load), half = LLVMVectorType(ir_integer_type(unit, 8), 8);
    if (type != LLVMVectorType(ir_integer_type(unit, 8), 16) || LLVMGetAlignment(load) >= 16)
        return;
    LLVMBuilderRef builder = ir_before(unit, load);
    LLVMValueRef halves[2], order[16];
    for (unsigned i = 0; i < 2; i++) {
        halves[i] =
            LLVMBuildLoad2(builder, half, ir_offset(unit, LLVMGetOperand(load, 0), 8 * i), "");
        LLVMSetAlignment(halves[i], LLVMGetAlignment(load));
        LLVMSetVolatile(halves[i], LLVMGetVolatile(load));
    }
    for (unsigned i = 0; i < 16; i++)
        order[i] = ir_int32(unit, i);
    ir_replace(load, LLVMBuildShuffleVector(builder, halves[0], halves[1],
                                            LLVMConstVector(order, 16), ""));
}

bool ptx_repair(struct unit *unit)
{
    FOR_EACH_GLOBAL (global, unit->module)
        pad_initializer(unit, global);
    FOR_EACH_FUNCTION (function, unit->module) {
        FOR_EACH_INSTRUCTION (load, function)
            if (LLVMIsALoadInst(load))
                split_byte_load(unit, load);
    }
    return true;
}

static bool adds_constant(LLVMValueRef value)
{
    return LLVMIsAInstruction(value) && ir_opcode(value) == LLVMAdd &&
           LLVMIsAConstantInt(LLVMGetOperand(value, 1));
}

/* The next value of the counter of a loop of one block; NULL for anything else. */
static LLVMValueRef next_count(LLVMValueRef counter)
{
    for (unsigned i = 0; LLVMIsAPHINode(counter) && i < LLVMCountIncoming(counter); i++) {
        LLVMValueRef next = LLVMGetIncomingValue(counter, i);
        if (LLVMGetIncomingBlock(counter, i) == LLVMGetInstructionParent(counter) &&
            adds_constant(next) && LLVMGetOperand(next, 0) == counter)
            return next;
    }
    return NULL;
}

/* Where a constant is added to a counter after its loop, LLVM's strength reduction would have the
 * loop count the sum instead, and subtract again in every round. It cannot see through a move. */
bool ptx_hide_final_counts(struct unit *unit)
{
    static const char text[] = "mov.b32 $0, $1;", constraints[] = "=r,r";
    LLVMTypeRef word = ir_integer_type(unit, 32), type = LLVMFunctionType(word, &word, 1, false);
    LLVMValueRef move = LLVMGetInlineAsm(type, text, strlen(text), constraints, strlen(constraints),
                                         false, false, LLVMInlineAsmDialectATT, false);
    FOR_EACH_FUNCTION (function, unit->module) {
        FOR_EACH_INSTRUCTION (sum, function) {
            if (LLVMTypeOf(sum) != word || !adds_constant(sum))
                continue;
            LLVMValueRef next = next_count(LLVMGetOperand(sum, 0));
            if (!next || LLVMGetInstructionParent(next) == LLVMGetInstructionParent(sum))
                continue;
            LLVMSetNUW(next, false); /* its last value may have been unused until now */
            LLVMSetNSW(next, false);
            LLVMBuilderRef builder = ir_before(unit, sum);
            LLVMValueRef rest = LLVMConstSub(LLVMGetOperand(sum, 1), LLVMGetOperand(next, 1));
            LLVMValueRef count = LLVMBuildCall2(builder, type, move, &next, 1, "");
            ir_replace(sum, LLVMBuildAdd(builder, count, rest, ""));
        }
    }
    return true;
}

/* The driver takes the negation and the absolute value of -32768 for +32768 when the 16-bit result
 * is widened or compared. It does wrap a product. */
void ptx_write_repaired(FILE *out, const char *text, size_t size)
{
    for (const char *line = text, *end; line < text + size; line = end) {
        end = memchr(line, '\n', (size_t)(text + size - line));
        end = end ? end + 1 : text + size;
        char copy[80], operation[4], result[24], operand[24];
        snprintf(copy, sizeof copy, "%.*s", (int)(end - line), line);
        if (sscanf(copy, " %3[abegns].s16 %23[%rs0-9], %23[%rs0-9];", operation, result, operand) !=
            3)
            *operation = '\0';
        if (strcmp(operation, "neg") == 0)
            fprintf(out, "\tmul.lo.s16 \t%s, %s, -1;\n", result, operand);
        else if (strcmp(operation, "abs") == 0)
            fprintf(
                out,
                "\t{ .reg .b16 negated; mul.lo.s16 negated, %s, -1; max.s16 %s, %s, negated; }\n",
                operand, result, operand);
        else
            fwrite(line, 1, (size_t)(end - line), out);
    }
}

/* The front end has folded sizeof and offsets for 8-byte pointers. So wherever a type says how
 * memory is laid out, a pointer in it becomes {ptr, i32, [0 x i64]}, which has that size and
 * alignment on a 32-bit target too. */
#include "compiler/foreign/foreign.h"

#include "compiler/ir/ir.h"

#include <string.h>

static bool holds_pointer(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMPointerTypeKind: return true;
    case LLVMArrayTypeKind: return holds_pointer(LLVMGetElementType(type));
    case LLVMStructTypeKind:
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
            if (holds_pointer(LLVMStructGetTypeAtIndex(type, i)))
                return true;
        return false;
    default: return false;
    }
}

static LLVMTypeRef padded_type(struct unit *unit, LLVMTypeRef type)
{
    if (!holds_pointer(type))
        return type;
    if (LLVMGetTypeKind(type) == LLVMPointerTypeKind) {
        LLVMTypeRef members[] = {type, ir_integer_type(unit, 32),
                                 LLVMArrayType2(ir_integer_type(unit, 64), 0)};
        return LLVMStructTypeInContext(unit->context, members, ARRAY_LEN(members), false);
    }
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        return LLVMArrayType2(padded_type(unit, LLVMGetElementType(type)),
                              LLVMGetArrayLength2(type));
    unsigned count = LLVMCountStructElementTypes(type);
    LLVMTypeRef *members = ARENA_NEW(&unit->arena, LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        members[i] = padded_type(unit, LLVMStructGetTypeAtIndex(type, i));
    return LLVMStructTypeInContext(unit->context, members, count, LLVMIsPackedStruct(type));
}

static LLVMValueRef padded_constant(struct unit *unit, LLVMValueRef constant)
{
    LLVMTypeRef type = LLVMTypeOf(constant), padded = padded_type(unit, type);
    if (padded == type)
        return constant;
    if (LLVMIsNull(constant) || LLVMIsUndef(constant))
        return LLVMConstNull(padded);
    if (ir_is_pointer(constant)) {
        LLVMValueRef members[] = {constant, ir_int32(unit, 0),
                                  LLVMConstNull(LLVMStructGetTypeAtIndex(padded, 2))};
        return LLVMConstNamedStruct(padded, members, ARRAY_LEN(members));
    }
    unsigned count = LLVMGetNumOperands(constant);
    LLVMValueRef *parts = ARENA_NEW(&unit->arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        parts[i] = padded_constant(unit, LLVMGetOperand(constant, i));
    return LLVMIsAConstantArray(constant)
               ? LLVMConstArray2(LLVMGetElementType(padded), parts, count)
               : LLVMConstNamedStruct(padded, parts, count);
}

static void pad_global(struct unit *unit, LLVMValueRef old)
{
    const char *name = arena_format(&unit->arena, "%s", ir_name(old));
    LLVMValueRef value = padded_constant(unit, LLVMGetInitializer(old));
    LLVMValueRef global = LLVMAddGlobalInAddressSpace(unit->module, LLVMTypeOf(value), "",
                                                      LLVMGetPointerAddressSpace(LLVMTypeOf(old)));
    LLVMSetInitializer(global, value);
    LLVMSetLinkage(global, LLVMGetLinkage(old));
    LLVMSetGlobalConstant(global, LLVMIsGlobalConstant(old));
    LLVMSetAlignment(global, LLVMGetAlignment(old));
    LLVMReplaceAllUsesWith(old, global);
    LLVMDeleteGlobal(old);
    LLVMSetValueName2(global, name, strlen(name));
}

static void pad_array(struct unit *unit, LLVMValueRef old)
{
    LLVMValueRef array =
        LLVMBuildArrayAlloca(ir_before(unit, old), padded_type(unit, LLVMGetAllocatedType(old)),
                             LLVMGetOperand(old, 0), "");
    LLVMSetAlignment(array, LLVMGetAlignment(old));
    ir_replace(old, array);
}

static void pad_address(struct unit *unit, LLVMValueRef old)
{
    unsigned count = LLVMGetNumOperands(old) - 1;
    LLVMValueRef *indices = ARENA_NEW(&unit->arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        indices[i] = LLVMGetOperand(old, i + 1);
    LLVMTypeRef type = padded_type(unit, LLVMGetGEPSourceElementType(old));
    ir_replace(
        old, LLVMBuildGEP2(ir_before(unit, old), type, LLVMGetOperand(old, 0), indices, count, ""));
}

/* All 8 bytes are written, so that they can be read as a number. */
static void widen_store(struct unit *unit, LLVMValueRef store)
{
    LLVMSetOperand(store, 0,
                   LLVMBuildPtrToInt(ir_before(unit, store), LLVMGetOperand(store, 0),
                                     ir_integer_type(unit, 64), ""));
}

/* These would take the target's own layout. Inlining leaves none of them. */
static bool moves_pointers_in_struct(LLVMValueRef instruction)
{
    LLVMValueRef callee = ir_callee(instruction);
    for (unsigned i = 0; callee && i < LLVMCountParams(callee); i++)
        if (ir_byval_type(callee, i) && holds_pointer(ir_byval_type(callee, i)))
            return true;
    LLVMValueRef moved = LLVMIsAStoreInst(instruction) ? LLVMGetOperand(instruction, 0)
                                                       : LLVMIsALoadInst(instruction);
    return moved && !ir_is_pointer(moved) && holds_pointer(LLVMTypeOf(moved));
}

bool foreign_pad_pointers(struct unit *unit)
{
    struct value_list globals = {0};
    FOR_EACH_GLOBAL (global, unit->module)
        if (!LLVMIsDeclaration(global) && !ir_name_starts(global, "llvm.") &&
            holds_pointer(LLVMGlobalGetValueType(global)))
            ARENA_PUSH(&unit->arena, globals.items, globals.count, global);
    for (size_t i = 0; i < globals.count; i++)
        pad_global(unit, globals.items[i]);

    FOR_EACH_FUNCTION (function, unit->module) {
        FOR_EACH_INSTRUCTION (at, function) {
            if (moves_pointers_in_struct(at))
                return unit_fail(unit, COMPILE_UNSUPPORTED, at,
                                 "on %s, a struct with pointers is passed only to functions that "
                                 "can be inlined",
                                 unit->target.triple);
            if (LLVMIsAAllocaInst(at) && holds_pointer(LLVMGetAllocatedType(at)))
                pad_array(unit, at);
            else if (LLVMIsAGetElementPtrInst(at) && holds_pointer(LLVMGetGEPSourceElementType(at)))
                pad_address(unit, at);
            else if (LLVMIsAStoreInst(at) && ir_is_pointer(LLVMGetOperand(at, 0)))
                widen_store(unit, at);
        }
    }
    return true;
}

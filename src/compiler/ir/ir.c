#include "compiler/ir/ir.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static LLVMValueRef first_from(LLVMBasicBlockRef block)
{
    while (block && !LLVMGetFirstInstruction(block))
        block = LLVMGetNextBasicBlock(block);
    return block ? LLVMGetFirstInstruction(block) : NULL;
}

LLVMValueRef ir_first_instruction(LLVMValueRef function)
{
    return first_from(LLVMGetFirstBasicBlock(function));
}

LLVMValueRef ir_next_instruction(LLVMValueRef instruction)
{
    LLVMValueRef next = LLVMGetNextInstruction(instruction);
    return next ? next : first_from(LLVMGetNextBasicBlock(LLVMGetInstructionParent(instruction)));
}

struct value_list ir_calls_of(struct unit *unit, LLVMValueRef function)
{
    struct value_list calls = {0};
    if (!function)
        return calls;
    FOR_EACH_USE (use, function) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsACallInst(user) && use == LLVMGetOperandUse(user, LLVMGetNumOperands(user) - 1))
            ARENA_PUSH(&unit->arena, calls.items, calls.count, user);
    }
    return calls;
}

size_t ir_largest_function(LLVMModuleRef module)
{
    enum { BLOCK_WEIGHT = 10 };
    size_t largest = 0;
    FOR_EACH_FUNCTION (function, module) {
        size_t size = (size_t)BLOCK_WEIGHT * LLVMCountBasicBlocks(function);
        FOR_EACH_INSTRUCTION (instruction, function)
            size++;
        largest = size > largest ? size : largest;
    }
    return largest;
}

const char *ir_name(LLVMValueRef value)
{
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

bool ir_name_starts(LLVMValueRef value, const char *prefix)
{
    return strncmp(ir_name(value), prefix, strlen(prefix)) == 0;
}

LLVMValueRef ir_function_of(LLVMValueRef instruction)
{
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

LLVMOpcode ir_opcode(LLVMValueRef value)
{
    return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : LLVMGetInstructionOpcode(value);
}

LLVMValueRef ir_callee(LLVMValueRef value)
{
    return LLVMIsACallInst(value) ? LLVMIsAFunction(LLVMGetCalledValue(value)) : NULL;
}

bool ir_is_pointer(LLVMValueRef value)
{
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
}

LLVMTypeRef ir_scalar_type(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
}

LLVMValueRef ir_node_operand(struct unit *unit, LLVMValueRef node, unsigned index)
{
    unsigned count = node ? LLVMGetMDNodeNumOperands(node) : 0;
    if (index >= count)
        return NULL;
    LLVMValueRef *operands = ARENA_NEW(&unit->arena, LLVMValueRef, count);
    LLVMGetMDNodeOperands(node, operands);
    return operands[index];
}

LLVMTypeRef ir_integer_type(const struct unit *unit, unsigned bits)
{
    return LLVMIntTypeInContext(unit->context, bits);
}

LLVMTypeRef ir_pointer_type(const struct unit *unit, enum address_space space)
{
    return LLVMPointerTypeInContext(unit->context, space);
}

LLVMValueRef ir_int32(const struct unit *unit, uint32_t value)
{
    return LLVMConstInt(ir_integer_type(unit, 32), value, false);
}

LLVMValueRef ir_int64(const struct unit *unit, uint64_t value)
{
    return LLVMConstInt(ir_integer_type(unit, 64), value, false);
}

LLVMValueRef ir_integer(LLVMTypeRef type, int64_t value)
{
    LLVMValueRef scalar = LLVMConstInt(ir_scalar_type(type), (uint64_t)value, true);
    if (LLVMGetTypeKind(type) != LLVMVectorTypeKind)
        return scalar;
    LLVMTypeRef index_type = LLVMInt32TypeInContext(LLVMGetTypeContext(type));
    LLVMValueRef first = LLVMConstVector(&scalar, 1);
    return LLVMConstShuffleVector(
        first, first, LLVMConstNull(LLVMVectorType(index_type, LLVMGetVectorSize(type))));
}

LLVMValueRef ir_string(struct unit *unit, const char *text)
{
    LLVMValueRef contents = LLVMConstStringInContext2(unit->context, text, strlen(text), false);
    LLVMValueRef global = LLVMAddGlobal(unit->module, LLVMTypeOf(contents), "accel_text");
    LLVMSetInitializer(global, contents);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    LLVMSetUnnamedAddress(global, LLVMGlobalUnnamedAddr);
    return global;
}

static unsigned attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

void ir_add_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name,
                      uint64_t value)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
    LLVMAddAttributeAtIndex(function, index,
                            LLVMCreateEnumAttribute(context, attribute_kind(name), value));
}

LLVMAttributeRef ir_get_attribute(LLVMValueRef holder, LLVMAttributeIndex index, const char *name)
{
    return LLVMIsAFunction(holder)
               ? LLVMGetEnumAttributeAtIndex(holder, index, attribute_kind(name))
               : LLVMGetCallSiteEnumAttribute(holder, index, attribute_kind(name));
}

void ir_remove_attribute(LLVMValueRef holder, LLVMAttributeIndex index, const char *name)
{
    unsigned kind = attribute_kind(name);
    if (!LLVMIsAFunction(holder) && kind)
        LLVMRemoveCallSiteEnumAttribute(holder, index, kind);
    else if (!LLVMIsAFunction(holder))
        LLVMRemoveCallSiteStringAttribute(holder, index, name, strlen(name));
    else if (kind)
        LLVMRemoveEnumAttributeAtIndex(holder, index, kind);
    else
        LLVMRemoveStringAttributeAtIndex(holder, index, name, strlen(name));
}

LLVMTypeRef ir_byval_type(LLVMValueRef function, unsigned parameter)
{
    LLVMAttributeRef byval = ir_get_attribute(function, parameter + 1, "byval");
    return byval ? LLVMGetTypeAttributeValue(byval) : NULL;
}

unsigned ir_metadata_kind(const struct unit *unit, const char *name)
{
    return LLVMGetMDKindIDInContext(unit->context, name, strlen(name));
}

LLVMValueRef ir_declare(struct unit *unit, const char *name, LLVMTypeRef type, bool pure)
{
    static const char *const purity[] = {"memory", "speculatable", "nounwind", "willreturn"};
    LLVMValueRef function = LLVMGetNamedFunction(unit->module, name);
    if (!function)
        function = LLVMAddFunction(unit->module, name, type);
    if (pure && !ir_get_attribute(function, LLVMAttributeFunctionIndex, "speculatable")) {
        ir_remove_attribute(function, LLVMAttributeFunctionIndex, "convergent");
        for (size_t i = 0; i < ARRAY_LEN(purity); i++)
            ir_add_attribute(function, LLVMAttributeFunctionIndex, purity[i], 0);
    }
    return function;
}

LLVMBuilderRef ir_before(struct unit *unit, LLVMValueRef instruction)
{
    LLVMPositionBuilderBefore(unit->builder, instruction);
    LLVMSetCurrentDebugLocation2(unit->builder, LLVMInstructionGetDebugLoc(instruction));
    return unit->builder;
}

LLVMBuilderRef ir_at_end(struct unit *unit, LLVMBasicBlockRef block)
{
    LLVMPositionBuilderAtEnd(unit->builder, block);
    LLVMSetCurrentDebugLocation2(unit->builder, NULL);
    return unit->builder;
}

LLVMValueRef ir_call(struct unit *unit, LLVMValueRef function, LLVMValueRef *arguments,
                     unsigned count)
{
    return LLVMBuildCall2(unit->builder, LLVMGlobalGetValueType(function), function, arguments,
                          count, "");
}

LLVMValueRef ir_call_intrinsic(struct unit *unit, const char *name, LLVMTypeRef *overloads,
                               unsigned overload_count, LLVMValueRef *arguments, unsigned count)
{
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    return ir_call(unit, LLVMGetIntrinsicDeclaration(unit->module, id, overloads, overload_count),
                   arguments, count);
}

LLVMValueRef ir_offset(struct unit *unit, LLVMValueRef pointer, uint64_t bytes)
{
    LLVMValueRef offset = ir_int64(unit, bytes);
    return bytes ? LLVMBuildInBoundsGEP2(unit->builder, ir_integer_type(unit, 8), pointer, &offset,
                                         1, "")
                 : pointer;
}

void ir_replace(LLVMValueRef instruction, LLVMValueRef value)
{
    if (LLVMGetFirstUse(instruction))
        LLVMReplaceAllUsesWith(instruction, value);
    LLVMInstructionEraseFromParent(instruction);
}

LLVMBasicBlockRef ir_split_before(struct unit *unit, LLVMValueRef instruction)
{
    LLVMBasicBlockRef tail = LLVMGetInstructionParent(instruction);
    LLVMBasicBlockRef head = LLVMInsertBasicBlockInContext(unit->context, tail, "");
    /* Not LLVMReplaceAllUsesWith, which would also change the phis that follow `tail`. */
    for (LLVMUseRef use; (use = LLVMGetFirstUse(LLVMBasicBlockAsValue(tail)));) {
        LLVMValueRef branch = LLVMGetUser(use);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
            if (LLVMGetSuccessor(branch, i) == tail)
                LLVMSetSuccessor(branch, i, head);
    }
    LLVMBuilderRef builder = ir_at_end(unit, head);
    for (LLVMValueRef moved; (moved = LLVMGetFirstInstruction(tail)) != instruction;) {
        LLVMInstructionRemoveFromParent(moved);
        LLVMInsertIntoBuilder(builder, moved);
    }
    LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(instruction));
    return head;
}

LLVMBasicBlockRef ir_branch_before(struct unit *unit, LLVMValueRef instruction,
                                   LLVMValueRef condition)
{
    LLVMBasicBlockRef tail = LLVMGetInstructionParent(instruction);
    ir_split_before(unit, instruction);
    LLVMBasicBlockRef taken = LLVMInsertBasicBlockInContext(unit->context, tail, "");
    LLVMBuildCondBr(unit->builder, condition, taken, tail);
    LLVMPositionBuilderAtEnd(unit->builder, taken);
    return taken;
}

void ir_delete_body(LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (instruction, function)
        ir_replace(instruction,
                   LLVMGetFirstUse(instruction) ? LLVMGetPoison(LLVMTypeOf(instruction)) : NULL);
    FOR_EACH_BLOCK (block, function)
        LLVMDeleteBasicBlock(block);
    LLVMGlobalClearMetadata(function);
    LLVMSetLinkage(function, LLVMExternalLinkage);
}

#include "compiler/reference/reference.h"

#include "compiler/cpu/cpu.h"
#include "compiler/cpu/entry.h"
#include "compiler/foreign/foreign.h"
#include "compiler/ir/ir.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

bool reference_is_helper(LLVMValueRef function)
{
    return !LLVMIsDeclaration(function) && LLVMGetLinkage(function) != LLVMExternalLinkage;
}

static bool calls_helper(LLVMValueRef value)
{
    if (!LLVMIsACallInst(value) || cpu_called_service(value, NULL))
        return false;
    LLVMValueRef callee = ir_callee(value);
    return !callee || !LLVMIsDeclaration(callee);
}

LLVMValueRef reference_first_call(LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (instruction, function)
        if (calls_helper(instruction))
            return instruction;
    return NULL;
}

static LLVMTypeRef with_item(struct unit *unit, LLVMTypeRef type)
{
    unsigned count = LLVMCountParamTypes(type);
    LLVMTypeRef *parameters = ARENA_NEW(&unit->arena, LLVMTypeRef, count + 1);
    LLVMGetParamTypes(type, parameters);
    parameters[count] = ir_pointer_type(unit, SPACE_GENERIC);
    return LLVMFunctionType(LLVMGetReturnType(type), parameters, count + 1, false);
}

/* Between two functions or two calls: those of the result and of each parameter. */
static void copy_attributes(struct unit *unit, LLVMValueRef from, LLVMValueRef to, unsigned count)
{
    bool is_function = LLVMIsAFunction(from);
    for (LLVMAttributeIndex index = LLVMAttributeReturnIndex; index <= count; index++) {
        unsigned size = (is_function ? LLVMGetAttributeCountAtIndex
                                     : LLVMGetCallSiteAttributeCount)(from, index);
        LLVMAttributeRef *attributes = ARENA_NEW(&unit->arena, LLVMAttributeRef, size);
        (is_function ? LLVMGetAttributesAtIndex : LLVMGetCallSiteAttributes)(from, index,
                                                                             attributes);
        for (unsigned i = 0; i < size; i++)
            (is_function ? LLVMAddAttributeAtIndex : LLVMAddCallSiteAttribute)(to, index,
                                                                               attributes[i]);
    }
}

static void add_parameter(struct unit *unit, LLVMValueRef old)
{
    const char *name = arena_format(&unit->arena, "%s", ir_name(old));
    LLVMValueRef helper =
        LLVMAddFunction(unit->module, "", with_item(unit, LLVMGlobalGetValueType(old)));
    LLVMSetLinkage(helper, LLVMInternalLinkage);
    LLVMSetSubprogram(helper, LLVMGetSubprogram(old));
    copy_attributes(unit, old, helper, LLVMCountParams(old));
    cpu_set_target_attributes(unit, helper);
    /* Its frame must stay the one that was measured. */
    ir_add_attribute(helper, LLVMAttributeFunctionIndex, "noinline", 0);
    FOR_EACH_BLOCK (block, old) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(helper, block);
    }
    for (unsigned i = 0; i < LLVMCountParams(old); i++)
        LLVMReplaceAllUsesWith(LLVMGetParam(old, i), LLVMGetParam(helper, i));
    LLVMReplaceAllUsesWith(old, helper);
    LLVMDeleteFunction(old);
    LLVMSetValueName2(helper, name, strlen(name));
}

static void add_argument(struct unit *unit, LLVMValueRef old)
{
    unsigned count = LLVMGetNumArgOperands(old);
    LLVMValueRef *arguments = ARENA_NEW(&unit->arena, LLVMValueRef, count + 1);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = LLVMGetOperand(old, i);
    LLVMBuilderRef builder = ir_before(unit, old);
    arguments[count] = primitive_build(unit, PRIMITIVE_ITEM, 0);
    LLVMValueRef call = LLVMBuildCall2(builder, with_item(unit, LLVMGetCalledFunctionType(old)),
                                       LLVMGetCalledValue(old), arguments, count + 1, "");
    copy_attributes(unit, old, call, count);
    ir_replace(old, call);
}

bool reference_add_item_parameters(struct unit *unit)
{
    struct value_list helpers = {0};
    FOR_EACH_FUNCTION (function, unit->module) {
        if (reference_is_helper(function))
            ARENA_PUSH(&unit->arena, helpers.items, helpers.count, function);
        FOR_EACH_INSTRUCTION (instruction, function)
            if (calls_helper(instruction))
                add_argument(unit, instruction);
    }
    for (size_t i = 0; i < helpers.count; i++) {
        if (LLVMIsFunctionVarArg(LLVMGlobalGetValueType(helpers.items[i])))
            return unit_fail(unit, COMPILE_UNSUPPORTED, helpers.items[i],
                             "a function with a variable argument list cannot run on a CPU");
        add_parameter(unit, helpers.items[i]);
    }
    return true;
}

/* Keeps room for one more frame of the largest size, which is written before it is checked. */
static void check_stack(struct unit *unit, LLVMValueRef helper)
{
    LLVMTypeRef pointer = ir_pointer_type(unit, SPACE_GENERIC);
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(helper);
    LLVMValueRef first = NULL;
    FOR_EACH_IN_BLOCK (instruction, entry) {
        if (!LLVMIsAAllocaInst(instruction)) {
            first = first ? first : instruction;
        } else if (first) {
            /* Arrays must stay in the entry block, which is about to be split. */
            LLVMInstructionRemoveFromParent(instruction);
            LLVMInsertIntoBuilder(ir_before(unit, first), instruction);
        }
    }
    LLVMBuilderRef builder = ir_before(unit, first);
    LLVMValueRef limit = cpu_load_member(unit, pointer, LLVMGetLastParam(helper),
                                         offsetof(struct cpu_item, stack_limit));
    LLVMValueRef top = ir_call_intrinsic(unit, "llvm.stacksave", &pointer, 1, NULL, 0);
    if (!is_foreign(unit))
        limit = ir_offset(unit, limit, CPU_MAX_PRIVATE_BYTES);
    ir_branch_before(unit, first, LLVMBuildICmp(builder, LLVMIntULT, top, limit, ""));
    cpu_build_fault(unit, helper, "recursion is too deep for the work-item's stack", NULL);
}

bool reference_lower_helpers(struct unit *unit)
{
    FOR_EACH_FUNCTION (function, unit->module) {
        if (!reference_is_helper(function))
            continue;
        check_stack(unit, function);
        reference_add_yields(unit, function);
        reference_lower(unit, function);
    }
    return true;
}

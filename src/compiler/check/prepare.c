/* LLVM takes an uninitialized variable, an index out of bounds or a null pointer as leave to do as
 * it likes. This stage makes each an ordinary operation that survives until it is instrumented. */
#include "compiler/check/instrumenter.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { OPERAND_SUBPROGRAM_VARIABLES = 7, OPERAND_VARIABLE_NAME = 1 };

struct variable {
    LLVMValueRef memory;
    const char *name;
};

/* LLVM numbers a name that the function already has. NULL for one of Clang's temporaries. */
static const char *source_name(struct unit *unit, LLVMValueRef variables, LLVMValueRef memory)
{
    const char *name = ir_name(memory);
    size_t best = 0;
    for (unsigned i = 0; variables && i < LLVMGetMDNodeNumOperands(variables); i++) {
        LLVMValueRef text =
            ir_node_operand(unit, ir_node_operand(unit, variables, i), OPERAND_VARIABLE_NAME);
        unsigned length = 0;
        const char *known = text ? LLVMGetMDString(text, &length) : NULL;
        if (length > best && strncmp(name, known, length) == 0 &&
            !name[length + strspn(name + length, "0123456789")])
            best = length;
    }
    return best ? arena_copy(&unit->arena, name, best) : NULL;
}

static bool holds_array(LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
        return LLVMGetTypeKind(type) == LLVMArrayTypeKind;
    for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
        if (holds_array(LLVMStructGetTypeAtIndex(type, i)))
            return true;
    return false;
}

static void store_unset(struct unit *unit, LLVMValueRef site, LLVMValueRef address,
                        LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) == LLVMStructTypeKind) {
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
            store_unset(unit, site, LLVMBuildStructGEP2(unit->builder, type, address, i, ""),
                        LLVMStructGetTypeAtIndex(type, i));
        return;
    }
    char *spelling = LLVMPrintTypeToString(type);
    LLVMTypeRef pointer = LLVMTypeOf(site);
    LLVMValueRef unset =
        ir_declare(unit, arena_format(&unit->arena, CHECK_UNSET_PREFIX "%s", spelling),
                   LLVMFunctionType(type, &pointer, 1, false), true);
    LLVMDisposeMessage(spelling);
    LLVMSetAlignment(LLVMBuildStore(unit->builder, ir_call(unit, unset, &site, 1), address), 1);
}

/* An array stays in memory, where it has bounds. Anything else may become plain values. */
static void begin_lifetime(struct instrumenter *work, struct variable variable, LLVMValueRef before)
{
    struct unit *unit = work->unit;
    LLVMTypeRef type = LLVMGetAllocatedType(variable.memory);
    ir_before(unit, before);
    if (!holds_array(type)) {
        store_unset(unit, site_build(work, before, (struct site){.name = variable.name}),
                    variable.memory, type);
        return;
    }
    LLVMTypeRef pointer = LLVMTypeOf(variable.memory);
    LLVMValueRef name = ir_string(unit, variable.name), null = LLVMConstNull(pointer);
    LLVMValueRef arguments[] = {variable.memory, name, null, ir_int32(unit, 0), null};
    ir_call_intrinsic(unit, BEGIN_INTRINSIC, (LLVMTypeRef[]){pointer, pointer}, 2, arguments,
                      ARRAY_LEN(arguments));
}

/* A lifetime marker would make the variable undefined again, so it is replaced. */
static void mark_variable(struct instrumenter *work, struct variable variable)
{
    bool marked = false;
    FOR_EACH_USE (use, variable.memory) {
        LLVMValueRef user = LLVMGetUser(use), callee = ir_callee(user);
        if (!callee || !ir_name_starts(callee, "llvm.lifetime.start"))
            continue;
        begin_lifetime(work, variable, user);
        LLVMInstructionEraseFromParent(user);
        marked = true;
    }
    if (marked)
        return;
    LLVMValueRef first = variable.memory;
    while (LLVMIsAAllocaInst(first))
        first = LLVMGetNextInstruction(first);
    begin_lifetime(work, variable, first);
}

/* To set a bit-field or one lane of a vector, Clang stores the rest back as it found it. */
static bool assigns_whole_value(LLVMValueRef store)
{
    LLVMValueRef value = LLVMGetOperand(store, 0);
    if (!LLVMIsAInsertElementInst(value) && !LLVMIsAShuffleVectorInst(value))
        return !ir_name_starts(value, "bf.set");
    LLVMValueRef rest = LLVMGetOperand(value, 0);
    return !LLVMIsALoadInst(rest) || LLVMGetOperand(rest, 0) != LLVMGetOperand(store, 1);
}

static void prepare_function(struct unit *unit, LLVMValueRef function)
{
    struct instrumenter work = {.unit = unit, .function = function};
    LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
    LLVMValueRef variables =
        subprogram ? ir_node_operand(unit, LLVMMetadataAsValue(unit->context, subprogram),
                                     OPERAND_SUBPROGRAM_VARIABLES)
                   : NULL;
    /* The first keeps loads from being moved out of their conditions. */
    ir_add_attribute(function, LLVMAttributeFunctionIndex, "sanitize_thread", 0);
    ir_add_attribute(function, LLVMAttributeFunctionIndex, "null_pointer_is_valid", 0);

    struct value_list memories = {0};
    FOR_EACH_INSTRUCTION (instruction, function) {
        if (LLVMIsAGetElementPtrInst(instruction))
            LLVMGEPSetNoWrapFlags(instruction, 0);
        else if (LLVMIsAStoreInst(instruction) && assigns_whole_value(instruction))
            LLVMSetMetadata(instruction, ir_metadata_kind(unit, ASSIGNS_METADATA),
                            LLVMMDNodeInContext(unit->context, NULL, 0));
        else if (LLVMIsAAllocaInst(instruction))
            ARENA_PUSH(&unit->arena, memories.items, memories.count, instruction);
    }
    for (size_t i = 0; i < memories.count; i++) {
        const char *name = source_name(unit, variables, memories.items[i]);
        if (name)
            mark_variable(&work, (struct variable){memories.items[i], name});
    }
}

bool check_prepare(struct unit *unit)
{
    if (!unit->target.check)
        return true;
    FOR_EACH_FUNCTION (function, unit->module)
        if (!LLVMIsDeclaration(function))
            prepare_function(unit, function);
    return true;
}

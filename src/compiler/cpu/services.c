/* Turns printf, assert and traps into calls of the back end's services. */
#include "compiler/cpu/cpu.h"

#include "compiler/cpu/entry.h"
#include "compiler/ir/ir.h"
#include "compiler/reference/reference.h"

#include <llvm-c/DebugInfo.h>

enum { MAX_SERVICE_ARGUMENTS = 8 };

/* A string attribute, since LLVM keeps those when it moves or merges calls. */
static const char service_attribute[] = "accel-service";

LLVMValueRef cpu_call_service(struct unit *unit, size_t offset, LLVMTypeRef result,
                              LLVMValueRef *arguments, unsigned count)
{
    LLVMTypeRef pointer = ir_pointer_type(unit, SPACE_GENERIC);
    LLVMValueRef worker = primitive_build(unit, PRIMITIVE_WORKER, 0);
    LLVMValueRef values[MAX_SERVICE_ARGUMENTS] = {worker};
    LLVMTypeRef types[MAX_SERVICE_ARGUMENTS] = {pointer};
    for (unsigned i = 0; i < count; i++) {
        values[i + 1] = ir_is_pointer(arguments[i])
                            ? LLVMBuildPointerCast(unit->builder, arguments[i], pointer, "")
                            : arguments[i];
        types[i + 1] = LLVMTypeOf(values[i + 1]);
    }
    LLVMTypeRef type = LLVMFunctionType(result ? result : LLVMVoidTypeInContext(unit->context),
                                        types, count + 1, false);
    LLVMValueRef call = LLVMBuildCall2(unit->builder, type, cpu_load_service(unit, worker, offset),
                                       values, count + 1, "");
    char slot = (char)('a' + offset / sizeof(void *));
    LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex,
                             LLVMCreateStringAttribute(unit->context, service_attribute,
                                                       sizeof service_attribute - 1, &slot, 1));
    return call;
}

bool cpu_called_service(LLVMValueRef value, size_t *offset)
{
    LLVMAttributeRef slot =
        LLVMIsACallInst(value)
            ? LLVMGetCallSiteStringAttribute(value, LLVMAttributeFunctionIndex, service_attribute,
                                             sizeof service_attribute - 1)
            : NULL;
    unsigned length;
    if (slot && offset)
        *offset = (size_t)(*LLVMGetStringAttributeValue(slot, &length) - 'a') * sizeof(void *);
    return slot;
}

static void build_fault(struct unit *unit, LLVMValueRef file, LLVMValueRef line, const char *what,
                        LLVMValueRef detail)
{
    LLVMValueRef arguments[] = {file, line, ir_string(unit, what),
                                detail ? detail : LLVMConstNull(LLVMTypeOf(file))};
    cpu_call_service(unit, offsetof(struct cpu_services, fault), NULL, arguments, 4);
    if (reference_is_helper(LLVMGetBasicBlockParent(LLVMGetInsertBlock(unit->builder)))) {
        cpu_call_service(unit, offsetof(struct cpu_services, leave), NULL, NULL, 0);
        LLVMBuildUnreachable(unit->builder);
    } else {
        LLVMBuildRetVoid(unit->builder);
    }
}

void cpu_build_fault(struct unit *unit, LLVMValueRef at, const char *what, LLVMValueRef detail)
{
    struct source_place place = unit_place(unit, at);
    build_fault(unit, ir_string(unit, place.file), ir_int32(unit, place.line), what, detail);
}

static struct value_list calls_of(struct unit *unit, const char *name)
{
    LLVMValueRef function = LLVMGetNamedFunction(unit->module, name);
    return ir_calls_of(unit, function && LLVMIsDeclaration(function) ? function : NULL);
}

static void lower_traps(struct unit *unit, const char *name)
{
    struct value_list calls = calls_of(unit, name);
    for (size_t i = 0; i < calls.count; i++) {
        ir_split_before(unit, calls.items[i]);
        cpu_build_fault(unit, calls.items[i], "the kernel trapped", NULL);
        LLVMInstructionEraseFromParent(calls.items[i]);
    }
}

bool cpu_lower_services(struct unit *unit)
{
    struct value_list calls = calls_of(unit, "vprintf");
    for (size_t i = 0; i < calls.count; i++) {
        LLVMValueRef call = calls.items[i];
        LLVMValueRef arguments[] = {LLVMGetOperand(call, 0), LLVMGetOperand(call, 1)};
        ir_before(unit, call);
        ir_replace(call, cpu_call_service(unit, offsetof(struct cpu_services, print),
                                          LLVMTypeOf(call), arguments, 2));
    }

    /* __assertfail(condition, file, line, ...). What follows a fault is left unreachable. */
    calls = calls_of(unit, "__assertfail");
    for (size_t i = 0; i < calls.count; i++) {
        LLVMValueRef call = calls.items[i];
        ir_split_before(unit, call);
        build_fault(unit, LLVMGetOperand(call, 1), LLVMGetOperand(call, 2), "assertion failed",
                    LLVMGetOperand(call, 0));
        LLVMInstructionEraseFromParent(call);
    }
    lower_traps(unit, "llvm.trap");
    lower_traps(unit, "llvm.debugtrap");
    return unit_run_passes(unit, "function(simplifycfg)");
}

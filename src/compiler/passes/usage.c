/* Finds which buffers each kernel may read and write, and whether it can tell what its groups are.
 */
#include "compiler/passes/passes.h"

#include "common/arithmetic.h"
#include "compiler/ir/ir.h"
#include "compiler/ir/primitives.h"
#include "compiler/map.h"

#include <string.h>

static bool mentions_local_memory(LLVMValueRef value)
{
    if (ir_is_pointer(value) && LLVMGetPointerAddressSpace(LLVMTypeOf(value)) == SPACE_LOCAL)
        return true;
    if (!LLVMIsAConstant(value) || LLVMIsAGlobalValue(value))
        return false;
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        if (mentions_local_memory(LLVMGetOperand(value, i)))
            return true;
    return false;
}

static bool call_observes_groups(LLVMValueRef call)
{
    static const char *const harmless[] = {"llvm.nvvm.membar", "llvm.nvvm.atomic", "llvm.nvvm.ldg"};
    LLVMValueRef callee = ir_callee(call);
    if (!callee || !LLVMIsDeclaration(callee))
        return !ir_is_arithmetic_assembly(call);
    enum primitive primitive = primitive_of(call);
    if (primitive)
        return primitive >= PRIMITIVE_BARRIER ||
               (primitive >= PRIMITIVE_LOCAL_ID && primitive <= PRIMITIVE_GROUP_COUNT);
    if (!ir_name_starts(callee, "llvm.nvvm."))
        return false;
    for (size_t i = 0; i < ARRAY_LEN(harmless); i++)
        if (ir_name_starts(callee, harmless[i]))
            return false;
    return ir_name_starts(callee, "llvm.nvvm.read.") || !ir_is_pure(callee) ||
           ir_get_attribute(callee, LLVMAttributeFunctionIndex, "convergent");
}

static bool observes_groups(LLVMValueRef instruction)
{
    if (LLVMIsACallInst(instruction) && call_observes_groups(instruction))
        return true;
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        if (mentions_local_memory(LLVMGetOperand(instruction, i)))
            return true;
    return false;
}

/* What a kernel reads, or what it writes. */
struct touched {
    struct map objects;
    bool any_buffer;
};

static void touch(struct touched *touched, LLVMValueRef pointer)
{
    if (!pointer || LLVMGetPointerAddressSpace(LLVMTypeOf(pointer)) == SPACE_LOCAL)
        return;
    LLVMValueRef objects[IR_MAX_OBJECTS];
    unsigned count = ir_underlying_objects(pointer, objects);
    touched->any_buffer |= count == 0;
    for (unsigned i = 0; i < count; i++) {
        map_add(&touched->objects, objects[i]);
        touched->any_buffer |= LLVMIsAInstruction(objects[i]) && !LLVMIsAAllocaInst(objects[i]);
    }
}

static bool only_reports(LLVMValueRef callee)
{
    return callee &&
           (!strcmp(ir_name(callee), "vprintf") || !strcmp(ir_name(callee), "__assertfail"));
}

static void describe(struct unit *unit, struct kernel_info *info, LLVMValueRef function)
{
    struct touched read = {.objects.arena = &unit->arena};
    struct touched written = read;
    FOR_EACH_INSTRUCTION (instruction, function) {
        info->observes_groups = info->observes_groups || observes_groups(instruction);
        struct memory_access access = ir_memory_access(instruction);
        touch(&read, access.read);
        touch(&written, access.written);
        read.any_buffer |= access.is_opaque;
        written.any_buffer |= access.is_opaque && !only_reports(ir_callee(instruction));
    }
    for (unsigned i = 0; i < info->parameter_count; i++) {
        struct parameter_info *parameter = &info->parameters[i];
        LLVMValueRef value = LLVMGetParam(function, i);
        if (parameter->kind != PARAMETER_BUFFER)
            continue;
        parameter->is_read = read.any_buffer || map_has(&read.objects, value);
        parameter->is_written = written.any_buffer || map_has(&written.objects, value);
    }
    info->private_bytes = smaller(ir_private_bytes(unit, function), UINT32_MAX);
}

bool pass_usage(struct unit *unit)
{
    for (size_t i = 0; i < unit->kernel_count; i++) {
        LLVMValueRef function = kernel_function(unit, &unit->kernels[i]);
        if (function)
            describe(unit, &unit->kernels[i].info, function);
    }
    return true;
}

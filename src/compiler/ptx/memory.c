/* Local memory, and the loads that may use the read-only path.
 *
 * `ld.global.nc` lets the driver move a load past any store. That is legal for a plain load from a
 * buffer that the kernel never writes, that overlaps no other, and that no fence hands over. */
#include "compiler/ptx/ptx.h"

#include <string.h>

LLVMValueRef ptx_dynamic_local(struct unit *unit)
{
    static const char name[] = "accel$dynamic";
    LLVMValueRef global = LLVMGetNamedGlobal(unit->module, name);
    if (!global) {
        global = LLVMAddGlobalInAddressSpace(
            unit->module, LLVMArrayType2(ir_integer_type(unit, 8), 0), name, SPACE_LOCAL);
        LLVMSetAlignment(global, GPU_LOCAL_ALIGNMENT);
    }
    return global;
}

LLVMValueRef ptx_add_local(struct unit *unit, LLVMTypeRef type, unsigned alignment)
{
    LLVMValueRef global =
        LLVMAddGlobalInAddressSpace(unit->module, type, "accel$local", SPACE_LOCAL);
    LLVMSetInitializer(global, LLVMGetUndef(type));
    LLVMSetLinkage(global, LLVMInternalLinkage);
    LLVMSetAlignment(global, alignment);
    return global;
}

bool ptx_has_fence(LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (instruction, function) {
        LLVMValueRef callee = ir_callee(instruction);
        if (callee && ir_name_starts(callee, "llvm.nvvm.membar") &&
            !ir_name_starts(callee, "llvm.nvvm.membar.cta"))
            return true;
    }
    return false;
}

bool ptx_is_wild(LLVMValueRef pointer)
{
    LLVMValueRef objects[IR_MAX_OBJECTS];
    unsigned count = ir_underlying_objects(pointer, objects);
    for (unsigned i = 0; i < count; i++) {
        if (LLVMIsAInstruction(objects[i]) && !LLVMIsAAllocaInst(objects[i]))
            return true;
    }
    return count == 0;
}

void ptx_mark_read_only(struct unit *unit, LLVMValueRef load)
{
    LLVMSetMetadata(
        load, ir_metadata_kind(unit, "invariant.load"),
        LLVMMetadataAsValue(unit->context, LLVMMDNodeInContext2(unit->context, NULL, 0)));
}

static bool is_read_only(const struct kernel *kernel, LLVMValueRef function, LLVMValueRef pointer)
{
    LLVMValueRef object = ir_underlying_object(pointer);
    for (unsigned i = 0; i < kernel->info.parameter_count; i++) {
        const struct parameter_info *parameter = &kernel->info.parameters[i];
        if (LLVMGetParam(function, i) == object)
            return parameter->kind == PARAMETER_BUFFER && !parameter->is_written;
    }
    return false;
}

static void mark_read_only_loads(struct unit *unit, const struct kernel *kernel,
                                 LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (load, function) {
        if (LLVMIsALoadInst(load) && !LLVMGetVolatile(load) &&
            LLVMGetOrdering(load) == LLVMAtomicOrderingNotAtomic &&
            is_read_only(kernel, function, LLVMGetOperand(load, 0)))
            ptx_mark_read_only(unit, load);
    }
}

bool ptx_prepare_memory(struct unit *unit)
{
    /* All `extern __shared__` arrays are the same memory, and LLVM takes two names for two objects.
     */
    LLVMValueRef dynamic = ptx_dynamic_local(unit);
    FOR_EACH_GLOBAL (global, unit->module) {
        if (global != dynamic && LLVMIsDeclaration(global) &&
            LLVMTypeOf(global) == LLVMTypeOf(dynamic)) {
            if (LLVMGetAlignment(global) > LLVMGetAlignment(dynamic))
                LLVMSetAlignment(dynamic, LLVMGetAlignment(global));
            LLVMReplaceAllUsesWith(global, dynamic);
            LLVMDeleteGlobal(global);
        }
    }
    for (size_t i = 0; i < unit->kernel_count && !unit->facts.overlap; i++) {
        LLVMValueRef function = kernel_function(unit, &unit->kernels[i]);
        if (function && !ptx_has_fence(function))
            mark_read_only_loads(unit, &unit->kernels[i], function);
    }
    return true;
}

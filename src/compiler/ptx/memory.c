/* Local memory, and the loads that may use the read-only path.
 *
 * `ld.global.nc` lets the driver move a load past any store. That is legal for a plain load from a
 * buffer that the kernel never writes, that overlaps no other, and that no fence hands over. */
#include "compiler/ptx/ptx.h"

static const char read_only_buffer[] = "accel.read_only";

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

static void set_flag(struct unit *unit, LLVMValueRef load, const char *name)
{
    LLVMSetMetadata(
        load, ir_metadata_kind(unit, name),
        LLVMMetadataAsValue(unit->context, LLVMMDNodeInContext2(unit->context, NULL, 0)));
}

void ptx_mark_read_only(struct unit *unit, LLVMValueRef load)
{
    set_flag(unit, load, "invariant.load");
}

void ptx_note_buffer(struct unit *unit, const struct body *body,
                     const struct parameter_info *parameter, LLVMValueRef pointer)
{
    if (!parameter->is_written && !unit->facts.overlap && !body->has_fence)
        set_flag(unit, pointer, read_only_buffer);
}

bool ptx_mark_read_only_loads(struct unit *unit)
{
    unsigned flag = ir_metadata_kind(unit, read_only_buffer);
    FOR_EACH_FUNCTION (function, unit->module) {
        FOR_EACH_INSTRUCTION (load, function) {
            if (!LLVMIsALoadInst(load) || LLVMGetVolatile(load) ||
                LLVMGetOrdering(load) != LLVMAtomicOrderingNotAtomic)
                continue;
            LLVMValueRef buffer = ir_underlying_object(LLVMGetOperand(load, 0));
            if (LLVMIsALoadInst(buffer) && LLVMGetMetadata(buffer, flag))
                ptx_mark_read_only(unit, load);
        }
    }
    return true;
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
    return true;
}

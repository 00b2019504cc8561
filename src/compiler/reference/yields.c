/* A GPU runs a warp in lockstep and its warps side by side, and some kernels rely on that: they
 * pass values through volatile memory with no barrier, or spin until a lock is free. */
#include "compiler/reference/reference.h"

#include "compiler/check/check.h"
#include "compiler/cpu/entry.h"
#include "compiler/ir/ir.h"

static bool is_shared_access(LLVMValueRef instruction)
{
    LLVMValueRef pointer = ir_accessed_pointer(instruction);
    return pointer && !LLVMIsAAllocaInst(ir_underlying_object(pointer));
}

static bool is_volatile_access(LLVMValueRef instruction)
{
    return (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) &&
           LLVMGetVolatile(instruction) && is_shared_access(instruction);
}

/* Whether a loop around this could be waiting for another work-item's store. */
static bool may_poll(LLVMValueRef instruction)
{
    if (LLVMIsAFenceInst(instruction))
        return true;
    if (LLVMIsALoadInst(instruction) && !LLVMGetVolatile(instruction) &&
        LLVMGetOrdering(instruction) == LLVMAtomicOrderingNotAtomic)
        return false;
    return LLVMGetFirstUse(instruction) && is_shared_access(instruction);
}

static LLVMValueRef converge(struct unit *unit, uint32_t site)
{
    LLVMValueRef argument = ir_int32(unit, site);
    return cpu_call_service(unit, offsetof(struct cpu_services, converge), LLVMTypeOf(argument),
                            &argument, 1);
}

void reference_add_yields(struct unit *unit, LLVMValueRef function)
{
    /* Blocks are still in source order, so a lane that is behind waits at a lower site. */
    uint32_t site = 0;
    FOR_EACH_INSTRUCTION (instruction, function) {
        LLVMValueRef start = check_start_of(instruction);
        if (may_poll(instruction)) {
            ir_before(unit, start);
            cpu_call_service(unit, offsetof(struct cpu_services, poll), NULL, NULL, 0);
        }
        if (is_volatile_access(instruction)) {
            ir_before(unit, start);
            converge(unit, (site += 2) | (LLVMIsAStoreInst(instruction) ? CPU_SITE_STORES : 0));
        } else if (primitive_of(instruction) == PRIMITIVE_ACTIVE_MASK) {
            ir_before(unit, instruction);
            ir_replace(instruction, converge(unit, site += 2));
        }
    }
}

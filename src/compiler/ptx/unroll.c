/* Unrolling past LLVM's own limits. A launch with few work-items keeps the GPU busy only if each
 * has much work in flight, and the driver overlaps only what it sees in one stretch of code.
 *
 * Unrolling is always legal. It is tried for short loops of one block with no barrier or other
 * call, and goes deepest where they write nothing and only wait for global memory. */
#include "compiler/ptx/ptx.h"

enum { MAX_UNROLLED_INSTRUCTIONS = 768 };

static bool repeats_itself(LLVMBasicBlockRef block)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++) {
        if (LLVMGetSuccessor(branch, i) == block)
            return true;
    }
    return false;
}

static bool suits(LLVMBasicBlockRef block, unsigned count)
{
    unsigned size = 0;
    bool loads = false, writes = false;
    FOR_EACH_IN_BLOCK (instruction, block) {
        struct memory_access access = ir_memory_access(instruction);
        if (++size * count > MAX_UNROLLED_INSTRUCTIONS ||
            (LLVMIsACallInst(instruction) && !ir_is_pure(instruction)))
            return false;
        loads |= access.read && LLVMGetPointerAddressSpace(LLVMTypeOf(access.read)) != SPACE_LOCAL;
        writes |= access.written != NULL;
    }
    return count < UNROLL_DEEPLY || (loads && !writes);
}

bool unroll_loops(struct unit *unit, LLVMValueRef function, unsigned count, bool mark)
{
    bool found = false;
    FOR_EACH_BLOCK (block, function) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
        if (!repeats_itself(block) || !suits(block, count))
            continue;
        if (mark)
            loop_set_unrolling(unit, branch, count);
        found = true;
    }
    return found;
}

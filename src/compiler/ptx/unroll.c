/* Deep unrolling. A launch with few work-items fills the memory system only if each has many loads
 * in flight, and the driver overlaps only those that it sees in one stretch of code.
 *
 * Unrolling is always legal. It is tried for a short loop of one block that loads from global
 * memory and writes nothing. */
#include "compiler/ptx/ptx.h"

enum { UNROLL_COUNT = 32, MAX_LOOP_INSTRUCTIONS = 24 };

static bool repeats_itself(LLVMBasicBlockRef block)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++) {
        if (LLVMGetSuccessor(branch, i) == block)
            return true;
    }
    return false;
}

static bool only_loads(LLVMBasicBlockRef block)
{
    unsigned size = 0;
    bool loads = false;
    FOR_EACH_IN_BLOCK (instruction, block) {
        struct memory_access access = ir_memory_access(instruction);
        if (++size > MAX_LOOP_INSTRUCTIONS || access.written ||
            (LLVMIsACallInst(instruction) && !ir_is_pure(instruction)))
            return false;
        loads |= access.read && LLVMGetPointerAddressSpace(LLVMTypeOf(access.read)) != SPACE_LOCAL;
    }
    return loads;
}

bool unroll_load_loops(struct unit *unit, LLVMValueRef function, bool mark)
{
    bool found = false;
    FOR_EACH_BLOCK (block, function) {
        if (!repeats_itself(block) || !only_loads(block))
            continue;
        if (mark)
            loop_set_unrolling(unit, LLVMGetBasicBlockTerminator(block), UNROLL_COUNT);
        found = true;
    }
    return found;
}

#include "compiler/ptx/ptx.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static LLVMBasicBlockRef append_block(struct unit *unit)
{
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(unit->builder));
    return LLVMAppendBasicBlockInContext(unit->context, function, "");
}

struct counted_loop loop_open(struct unit *unit, LLVMValueRef start)
{
    LLVMBasicBlockRef before = LLVMGetInsertBlock(unit->builder);
    struct counted_loop loop = {.header = append_block(unit), .exit = append_block(unit)};
    LLVMBuildBr(unit->builder, loop.header);
    loop.counter = LLVMBuildPhi(ir_at_end(unit, loop.header), LLVMTypeOf(start), "");
    LLVMAddIncoming(loop.counter, &start, &before, 1);
    return loop;
}

void loop_while(struct unit *unit, const struct counted_loop *loop, LLVMValueRef condition)
{
    LLVMBasicBlockRef inside = append_block(unit);
    LLVMBuildCondBr(unit->builder, condition, inside, loop->exit);
    ir_at_end(unit, inside);
}

void loop_close(struct unit *unit, const struct counted_loop *loop, LLVMValueRef step)
{
    LLVMValueRef next = LLVMBuildNUWAdd(unit->builder, loop->counter, step, "");
    LLVMBasicBlockRef latch = LLVMGetInsertBlock(unit->builder);
    LLVMAddIncoming(loop->counter, &next, &latch, 1);
    loop_set_unrolling(unit, LLVMBuildBr(unit->builder, loop->header), 1);
    ir_at_end(unit, loop->exit);
}

void loop_set_unrolling(struct unit *unit, LLVMValueRef latch, unsigned count)
{
    const char *name = count == 1 ? "llvm.loop.unroll.disable" : "llvm.loop.unroll.count";
    LLVMMetadataRef hint[] = {LLVMMDStringInContext2(unit->context, name, strlen(name)),
                              LLVMValueAsMetadata(ir_int32(unit, count))};
    /* A loop's node begins with itself. */
    LLVMMetadataRef parts[] = {LLVMTemporaryMDNode(unit->context, NULL, 0),
                               LLVMMDNodeInContext2(unit->context, hint, count == 1 ? 1 : 2)};
    LLVMMetadataRef node = LLVMMDNodeInContext2(unit->context, parts, 2);
    LLVMMetadataReplaceAllUsesWith(parts[0], node);
    LLVMSetMetadata(latch, ir_metadata_kind(unit, "llvm.loop"),
                    LLVMMetadataAsValue(unit->context, node));
}

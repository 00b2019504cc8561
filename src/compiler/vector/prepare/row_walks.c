/* Technique: where each work-item walks along its own row, the lanes' addresses are far apart but
 * each lane's next ones are adjacent. Unrolled, such loads merge into one vector load per lane, and
 * widening turns those round in registers (widen/transpose.c) instead of gathering.
 *
 * Always legal: LLVM's unroller and its load merger check what they do. */
#include "compiler/vector/build.h"
#include "compiler/vector/prepare/prepare.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { LARGEST_BODY = 40, DEEPEST_INDEX = 8, NOT_LINEAR = INT32_MIN };

static int64_t constant_or_not(LLVMValueRef value)
{
    if (!LLVMIsAConstantInt(value))
        return NOT_LINEAR;
    int64_t constant = LLVMConstIntGetSExtValue(value);
    return constant > -1024 && constant < 1024 ? constant : NOT_LINEAR;
}

static int64_t add_scaled(int64_t sum, int64_t term, int64_t scale)
{
    if (sum == NOT_LINEAR || term == NOT_LINEAR || scale == NOT_LINEAR)
        return NOT_LINEAR;
    sum += term * scale;
    return sum > -4096 && sum < 4096 ? sum : NOT_LINEAR;
}

static int64_t rise_of(const struct divergence *divergence, const struct loop *loop,
                       LLVMValueRef value, LLVMValueRef phi, int depth);

static int64_t rise_of_address(const struct divergence *divergence, const struct loop *loop,
                               LLVMValueRef gep, LLVMValueRef phi, int depth)
{
    const struct address_term *terms = address_terms(divergence->unit, gep);
    int64_t rise = rise_of(divergence, loop, LLVMGetOperand(gep, 0), phi, depth);
    for (int i = 1; i < LLVMGetNumOperands(gep); i++)
        rise = add_scaled(rise, rise_of(divergence, loop, LLVMGetOperand(gep, i), phi, depth),
                          terms[i].scale);
    return rise;
}

/* How much `value` rises in an iteration. Inside the update of `phi`, how far it is from that. */
static int64_t rise_of(const struct divergence *divergence, const struct loop *loop,
                       LLVMValueRef value, LLVMValueRef phi, int depth)
{
    const struct block *block = cfg_block_of(divergence->cfg, value);
    if (!loop_contains(loop, block))
        return phi ? constant_or_not(value) : 0;
    if (value == phi)
        return 0;
    if (depth++ == DEEPEST_INDEX)
        return NOT_LINEAR;
    if (LLVMIsAPHINode(value))
        return phi || block != loop->header
                   ? NOT_LINEAR
                   : rise_of(divergence, loop, phi_value_from(value, loop->latch), value, depth);
    if (LLVMIsAGetElementPtrInst(value))
        return rise_of_address(divergence, loop, value, phi, depth);
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    if (opcode != LLVMSExt && opcode != LLVMAdd && opcode != LLVMTrunc)
        return NOT_LINEAR;
    int64_t rise = rise_of(divergence, loop, LLVMGetOperand(value, 0), phi, depth);
    if (opcode != LLVMAdd)
        return rise;
    return add_scaled(rise, rise_of(divergence, loop, LLVMGetOperand(value, 1), phi, depth), 1);
}

/* How many iterations fill a vector register with what `load` reads; 0 if it walks no row. */
static unsigned useful_unrolling(const struct divergence *divergence, const struct loop *loop,
                                 LLVMValueRef load)
{
    struct unit *unit = divergence->unit;
    LLVMValueRef pointer = LLVMGetOperand(load, 0);
    struct step step = shape_of(divergence, pointer)->along[AXIS_X];
    int64_t size = (int64_t)size_of_type(unit, LLVMTypeOf(load));
    bool lanes_are_close = step_is_known(step) && step.stride >= -size && step.stride <= size;
    if (lanes_are_close || LLVMGetVolatile(load) || is_vector_type(LLVMTypeOf(load)) ||
        rise_of(divergence, loop, pointer, NULL, 0) != size)
        return 0;
    return unit->cpu.vector_bits / 8 / (size < 4 ? 4 : size);
}

static void request_unrolling(struct unit *unit, const struct loop *loop, unsigned count)
{
    const char *name = "llvm.loop.unroll.count";
    LLVMMetadataRef request[] = {LLVMMDStringInContext2(unit->context, name, strlen(name)),
                                 LLVMValueAsMetadata(ir_int32(unit, count))};
    /* A loop's node refers to itself first. */
    LLVMMetadataRef self = LLVMTemporaryMDNode(unit->context, NULL, 0);
    LLVMMetadataRef operands[] = {self, LLVMMDNodeInContext2(unit->context, request, 2)};
    LLVMMetadataRef node = LLVMMDNodeInContext2(unit->context, operands, 2);
    LLVMMetadataReplaceAllUsesWith(self, node);
    LLVMSetMetadata(LLVMGetBasicBlockTerminator(loop->latch->ir),
                    ir_metadata_kind(unit, "llvm.loop"), LLVMMetadataAsValue(unit->context, node));
}

static bool mark_loop(const struct divergence *divergence, const struct loop *loop)
{
    unsigned count = 0, size = 0;
    FOR_EACH_IN_BLOCK (instruction, loop->header->ir) {
        unsigned wanted =
            LLVMIsALoadInst(instruction) ? useful_unrolling(divergence, loop, instruction) : 0;
        count = wanted > count ? wanted : count;
        size++;
    }
    if (count < 2 || size > LARGEST_BODY)
        return false;
    request_unrolling(divergence->unit, loop, count);
    return true;
}

bool mark_row_walks(const struct divergence *divergence)
{
    bool found = false;
    for (unsigned i = 0; i < divergence->cfg->block_count; i++) {
        const struct block *block = divergence->cfg->blocks[i];
        if (block_is_header(block) && block->loop->latch == block &&
            !flow_of(divergence, block)->loop_diverges)
            found |= mark_loop(divergence, block->loop);
    }
    return found;
}

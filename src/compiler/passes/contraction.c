/* Decides, once, which multiplications and additions are fused. Nothing later may fuse more, so
 * each variant of a kernel and each path rounds alike. */
#include "compiler/passes/passes.h"

#include "compiler/ir/ir.h"

static bool may_contract(LLVMValueRef value, LLVMOpcode opcode)
{
    return LLVMIsAInstruction(value) && ir_opcode(value) == opcode &&
           LLVMGetFastMathFlags(value) & LLVMFastMathAllowContract;
}

static LLVMValueRef with_flags_of(LLVMValueRef value, LLVMValueRef original)
{
    if (LLVMIsAInstruction(value))
        LLVMSetFastMathFlags(value, LLVMGetFastMathFlags(original) & ~LLVMFastMathAllowContract);
    return value;
}

static LLVMValueRef build_fma(struct unit *unit, LLVMValueRef operands[3], LLVMValueRef original)
{
    LLVMTypeRef type = LLVMTypeOf(original);
    return with_flags_of(ir_call_intrinsic(unit, "llvm.fma", &type, 1, operands, 3), original);
}

static void lower_fmuladd(struct unit *unit, LLVMValueRef call, bool has_fma)
{
    LLVMValueRef operands[] = {LLVMGetOperand(call, 0), LLVMGetOperand(call, 1),
                               LLVMGetOperand(call, 2)};
    LLVMBuilderRef builder = ir_before(unit, call);
    if (has_fma) {
        ir_replace(call, build_fma(unit, operands, call));
        return;
    }
    LLVMValueRef product =
        with_flags_of(LLVMBuildFMul(builder, operands[0], operands[1], ""), call);
    ir_replace(call, with_flags_of(LLVMBuildFAdd(builder, product, operands[2], ""), call));
}

/* 0 if operand `index` cannot be fused into `sum`; highest if it then goes away. */
static unsigned fusion_rank(LLVMValueRef sum, unsigned index)
{
    LLVMValueRef product = LLVMGetOperand(sum, index);
    /* x - x must stay 0. */
    if (!may_contract(product, LLVMFMul) || product == LLVMGetOperand(sum, !index) ||
        LLVMGetInstructionParent(product) != LLVMGetInstructionParent(sum))
        return 0;
    return LLVMGetNextUse(LLVMGetFirstUse(product)) ? 1 : 2;
}

static void fuse(struct unit *unit, LLVMValueRef sum)
{
    unsigned index = fusion_rank(sum, 1) > fusion_rank(sum, 0);
    if (!fusion_rank(sum, index))
        return;
    LLVMValueRef product = LLVMGetOperand(sum, index);
    LLVMValueRef operands[] = {LLVMGetOperand(product, 0), LLVMGetOperand(product, 1),
                               LLVMGetOperand(sum, !index)};
    LLVMBuilderRef builder = ir_before(unit, sum);
    if (ir_opcode(sum) == LLVMFSub) {
        LLVMValueRef *subtracted = &operands[index ? 0 : 2];
        *subtracted = LLVMBuildFNeg(builder, *subtracted, "");
    }
    ir_replace(sum, build_fma(unit, operands, sum));
    if (!LLVMGetFirstUse(product))
        LLVMInstructionEraseFromParent(product);
}

/* Setting flags only adds to them, so the instruction is made again without this one. */
static void forbid_contraction(struct unit *unit, LLVMValueRef instruction)
{
    LLVMOpcode opcode = ir_opcode(instruction);
    if ((opcode != LLVMFMul && opcode != LLVMFAdd && opcode != LLVMFSub) ||
        !may_contract(instruction, opcode))
        return;
    LLVMValueRef copy =
        LLVMBuildBinOp(ir_before(unit, instruction), opcode, LLVMGetOperand(instruction, 0),
                       LLVMGetOperand(instruction, 1), "");
    ir_replace(instruction, with_flags_of(copy, instruction));
}

bool pass_contraction(struct unit *unit)
{
    bool has_fma = unit->target.kind == TARGET_PTX || unit->cpu.has_fma;
    FOR_EACH_FUNCTION (function, unit->module) {
        FOR_EACH_INSTRUCTION (instruction, function) {
            LLVMValueRef callee = ir_callee(instruction);
            if (callee && ir_name_starts(callee, "llvm.fmuladd."))
                lower_fmuladd(unit, instruction, has_fma);
            else if (has_fma &&
                     (may_contract(instruction, LLVMFAdd) || may_contract(instruction, LLVMFSub)))
                fuse(unit, instruction);
        }
        FOR_EACH_INSTRUCTION (instruction, function)
            forbid_contraction(unit, instruction);
    }
    return true;
}

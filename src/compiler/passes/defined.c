/* Gives a value to operations that LLVM leaves undefined but GPUs do not. Otherwise a kernel and
 * its specialized twin could differ, and a division could end the process. This runs before
 * inlining, which would already fold some of them to poison. */
#include "compiler/passes/passes.h"

#include "compiler/ir/ir.h"

#include <llvm-c/DebugInfo.h>

/* Out of range gives the nearest integer, and NaN gives 0. */
static void define_conversion(struct unit *unit, LLVMValueRef conversion, const char *intrinsic)
{
    LLVMValueRef value = LLVMGetOperand(conversion, 0);
    LLVMTypeRef types[] = {LLVMTypeOf(conversion), LLVMTypeOf(value)};
    ir_before(unit, conversion);
    ir_replace(conversion, ir_call_intrinsic(unit, intrinsic, types, 2, &value, 1));
}

/* In CUDA a count of the width or more shifts every bit out. Clang masks OpenCL's counts. */
static void define_shift(struct unit *unit, LLVMValueRef shift)
{
    LLVMTypeRef type = LLVMTypeOf(shift);
    LLVMValueRef value = LLVMGetOperand(shift, 0);
    LLVMValueRef count = LLVMGetOperand(shift, 1);
    LLVMValueRef last = ir_integer(type, LLVMGetIntTypeWidth(ir_scalar_type(type)) - 1);
    LLVMBuilderRef builder = ir_before(unit, shift);
    LLVMValueRef too_far = LLVMBuildICmp(builder, LLVMIntUGT, count, last, "");
    if (LLVMIsNull(too_far))
        return;
    if (ir_opcode(shift) == LLVMAShr) {
        LLVMSetOperand(shift, 1, LLVMBuildSelect(builder, too_far, last, count, ""));
        return;
    }
    LLVMValueRef shifted = LLVMBuildBinOp(builder, ir_opcode(shift), value, count, "");
    ir_replace(shift, LLVMBuildSelect(builder, too_far, LLVMConstNull(type), shifted, ""));
}

/* Dividing by 0 divides by 1, and dividing by -1 negates. The new divisor depends on the old one
 * alone, so it is uniform wherever that is. */
static void define_division(struct unit *unit, LLVMValueRef division)
{
    LLVMOpcode opcode = ir_opcode(division);
    LLVMTypeRef type = LLVMTypeOf(division);
    LLVMValueRef dividend = LLVMGetOperand(division, 0);
    LLVMValueRef divisor = LLVMGetOperand(division, 1);
    LLVMValueRef one = ir_integer(type, 1);
    LLVMBuilderRef builder = ir_before(unit, division);
    if (!LLVMIsAConstantInt(divisor) && !LLVMIsAConstantDataVector(divisor))
        divisor = LLVMBuildFreeze(builder, divisor, "");
    LLVMValueRef traps =
        opcode == LLVMSDiv || opcode == LLVMSRem
            ? LLVMBuildICmp(builder, LLVMIntULE, LLVMBuildAdd(builder, divisor, one, ""), one, "")
            : LLVMBuildIsNull(builder, divisor, "");
    if (LLVMIsNull(traps))
        return;
    LLVMValueRef result = LLVMBuildBinOp(builder, opcode, dividend,
                                         LLVMBuildSelect(builder, traps, one, divisor, ""), "");
    if (opcode == LLVMSDiv)
        result = LLVMBuildSelect(
            builder, LLVMBuildICmp(builder, LLVMIntEQ, divisor, ir_integer(type, -1), ""),
            LLVMBuildNeg(builder, result, ""), result, "");
    ir_replace(division, result);
}

/* Clang has folded the same operations already where their operands were literals. A vector under
 * construction starts as poison too, and is left so. */
static void define_folded_operands(LLVMValueRef instruction)
{
    for (int i = LLVMIsAInsertElementInst(instruction) ? 1 : 0;
         i < LLVMGetNumOperands(instruction) && !LLVMIsAShuffleVectorInst(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (LLVMIsPoison(operand))
            LLVMSetOperand(instruction, i, LLVMConstNull(LLVMTypeOf(operand)));
    }
}

bool pass_define_operations(struct unit *unit)
{
    FOR_EACH_FUNCTION (function, unit->module) {
        bool is_cuda_source = unit->language == LANGUAGE_CUDA && LLVMGetSubprogram(function);
        FOR_EACH_INSTRUCTION (instruction, function) {
            define_folded_operands(instruction);
            switch (ir_opcode(instruction)) {
            case LLVMFPToSI: define_conversion(unit, instruction, "llvm.fptosi.sat"); break;
            case LLVMFPToUI: define_conversion(unit, instruction, "llvm.fptoui.sat"); break;
            case LLVMShl:
            case LLVMLShr:
            case LLVMAShr:
                if (is_cuda_source)
                    define_shift(unit, instruction);
                break;
            case LLVMSDiv:
            case LLVMUDiv:
            case LLVMSRem:
            case LLVMURem:
                if (unit->target.kind == TARGET_CPU)
                    define_division(unit, instruction);
                break;
            default: break;
            }
        }
    }
    return true;
}

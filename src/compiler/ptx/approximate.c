/* Keeps the driver from folding approximate instructions, such as `sin.approx`. It folds them with
 * more precision than the GPU has, so a variant in which an operand has become constant would give
 * other bits than the general kernel. Such an operand is combined with a zero that only the running
 * kernel can read. */
#include "compiler/ptx/ptx.h"

#include "compiler/map.h"

#include <string.h>

enum { MAX_DEPTH = 32 };

static bool is_approximate(LLVMValueRef instruction)
{
    if (!LLVMIsACallInst(instruction) || LLVMGetNumArgOperands(instruction) == 0)
        return false;
    LLVMValueRef callee = LLVMGetCalledValue(instruction);
    if (!LLVMIsAInlineAsm(callee))
        return ir_name_starts(callee, "llvm.nvvm.") && strstr(ir_name(callee), ".approx");
    size_t length;
    const char *text = LLVMGetInlineAsmAsmString(callee, &length);
    return memmem(text, length, ".approx", strlen(".approx"));
}

static bool loads_input(LLVMValueRef load)
{
    LLVMValueRef object = ir_underlying_object(LLVMGetOperand(load, 0));
    return object && !LLVMIsAAllocaInst(object) &&
           !(LLVMIsAGlobalVariable(object) && LLVMIsGlobalConstant(object));
}

/* Whether no amount of unrolling or branch folding could make the value a constant. */
static bool is_unknown(struct map *answers, LLVMValueRef value, unsigned depth)
{
    if (!LLVMIsAInstruction(value) || depth == MAX_DEPTH)
        return false;
    if (!map_add(answers, value))
        return map_get_number(answers, value);

    LLVMOpcode opcode = ir_opcode(value);
    bool is_choice = opcode == LLVMPHI || opcode == LLVMSelect, unknown = is_choice;
    if (opcode == LLVMLoad)
        unknown = loads_input(value);
    else if (is_approximate(value) ||
             (ir_callee(value) && ir_name_starts(ir_callee(value), "llvm.nvvm.read.")))
        unknown = true;
    else
        for (int i = opcode == LLVMSelect; i < LLVMGetNumOperands(value) && unknown == is_choice;
             i++)
            unknown = is_unknown(answers, LLVMGetOperand(value, i), depth + 1);
    map_put_number(answers, value, unknown);
    return unknown;
}

static LLVMValueRef disguise(struct unit *unit, LLVMValueRef value)
{
    static const char name[] = "accel$zero";
    LLVMValueRef zero = LLVMGetNamedGlobal(unit->module, name);
    if (!zero)
        zero = ptx_add_host_constant(unit, name, ir_int64(unit, 0));
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef bits =
        ir_integer_type(unit, LLVMSizeOfTypeInBits(unit_layout(unit), LLVMTypeOf(value)));
    LLVMValueRef mixed = LLVMBuildXor(builder, LLVMBuildBitCast(builder, value, bits, ""),
                                      LLVMBuildLoad2(builder, bits, zero, ""), "");
    return LLVMBuildBitCast(builder, mixed, LLVMTypeOf(value), "");
}

bool ptx_keep_approximations(struct unit *unit)
{
    struct map answers = {.arena = &unit->arena};
    FOR_EACH_FUNCTION (function, unit->module) {
        FOR_EACH_INSTRUCTION (call, function) {
            if (!is_approximate(call))
                continue;
            /* Of a division, only the divisor's reciprocal is approximate. */
            unsigned last = LLVMGetNumArgOperands(call) - 1;
            LLVMValueRef operand = LLVMGetOperand(call, last);
            if (ir_is_pointer(operand) || is_unknown(&answers, operand, 0))
                continue;
            ir_before(unit, call);
            LLVMSetOperand(call, last, disguise(unit, operand));
        }
    }
    return true;
}

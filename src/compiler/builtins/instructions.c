#include "compiler/builtins/instructions.h"

#include "compiler/builtins/builtins.h"
#include "compiler/builtins/lanes.h"

#include <string.h>

/* __accel_avx512_scalef.f is scalef for a float, and __accel_avx512_scalef.f.16 for sixteen. */
#define PREFIX "__accel_avx512_"

enum {
    MAX_OPERANDS = 2,
    MAX_PARAMETERS = 6,
    CURRENT_ROUNDING = 4,
    /* A digit for each class of fixupimm's second operand: NaN for a NaN or a negative number,
     * minus infinity for zero, infinity for infinity, and the first operand otherwise. */
    LOGARITHM_TABLE = 0x03530422,
};

bool math_is_instruction(LLVMValueRef function)
{
    return ir_name_starts(function, PREFIX);
}

LLVMValueRef instruction_for_lanes(struct unit *unit, LLVMValueRef scalar, unsigned lanes)
{
    const char *name = arena_format(&unit->arena, "%s.%u", ir_name(scalar), lanes);
    return ir_declare(unit, name, lanes_function_type(scalar, lanes), true);
}

static unsigned size_in_bits(const struct unit *unit, LLVMTypeRef type)
{
    return (unsigned)LLVMSizeOfTypeInBits(unit_layout(unit), type);
}

/* For vectors that fill a register. Every lane is written, and each immediate is zero. */
static LLVMValueRef build_instruction(struct unit *unit, const char *mnemonic,
                                      const LLVMValueRef *operands, unsigned count)
{
    LLVMTypeRef type = LLVMTypeOf(operands[0]);
    unsigned bits = size_in_bits(unit, type);
    const char *name = arena_format(&unit->arena, "llvm.x86.avx512.mask.%s.p%c.%u", mnemonic,
                                    bits / LLVMGetVectorSize(type) == 32 ? 's' : 'd', bits);
    LLVMValueRef intrinsic = LLVMGetIntrinsicDeclaration(
        unit->module, LLVMLookupIntrinsicID(name, strlen(name)), NULL, 0);

    /* The parameters end in a mask, which a rounding mode follows at the full width. */
    LLVMValueRef arguments[MAX_PARAMETERS];
    unsigned total = LLVMCountParams(intrinsic), mask = total - (bits == 512 ? 2 : 1);
    for (unsigned i = 0; i < total; i++) {
        LLVMTypeRef parameter = LLVMTypeOf(LLVMGetParam(intrinsic, i));
        if (i < count)
            arguments[i] = operands[i];
        else if (parameter == type)
            arguments[i] = LLVMGetPoison(type);
        else if (LLVMGetTypeKind(parameter) == LLVMVectorTypeKind)
            arguments[i] = ir_integer(parameter, LOGARITHM_TABLE);
        else
            arguments[i] = ir_integer(parameter, i < mask ? 0 : i == mask ? -1 : CURRENT_ROUNDING);
    }
    return ir_call(unit, intrinsic, arguments, total);
}

static LLVMValueRef build_any_width(struct unit *unit, const char *mnemonic,
                                    const LLVMValueRef *operands, unsigned count)
{
    LLVMTypeRef type = LLVMTypeOf(operands[0]);
    unsigned bits = size_in_bits(unit, type);
    LLVMValueRef parts[MAX_OPERANDS], halves[2];
    if (LLVMGetTypeKind(type) != LLVMVectorTypeKind) {
        LLVMValueRef first = ir_int32(unit, 0),
                     zeros = LLVMConstNull(LLVMVectorType(type, 128 / bits));
        for (unsigned i = 0; i < count; i++)
            parts[i] = LLVMBuildInsertElement(unit->builder, zeros, operands[i], first, "");
        return LLVMBuildExtractElement(unit->builder,
                                       build_instruction(unit, mnemonic, parts, count), first, "");
    }
    if (bits <= 512)
        return build_instruction(unit, mnemonic, operands, count);
    for (unsigned side = 0; side < 2; side++) {
        for (unsigned i = 0; i < count; i++)
            parts[i] = lanes_half(unit, operands[i], side);
        halves[side] = build_any_width(unit, mnemonic, parts, count);
    }
    return lanes_join(unit, halves);
}

bool pass_math_instructions(struct unit *unit)
{
    FOR_EACH_FUNCTION (function, unit->module) {
        if (!math_is_instruction(function))
            continue;
        const char *name = ir_name(function) + strlen(PREFIX);
        const char *mnemonic = arena_copy(&unit->arena, name, strcspn(name, "."));
        unsigned count = LLVMCountParams(function);
        struct value_list calls = ir_calls_of(unit, function);
        for (LLVMValueRef *call = calls.items; call < calls.items + calls.count; call++) {
            LLVMValueRef operands[] = {LLVMGetOperand(*call, 0), LLVMGetOperand(*call, count - 1)};
            ir_before(unit, *call);
            ir_replace(*call, build_any_width(unit, mnemonic, operands, count == 1 ? 1 : 2));
        }
    }
    return true;
}

/* Calls: intrinsics that work on vectors as they are, and math functions with a vector twin. */
#include "compiler/builtins/builtins.h"
#include "compiler/vector/widen/wave.h"

#include <math.h>

/* Each is overloaded on its first argument alone. Any argument of another type is a flag. */
static const char *const elementwise[] = {
    "llvm.abs.",       "llvm.bitreverse.", "llvm.bswap.",     "llvm.canonicalize.",
    "llvm.ceil.",      "llvm.copysign.",   "llvm.ctlz.",      "llvm.ctpop.",
    "llvm.cttz.",      "llvm.fabs.",       "llvm.floor.",     "llvm.fma.",
    "llvm.fmuladd.",   "llvm.fshl.",       "llvm.fshr.",      "llvm.is.fpclass.",
    "llvm.maximum.",   "llvm.maxnum.",     "llvm.minimum.",   "llvm.minnum.",
    "llvm.nearbyint.", "llvm.rint.",       "llvm.round.",     "llvm.roundeven.",
    "llvm.sadd.",      "llvm.smax.",       "llvm.smin.",      "llvm.smul.with.",
    "llvm.sqrt.",      "llvm.ssub.",       "llvm.trunc.",     "llvm.uadd.",
    "llvm.umax.",      "llvm.umin.",       "llvm.umul.with.", "llvm.usub.",
};

static bool is_elementwise(LLVMValueRef callee)
{
    for (size_t i = 0; i < ARRAY_LEN(elementwise); i++)
        if (ir_name_starts(callee, elementwise[i]))
            return true;
    return false;
}

static bool is_saturating_conversion(LLVMValueRef callee)
{
    return ir_name_starts(callee, "llvm.fptosi.sat.") || ir_name_starts(callee, "llvm.fptoui.sat.");
}

static LLVMValueRef vector_callee(struct unit *unit, LLVMValueRef call, unsigned lanes)
{
    LLVMValueRef callee = ir_callee(call);
    if (!LLVMGetIntrinsicID(callee))
        return math_vector_function(unit, callee, lanes);
    if (!is_elementwise(callee))
        return NULL;
    LLVMTypeRef type = LLVMVectorType(LLVMTypeOf(LLVMGetOperand(call, 0)), lanes);
    return LLVMGetIntrinsicDeclaration(unit->module, LLVMGetIntrinsicID(callee), &type, 1);
}

static bool takes_scalars(LLVMValueRef call)
{
    return ir_callee(call) && LLVMGetNumArgOperands(call) &&
           !member_count(LLVMTypeOf(LLVMGetOperand(call, 0)));
}

bool call_is_widened(struct unit *unit, LLVMValueRef call)
{
    return takes_scalars(call) && (is_saturating_conversion(ir_callee(call)) ||
                                   vector_callee(unit, call, native_lanes(unit)));
}

static LLVMValueRef real_constant(struct wave *wave, LLVMValueRef like, double value)
{
    return wave_splat(wave, LLVMConstReal(ir_scalar_type(LLVMTypeOf(like)), value));
}

/* LLVM would do this one lane at a time. */
static LLVMValueRef widen_saturation(struct wave *wave, LLVMValueRef call, unsigned part)
{
    LLVMBuilderRef builder = wave->unit->builder;
    bool is_signed = ir_name_starts(ir_callee(call), "llvm.fptosi");
    unsigned bits = LLVMGetIntTypeWidth(LLVMTypeOf(call));
    LLVMTypeRef type =
        wave_type(wave, bits < 32 ? ir_integer_type(wave->unit, 32) : LLVMTypeOf(call));
    LLVMValueRef x = wave_vector(wave, LLVMGetOperand(call, 0), part);
    double end = ldexp(1, (int)bits - is_signed);
    LLVMValueRef low = real_constant(wave, x, is_signed ? -end : 0);
    LLVMValueRef raised =
        LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealOGT, x, low, ""), x, low, "");
    LLVMValueRef result =
        LLVMBuildCast(builder, is_signed || bits < 32 ? LLVMFPToSI : LLVMFPToUI, raised, type, "");
    LLVMValueRef too_high = LLVMBuildFCmp(builder, LLVMRealOGE, x, real_constant(wave, x, end), "");
    result = LLVMBuildSelect(builder, too_high,
                             ir_integer(type, (int64_t)(UINT64_MAX >> (64 - bits + is_signed))),
                             result, "");
    if (is_signed)
        result = LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealORD, x, x, ""), result,
                                 LLVMConstNull(type), "");
    return LLVMBuildTruncOrBitCast(builder, result, wave_type(wave, LLVMTypeOf(call)), "");
}

LLVMValueRef widen_call(struct wave *wave, LLVMValueRef call, unsigned part, LLVMValueRef mask)
{
    if (!takes_scalars(call))
        return NULL;
    if (is_saturating_conversion(ir_callee(call)))
        return widen_saturation(wave, call, part);
    LLVMValueRef callee = vector_callee(wave->unit, call, wave->lanes);
    if (!callee)
        return NULL;
    unsigned count = LLVMGetNumArgOperands(call);
    LLVMValueRef *arguments = ARENA_NEW(&wave->unit->arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef argument = LLVMGetOperand(call, i);
        LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(callee, i));
        /* Each flag is a permission to give poison, which is only a risk here. */
        if (type == ir_integer_type(wave->unit, 1))
            arguments[i] = LLVMConstNull(type);
        else
            arguments[i] = is_vector_type(type) ? wave_vector(wave, argument, part) : argument;
        /* What an inactive lane holds could send a library function down its slow path. */
        if (!LLVMGetIntrinsicID(callee) && !math_is_instruction(callee) && !mask_is_full(mask))
            arguments[i] = wave_select(wave, mask, arguments[i], LLVMConstNull(type));
    }
    return ir_call(wave->unit, callee, arguments, count);
}

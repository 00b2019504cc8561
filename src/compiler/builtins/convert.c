/* convert_T, with its _sat and rounding suffixes, for scalars. */
#include "compiler/builtins/generate.h"

#include "compiler/ir/ir.h"

#include <string.h>

struct number_type {
    LLVMTypeRef type;
    bool is_signed;
};

static bool is_integer(struct number_type number)
{
    return LLVMGetTypeKind(number.type) == LLVMIntegerTypeKind;
}

/* Without the sign; of a floating type, those of its significand. */
static unsigned value_bits(struct number_type number)
{
    if (is_integer(number))
        return LLVMGetIntTypeWidth(number.type) - number.is_signed;
    return LLVMGetTypeKind(number.type) == LLVMFloatTypeKind ? 24 : 53;
}

static LLVMValueRef bound(struct unit *unit, const char *intrinsic, LLVMValueRef value,
                          int64_t limit)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMValueRef arguments[] = {value, ir_integer(type, limit)};
    return ir_call_intrinsic(unit, intrinsic, &type, 1, arguments, 2);
}

static LLVMValueRef saturate(struct unit *unit, LLVMValueRef value, struct number_type from,
                             struct number_type to)
{
    bool narrows = value_bits(to) < value_bits(from);
    int64_t most = narrows ? (int64_t)((UINT64_C(1) << value_bits(to)) - 1) : 0;
    if (from.is_signed && (narrows || !to.is_signed))
        value = bound(unit, "llvm.smax", value, to.is_signed ? -most - 1 : 0);
    if (narrows)
        value = bound(unit, from.is_signed ? "llvm.smin" : "llvm.umin", value, most);
    return value;
}

/* It saturates whether asked to or not, as a cast does. */
static LLVMValueRef float_to_integer(struct unit *unit, LLVMValueRef value, const char *name,
                                     struct number_type to)
{
    static const char *const roundings[][2] = {
        {"_rte", "llvm.rint"}, {"_rtn", "llvm.floor"}, {"_rtp", "llvm.ceil"}};
    LLVMTypeRef types[] = {to.type, LLVMTypeOf(value)};
    for (size_t i = 0; i < ARRAY_LEN(roundings); i++)
        if (strstr(name, roundings[i][0]))
            value = ir_call_intrinsic(unit, roundings[i][1], &types[1], 1, &value, 1);
    const char *intrinsic = to.is_signed ? "llvm.fptosi.sat" : "llvm.fptoui.sat";
    return ir_call_intrinsic(unit, intrinsic, types, 2, &value, 1);
}

void generate_conversion(struct unit *unit, const struct overload *overload)
{
    const char *name = overload->name;
    LLVMValueRef value = LLVMGetParam(overload->function, 0);
    struct number_type from = {LLVMTypeOf(value),
                               overload_element_is_signed(overload->parameters[0].element)};
    struct number_type to = {overload_result(overload), name[strlen("convert_")] != 'u'};
    bool directed = strstr(name, "_rt") && !strstr(name, "_rte");
    if (!is_integer(to) && directed && value_bits(to) < value_bits(from))
        return;

    LLVMBuilderRef builder = overload_begin_body(unit, overload);
    if (is_integer(from) && is_integer(to)) {
        if (strstr(name, "_sat"))
            value = saturate(unit, value, from, to);
        value = LLVMBuildIntCast2(builder, value, to.type, from.is_signed, "");
    } else if (is_integer(to)) {
        value = float_to_integer(unit, value, name, to);
    } else if (is_integer(from)) {
        value =
            LLVMBuildCast(builder, from.is_signed ? LLVMSIToFP : LLVMUIToFP, value, to.type, "");
    } else {
        value = LLVMBuildFPCast(builder, value, to.type, "");
    }
    LLVMBuildRet(builder, value);
}

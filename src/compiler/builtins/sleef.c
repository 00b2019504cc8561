#include "compiler/builtins/sleef.h"

#include "compiler/builtins/builtins.h"
#include "compiler/builtins/instructions.h"
#include "compiler/builtins/lanes.h"

#include <string.h>

enum { MAX_ARGUMENTS = 2 };

struct sleef_name {
    const char *function; /* "sin" */
    char type;            /* 'f' or 'd' */
    const char *accuracy; /* "u10" */
};

/* False unless `function` is a scalar function of SLEEF's. */
static bool sleef_parse(struct unit *unit, LLVMValueRef function, struct sleef_name *name)
{
    const char *text = ir_name(function), *lanes = strstr(text, "1_u");
    if (!ir_name_starts(function, "Sleef_") || !lanes || !strstr(lanes, "purec"))
        return false;
    text += strlen("Sleef_cinz_");
    if (lanes <= text)
        return false;
    name->function = arena_copy(&unit->arena, text, (size_t)(lanes - 1 - text));
    name->type = lanes[-1];
    name->accuracy = arena_copy(&unit->arena, lanes + 2, strlen("u10"));
    return true;
}

/* On x86, all of the fused family is compiled for AVX2 or more. */
static bool is_fused(const struct unit *unit)
{
    return unit->cpu.has_fma && (!unit->cpu.is_x86 || unit->cpu.vector_bits >= 256);
}

static unsigned element_bits(const struct sleef_name *name)
{
    return name->type == 'f' ? 32 : 64;
}

static const char *instruction_set(const struct unit *unit, unsigned bits)
{
    if (bits < 128)
        return is_fused(unit) ? "purecfma" : "purec";
    if (!unit->cpu.is_x86)
        return "advsimd";
    if (!is_fused(unit))
        return "sse2";
    return bits == 512 ? "avx512f" : bits == 256 ? "avx2" : "avx2128";
}

static const char *spell(struct unit *unit, const struct sleef_name *name, unsigned lanes)
{
    return arena_format(&unit->arena, "Sleef_%s_%s%c%u_%s%s", is_fused(unit) ? "finz" : "cinz",
                        name->function, name->type, lanes, name->accuracy,
                        instruction_set(unit, lanes * element_bits(name)));
}

void sleef_choose_family(struct unit *unit)
{
    FOR_EACH_FUNCTION (function, unit->module) {
        struct sleef_name name;
        if (!LLVMIsDeclaration(function) || !sleef_parse(unit, function, &name))
            continue;
        const char *chosen = spell(unit, &name, 1);
        LLVMSetValueName2(function, chosen, strlen(chosen));
    }
}

/* Defines `whole` as two calls of `half`. */
static void define_in_halves(struct unit *unit, LLVMValueRef whole, LLVMValueRef half)
{
    LLVMSetLinkage(whole, LLVMInternalLinkage);
    ir_add_attribute(whole, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    LLVMBuilderRef callers = unit->builder; /* it may be in the middle of a block */
    unit->builder = LLVMCreateBuilderInContext(unit->context);
    ir_at_end(unit, LLVMAppendBasicBlockInContext(unit->context, whole, ""));

    LLVMValueRef results[2];
    for (unsigned side = 0; side < 2; side++) {
        LLVMValueRef arguments[MAX_ARGUMENTS];
        for (unsigned i = 0; i < LLVMCountParams(whole); i++)
            arguments[i] = lanes_half(unit, LLVMGetParam(whole, i), side);
        results[side] = ir_call(unit, half, arguments, LLVMCountParams(whole));
    }
    LLVMBuildRet(unit->builder, lanes_join(unit, results));
    LLVMDisposeBuilder(unit->builder);
    unit->builder = callers;
}

LLVMValueRef math_vector_function(struct unit *unit, LLVMValueRef scalar, unsigned lanes)
{
    if (math_is_instruction(scalar))
        return instruction_for_lanes(unit, scalar, lanes);
    struct sleef_name name;
    if (!sleef_parse(unit, scalar, &name) || LLVMCountParams(scalar) > MAX_ARGUMENTS ||
        lanes * element_bits(&name) < 128)
        return NULL;
    LLVMTypeRef type = lanes_function_type(scalar, lanes);
    if (lanes * element_bits(&name) <= (is_fused(unit) ? unit->cpu.vector_bits : 128))
        return ir_declare(unit, spell(unit, &name, lanes), type, true);

    const char *wide_name =
        arena_format(&unit->arena, "__accel_%s%c.%u", name.function, name.type, lanes);
    LLVMValueRef wide = ir_declare(unit, wide_name, type, true);
    if (LLVMIsDeclaration(wide))
        define_in_halves(unit, wide, math_vector_function(unit, scalar, lanes / 2));
    return wide;
}

/* Links the libraries of built-ins, each only if the module still lacks something that it has. */
#include "compiler/builtins/builtins.h"

#include "common/toolkit.h"
#include "compiler/builtins/constant_string.h"
#include "compiler/builtins/generate.h"
#include "compiler/builtins/sleef.h"
#include "compiler/foreign/foreign.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The first function whose name has `prefix` and that is used but not defined; NULL if none is. */
static LLVMValueRef find_missing(const struct unit *unit, const char *prefix)
{
    FOR_EACH_FUNCTION (function, unit->module)
        if (LLVMIsDeclaration(function) && LLVMGetFirstUse(function) &&
            ir_name_starts(function, prefix))
            return function;
    return NULL;
}

static bool link_if_missing(struct unit *unit, const char *prefix, const char *path)
{
    return !find_missing(unit, prefix) || unit_link_bitcode(unit, path);
}

static void rename_function(LLVMValueRef function, const char *name)
{
    LLVMSetValueName2(function, name, strlen(name));
}

static bool refuse_images(struct unit *unit)
{
    for (const struct kernel *kernel = unit->kernels; kernel < unit->kernels + unit->kernel_count;
         kernel++) {
        for (size_t i = 0; i < kernel->info.parameter_count; i++) {
            const struct parameter_info *parameter = &kernel->info.parameters[i];
            if (strstr(parameter->type_name, "opencl_image") ||
                strcmp(parameter->type_name, "sampler_t") == 0)
                return unit_fail(unit, COMPILE_UNSUPPORTED, kernel_function(unit, kernel),
                                 "'%s' is an image or a sampler, and those are not supported",
                                 parameter->name);
        }
    }
    FOR_EACH_FUNCTION (function, unit->module) {
        const char *name = ir_name(function);
        if (!strstr(name, "ocl_image") && strcmp(name, "__translate_sampler_initializer") != 0)
            continue;
        struct value_list calls = ir_calls_of(unit, function);
        if (calls.count > 0)
            return unit_fail(unit, COMPILE_UNSUPPORTED, calls.items[0],
                             "images and samplers are not supported");
    }
    return true;
}

/* A three-element vector is copied as if it had four, and libclc has only that form. */
static void widen_async_copies(struct unit *unit)
{
    FOR_EACH_FUNCTION (function, unit->module) {
        if (!LLVMIsDeclaration(function) || !strstr(ir_name(function), "async_work_group"))
            continue;
        char *name = arena_format(&unit->arena, "%s", ir_name(function));
        char *width = strstr(name, "Dv3_");
        if (!width)
            continue;
        width[strlen("Dv")] = '4';
        LLVMReplaceAllUsesWith(function,
                               ir_declare(unit, name, LLVMGlobalGetValueType(function), false));
        LLVMDeleteFunction(function);
    }
}

static bool link_opencl(struct unit *unit)
{
    if (!refuse_images(unit))
        return false;
    widen_async_copies(unit);
    generate_builtins(unit);
    return link_if_missing(unit, "_Z", unit_data_path(unit, "device/opencl.bc")) &&
           link_if_missing(unit, "_Z", LIBCLC_PATH);
}

/* pow keeps its full form, since the fast one has no answer for a negative base. */
static void relax_math(struct unit *unit)
{
    static const char *const names[] = {"cos",   "exp",  "exp10", "log",
                                        "log10", "log2", "sin",   "tan"};
    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        LLVMValueRef full =
            LLVMGetNamedFunction(unit->module, arena_format(&unit->arena, "__nv_%sf", names[i]));
        if (!full || !LLVMIsDeclaration(full))
            continue;
        const char *fast = arena_format(&unit->arena, "__nv_fast_%sf", names[i]);
        LLVMReplaceAllUsesWith(full, ir_declare(unit, fast, LLVMGlobalGetValueType(full), false));
        LLVMDeleteFunction(full);
    }
}

static void answer(struct unit *unit, const char *question, bool yes)
{
    struct value_list calls = ir_calls_of(unit, LLVMGetNamedFunction(unit->module, question));
    for (size_t i = 0; i < calls.count; i++)
        ir_replace(calls.items[i], ir_integer(LLVMTypeOf(calls.items[i]), yes));
}

static bool link_own_math(struct unit *unit)
{
    if (!unit_link_bitcode(unit, unit_data_path(unit, "device/math.bc")))
        return false;
    bool is_cpu = unit->target.kind == TARGET_CPU && !is_foreign(unit);
    answer(unit, "__accel_has_fma", !is_cpu || unit->cpu.has_fma);
    answer(unit, "__accel_has_sleef", is_cpu);
    answer(unit, "__accel_has_avx512", is_cpu && unit->cpu.is_x86 && unit->cpu.vector_bits == 512);
    return true;
}

/* A plug-in, or a GPU without the toolkit, runs the CPU's math, where __libclc_sin stands for
 * libclc's own sin(double). A function of ours that has that name makes way. */
static bool link_math_without_libdevice(struct unit *unit)
{
    if (!link_own_math(unit))
        return false;
    for (LLVMValueRef function; (function = find_missing(unit, "__libclc_"));) {
        const char *name = ir_name(function) + strlen("__libclc_");
        name = arena_format(&unit->arena, "_Z%zu%s%s", strlen(name), name,
                            LLVMCountParams(function) == 1 ? "d" : "dd");
        LLVMValueRef ours = LLVMGetNamedFunction(unit->module, name);
        if (ours)
            rename_function(ours, arena_format(&unit->arena, "%s_accel", name));
        rename_function(function, name);
    }
    return link_if_missing(unit, "_Z", LIBCLC_PATH);
}

/* libdevice asks what it is being compiled for. */
static void answer_reflection(struct unit *unit, const char *function)
{
    struct value_list calls = ir_calls_of(unit, LLVMGetNamedFunction(unit->module, function));
    for (size_t i = 0; i < calls.count; i++) {
        const char *question = constant_string(unit, LLVMGetOperand(calls.items[i], 0));
        if (!question)
            continue;
        uint32_t value = 0;
        if (strcmp(question, "__CUDA_ARCH") == 0)
            value = unit->target.sm * 10;
        else if (strcmp(question, "__CUDA_FTZ") == 0)
            value = unit->options.flush_denormals;
        else if (strcmp(question, "__CUDA_PREC_SQRT") == 0 ||
                 strcmp(question, "__CUDA_PREC_DIV") == 0)
            value = unit->options.rounded_divide_sqrt;
        ir_replace(calls.items[i], ir_int32(unit, value));
    }
}

const char *builtins_libdevice(struct unit *unit)
{
    char *path = ARENA_NEW(&unit->arena, char, PATH_MAX);
    return toolkit_find("nvvm/libdevice/libdevice.10.bc", path) ? path : NULL;
}

static bool link_gpu_math(struct unit *unit)
{
    const char *libdevice = builtins_libdevice(unit);
    if (!libdevice)
        return link_math_without_libdevice(unit);
    if (!unit_link_bitcode(unit, libdevice))
        return false;
    answer_reflection(unit, "__nvvm_reflect");
    answer_reflection(unit, "llvm.nvvm.reflect");
    return true;
}

bool pass_link_builtins(struct unit *unit)
{
    if (unit->language == LANGUAGE_OPENCL && !link_opencl(unit))
        return false;
    if (unit->options.fast_math)
        relax_math(unit);
    if (!find_missing(unit, "__nv_"))
        return true;
    if (unit->target.kind == TARGET_PTX)
        return link_gpu_math(unit);
    if (is_foreign(unit))
        return link_math_without_libdevice(unit);
    if (!link_own_math(unit))
        return false;
    sleef_choose_family(unit);
    return true;
}

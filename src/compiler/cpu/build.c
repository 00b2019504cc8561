/* The cpu pipeline. Each kernel takes its path in a module of its own, so that a path can run any
 * passes, and so that the time for a program is the sum of the times for its kernels. */
#include "compiler/cpu/cpu.h"

#include "common/cpu_services.h"
#include "compiler/builtins/builtins.h"
#include "compiler/check/check.h"
#include "compiler/ir/ir.h"
#include "compiler/reference/reference.h"
#include "compiler/vector/vector.h"

#include <llvm-c/Linker.h>

static void delete_kernels(struct unit *unit, struct kernel *kernels, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        LLVMValueRef function = kernel_function(unit, &kernels[i]);
        if (function)
            LLVMDeleteFunction(function);
    }
}

/* Links what is external in the unit's module, and what that reaches, into `output`, which then
 * becomes the unit's module. */
static bool move_into(struct unit *unit, LLVMModuleRef output)
{
    bool failed = LLVMLinkModules2(output, unit->module);
    unit->module = output;
    return !failed || unit_fail(unit, COMPILE_INTERNAL, NULL, "cannot link the kernels together");
}

/* Leaves only what the kernel's candidates reach. */
static bool keep_entries(struct unit *unit, const struct kernel *kernel)
{
    FOR_EACH_FUNCTION (function, unit->module)
        if (!LLVMIsDeclaration(function) && LLVMGetLinkage(function) == LLVMExternalLinkage)
            LLVMSetLinkage(function, LLVMInternalLinkage);
    for (uint32_t i = 0; i < kernel->candidate_count; i++) {
        LLVMValueRef entry = LLVMGetNamedFunction(unit->module, kernel->candidates[i].entry);
        LLVMSetLinkage(entry, LLVMExternalLinkage);
        LLVMSetVisibility(entry, LLVMHiddenVisibility);
    }
    LLVMModuleRef output = LLVMModuleCreateWithNameInContext("kernels", unit->context);
    LLVMSetTarget(output, LLVMGetTarget(unit->module));
    LLVMSetModuleDataLayout(output, unit_layout(unit));
    return move_into(unit, output);
}

/* NULL if the kernel now has vector entries in the unit's module. Otherwise why it has none. */
static const char *try_vector_path(struct unit *unit, struct kernel *kernel)
{
    if (unit->target.reference)
        return "the reference path was asked for";
    LLVMValueRef call = reference_first_call(kernel_function(unit, kernel));
    if (call) {
        struct source_place place = unit_place(unit, call);
        return arena_format(&unit->arena, "%s:%u: a call %s", place.file, place.line,
                            ir_callee(call) ? "that is recursive, or too large to inline"
                                            : "through a pointer");
    }
    return vector_build(unit, kernel);
}

static bool build_kernel(struct unit *unit, struct kernel *kernel)
{
    if (!kernel_function(unit, kernel))
        return true;
    if (!unit_checkpoint(unit, "kernel", NULL))
        return false;
    kernel->info.path_reason = try_vector_path(unit, kernel);
    kernel->info.path = kernel->info.path_reason ? PATH_REFERENCE : PATH_VECTOR;
    if (unit->reply.status != COMPILE_OK)
        return false;
    if (kernel->info.path == PATH_REFERENCE && !reference_build(unit, kernel))
        return false;
    return unit_checkpoint(unit, "entries", NULL) && keep_entries(unit, kernel);
}

/* Replaces the unit's module, which holds these kernels, by one with their entries. Halving keeps
 * both the copying and the linking to n log n. */
static bool build_kernels(struct unit *unit, struct kernel *kernels, size_t count)
{
    if (!unit_run_passes(unit, "globaldce"))
        return false;
    if (count <= 1)
        return count == 0 || build_kernel(unit, kernels);
    size_t half = count / 2;
    LLVMModuleRef copy = LLVMCloneModule(unit->module);
    delete_kernels(unit, kernels + half, count - half);
    if (!build_kernels(unit, kernels, half))
        return false;
    LLVMModuleRef first = unit->module;
    unit->module = copy;
    delete_kernels(unit, kernels, half);
    return build_kernels(unit, kernels + half, count - half) && move_into(unit, first);
}

/* Helpers and tables are copied with each kernel, and linking makes one of them again. */
static void merge_when_linked(LLVMValueRef value)
{
    LLVMLinkage linkage = LLVMGetLinkage(value);
    if ((linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage) && *ir_name(value)) {
        LLVMSetLinkage(value, LLVMLinkOnceODRLinkage);
        LLVMSetVisibility(value, LLVMHiddenVisibility);
    }
}

static bool take_paths(struct unit *unit)
{
    FOR_EACH_FUNCTION (function, unit->module)
        merge_when_linked(function);
    FOR_EACH_GLOBAL (global, unit->module)
        merge_when_linked(global);

    /* The variables' initializer belongs to no kernel, so it waits in a module of its own. */
    LLVMValueRef initializer = LLVMGetNamedFunction(unit->module, CPU_VARIABLES_INITIALIZER);
    if (!initializer)
        return build_kernels(unit, unit->kernels, unit->kernel_count);
    LLVMModuleRef program = unit->module;
    LLVMModuleRef rest = unit->module = LLVMCloneModule(program);
    delete_kernels(unit, unit->kernels, unit->kernel_count);
    if (!unit_run_passes(unit, "globaldce"))
        return false;
    LLVMDeleteFunction(initializer);
    unit->module = program;
    return build_kernels(unit, unit->kernels, unit->kernel_count) && move_into(unit, rest);
}

static const struct pass cpu_passes[] = {
    {"check", check_instrument},
    {"retarget", cpu_retarget},
    {"variables", cpu_place_variables},
    {"locals", cpu_place_locals},
    {"item-parameters", reference_add_item_parameters},
    {"services", cpu_lower_services},
    {"helpers", reference_lower_helpers},
    {"paths", take_paths},
    {"math-instructions", pass_math_instructions},
    {"descriptors", cpu_describe_kernels},
    {"emit", cpu_emit},
};

bool cpu_build(struct unit *unit)
{
    return unit_run_table(unit, cpu_passes, ARRAY_LEN(cpu_passes));
}

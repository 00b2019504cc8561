#include "compiler/cpu/cpu.h"

#include "compiler/cpu/entry.h"
#include "compiler/foreign/foreign.h"
#include "compiler/ir/ir.h"

#include <inttypes.h>
#include <string.h>

static const struct cpu_traits levels[] = {
    [CPU_LEVEL_SSE2] = {"x86-64", "", 128, false, true},
    [CPU_LEVEL_AVX2] = {"x86-64-v3", "", 256, true, true},
    [CPU_LEVEL_AVX512] = {"x86-64-v4", "", 512, true, true},
};

static bool has_feature(struct unit *unit, const char *name)
{
    return strstr(arena_format(&unit->arena, "%s,", unit->cpu.features),
                  arena_format(&unit->arena, "+%s,", name));
}

bool cpu_choose_traits(struct unit *unit)
{
    struct cpu_traits *cpu = &unit->cpu;
    if (is_foreign(unit)) {
        *cpu =
            (struct cpu_traits){unit->target.processor, unit->target.features, 128, false, false};
        return true;
    }
    bool is_x86 = strncmp(LLVM_HOST_TRIPLE, "x86_64", strlen("x86_64")) == 0;
    if (unit->target.cpu_level != CPU_LEVEL_HOST) {
        if (!is_x86 || unit->target.cpu_level >= ARRAY_LEN(levels))
            return unit_fail(unit, COMPILE_UNSUPPORTED, NULL, "%s has no such CPU level",
                             LLVM_HOST_TRIPLE);
        *cpu = levels[unit->target.cpu_level];
        return true;
    }
    *cpu = (struct cpu_traits){LLVMGetHostCPUName(), LLVMGetHostCPUFeatures(), 128, true, is_x86};
    if (is_x86) {
        cpu->has_fma = has_feature(unit, "fma");
        if (has_feature(unit, "avx2") && cpu->has_fma)
            cpu->vector_bits = 256;
        if (has_feature(unit, "avx512bw") && has_feature(unit, "avx512dq") &&
            has_feature(unit, "avx512vl"))
            cpu->vector_bits = 512;
    }
    return true;
}

void cpu_set_target_attributes(struct unit *unit, LLVMValueRef function)
{
    const char *width = arena_format(&unit->arena, "%u", unit->cpu.vector_bits);
    LLVMAddTargetDependentFunctionAttr(function, "prefer-vector-width", width);
    LLVMAddTargetDependentFunctionAttr(function, "min-legal-vector-width", width);
    LLVMAddTargetDependentFunctionAttr(function, "no-builtins", "");
    ir_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind", 0);
}

/* Whether a struct argument is only read. If so it is read where it lies in the argument block,
 * whose alignment is not promised. */
static bool read_in_place(LLVMValueRef pointer)
{
    FOR_EACH_USE (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsALoadInst(user) && LLVMGetOrdering(user) == LLVMAtomicOrderingNotAtomic)
            LLVMSetAlignment(user, 1);
        else if (!LLVMIsAGetElementPtrInst(user) || !read_in_place(user))
            return false;
    }
    return true;
}

static void copy_written_structs(struct unit *unit, const struct kernel *kernel,
                                 LLVMValueRef function)
{
    for (unsigned i = 0; i < kernel->info.parameter_count; i++) {
        const struct parameter_info *info = &kernel->info.parameters[i];
        LLVMTypeRef type = ir_byval_type(function, i);
        LLVMValueRef parameter = LLVMGetParam(function, i);
        if (!type)
            continue;
        ir_add_attribute(function, i + 1, "align", 1);
        if (read_in_place(parameter))
            continue;
        LLVMBuilderRef builder = ir_before(unit, ir_first_instruction(function));
        LLVMValueRef copy = LLVMBuildAlloca(builder, type, "");
        LLVMSetAlignment(copy, info->alignment);
        LLVMReplaceAllUsesWith(parameter, copy);
        LLVMBuildMemCpy(builder, copy, info->alignment, parameter, 1, ir_int64(unit, info->size));
    }
}

static bool check_private_bytes(struct unit *unit, LLVMValueRef function)
{
    uint64_t bytes = ir_private_bytes(unit, function);
    if (bytes == UINT64_MAX)
        return unit_fail(unit, COMPILE_UNSUPPORTED, function,
                         "private arrays must have a constant size on a CPU");
    return bytes <= CPU_MAX_PRIVATE_BYTES ||
           unit_fail(unit, COMPILE_UNSUPPORTED, function,
                     "each work-item needs %" PRIu64
                     " bytes of private memory, and the limit is %d",
                     bytes, CPU_MAX_PRIVATE_BYTES);
}

static void retarget_function(struct unit *unit, LLVMValueRef function)
{
    /* Denormals are never flushed here, so LLVM must not fold as if they were. */
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, "denormal-fp-math");
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, "denormal-fp-math-f32");
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, "frame-pointer");
    LLVMSetFunctionCallConv(function, LLVMCCallConv);
    cpu_set_target_attributes(unit, function);
    FOR_EACH_INSTRUCTION (call, function) {
        if (!LLVMIsACallInst(call))
            continue;
        LLVMSetInstructionCallConv(call, LLVMCCallConv);
        /* Clang marks every call convergent, which would keep math from leaving a loop. */
        LLVMValueRef callee = ir_callee(call);
        if (callee && ir_is_pure(callee)) {
            ir_remove_attribute(call, LLVMAttributeFunctionIndex, "convergent");
            ir_remove_attribute(callee, LLVMAttributeFunctionIndex, "convergent");
        }
    }
}

static bool retarget_to_host(struct unit *unit)
{
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    LLVMInitializeNativeAsmParser();
    if (!unit_set_machine(unit, LLVM_HOST_TRIPLE, unit->cpu.name, unit->cpu.features))
        return false;
    LLVMSetTarget(unit->module, LLVM_HOST_TRIPLE);
    LLVMSetModuleDataLayout(unit->module, LLVMCreateTargetDataLayout(unit->machine));
    return true;
}

bool cpu_retarget(struct unit *unit)
{
    if (!(is_foreign(unit) ? foreign_retarget(unit) : retarget_to_host(unit)))
        return false;
    FOR_EACH_FUNCTION (function, unit->module) {
        if (LLVMIsDeclaration(function))
            continue;
        retarget_function(unit, function);
        const struct kernel *kernel = unit_kernel_of(unit, function);
        if (kernel) {
            LLVMReplaceAllUsesWith(function, LLVMConstNull(LLVMTypeOf(function)));
            copy_written_structs(unit, kernel, function);
        }
        if (!check_private_bytes(unit, function))
            return false;
    }
    return true;
}

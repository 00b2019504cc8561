#include "compiler/pipeline.h"

#include "compiler/builtins/builtins.h"
#include "compiler/check/check.h"
#include "compiler/cpu/cpu.h"
#include "compiler/cuda/cuda.h"
#include "compiler/front/front.h"
#include "compiler/passes/passes.h"
#include "compiler/ptx/ptx.h"

/* From source to the IR that every variant of the program starts from. */
static const struct pass program_passes[] = {
    {"clang", front_run_clang},
    {"cuda-symbols", cuda_expose_symbols},
    {"check-prepare", check_prepare},
    {"signatures", front_read_signatures},
    {"cuda-math", cuda_lower_math},
    {"builtins", pass_link_builtins},
    {"constant-space", pass_constant_space},
    {"defined", pass_define_operations},
    {"inline", pass_inline},
    {"printf", pass_lower_printf},
    {"primitives", pass_primitives},
    {"cuda-indices", cuda_fuse_indices},
    {"cuda-lower", cuda_lower_for_cpu},
    {"cuda-refusals", cuda_refuse_features},
    {"contraction", pass_contraction},
    {"externals", pass_check_externals},
    {"usage", pass_usage},
    {"save", pass_save},
};

/* What depends on the request's facts. */
static const struct pass variant_passes[] = {
    {"select", pass_select_kernel},
    {"scopes", pass_alias_scopes},
    {"constants", pass_constants},
};

static bool start(struct unit *unit)
{
    if (unit->request->language > LANGUAGE_CUDA || unit->target.kind > TARGET_PTX)
        return unit_fail(unit, COMPILE_INTERNAL, NULL, "unknown language or target");
    /* The shared passes see the same machine for every target, and so choose alike. */
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    return unit_set_machine(unit, "nvptx64-nvidia-cuda", "sm_70", "") &&
           (unit->target.kind != TARGET_CPU || cpu_choose_traits(unit));
}

static bool load_program(struct unit *unit)
{
    if (unit->request->ir.size)
        return pass_restore(unit) && unit_checkpoint(unit, "restore", NULL);
    return front_parse_options(unit, unit->request->options) &&
           unit_run_table(unit, program_passes, ARRAY_LEN(program_passes));
}

static bool build_code(struct unit *unit)
{
    if (unit->target.kind == TARGET_CPU)
        return cpu_build(unit);
    return ptx_build(unit);
}

bool pipeline_run(struct unit *unit)
{
    if (!start(unit) || !load_program(unit) ||
        !unit_run_table(unit, variant_passes, ARRAY_LEN(variant_passes)) || !build_code(unit)) {
        unit->reply = (struct compile_reply){.status = unit->reply.status, .log = unit->reply.log};
        return false;
    }
    unit->reply.kernels = unit_kernel_infos(unit);
    unit->reply.kernel_count = unit->kernel_count;
    return true;
}

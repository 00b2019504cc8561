#include "compiler/ptx/ptx.h"

#include "common/arithmetic.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>

enum { NEWEST_PTX = 85 }; /* that this LLVM writes */

static const char triple[] = "nvptx64-nvidia-cuda";

/* The driver compiles PTX for any later GPU, so the nearest one that LLVM knows will do. */
static bool choose_machine(struct unit *unit)
{
    static const struct {
        unsigned sm, oldest_ptx;
    } known[] = {{90, 78}, {89, 78}, {87, 74}, {86, 71}, {80, 70}, {75, 63},
                 {72, 61}, {70, 60}, {61, 60}, {60, 60}, {52, 60}, {50, 60}};
    unsigned ptx = smaller(unit->target.ptx_version, NEWEST_PTX);
    LLVMInitializeNVPTXAsmPrinter();
    for (size_t i = 0; i < ARRAY_LEN(known); i++) {
        if (known[i].sm <= unit->target.sm && known[i].oldest_ptx <= ptx) {
            /* With a small code model LLVM makes tables of relative pointers, which PTX lacks. */
            unit->machine = LLVMCreateTargetMachine(
                LLVMGetTargetMachineTarget(unit->machine), triple,
                arena_format(&unit->arena, "sm_%u", known[i].sm),
                arena_format(&unit->arena, "+ptx%u", ptx), LLVMCodeGenLevelAggressive,
                LLVMRelocDefault, LLVMCodeModelLarge);
            return true;
        }
    }
    return unit_fail(unit, COMPILE_UNSUPPORTED, NULL,
                     "sm_%u with PTX %u.%u is older than sm_50 or PTX 6.0", unit->target.sm,
                     ptx / 10, ptx % 10);
}

static bool prepare(struct unit *unit)
{
    /* LLVM remembers which functions are kernels by their addresses in a module, even after they
     * are deleted. A copy starts with a clean slate. */
    unit->module = LLVMCloneModule(unit->module);
    LLVMStripModuleDebugInfo(unit->module);
    LLVMSetCurrentDebugLocation2(unit->builder, NULL);
    LLVMSetTarget(unit->module, triple);
    return choose_machine(unit);
}

static bool emit(struct unit *unit, const struct string_list *notes)
{
    char *error;
    LLVMMemoryBufferRef buffer;
    if (LLVMTargetMachineEmitToMemoryBuffer(unit->machine, unit->module, LLVMAssemblyFile, &error,
                                            &buffer))
        return unit_fail(unit, COMPILE_INTERNAL, NULL, "%s", error);
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return unit_fail(unit, COMPILE_INTERNAL, NULL, "out of memory");
    ptx_write_repaired(out, LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
    for (size_t i = 0; i < notes->count; i++)
        fputs(notes->items[i], out);
    fputc('\n', out);
    LLVMDisposeMemoryBuffer(buffer);
    if (fclose(out) == 0)
        unit->reply.code = (struct bytes){arena_copy(&unit->arena, text, size), size};
    else
        unit_fail(unit, COMPILE_INTERNAL, NULL, "out of memory");
    free(text);
    return unit->reply.status == COMPILE_OK;
}

static bool create_entries(struct unit *unit, struct string_list *notes)
{
    for (size_t i = 0; i < unit->kernel_count; i++) {
        struct kernel *kernel = &unit->kernels[i];
        kernel->info.path = PATH_PTX;
        if (!kernel_function(unit, kernel))
            continue;
        struct body body = body_create(unit, kernel);
        if (!candidates_create(unit, &body, notes))
            return false;
    }
    return unit_run_passes(unit, "always-inline,globaldce") &&
           unit_checkpoint(unit, "entries", NULL);
}

static bool optimize(struct unit *unit)
{
    return unit_run_passes(
        unit, "function(sroa,instcombine<no-verify-fixpoint>,infer-address-spaces),default<O3>");
}

bool ptx_build(struct unit *unit)
{
    static const struct pass lowering[] = {
        {"prepare", prepare},
        {"operations", ptx_lower_operations},
        {"memory", ptx_prepare_memory},
        {"helpers", body_lower_helpers},
    };
    static const struct pass finishing[] = {
        {"optimize", optimize},
        {"repair", ptx_repair},
        {"read-only", ptx_mark_read_only_loads},
        {"approximations", ptx_keep_approximations},
        {"final-counts", ptx_hide_final_counts},
    };
    struct string_list notes = {0};
    return unit_run_table(unit, lowering, ARRAY_LEN(lowering)) &&
           ptx_share_variables(unit, &notes) && ptx_lower_assertions(unit) &&
           create_entries(unit, &notes) && unit_run_table(unit, finishing, ARRAY_LEN(finishing)) &&
           emit(unit, &notes);
}

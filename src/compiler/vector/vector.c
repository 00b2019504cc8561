/* The vector path's pipeline. */
#include "compiler/vector/vector.h"

#include "compiler/ir/primitives.h"
#include "compiler/vector/build.h"
#include "compiler/vector/carried.h"
#include "compiler/vector/item.h"
#include "compiler/vector/prepare/prepare.h"
#include "compiler/vector/sweep.h"
#include "compiler/vector/wide_masks.h"

#define COMBINE "instcombine<no-verify-fixpoint>"

/* No jump threading: it would copy the blocks at which lanes come together again. */
static const char scalar_passes[] =
    "function(sroa,early-cse<memssa>," COMBINE ",simplifycfg,reassociate,"
    "[loop-mssa(loop-rotate,licm,simple-loop-unswitch),simplifycfg," COMBINE ","
    "loop(indvars,loop-deletion,loop-unroll-full),sroa,gvn,sccp," COMBINE ",correlated-propagation,"
    "dse,loop-mssa(licm),]adce,simplifycfg<sink-common-insts>," COMBINE ")";
static const char tidy_passes[] =
    "function(sroa,early-cse," COMBINE ",simplifycfg,adce," CFG_CANONICAL_PASSES ")";
static const char unroll_passes[] =
    "function(loop-unroll<O2;no-partial;no-runtime;no-upperbound;no-peeling>,early-cse," COMBINE
    ",simplifycfg)";
static const char scalarize_passes[] =
    "function(scalarizer,early-cse,[load-store-vectorizer,]adce," CFG_CANONICAL_PASSES ")";
/* Scalar code gets its vectors from within each work-item's own loops. */
static const char inner_loop_passes[] = "function(loop-vectorize," COMBINE ",simplifycfg)";
static const char final_passes[] =
    "globaldce,always-inline,deadargelim,function(sroa,[early-cse,]simplifycfg," COMBINE ","
    "[aggressive-instcombine,loop-mssa(licm,simple-loop-unswitch),simplifycfg,gvn," COMBINE
    ",dse,]adce,simplifycfg)";

/* LLVM's C API runs passes on the whole module, but they skip what is marked like this. */
static void set_hidden(LLVMValueRef function, bool hidden)
{
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, hidden ? "alwaysinline" : "optnone");
    if (!hidden)
        ir_remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
    ir_add_attribute(function, LLVMAttributeFunctionIndex, hidden ? "optnone" : "alwaysinline", 0);
    if (hidden)
        ir_add_attribute(function, LLVMAttributeFunctionIndex, "noinline", 0);
}

static bool run_stage(struct unit *unit, const char *stage, const char *passes)
{
    return unit_run_passes(unit, passes) && unit_checkpoint(unit, stage, NULL);
}

static const char *refusal(struct unit *unit, LLVMValueRef at, const char *cause)
{
    struct source_place place = unit_place(unit, at);
    return arena_format(&unit->arena, "%s:%u: %s", place.file, place.line, cause);
}

static bool has_warp_operation(LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (instruction, function)
        if (primitive_is_warp(primitive_of(instruction)))
            return true;
    return false;
}

static const char *check_waiting(struct staged_kernel *staged, const struct cfg *cfg)
{
    struct unit *unit = staged->unit;
    LLVMValueRef at = NULL;
    enum waiting waiting = find_waiting(unit, cfg, &at);
    staged->takes_locks = waiting == WAITING_FOR_LOCK;
    if (waiting == WAITING_FOR_OTHER)
        return refusal(unit, at, "a loop that waits for another work-item");
    if (!has_warp_operation(cfg->function))
        return NULL;
    if (staged->takes_locks)
        return refusal(unit, at, "a lock in a kernel with warp operations");
    at = find_split_warp_operation(divergence_analyze(unit, cfg, EXTENT_WARP, 0));
    return at ? refusal(unit, at, "a warp operation that both sides of a branch take part in")
              : NULL;
}

/* Makes the regions, or says why not. */
static const char *cut_kernel(struct staged_kernel *staged)
{
    struct unit *unit = staged->unit;
    LLVMValueRef item = item_from_kernel(unit, staged->kernel);
    run_stage(unit, "scalar", scalar_passes);
    expand_transfers(unit, item);
    mark_private_atomics(unit, staged->kernel, item);
    staged->private_bytes = place_private_arrays(unit, item, 0);
    staged->is_group_wide = function_has_barrier(item) || has_warp_operation(item);
    run_stage(unit, "prepare", tidy_passes);

    const struct cfg *cfg = cfg_create(unit, item);
    const char *reason = check_waiting(staged, cfg);
    if (!has_warp_operation(item))
        staged->lane_axis = choose_lane_axis(divergence_analyze(unit, cfg, EXTENT_GROUP, 0));
    unsigned columns = staged->is_group_wide ? GROUP_COLUMNS : MOST_WAVE_ITEMS;
    staged->regions = regions_cut(unit, item, staged->private_bytes * columns);
    if (!reason && !staged->regions.all_arrive && staged->regions.count > MOST_DIVERGENT_REGIONS)
        return refusal(unit, kernel_function(unit, staged->kernel),
                       "more than 63 barriers that some work-items may not reach");
    if (!reason && staged->regions.count > 1)
        run_stage(unit, "regions", tidy_passes);
    return reason;
}

static void make_vector_forms(struct staged_kernel *staged)
{
    struct unit *unit = staged->unit;
    bool has_row_walks = false;
    staged->stages = ARENA_NEW(&unit->arena, struct stage, staged->regions.count);
    for (size_t i = 0; i < staged->regions.count; i++) {
        struct stage *stage = &staged->stages[i];
        stage->region = &staged->regions.items[i];
        stage->vector_form = item_function_copy(unit, stage->region->function, "lanes");
        set_hidden(stage->region->function, true);
        has_row_walks |= mark_row_walks(divergence_analyze(
            unit, cfg_create(unit, stage->vector_form), EXTENT_ROW, ANALYZE_SEGMENTS));
    }
    if (has_row_walks)
        run_stage(unit, "row-walks", unroll_passes);
    run_stage(unit, "scalarize", scalarize_passes);
    for (size_t i = 0; i < staged->regions.count; i++)
        set_hidden(staged->regions.items[i].function, false);
}

static void survey_stages(struct staged_kernel *staged)
{
    for (size_t i = 0; i < staged->regions.count; i++) {
        struct stage *stage = &staged->stages[i];
        const struct cfg *cfg = cfg_create(staged->unit, stage->vector_form);
        /* A warp cannot be cut into segments. */
        unsigned options =
            ANALYZE_SPECULATIVELY | (has_warp_operation(stage->vector_form) ? 0 : ANALYZE_SEGMENTS);
        stage->row = divergence_analyze(staged->unit, cfg, EXTENT_ROW, options);
        stage->rows = divergence_analyze(staged->unit, cfg, EXTENT_ROWS, options);
        stage->survey = survey_region(stage->row, stage->rows);
        staged->instructions += stage->survey.instructions;
        staged->uses_rows |= stage->survey.uses_rows;
    }
}

/* To keep this promise, the inliner would search the function once for each access in it. */
static void drop_noalias_if_large(struct unit *unit)
{
    if (ir_largest_function(unit->module) <= IR_LARGE_FUNCTION)
        return;
    FOR_EACH_FUNCTION (function, unit->module)
        for (unsigned i = 0; i < LLVMCountParams(function); i++)
            ir_remove_attribute(function, i + 1, "noalias");
}

static void build_candidates(struct staged_kernel *staged)
{
    struct unit *unit = staged->unit;
    struct plan plans[CPU_MAX_CANDIDATES + 1];
    unsigned count = plan_candidates(staged, plans);
    explain_plan(staged, &plans[0]);
    for (unsigned i = 0; i < count; i++)
        groups_create_entry(staged, &plans[i]);
    FOR_EACH_FUNCTION (function, unit->module)
        lower_private_atomics(unit, function);
    for (size_t i = 0; i < staged->regions.count; i++) {
        LLVMValueRef scalar = staged->regions.items[i].function;
        if (LLVMGetFirstUse(scalar) && survey_suits_inner_vectors(&staged->stages[i].survey))
            unit_run_function_passes(unit, scalar, inner_loop_passes);
    }
    LLVMDeleteFunction(kernel_function(unit, staged->kernel));
    drop_noalias_if_large(unit);
    if (unit_checkpoint(unit, "sweeps", NULL))
        run_stage(unit, "optimize", final_passes);
    if (unit->cpu.vector_bits == 512)
        return;
    FOR_EACH_FUNCTION (function, unit->module)
        widen_masks_between_blocks(unit, function);
    run_stage(unit, "wide-masks", "function(dce)");
}

const char *vector_build(struct unit *unit, struct kernel *kernel)
{
    struct staged_kernel staged = {.unit = unit, .kernel = kernel};
    LLVMValueRef original = kernel_function(unit, kernel);
    set_hidden(original, true);
    const char *reason = cut_kernel(&staged);
    if (reason) {
        for (size_t i = 0; i < staged.regions.count; i++)
            LLVMDeleteFunction(staged.regions.items[i].function);
        set_hidden(original, false);
        kernel->reduction_count = kernel->info.note_count = 0;
        return reason;
    }
    if (unit->reply.status == COMPILE_OK)
        make_vector_forms(&staged);
    if (unit->reply.status == COMPILE_OK) {
        survey_stages(&staged);
        build_candidates(&staged);
    }
    return NULL;
}

/* A sweep covers a box of work-items with whole waves, which need no mask and may speculate. What
 * they cannot cover, or give up, goes to the general sweep: one vector at a time, under a mask. */
#include "compiler/vector/sweep.h"

#include "common/cpu_services.h"
#include "compiler/cpu/entry.h"
#include "compiler/vector/analysis/segments.h"
#include "compiler/vector/build.h"
#include "compiler/vector/item.h"
#include "compiler/vector/prepare/prepare.h"

/* Larger general code stays out of line, and so out of the way of the whole waves' registers. */
enum { LARGEST_INLINED = 48 };
/* LLVM's time grows faster than a function does, so past this each region is a function. */
enum { MOST_INLINED_REGIONS = 48 };

static LLVMValueRef begin_function(const struct staged_kernel *staged, const struct stage *stage)
{
    struct unit *unit = staged->unit;
    LLVMValueRef function = item_function_add(unit, stage->region->function, "sweep");
    ir_at_end(unit, LLVMAppendBasicBlockInContext(unit->context, function, ""));
    return function;
}

static void move_along(struct unit *unit, const LLVMValueRef *parameters, LLVMValueRef *arguments,
                       int axis, LLVMValueRef by)
{
    for (int id = ITEM_LOCAL_ID + axis; id < ITEM_EXTENT; id += AXIS_COUNT)
        arguments[id] = LLVMBuildNSWAdd(unit->builder, parameters[id], by, "");
    arguments[ITEM_EXTENT + axis] =
        LLVMBuildNSWSub(unit->builder, parameters[ITEM_EXTENT + axis], by, "");
}

static LLVMValueRef flat_index(struct unit *unit, const LLVMValueRef *parameters,
                               const LLVMValueRef *at)
{
    LLVMValueRef index = at[AXIS_Z];
    for (int axis = AXIS_Y; axis >= AXIS_X; axis--)
        index =
            LLVMBuildAdd(unit->builder,
                         LLVMBuildMul(unit->builder, index, parameters[ITEM_GROUP_SIZE + axis], ""),
                         at[axis], "");
    return LLVMBuildAdd(unit->builder, parameters[ITEM_INDEX], index, "");
}

static void call_or_fall_back(struct unit *unit, LLVMValueRef wave, LLVMValueRef general,
                              LLVMValueRef *arguments, const unsigned *steps)
{
    LLVMBasicBlockRef fall_back = build_block(unit), done = build_block(unit);
    for (int axis = AXIS_X; axis <= AXIS_Y; axis++)
        if (steps[axis] > 1)
            build_require(unit,
                          build_compare_constant(unit, LLVMIntSGE, arguments[ITEM_EXTENT + axis],
                                                 steps[axis]),
                          fall_back);
    build_require(unit, item_call(unit, wave, arguments), fall_back);
    LLVMBuildBr(unit->builder, done);
    LLVMPositionBuilderAtEnd(unit->builder, fall_back);
    for (int axis = AXIS_X; axis <= AXIS_Z; axis++)
        arguments[ITEM_EXTENT + axis] =
            steps[axis] == 1 ? ir_int64(unit, 1)
                             : build_binary(unit, "llvm.smin", arguments[ITEM_EXTENT + axis],
                                            ir_int64(unit, steps[axis]));
    item_call(unit, general, arguments);
    build_continue_at(unit, done);
}

/* `general` is NULL if `wave` can take whatever is left of a row. */
static LLVMValueRef build_loops(const struct staged_kernel *staged, const struct stage *stage,
                                LLVMValueRef wave, struct wave_size size, LLVMValueRef general)
{
    struct unit *unit = staged->unit;
    LLVMValueRef function = begin_function(staged, stage), at[AXIS_COUNT];
    LLVMValueRef *parameters = item_parameters(unit, function),
                 *arguments = item_parameters(unit, function);
    const unsigned steps[AXIS_COUNT] = {size.lanes * size.columns, size.rows, 1};
    for (int axis = AXIS_Z; axis >= AXIS_X; axis--) {
        at[axis] = counted_loop_begin(unit, ir_int64(unit, 0));
        move_along(unit, parameters, arguments, axis, at[axis]);
    }
    if (staged->is_group_wide)
        arguments[ITEM_INDEX] = flat_index(unit, parameters, at);
    if (general)
        call_or_fall_back(unit, wave, general, arguments, steps);
    else
        item_call(unit, wave, arguments);
    for (int axis = AXIS_X; axis <= AXIS_Z; axis++)
        counted_loop_end(unit, at[axis], ir_int64(unit, steps[axis]),
                         parameters[ITEM_EXTENT + axis]);
    LLVMBuildRet(unit->builder, build_truth(unit, true));
    return function;
}

static LLVMValueRef keep_out_of_line(const struct staged_kernel *staged, LLVMValueRef sweep)
{
    struct unit *unit = staged->unit;
    LLVMValueRef function =
        cpu_function_create(unit, staged->kernel, "sweep", LLVMGlobalGetValueType(sweep));
    LLVMSetLinkage(function, LLVMInternalLinkage);
    ir_add_attribute(function, LLVMAttributeFunctionIndex, "noinline", 0);
    item_function_describe(function);
    ir_at_end(unit, LLVMAppendBasicBlockInContext(unit->context, function, ""));
    LLVMSetCurrentDebugLocation2(unit->builder, cpu_entry_location(unit, function));
    LLVMBuildRet(unit->builder, item_call(unit, sweep, item_parameters(unit, function)));
    return function;
}

static LLVMValueRef create_wave(const struct staged_kernel *staged,
                                const struct divergence *divergence, struct wave_size size,
                                bool is_whole)
{
    LLVMValueRef wave = widen(&(struct wave_request){
        .divergence = divergence,
        .kernel = staged->kernel,
        .size = size,
        .is_whole = is_whole,
        .is_group_wide = staged->is_group_wide,
    });
    unit_checkpoint(staged->unit, "widen", wave);
    return wave;
}

static LLVMValueRef general_sweep(const struct staged_kernel *staged, struct stage *stage,
                                  struct wave_size size, bool in_segments)
{
    LLVMValueRef *made = &stage->general_sweeps[in_segments];
    if (*made)
        return *made;
    bool is_warp = stage->survey.has_warp_operation;
    if (!is_warp)
        size.columns = size.rows = 1;
    const struct divergence *divergence =
        divergence_analyze(staged->unit, stage->row->cfg, is_warp ? EXTENT_WARP : EXTENT_ROW,
                           in_segments ? ANALYZE_SEGMENTS : 0);
    LLVMValueRef sweep =
        build_loops(staged, stage, create_wave(staged, divergence, size, false), size, NULL);
    bool is_small = stage->survey.instructions <= LARGEST_INLINED && !is_warp;
    return *made = is_small ? sweep : keep_out_of_line(staged, sweep);
}

static LLVMValueRef scalar_sweep(const struct staged_kernel *staged, const struct stage *stage)
{
    return build_loops(staged, stage, stage->region->function, (struct wave_size){1, 1, 1}, NULL);
}

static struct segment segment_at(const struct stage *stage, const LLVMValueRef *arguments)
{
    LLVMValueRef region = stage->row->cfg->function;
    struct map copies = {.arena = &stage->row->unit->arena};
    for (unsigned i = 0; i < LLVMCountParams(region); i++)
        map_put(&copies, LLVMGetParam(region, i), arguments[i]);
    return build_segment(stage->row, &copies);
}

/* Runs `sweep` on each segment, or `irregular` on everything if the segments would be very short.
 */
static LLVMValueRef build_segment_loop(const struct staged_kernel *staged,
                                       const struct stage *stage, LLVMValueRef sweep,
                                       LLVMValueRef irregular)
{
    struct unit *unit = staged->unit;
    LLVMValueRef function = begin_function(staged, stage);
    LLVMValueRef *parameters = item_parameters(unit, function),
                 *arguments = item_parameters(unit, function);
    LLVMValueRef period = segment_at(stage, parameters).period;
    struct choice choice =
        choice_begin(unit, period ? build_compare_constant(unit, LLVMIntUGE, period, SHORTEST_RUN)
                                  : build_truth(unit, true));
    LLVMValueRef at = counted_loop_begin(unit, ir_int64(unit, 0));
    move_along(unit, parameters, arguments, AXIS_X, at);
    if (staged->is_group_wide)
        arguments[ITEM_INDEX] = LLVMBuildAdd(unit->builder, parameters[ITEM_INDEX], at, "");
    arguments[ITEM_EXTENT] = build_binary(unit, "llvm.umin", arguments[ITEM_EXTENT],
                                          segment_at(stage, arguments).length);
    item_call(unit, sweep, arguments);
    counted_loop_end(unit, at, arguments[ITEM_EXTENT], parameters[ITEM_EXTENT]);
    choice_else(unit, &choice, NULL);
    if (period)
        item_call(unit, irregular, parameters);
    choice_end(unit, &choice, NULL);
    LLVMBuildRet(unit->builder, build_truth(unit, true));
    return function;
}

/* Whole waves are warps only if rows are made of warps. Otherwise the group runs as one long row.
 */
static LLVMValueRef build_warp_choice(const struct staged_kernel *staged, const struct stage *stage,
                                      LLVMValueRef by_rows)
{
    struct unit *unit = staged->unit;
    LLVMValueRef function = begin_function(staged, stage),
                 *arguments = item_parameters(unit, function);
    LLVMValueRef *extent = arguments + ITEM_EXTENT;
    LLVMValueRef rest =
        LLVMBuildAnd(unit->builder, extent[AXIS_X], ir_int64(unit, CPU_WARP_SIZE - 1), "");
    struct choice choice = choice_begin(unit, build_compare_constant(unit, LLVMIntEQ, rest, 0));
    item_call(unit, by_rows, arguments);
    choice_else(unit, &choice, NULL);
    for (int axis = AXIS_Y; axis <= AXIS_Z; axis++) {
        extent[AXIS_X] = LLVMBuildMul(unit->builder, extent[AXIS_X], extent[axis], "");
        extent[axis] = ir_int64(unit, 1);
    }
    item_call(unit, stage->general_sweeps[false], arguments);
    choice_end(unit, &choice, NULL);
    LLVMBuildRet(unit->builder, build_truth(unit, true));
    return function;
}

/* Leaves out what cannot matter: the idle end of each row, and a loop over a dimension that the
 * code never asks about. */
static LLVMValueRef build_trimmed(const struct staged_kernel *staged, const struct stage *stage,
                                  LLVMValueRef sweep)
{
    struct unit *unit = staged->unit;
    LLVMValueRef function = begin_function(staged, stage),
                 *arguments = item_parameters(unit, function);
    if (staged->kernel->info.observes_groups)
        arguments[ITEM_EXTENT] = build_active_extent(
            divergence_analyze(unit, stage->row->cfg, EXTENT_GROUP, 0), function);
    if (!stage->survey.uses_rows && !stage->survey.uses_planes) {
        arguments[ITEM_EXTENT + AXIS_Y] = LLVMBuildMul(
            unit->builder, arguments[ITEM_EXTENT + AXIS_Y], arguments[ITEM_EXTENT + AXIS_Z], "");
        arguments[ITEM_EXTENT + AXIS_Z] = ir_int64(unit, 1);
    }
    LLVMBuildRet(unit->builder, item_call(unit, sweep, arguments));
    return function;
}

static LLVMValueRef build_sweep(const struct staged_kernel *staged, struct stage *stage,
                                struct wave_size size)
{
    const struct survey *survey = &stage->survey;
    if (size.lanes == 1)
        return build_trimmed(staged, stage, scalar_sweep(staged, stage));
    LLVMValueRef sweep = general_sweep(staged, stage, size, survey->has_segments);
    if (!plan_is_frugal(staged)) {
        LLVMValueRef wave =
            create_wave(staged, size.rows > 1 ? stage->rows : stage->row, size, true);
        sweep = build_loops(staged, stage, wave, size, sweep);
    }
    if (survey->has_warp_operation)
        return build_warp_choice(staged, stage, sweep);
    if (survey->has_segments) {
        LLVMValueRef irregular = survey->worst_vector_cost < survey->scalar_cost
                                     ? general_sweep(staged, stage, size, false)
                                     : scalar_sweep(staged, stage);
        sweep = build_segment_loop(staged, stage, sweep, irregular);
    }
    return build_trimmed(staged, stage, sweep);
}

LLVMValueRef sweep_create(const struct staged_kernel *staged, struct stage *stage,
                          struct wave_size size)
{
    LLVMValueRef sweep = build_sweep(staged, stage, size);
    return staged->regions.count > MOST_INLINED_REGIONS ? keep_out_of_line(staged, sweep) : sweep;
}

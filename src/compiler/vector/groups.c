/* A kernel's entry: the loop over groups, and within a group the order of its regions. */
#include "compiler/cpu/entry.h"
#include "compiler/vector/build.h"
#include "compiler/vector/item.h"
#include "compiler/vector/sweep.h"

#include <string.h>

struct entry {
    struct unit *unit;
    const struct staged_kernel *staged;
    const struct regions *regions;
    LLVMValueRef *sweeps;
    LLVMValueRef *arguments; /* for the sweeps */
};

static LLVMValueRef load_size(const struct entry *entry, enum primitive primitive, unsigned axis,
                              LLVMValueRef launch)
{
    const struct kernel *kernel = entry->staged->kernel;
    if (primitive == PRIMITIVE_GROUP_SIZE && kernel->info.observes_groups &&
        kernel->group_size[axis])
        return ir_int64(entry->unit, kernel->group_size[axis]);
    return cpu_load_uniform(entry->unit, primitive, axis, launch, NULL);
}

/* Odd in cache lines, so that the rows of a private array fall in different cache sets. */
static LLVMValueRef group_pitch(struct unit *unit, const LLVMValueRef *size)
{
    LLVMValueRef items =
        LLVMBuildMul(unit->builder, LLVMBuildMul(unit->builder, size[0], size[1], ""), size[2], "");
    items = LLVMBuildAnd(unit->builder, build_add_constant(unit, items, MOST_LANES - 1),
                         ir_int64(unit, -MOST_LANES), "");
    return LLVMBuildOr(unit->builder, items, ir_int64(unit, MOST_LANES), "");
}

static void load_arguments(struct entry *entry, LLVMValueRef function)
{
    struct unit *unit = entry->unit;
    const struct kernel *kernel = entry->staged->kernel;
    LLVMValueRef launch = LLVMGetParam(function, ENTRY_LAUNCH),
                 worker = LLVMGetParam(function, ENTRY_WORKER);
    LLVMValueRef *arguments = entry->arguments;
    LLVMTypeRef word = ir_integer_type(unit, 64);
    for (unsigned axis = 0; axis < AXIS_COUNT; axis++) {
        arguments[ITEM_LOCAL_ID + axis] = ir_int64(unit, 0);
        arguments[ITEM_GROUP_SIZE + axis] = load_size(entry, PRIMITIVE_GROUP_SIZE, axis, launch);
        arguments[ITEM_GROUP_COUNT + axis] = load_size(entry, PRIMITIVE_GROUP_COUNT, axis, launch);
        arguments[ITEM_GLOBAL_SIZE + axis] = load_size(entry, PRIMITIVE_GLOBAL_SIZE, axis, launch);
        arguments[ITEM_GLOBAL_OFFSET + axis] =
            load_size(entry, PRIMITIVE_GLOBAL_OFFSET, axis, launch);
    }
    arguments[ITEM_WORK_DIM] = cpu_load_uniform(unit, PRIMITIVE_WORK_DIM, 0, launch, worker);
    arguments[ITEM_INDEX] = arguments[ITEM_PHASE] = ir_int64(unit, 0);
    arguments[ITEM_PITCH] = entry->staged->is_group_wide
                                ? group_pitch(unit, arguments + ITEM_GROUP_SIZE)
                                : ir_int64(unit, 1);
    arguments[ITEM_STREAMING] =
        cpu_load_member(unit, word, launch, offsetof(struct cpu_launch, streaming));
    arguments[ITEM_PRIVATE_REDUCTIONS] =
        cpu_load_member(unit, word, worker, offsetof(struct cpu_worker, private_reductions));
    arguments[ITEM_LOCAL_BASE] = cpu_load_uniform(unit, PRIMITIVE_LOCAL_BASE, 0, launch, worker);
    arguments[ITEM_VARIABLES] = cpu_load_uniform(unit, PRIMITIVE_VARIABLES, 0, launch, worker);
    arguments[ITEM_WORKER] = worker;
    arguments[ITEM_SCRATCH] =
        cpu_load_member(unit, LLVMTypeOf(worker), worker, offsetof(struct cpu_worker, scratch));
    LLVMTypeRef shared = LLVMArrayType2(word, entry->regions->shared_bytes / 8);
    arguments[ITEM_CARRIED_IN] = build_variable(unit, shared);
    arguments[ITEM_CARRIED_OUT] = build_variable(unit, shared);
    memcpy((void *)(arguments + ITEM_ARGUMENTS),
           (const void *)cpu_load_arguments(unit, kernel, worker),
           kernel->info.parameter_count * sizeof *arguments);
}

static void run_region(const struct entry *entry, size_t region)
{
    unsigned count = LLVMCountParams(entry->sweeps[region]);
    LLVMValueRef *arguments = ARENA_NEW(&entry->unit->arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++) {
        int axis = (int)(i % AXIS_COUNT);
        arguments[i] =
            entry->arguments[i < ITEM_WORK_DIM ? i - axis + renamed_axis(entry->staged, axis) : i];
    }
    item_call(entry->unit, entry->sweeps[region], arguments);
}

static void pass_on_shared(const struct entry *entry, const struct region *region)
{
    struct unit *unit = entry->unit;
    for (size_t i = 0; i < region->written_count; i++) {
        struct shared_slot slot = region->written[i];
        LLVMValueRef value = build_load(
            unit, slot.type, ir_offset(unit, entry->arguments[ITEM_CARRIED_OUT], slot.offset), 8);
        build_store(unit, value, ir_offset(unit, entry->arguments[ITEM_CARRIED_IN], slot.offset),
                    8);
    }
}

static void clear_next(const struct entry *entry)
{
    build_store(entry->unit, ir_int64(entry->unit, 0), entry->arguments[ITEM_CARRIED_OUT], 8);
}

static LLVMValueRef load_next(const struct entry *entry)
{
    return build_load(entry->unit, ir_integer_type(entry->unit, 64),
                      entry->arguments[ITEM_CARRIED_OUT], 8);
}

static void run_in_turn(const struct entry *entry)
{
    struct unit *unit = entry->unit;
    LLVMBasicBlockRef *blocks = ARENA_NEW(&unit->arena, LLVMBasicBlockRef, entry->regions->count);
    for (size_t i = 0; i < entry->regions->count; i++)
        blocks[i] = build_block(unit);
    LLVMBasicBlockRef done = build_block(unit);
    LLVMBuildBr(unit->builder, blocks[0]);
    for (size_t i = 0; i < entry->regions->count; i++) {
        const struct region *region = &entry->regions->items[i];
        LLVMPositionBuilderAtEnd(unit->builder, blocks[i]);
        clear_next(entry);
        run_region(entry, i);
        pass_on_shared(entry, region);
        LLVMValueRef choice =
            LLVMBuildSwitch(unit->builder, load_next(entry), done, region->successor_count);
        for (size_t s = 0; s < region->successor_count; s++)
            LLVMAddCase(choice, ir_int64(unit, region->successors[s]),
                        blocks[region->successors[s]]);
    }
    LLVMPositionBuilderAtEnd(unit->builder, done);
}

/* Work-items may have returned, or wait at different barriers. Each phase runs all that wait. */
static void run_in_phases(const struct entry *entry)
{
    struct unit *unit = entry->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMBasicBlockRef before = LLVMGetInsertBlock(builder), head = build_block(unit),
                      done = build_block(unit);
    build_continue_at(unit, head);
    LLVMValueRef waiting = build_phi(unit, ir_int64(unit, 1), before);
    LLVMValueRef phase = entry->arguments[ITEM_PHASE] = build_phi(unit, ir_int64(unit, 0), before);
    clear_next(entry);
    for (size_t i = 0; i < entry->regions->count; i++) {
        LLVMValueRef bit = LLVMBuildAnd(builder, waiting, ir_int64(unit, UINT64_C(1) << i), "");
        LLVMBasicBlockRef run = build_block(unit), next = build_block(unit);
        LLVMBuildCondBr(builder, build_compare_constant(unit, LLVMIntNE, bit, 0), run, next);
        LLVMPositionBuilderAtEnd(builder, run);
        run_region(entry, i);
        build_continue_at(unit, next);
    }
    for (size_t i = 0; i < entry->regions->count; i++)
        pass_on_shared(entry, &entry->regions->items[i]);
    LLVMValueRef next = load_next(entry);
    phi_add(waiting, next, LLVMGetInsertBlock(builder));
    phi_add(phase, LLVMBuildXor(builder, phase, ir_int64(unit, 1), ""),
            LLVMGetInsertBlock(builder));
    LLVMBuildCondBr(builder, build_compare_constant(unit, LLVMIntNE, next, 0), head, done);
    LLVMPositionBuilderAtEnd(builder, done);
}

static void place_group(const struct entry *entry, const LLVMValueRef *ids)
{
    struct unit *unit = entry->unit;
    LLVMValueRef *arguments = entry->arguments;
    for (unsigned axis = 0; axis < AXIS_COUNT; axis++) {
        LLVMValueRef id = arguments[ITEM_GROUP_ID + axis] = build_variable_load(unit, ids[axis]);
        LLVMValueRef size = arguments[ITEM_GROUP_SIZE + axis],
                     start = LLVMBuildMul(unit->builder, id, size, "");
        arguments[ITEM_GLOBAL_ID + axis] =
            LLVMBuildAdd(unit->builder, arguments[ITEM_GLOBAL_OFFSET + axis], start, "");
        LLVMValueRef rest =
            LLVMBuildSub(unit->builder, arguments[ITEM_GLOBAL_SIZE + axis], start, "");
        arguments[ITEM_EXTENT + axis] = entry->staged->kernel->info.observes_groups
                                            ? size
                                            : build_binary(unit, "llvm.umin", size, rest);
    }
}

static void step_to_next_group(const struct entry *entry, const LLVMValueRef *ids)
{
    struct unit *unit = entry->unit;
    LLVMValueRef carry = ir_int64(unit, 1);
    for (unsigned axis = 0; axis < AXIS_COUNT; axis++) {
        LLVMValueRef id =
            LLVMBuildAdd(unit->builder, entry->arguments[ITEM_GROUP_ID + axis], carry, "");
        LLVMValueRef wraps = LLVMBuildICmp(unit->builder, LLVMIntEQ, id,
                                           entry->arguments[ITEM_GROUP_COUNT + axis], "");
        LLVMBuildStore(unit->builder,
                       LLVMBuildSelect(unit->builder, wraps, ir_int64(unit, 0), id, ""), ids[axis]);
        carry = LLVMBuildZExt(unit->builder, wraps, LLVMTypeOf(id), "");
    }
}

static void loop_over_groups(const struct entry *entry, LLVMValueRef first, LLVMValueRef end)
{
    struct unit *unit = entry->unit;
    LLVMValueRef ids[AXIS_COUNT], rest = first;
    LLVMBasicBlockRef done = build_block(unit);
    build_require(unit, LLVMBuildICmp(unit->builder, LLVMIntULT, first, end, ""), done);
    for (unsigned axis = 0; axis < AXIS_COUNT; axis++) {
        LLVMValueRef count = entry->arguments[ITEM_GROUP_COUNT + axis];
        ids[axis] = build_variable(unit, LLVMTypeOf(first));
        LLVMBuildStore(unit->builder,
                       axis == AXIS_Z ? rest : LLVMBuildURem(unit->builder, rest, count, ""),
                       ids[axis]);
        rest = LLVMBuildUDiv(unit->builder, rest, count, "");
    }
    LLVMValueRef group = counted_loop_begin(unit, first);
    place_group(entry, ids);
    if (entry->regions->all_arrive)
        run_in_turn(entry);
    else
        run_in_phases(entry);
    step_to_next_group(entry, ids);
    counted_loop_end(unit, group, ir_int64(unit, 1), end);
    build_continue_at(unit, done);
}

/* Streaming stores are not ordered with the release that tells others that the launch is done. */
static void drain_streaming_stores(const struct entry *entry)
{
    struct unit *unit = entry->unit;
    struct choice choice = choice_begin(
        unit, build_compare_constant(unit, LLVMIntNE, entry->arguments[ITEM_STREAMING], 0));
    LLVMBuildFence(unit->builder, LLVMAtomicOrderingSequentiallyConsistent, false, "");
    choice_else(unit, &choice, NULL);
    choice_end(unit, &choice, NULL);
}

void groups_create_entry(const struct staged_kernel *staged, const struct plan *plan)
{
    struct unit *unit = staged->unit;
    struct kernel *kernel = staged->kernel;
    struct entry entry = {
        .unit = unit,
        .staged = staged,
        .regions = &staged->regions,
        .sweeps = ARENA_NEW(&unit->arena, LLVMValueRef, staged->regions.count),
        .arguments =
            ARENA_NEW(&unit->arena, LLVMValueRef, ITEM_ARGUMENTS + kernel->info.parameter_count),
    };
    for (size_t i = 0; i < staged->regions.count; i++)
        entry.sweeps[i] = sweep_create(staged, &staged->stages[i], plan->sizes[i]);

    const char *name = arena_format(&unit->arena, "vector%u", kernel->candidate_count);
    LLVMValueRef function = cpu_entry_create(unit, kernel, name);
    ir_at_end(unit, LLVMAppendBasicBlockInContext(unit->context, function, ""));
    LLVMSetCurrentDebugLocation2(unit->builder, cpu_entry_location(unit, function));
    load_arguments(&entry, function);
    loop_over_groups(&entry, LLVMGetParam(function, ENTRY_FIRST),
                     LLVMGetParam(function, ENTRY_END));
    drain_streaming_stores(&entry);
    LLVMBuildRetVoid(unit->builder);

    struct kernel_candidate *candidate = cpu_add_candidate(unit, kernel, function);
    candidate->scratch_bytes = staged->regions.scratch_bytes;
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        candidate->tile[axis] = plan->tile[renamed_axis(staged, axis)];
        candidate->wave[axis] = plan->wave[renamed_axis(staged, axis)];
    }
}

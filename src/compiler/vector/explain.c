/* Tells the user, by source line, what became of the kernel. */
#include "compiler/ir/primitives.h"
#include "compiler/vector/analysis/speculation.h"
#include "compiler/vector/item.h"
#include "compiler/vector/plan.h"

static const char *name_of_memory(const struct staged_kernel *staged, LLVMValueRef access)
{
    LLVMValueRef object = ir_underlying_object(ir_accessed_pointer(access)),
                 function = ir_function_of(access);
    for (size_t i = 0; i < staged->kernel->info.parameter_count; i++)
        if (object == LLVMGetParam(function, ITEM_ARGUMENTS + i))
            return arena_format(&staged->unit->arena, "'%s'",
                                staged->kernel->info.parameters[i].name);
    if (object == LLVMGetParam(function, ITEM_LOCAL_BASE))
        return "local memory";
    return object == LLVMGetParam(function, ITEM_SCRATCH) ? "a private array" : "memory";
}

static bool depends_on_memory(const struct divergence *divergence, LLVMValueRef value, int depth)
{
    if (!LLVMIsAInstruction(value) || step_is_known(shape_of(divergence, value)->along[AXIS_X]) ||
        !depth)
        return false;
    if (ir_accessed_pointer(value))
        return true;
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        if (depends_on_memory(divergence, LLVMGetOperand(value, i), depth - 1))
            return true;
    return false;
}

static const char *why_scattered(const struct divergence *divergence, LLVMValueRef pointer)
{
    struct step step = shape_of(divergence, pointer)->along[AXIS_X];
    if (step_is_known(step))
        return arena_format(&divergence->unit->arena,
                            "neighbouring work-items are %lld bytes apart", (long long)step.stride);
    if (depends_on_memory(divergence, pointer, 8))
        return "the index is read from memory";
    return "the index does not rise by a constant from one work-item to the next";
}

static void explain_access(const struct staged_kernel *staged, const struct divergence *divergence,
                           LLVMValueRef access, struct wave_size size)
{
    static const char *const forms[] = {
        [ACCESS_UNIFORM] = "one address for all lanes",
        [ACCESS_CONTIGUOUS] = "contiguous",
        [ACCESS_STRIDED] = "strided, as whole vectors and shuffles",
        [ACCESS_TESTED] =
            "tested at run time: whole vectors where the index is regular, else a gather",
        [ACCESS_ACROSS_ROWS] = "contiguous across rows of lanes, transposed in registers",
        [ACCESS_TRANSPOSED] = "a short vector for each lane, transposed in registers",
        [ACCESS_EACH_LANE] = "one lane at a time",
    };
    bool is_load = LLVMIsALoadInst(access);
    enum access_form form = access_form_of(divergence, access, size.rows);
    const char *text = forms[form];
    if (form == ACCESS_SCATTERED)
        text =
            arena_format(&staged->unit->arena, "a %s, because %s", is_load ? "gather" : "scatter",
                         why_scattered(divergence, ir_accessed_pointer(access)));
    kernel_note(staged->unit, staged->kernel, access, "%s %s%s: %s",
                is_load ? "load from" : "store to", name_of_memory(staged, access),
                size.lanes > 1 ? "" : " would be, in lanes", text);
}

static const char *remark_on(const struct divergence *divergence, const struct block *block,
                             LLVMValueRef instruction)
{
    if (map_get_number(&divergence->segmented, instruction))
        return "index: linear, since rows are cut where it turns over";
    if (is_assumed(divergence, instruction))
        return LLVMIsABranchInst(instruction) ? "branch: no mask where all lanes agree"
                                              : "index: taken as linear, after a test";
    if (LLVMIsABranchInst(instruction) && flow_of(divergence, block)->branch_diverges)
        return block->loop && block->loop->latch == block
                   ? "loop: runs until its last lane leaves, since work-items differ"
                   : "branch: both sides run under masks, since work-items differ";
    if (LLVMIsACallInst(instruction) && !primitive_of(instruction) &&
        !shape_is_uniform(shape_of(divergence, instruction)) &&
        !call_is_widened(divergence->unit, instruction))
        return "call: one lane at a time, since it has no vector form";
    return NULL;
}

static void explain_stage(const struct staged_kernel *staged, const struct stage *stage,
                          struct wave_size size)
{
    struct unit *unit = staged->unit;
    const struct divergence *divergence = size.rows > 1 ? stage->rows : stage->row;
    LLVMValueRef first = NULL;
    for (unsigned i = 0; i < divergence->cfg->block_count; i++) {
        const struct block *block = divergence->cfg->blocks[i];
        FOR_EACH_IN_BLOCK (instruction, block->ir) {
            if (!unit_place(unit, instruction).line)
                continue;
            bool is_access = LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction);
            first = first || (!is_access && staged->regions.count > 1) ? first : instruction;
            const char *remark = size.lanes > 1 ? remark_on(divergence, block, instruction) : NULL;
            if (is_access)
                explain_access(staged, divergence, instruction, size);
            else if (remark)
                kernel_note(unit, staged->kernel, instruction, "%s", remark);
        }
    }
    if (first && size.lanes > 1)
        kernel_note(unit, staged->kernel, first,
                    "vectorized from here: %u x %u work-items at a time, in vectors of %u",
                    size.lanes * size.columns, size.rows, size.lanes);
    else if (first)
        kernel_note(unit, staged->kernel, first, "scalar from here, because %s",
                    staged->takes_locks
                        ? "work-items take a lock"
                        : "gathers, scatters or atomics would cost more than vectors save");
}

void explain_plan(const struct staged_kernel *staged, const struct plan *plan)
{
    if (staged->lane_axis != AXIS_X)
        kernel_note(staged->unit, staged->kernel, NULL,
                    "lanes run along dimension %d, where more accesses are contiguous",
                    staged->lane_axis);
    for (size_t i = 0; i < staged->regions.count; i++)
        explain_stage(staged, &staged->stages[i], plan->sizes[i]);
}

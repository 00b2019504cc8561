#include "compiler/vector/survey.h"

#include "compiler/builtins/builtins.h"
#include "compiler/ir/primitives.h"
#include "compiler/vector/analysis/segments.h"
#include "compiler/vector/build.h"
#include "compiler/vector/item.h"

/* In issue slots, of which a core has about four in a cycle. */
enum {
    COST_DIVIDE = 16,
    COST_CALL = 60,
    COST_ATOMIC = 4, /* beyond what the atomic costs either way */
    COST_MISPREDICTION = 12,
    COST_TEST = 6,
    COST_GATHERED_LANE = 5,
    COST_SCATTERED_LANE = 6,
    COST_TURNED_VECTOR = 8,
};

/* Lanes wait for the slowest of them. */
static const double divergent_loop_waste = 1.6;

static double waste_in(const struct divergence *divergence, const struct block *block)
{
    double waste = 1;
    for (const struct loop *loop = block->loop; loop; loop = loop->outer)
        if (flow_of(divergence, loop->header)->loop_diverges)
            waste *= divergent_loop_waste;
    return waste;
}

static bool varies(const struct divergence *divergence, LLVMValueRef value)
{
    return !step_is_exact(shape_of(divergence, value)->along[AXIS_X]);
}

static unsigned registers_for(struct unit *unit, LLVMTypeRef type)
{
    return (unsigned)(size_of_type(unit, type) + 3) / 4;
}

static double scalar_cost_of(LLVMValueRef instruction)
{
    LLVMValueRef callee = ir_callee(instruction);
    if (LLVMIsAPHINode(instruction) || LLVMIsACastInst(instruction) ||
        LLVMIsAGetElementPtrInst(instruction) || LLVMIsAExtractElementInst(instruction) ||
        LLVMIsAInsertElementInst(instruction) || LLVMIsAExtractValueInst(instruction))
        return 0;
    if (is_division(instruction) || ir_opcode(instruction) == LLVMFDiv ||
        (callee && ir_name_starts(callee, "llvm.sqrt")))
        return COST_DIVIDE;
    bool is_inline = callee && (LLVMGetIntrinsicID(callee) || math_is_instruction(callee));
    return LLVMIsACallInst(instruction) && !is_inline ? COST_CALL : 1;
}

static double scattered_cost(struct unit *unit, LLVMValueRef access)
{
    LLVMTypeRef type = accessed_type(access);
    double lanes =
        native_lanes(unit) * (LLVMIsALoadInst(access) ? COST_GATHERED_LANE : COST_SCATTERED_LANE);
    return is_vector_type(type) ? lanes / 2 + COST_TURNED_VECTOR * registers_for(unit, type)
                                : lanes;
}

static double access_cost(const struct divergence *divergence, LLVMValueRef access, bool at_worst)
{
    struct unit *unit = divergence->unit;
    double vectors = registers_for(unit, accessed_type(access));
    switch (access_form_of(divergence, access, 1)) {
    case ACCESS_UNIFORM: return 1;
    case ACCESS_CONTIGUOUS: return 2 * vectors;
    case ACCESS_STRIDED: return COST_TURNED_VECTOR * vectors;
    case ACCESS_TESTED: return COST_TEST + (at_worst ? scattered_cost(unit, access) : vectors);
    default: return scattered_cost(unit, access);
    }
}

static double vector_cost_of(const struct divergence *divergence, LLVMValueRef instruction,
                             bool at_worst)
{
    struct unit *unit = divergence->unit;
    double scalar = scalar_cost_of(instruction);
    if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction))
        return access_cost(divergence, instruction, at_worst);
    if (ir_accessed_pointer(instruction))
        return varies(divergence, ir_accessed_pointer(instruction))
                   ? native_lanes(unit) * COST_ATOMIC
                   : 0;
    if (LLVMIsATerminatorInst(instruction))
        return flow_of(divergence, cfg_block_of(divergence->cfg, instruction))->branch_diverges
                   ? COST_TEST
                   : 1;
    if (LLVMIsACallInst(instruction) && !primitive_of(instruction) &&
        !call_is_widened(unit, instruction))
        return native_lanes(unit) * (scalar + 4);
    if (LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMVoidTypeKind ||
        !varies(divergence, instruction))
        return scalar;
    if (is_division(instruction) && at_worst && registers_for(unit, LLVMTypeOf(instruction)) > 1)
        return native_lanes(unit) * (scalar + 4);
    return 1.5 * scalar * registers_for(unit, LLVMTypeOf(instruction));
}

static double vector_cost(const struct divergence *divergence, bool at_worst)
{
    double total = 0;
    for (unsigned i = 0; i < divergence->cfg->block_count; i++) {
        const struct block *block = divergence->cfg->blocks[i];
        double cost = 0;
        FOR_EACH_IN_BLOCK (instruction, block->ir)
            cost += vector_cost_of(divergence, instruction, at_worst);
        total += cost * block_weight(block) * waste_in(divergence, block);
    }
    return total / native_lanes(divergence->unit);
}

static double block_scalar_cost(const struct divergence *divergence, const struct block *block)
{
    double cost = 0;
    FOR_EACH_IN_BLOCK (instruction, block->ir)
        cost += scalar_cost_of(instruction);
    /* A loop's exit is mispredicted once, and a choice within it every time. */
    bool is_exit = block->loop && block->successor_count == 2 &&
                   !(loop_contains(block->loop, block->successors[0]) &&
                     loop_contains(block->loop, block->successors[1]));
    if (flow_of(divergence, block)->branch_diverges)
        cost += is_exit ? 4.0 * COST_MISPREDICTION / ASSUMED_ITERATIONS : COST_MISPREDICTION;
    return cost * block_weight(block);
}

static const struct loop *find_hottest_loop(const struct divergence *divergence)
{
    const struct loop *hottest = NULL;
    double most = 0;
    for (unsigned i = 0; i < divergence->cfg->block_count; i++) {
        const struct block *header = divergence->cfg->blocks[i];
        if (!block_is_header(header) || header->loop->has_inner)
            continue;
        double cost = 0;
        for (unsigned b = i; b < header->end; b++)
            cost += block_scalar_cost(divergence, divergence->cfg->blocks[b]);
        if (cost > most) {
            most = cost;
            hottest = header->loop;
        }
    }
    return hottest;
}

static unsigned registers_of_invariants(const struct divergence *row, const struct loop *loop,
                                        LLVMValueRef instruction, struct map *counted)
{
    unsigned registers = 0;
    for (int i = 0; !LLVMIsAPHINode(instruction) && i < LLVMGetNumOperands(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (!loop_contains(loop, cfg_block_of(row->cfg, operand)) &&
            shape_of(row, operand)->along[AXIS_X].bits < BITS_OFFSET && map_add(counted, operand))
            registers += registers_for(row->unit, LLVMTypeOf(operand));
    }
    return registers;
}

static bool is_shared_load(const struct divergence *rows, LLVMValueRef instruction)
{
    return LLVMIsALoadInst(instruction) && varies(rows, instruction) &&
           step_is_uniform(shape_of(rows, instruction)->along[AXIS_Y]);
}

static void survey_loop(struct survey *survey, const struct divergence *row,
                        const struct divergence *rows, const struct loop *loop)
{
    struct map counted = {.arena = &row->unit->arena};
    survey->has_loop = true;
    survey->loop_diverges = flow_of(row, loop->header)->loop_diverges;
    for (unsigned i = loop->header->position; i < loop->header->end; i++) {
        FOR_EACH_IN_BLOCK (instruction, row->cfg->blocks[i]->ir) {
            survey->loop_instructions++;
            survey->loop_varies |=
                !shape_is_uniform(shape_of(row, instruction)) || has_side_effect(instruction);
            survey->loop_registers += registers_of_invariants(row, loop, instruction, &counted);
            if (LLVMIsAPHINode(instruction) && i == loop->header->position &&
                shape_of(row, instruction)->along[AXIS_X].bits < BITS_OFFSET)
                survey->loop_registers += registers_for(row->unit, LLVMTypeOf(instruction));
            if (!LLVMIsALoadInst(instruction) && !LLVMIsAStoreInst(instruction))
                continue;
            survey->walks_rows |= access_form_of(row, instruction, 1) == ACCESS_TRANSPOSED;
            survey->loop_gathers += access_form_of(row, instruction, 1) > ACCESS_TESTED;
            survey->loop_shares_rows |= is_shared_load(rows, instruction);
        }
    }
}

static void survey_block(struct survey *survey, const struct divergence *row,
                         const struct divergence *rows, const struct block *block)
{
    survey->scalar_cost += block_scalar_cost(row, block);
    survey->rows_diverge |=
        flow_of(rows, block)->branch_diverges && !flow_of(row, block)->branch_diverges;
    FOR_EACH_IN_BLOCK (instruction, block->ir) {
        survey->instructions++;
        survey->shared_loads += is_shared_load(rows, instruction);
        survey->has_segments |= map_get_number(&row->segmented, instruction);
        survey->has_warp_operation |= primitive_is_warp(primitive_of(instruction));
        if ((LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) &&
            access_form_of(rows, instruction, MOST_PARTS) == ACCESS_ACROSS_ROWS)
            survey->turned_rows = MOST_PARTS / registers_for(row->unit, accessed_type(instruction));
    }
}

struct survey survey_region(const struct divergence *row, const struct divergence *rows)
{
    LLVMValueRef function = row->cfg->function;
    struct survey survey = {
        .uses_rows = item_uses_axis(function, AXIS_Y),
        .uses_planes = item_uses_axis(function, AXIS_Z),
        .segment_length = shortest_constant_period(row),
        .vector_cost = vector_cost(row, false),
        .worst_vector_cost =
            vector_cost(divergence_analyze(row->unit, row->cfg, EXTENT_ROW, 0), true),
    };
    for (unsigned i = 0; i < row->cfg->block_count; i++)
        survey_block(&survey, row, rows, row->cfg->blocks[i]);
    const struct loop *loop = find_hottest_loop(row);
    if (loop)
        survey_loop(&survey, row, rows, loop);
    return survey;
}

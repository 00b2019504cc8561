/* Control flow. Uniform branches stay branches. At a divergent one, each side's lanes are noted in
 * the mask of their target, and the wave goes on to the next block that may have lanes waiting.
 *
 * Blocks are laid out by position, so this only ever goes forward, and a block runs only when some
 * lane is in it. Masks and phis live in variables, which become SSA values at the end. */
#include "compiler/builtins/builtins.h"
#include "compiler/ir/promote.h"
#include "compiler/vector/analysis/speculation.h"
#include "compiler/vector/widen/wave.h"

#include <llvm-c/DebugInfo.h>

struct site {
    LLVMBasicBlockRef label;
    struct mask variables; /* of a block that owns its mask */
    struct mask mask;
};

struct flow {
    struct wave *wave;
    struct unit *unit;
    const struct divergence *divergence;
    struct site *sites; /* by position, and one more for the function's end */
    struct value_list variables;
    struct map phis; /* to a struct widened of variables */
};

static LLVMValueRef add_variable(struct flow *flow, LLVMTypeRef type)
{
    LLVMValueRef variable = build_variable(flow->unit, type);
    ARENA_PUSH(&flow->unit->arena, flow->variables.items, flow->variables.count, variable);
    return variable;
}

static LLVMBasicBlockRef next_waiting(const struct flow *flow, unsigned position)
{
    const struct cfg *cfg = flow->divergence->cfg;
    while (position < cfg->block_count &&
           flow_of(flow->divergence, cfg->blocks[position])->arrival == ARRIVAL_JUMP)
        position = cfg->blocks[position]->end;
    return flow->sites[position].label;
}

static const struct widened *phi_variables(struct flow *flow, LLVMValueRef phi)
{
    struct wave *wave = flow->wave;
    struct widened *variables = map_get(&flow->phis, phi);
    if (variables)
        return variables;
    variables = widened_create(wave, phi);
    for (unsigned row = 0; variables->scalars && row < variables->rows; row++)
        variables->scalars[row] = add_variable(flow, LLVMTypeOf(phi));
    for (unsigned part = 0; variables->vectors && part < variables->rows * wave->columns; part++)
        variables->vectors[part] = add_variable(flow, wave_type(wave, LLVMTypeOf(phi)));
    map_put(&flow->phis, phi, variables);
    return variables;
}

static void load_phi(struct flow *flow, LLVMValueRef phi)
{
    const struct widened *variables = phi_variables(flow, phi);
    struct widened *widened = wave_define(flow->wave, phi);
    for (unsigned row = 0; widened->scalars && row < widened->rows; row++)
        widened->scalars[row] = build_variable_load(flow->unit, variables->scalars[row]);
    for (unsigned part = 0; widened->vectors && part < widened->rows * flow->wave->columns; part++)
        widened->vectors[part] = build_variable_load(flow->unit, variables->vectors[part]);
}

/* `blend` is NULL if no other lane's value need be kept. */
static void store_phi(struct flow *flow, LLVMValueRef phi, LLVMValueRef value,
                      const struct mask *blend)
{
    struct wave *wave = flow->wave;
    const struct widened *variables = phi_variables(flow, phi);
    for (unsigned row = 0; variables->scalars && row < variables->rows; row++)
        LLVMBuildStore(flow->unit->builder, wave_scalar(wave, value, row), variables->scalars[row]);
    for (unsigned part = 0; variables->vectors && part < variables->rows * wave->columns; part++) {
        LLVMValueRef vector = wave_vector(wave, value, part), variable = variables->vectors[part];
        if (blend)
            vector = wave_select(wave, blend->parts[part], vector,
                                 build_variable_load(flow->unit, variable));
        LLVMBuildStore(flow->unit->builder, vector, variable);
    }
}

static bool owns_mask(const struct flow *flow, const struct block *block)
{
    return block->parent && flow_of(flow->divergence, block)->owner == block;
}

/* Hands the lanes of `mask`, with their values, to `to`. */
static void send_lanes(struct flow *flow, const struct block *from, const struct block *to,
                       const struct mask *mask)
{
    bool joins = !block_is_header(to) && !edge_is_jump(flow->divergence, from, to);
    for (LLVMValueRef phi = LLVMGetFirstInstruction(to->ir); LLVMIsAPHINode(phi);
         phi = LLVMGetNextInstruction(phi))
        store_phi(flow, phi, phi_value_from(phi, from),
                  joins && phi_is_blended(flow->divergence, phi) ? mask : NULL);
    for (unsigned part = 0; owns_mask(flow, to) && part < flow->wave->parts; part++) {
        LLVMValueRef variable = flow->sites[to->position].variables.parts[part];
        LLVMValueRef lanes = mask->parts[part];
        if (joins)
            lanes = LLVMBuildOr(flow->unit->builder, build_variable_load(flow->unit, variable),
                                lanes, "");
        LLVMBuildStore(flow->unit->builder, lanes, variable);
    }
}

/* With all of the block's lanes gone, nothing can run where the same mask was in force. */
static void leave_mask(struct flow *flow, const struct block *block)
{
    LLVMBuildBr(flow->unit->builder,
                next_waiting(flow, flow_of(flow->divergence, block)->owner->end));
}

static void take_edge_together(struct flow *flow, const struct block *from, const struct block *to)
{
    send_lanes(flow, from, to, &flow->wave->mask);
    if (block_is_header(to) || edge_is_jump(flow->divergence, from, to))
        LLVMBuildBr(flow->unit->builder, flow->sites[to->position].label);
    else
        leave_mask(flow, from);
}

static void branch_on_agreement(struct flow *flow, LLVMValueRef condition, LLVMBasicBlockRef *arms)
{
    struct agreement agreement = lanes_agreement(flow->wave, condition);
    LLVMBasicBlockRef not_all = build_block(flow->unit);
    LLVMBuildCondBr(flow->unit->builder, agreement.all, arms[0], not_all);
    LLVMPositionBuilderAtEnd(flow->unit->builder, not_all);
    build_require(flow->unit, agreement.none, flow->wave->give_up);
    LLVMBuildBr(flow->unit->builder, arms[1]);
}

static void branch_together(struct flow *flow, const struct block *block, LLVMValueRef branch)
{
    struct unit *unit = flow->unit;
    LLVMValueRef condition = LLVMGetCondition(branch);
    LLVMBasicBlockRef arms[] = {build_block(unit), build_block(unit)};
    if (is_assumed(flow->divergence, branch)) {
        branch_on_agreement(flow, condition, arms);
    } else {
        unsigned weights = ir_metadata_kind(unit, "prof");
        LLVMSetMetadata(
            LLVMBuildCondBr(unit->builder, wave_scalar(flow->wave, condition, 0), arms[0], arms[1]),
            weights, LLVMGetMetadata(branch, weights));
    }
    for (unsigned s = 0; s < 2; s++) {
        LLVMPositionBuilderAtEnd(unit->builder, arms[s]);
        take_edge_together(flow, block, block->successors[s]);
    }
}

static void branch_apart(struct flow *flow, const struct block *block, LLVMValueRef branch)
{
    struct wave *wave = flow->wave;
    LLVMBuilderRef builder = flow->unit->builder;
    struct mask sides[2];
    for (unsigned part = 0; part < wave->parts; part++) {
        LLVMValueRef condition = wave_vector(wave, LLVMGetCondition(branch), part);
        sides[0].parts[part] = mask_and(wave, wave->mask.parts[part], condition);
        sides[1].parts[part] =
            LLVMBuildXor(builder, wave->mask.parts[part], sides[0].parts[part], "");
    }
    for (unsigned s = 0; s < 2; s++)
        send_lanes(flow, block, block->successors[s], &sides[s]);
    LLVMBasicBlockRef next = next_waiting(flow, block->position + 1);
    for (unsigned s = 0; s < 2; s++) {
        if (block->successors[s]->position <= block->position) {
            LLVMBuildCondBr(builder, mask_any(wave, sides[s].parts, wave->parts),
                            flow->sites[block->successors[s]->position].label, next);
            return;
        }
    }
    LLVMBuildBr(builder, next);
}

static void widen_terminator(struct flow *flow, const struct block *block, LLVMValueRef terminator)
{
    if (block->successor_count == 0)
        leave_mask(flow, block);
    else if (block->successor_count == 1)
        take_edge_together(flow, block, block->successors[0]);
    else if (flow_of(flow->divergence, block)->branch_diverges)
        branch_apart(flow, block, terminator);
    else
        branch_together(flow, block, terminator);
}

/* The source's weights are for one work-item, but a slow path that is rare for one is still the
 * place for a wave's spills. */
static bool is_rare(const struct flow *flow, const struct block *block)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->predecessors[0]->ir);
    if (!LLVMGetMetadata(branch, ir_metadata_kind(flow->unit, "prof")))
        return false;
    FOR_EACH_IN_BLOCK (instruction, block->ir) {
        if (ir_callee(instruction) && !LLVMGetIntrinsicID(ir_callee(instruction)) &&
            !math_is_instruction(ir_callee(instruction)))
            return true;
    }
    return false;
}

static void skip_if_empty(struct flow *flow, const struct block *block, const struct mask *mask)
{
    struct unit *unit = flow->unit;
    LLVMValueRef any = mask_any(flow->wave, mask->parts, flow->wave->parts);
    LLVMBasicBlockRef body = build_block(unit), next = next_waiting(flow, block->end);
    if (is_rare(flow, block)) {
        build_require(unit, LLVMBuildNot(unit->builder, any, ""), body);
        LLVMBuildBr(unit->builder, next);
    } else {
        LLVMBuildCondBr(unit->builder, any, body, next);
    }
    LLVMPositionBuilderAtEnd(unit->builder, body);
}

static void enter_block(struct flow *flow, const struct block *block)
{
    const struct block_flow *how = flow_of(flow->divergence, block);
    struct site *site = &flow->sites[block->position];
    LLVMPositionBuilderAtEnd(flow->unit->builder, site->label);
    for (unsigned part = 0; owns_mask(flow, block) && part < flow->wave->parts; part++)
        site->mask.parts[part] = build_variable_load(flow->unit, site->variables.parts[part]);
    if (how->arrival == ARRIVAL_TESTED)
        skip_if_empty(flow, block, &site->mask);
    flow->wave->mask = flow->sites[how->owner->position].mask;
}

/* No lane has reached a child yet. Saying so for its phis too keeps them from seeming to live on
 * from the last iteration. */
static void reset_children(struct flow *flow, const struct block *block)
{
    LLVMTypeRef type = LLVMTypeOf(flow->wave->mask.parts[0]);
    for (const struct block *child = block->first_child; child; child = child->next_sibling) {
        for (unsigned part = 0; owns_mask(flow, child) && part < flow->wave->parts; part++) {
            LLVMValueRef variable = add_variable(flow, type);
            LLVMBuildStore(flow->unit->builder, LLVMConstNull(type), variable);
            flow->sites[child->position].variables.parts[part] = variable;
        }
        for (LLVMValueRef phi = LLVMGetFirstInstruction(child->ir); LLVMIsAPHINode(phi);
             phi = LLVMGetNextInstruction(phi))
            store_phi(flow, phi, LLVMGetPoison(LLVMTypeOf(phi)), NULL);
    }
}

static void widen_block(struct flow *flow, const struct block *block)
{
    enter_block(flow, block);
    FOR_EACH_IN_BLOCK (instruction, block->ir) {
        LLVMSetCurrentDebugLocation2(flow->unit->builder, LLVMInstructionGetDebugLoc(instruction));
        if (LLVMIsAPHINode(instruction)) {
            load_phi(flow, instruction);
        } else if (LLVMIsATerminatorInst(instruction)) {
            reset_children(flow, block);
            widen_terminator(flow, block, instruction);
        } else {
            widen_instruction(flow->wave, instruction);
        }
    }
}

void widen_flow(struct wave *wave)
{
    struct unit *unit = wave->unit;
    const struct cfg *cfg = wave->divergence->cfg;
    struct flow flow = {
        .wave = wave,
        .unit = unit,
        .divergence = wave->divergence,
        .sites = ARENA_NEW(&unit->arena, struct site, cfg->block_count + 1),
        .phis = {.arena = &unit->arena},
    };
    for (unsigned i = 0; i <= cfg->block_count; i++)
        flow.sites[i].label = build_block(unit);
    flow.sites[0].mask = wave->mask;
    LLVMBuildBr(unit->builder, flow.sites[0].label);
    for (unsigned i = 0; i < cfg->block_count; i++)
        widen_block(&flow, cfg->blocks[i]);
    LLVMBuildRet(ir_at_end(unit, flow.sites[cfg->block_count].label), build_truth(unit, true));
    promote_variables(unit, wave->function, flow.variables);
}

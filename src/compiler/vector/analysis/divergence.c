/* An optimistic fixed point: loops start out uniform, and phis with the shape of their first value.
 * Shapes only ever get worse, so it ends. */
#include "compiler/vector/analysis/divergence.h"

#include "compiler/ir/primitives.h"
#include "compiler/vector/analysis/segments.h"
#include "compiler/vector/analysis/speculation.h"
#include "compiler/vector/item.h"

static const struct shape constant_shape = {
    .along = {{0, BITS_ALL}, {0, BITS_ALL}, {0, BITS_ALL}},
    .bounded = true,
};

const struct shape *shape_of(const struct divergence *divergence, LLVMValueRef value)
{
    const struct shape *shape = map_get(&divergence->shapes, value);
    return shape ? shape : &constant_shape;
}

static unsigned axes_of(enum extent extent)
{
    return extent == EXTENT_GROUP ? 3 : extent == EXTENT_ROWS ? 2 : 1;
}

static bool set_shape(struct divergence *divergence, LLVMValueRef value, struct shape shape)
{
    for (unsigned axis = axes_of(divergence->extent); axis < AXIS_COUNT; axis++)
        shape.along[axis] = constant_shape.along[axis];
    struct shape *known = map_get(&divergence->shapes, value);
    if (known && shape_equal(known, &shape))
        return false;
    if (!known) {
        known = ARENA_NEW(&divergence->unit->arena, struct shape, 1);
        map_put(&divergence->shapes, value, known);
    }
    *known = shape;
    return true;
}

static void set_parameter_shapes(struct divergence *divergence)
{
    LLVMValueRef function = divergence->cfg->function;
    for (unsigned axis = 0; axis < AXIS_COUNT; axis++) {
        struct shape id = shape_uniform();
        id.along[axis].stride = 1;
        if (divergence->extent == EXTENT_WARP)
            id.along[AXIS_X].bits = BITS_GUESSED;
        set_shape(divergence, LLVMGetParam(function, ITEM_LOCAL_ID + axis), id);
        set_shape(divergence, LLVMGetParam(function, ITEM_GLOBAL_ID + axis), id);
    }
    struct shape index = shape_varying();
    index.along[AXIS_X] = (struct step){1, BITS_ALL};
    set_shape(divergence, LLVMGetParam(function, ITEM_INDEX), index);
    if (divergence->unit->facts.large)
        for (unsigned i = ITEM_ARGUMENTS; i < LLVMCountParams(function); i++)
            set_shape(divergence, LLVMGetParam(function, i), shape_uniform());
}

bool has_side_effect(LLVMValueRef instruction)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMStore:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg: return true;
    case LLVMCall: break;
    default: return false;
    }
    if (primitive_is_warp(primitive_of(instruction)))
        return false;
    LLVMValueRef callee = ir_callee(instruction);
    LLVMAttributeRef memory =
        callee ? ir_get_attribute(callee, LLVMAttributeFunctionIndex, "memory") : NULL;
    return !memory || LLVMGetEnumAttributeValue(memory) != 0;
}

static const struct block *edge_owner(const struct divergence *divergence, const struct block *from)
{
    const struct block_flow *flow = flow_of(divergence, from);
    return flow->branch_diverges ? NULL : flow->owner;
}

bool edge_is_jump(const struct divergence *divergence, const struct block *from,
                  const struct block *to)
{
    return edge_owner(divergence, from) == flow_of(divergence, to->parent)->owner;
}

/* Every lane of a uniform loop passes each block on the way to its latch. */
static bool is_on_uniform_spine(const struct divergence *divergence, const struct block *block)
{
    return block->loop && !flow_of(divergence, block->loop->header)->loop_diverges &&
           block_encloses(block, block->loop->latch);
}

static void find_arrival(struct divergence *divergence, const struct block *block)
{
    struct block_flow *flow = &divergence->flows[block->position];
    flow->arrival = ARRIVAL_JUMP;
    for (size_t p = 0; p < block->predecessor_count && !block_is_header(block); p++)
        if (!edge_is_jump(divergence, block->predecessors[p], block))
            flow->arrival = block->follows_parent || is_on_uniform_spine(divergence, block)
                                ? ARRIVAL_CERTAIN
                                : ARRIVAL_TESTED;
    bool has_own_mask = !block->parent || flow->loop_diverges || flow->arrival == ARRIVAL_TESTED;
    flow->owner = has_own_mask ? block : flow_of(divergence, block->parent)->owner;
}

static bool mark_divergent_loops(struct divergence *divergence, const struct block *block)
{
    bool changed = false;
    for (unsigned s = 0; s < block->successor_count; s++) {
        for (const struct loop *loop = block->loop;
             loop && !loop_contains(loop, block->successors[s]); loop = loop->outer) {
            struct block_flow *header = &divergence->flows[loop->header->position];
            if (!header->loop_diverges && edge_owner(divergence, block) != header->owner)
                changed = header->loop_diverges = true;
        }
    }
    return changed;
}

bool phi_is_blended(const struct divergence *divergence, LLVMValueRef phi)
{
    const struct block *block = cfg_block_of(divergence->cfg, phi);
    if (flow_of(divergence, block)->arrival == ARRIVAL_JUMP)
        return false;
    LLVMValueRef first = LLVMGetIncomingValue(phi, 0);
    for (unsigned i = 1; i < LLVMCountIncoming(phi); i++)
        if (LLVMGetIncomingValue(phi, i) != first)
            return true;
    const struct block *source = cfg_block_of(divergence->cfg, first);
    return source && source->loop && !loop_contains(source->loop, block);
}

static struct shape phi_shape(const struct divergence *divergence, LLVMValueRef phi)
{
    bool blended = phi_is_blended(divergence, phi);
    const struct shape *before = map_get(&divergence->shapes, phi);
    struct shape shape = constant_shape;
    bool is_first = true;
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef value = LLVMGetIncomingValue(phi, i);
        if (LLVMIsUndef(value) ||
            (LLVMIsAInstruction(value) && !map_has(&divergence->shapes, value)))
            continue;
        const struct shape *incoming = shape_of(divergence, value);
        const struct shape *so_far = is_first ? incoming : &shape;
        shape = blended ? shape_mixed(so_far, incoming) : shape_either(so_far, incoming);
        is_first = false;
    }
    return before ? shape_either(before, &shape) : shape;
}

static struct shape warp_shape(const struct divergence *divergence, LLVMValueRef call)
{
    enum primitive primitive = primitive_of(call);
    bool is_shared = primitive == PRIMITIVE_ACTIVE_MASK ||
                     (primitive == PRIMITIVE_BALLOT &&
                      shape_is_uniform(shape_of(divergence, LLVMGetOperand(call, 0))));
    return is_shared && divergence->extent != EXTENT_GROUP ? shape_uniform() : shape_varying();
}

static struct shape load_shape(const struct divergence *divergence, LLVMValueRef load)
{
    struct shape shape = shape_varying();
    if (shape_attached(divergence->unit, load, &shape)) {
        if (divergence->extent == EXTENT_WARP && !shape_is_uniform(&shape) &&
            step_is_known(shape.along[AXIS_X]))
            shape.along[AXIS_X].bits = BITS_GUESSED;
        return shape;
    }
    /* Parts of a group run at different times, and what others may change can differ for them. */
    bool is_changeable =
        LLVMGetVolatile(load) || LLVMGetOrdering(load) != LLVMAtomicOrderingNotAtomic;
    if (is_changeable && divergence->extent == EXTENT_GROUP)
        return shape;
    const struct shape *address = shape_of(divergence, LLVMGetOperand(load, 0));
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        if (step_is_known(address->along[axis]) && !address->along[axis].stride)
            shape.along[axis].bits = step_is_exact(address->along[axis]) ? BITS_ALL : BITS_GUESSED;
    return shape;
}

static void set_flag(struct map *flags, LLVMValueRef instruction, bool value)
{
    if (value || map_has(flags, instruction))
        map_put_number(flags, instruction, value);
}

static struct shape pure_shape(struct divergence *divergence, LLVMValueRef instruction)
{
    int count = LLVMGetNumOperands(instruction);
    const struct shape **operands =
        ARENA_NEW(&divergence->unit->arena, const struct shape *, count);
    for (int i = 0; i < count; i++)
        operands[i] = shape_of(divergence, LLVMGetOperand(instruction, i));
    struct shape shape = shape_of_result(divergence->unit, instruction, operands);
    struct step *x = &shape.along[AXIS_X];
    int64_t stride;
    bool segmented = x->bits < BITS_OFFSET && segments_cover(divergence, instruction, &stride);
    bool assumed = speculation_covers_index(divergence, instruction, &shape);
    if (segmented || assumed)
        *x = (struct step){segmented ? stride : x->stride, BITS_ALL};
    set_flag(&divergence->segmented, instruction, segmented);
    set_flag(&divergence->assumed, instruction, assumed);
    return shape;
}

static struct shape instruction_shape(struct divergence *divergence, LLVMValueRef instruction)
{
    if (LLVMIsAPHINode(instruction))
        return phi_shape(divergence, instruction);
    if (LLVMIsALoadInst(instruction))
        return load_shape(divergence, instruction);
    if (primitive_is_warp(primitive_of(instruction)))
        return warp_shape(divergence, instruction);
    if (has_side_effect(instruction) || LLVMIsAAllocaInst(instruction))
        return shape_varying();
    return pure_shape(divergence, instruction);
}

static bool analyze_branch(struct divergence *divergence, const struct block *block)
{
    struct block_flow *flow = &divergence->flows[block->position];
    if (block->successor_count < 2 || flow->branch_diverges)
        return false;
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->ir);
    if (shape_is_uniform(shape_of(divergence, LLVMGetCondition(branch))))
        return false;
    flow->branch_diverges = !speculation_covers_branch(divergence, branch);
    map_put_number(&divergence->assumed, branch, !flow->branch_diverges);
    return flow->branch_diverges;
}

static bool analyze_block(struct divergence *divergence, const struct block *block)
{
    bool changed = false;
    find_arrival(divergence, block);
    FOR_EACH_IN_BLOCK (instruction, block->ir) {
        if (LLVMGetTypeKind(LLVMTypeOf(instruction)) != LLVMVoidTypeKind)
            changed |=
                set_shape(divergence, instruction, instruction_shape(divergence, instruction));
    }
    changed |= analyze_branch(divergence, block);
    return mark_divergent_loops(divergence, block) || changed;
}

static void mark_index(struct divergence *divergence, LLVMValueRef address)
{
    struct arena *arena = &divergence->unit->arena;
    struct value_list stack = {0};
    ARENA_PUSH(arena, stack.items, stack.count, address);
    while (stack.count) {
        LLVMValueRef value = stack.items[--stack.count];
        if (!LLVMIsAInstruction(value) || LLVMIsALoadInst(value) ||
            !map_add(&divergence->indices, value))
            continue;
        for (int i = LLVMIsASelectInst(value) ? 1 : 0; i < LLVMGetNumOperands(value); i++)
            ARENA_PUSH(arena, stack.items, stack.count, LLVMGetOperand(value, i));
    }
}

struct divergence *divergence_analyze(struct unit *unit, const struct cfg *cfg, enum extent extent,
                                      unsigned options)
{
    struct divergence *divergence = ARENA_NEW(&unit->arena, struct divergence, 1);
    struct map empty = {.arena = &unit->arena};
    *divergence = (struct divergence){
        .unit = unit,
        .cfg = cfg,
        .extent = extent,
        .options = options,
        .flows = ARENA_NEW(&unit->arena, struct block_flow, cfg->block_count),
        .shapes = empty,
        .indices = empty,
        .before_effects = empty,
        .assumed = empty,
        .segmented = empty,
    };
    FOR_EACH_INSTRUCTION (instruction, cfg->function)
        if (options && ir_accessed_pointer(instruction))
            mark_index(divergence, ir_accessed_pointer(instruction));
    if (options & ANALYZE_SPECULATIVELY)
        speculation_prepare(divergence);
    set_parameter_shapes(divergence);
    for (bool changed = true; changed;) {
        changed = false;
        for (unsigned i = 0; i < cfg->block_count; i++)
            changed |= analyze_block(divergence, cfg->blocks[i]);
    }
    return divergence;
}

/* Several work-items per thread. The thread runs copies of the body at neighbouring positions,
 * instruction by instruction. What the copies have in common is done once (a load, a barrier, a
 * whole local tile), and the rest gives the thread independent work to overlap.
 *
 * The copies belong to different groups, or to a kernel that has none, so any interleaving is one
 * that the language allows. It is legal if no copy can wait for another (no volatile access, fence,
 * compare-and-swap, atomic whose result is used in a loop, or call), and if wherever the copies
 * part they meet again before a barrier, a warp operation or the end of an enclosing loop. */
#include "compiler/ptx/variance.h"

#include "compiler/ir/clone.h"

enum { MAX_INSTRUCTIONS = 3000, MAX_STATIC_LOCAL_BYTES = 48 * 1024 };

struct jam {
    struct unit *unit;
    const struct body *body;
    struct variance variance;
    const unsigned *copies;
    unsigned total;
    LLVMValueRef function;
    LLVMBuilderRef prologue;
    /* By value, an alloca for each copy, which SROA later removes. A phi also has `arrivals`, which
     * its predecessors store to. */
    struct map slots, arrivals;
    LLVMBasicBlockRef *blocks; /* by position */
    LLVMBasicBlockRef restart;
};

unsigned jam_step(const struct body *body, unsigned dimension)
{
    /* A warp's accesses stay contiguous if each copy takes a warp's width of the row. */
    return dimension == 0 && !body->kernel->info.observes_groups ? GPU_WARP_SIZE : 1;
}

static unsigned stride_of(const struct jam *jam, unsigned dimension)
{
    return dimension == 0 ? 1 : jam->copies[dimension - 1] * stride_of(jam, dimension - 1);
}

static unsigned coordinate(const struct jam *jam, unsigned copy, unsigned dimension)
{
    return copy / stride_of(jam, dimension) % jam->copies[dimension];
}

/* The first copy that has the same `value` as `copy`. */
static unsigned owner(const struct jam *jam, LLVMValueRef value, unsigned copy)
{
    unsigned mask = variance_of(&jam->variance, value), first = 0;
    for (unsigned d = 0; d < 3; d++)
        first += mask >> d & 1 ? coordinate(jam, copy, d) * stride_of(jam, d) : 0;
    return first;
}

static LLVMValueRef slot(struct jam *jam, struct map *table, LLVMValueRef value, unsigned copy)
{
    LLVMValueRef *slots = map_get(table, value);
    if (!slots)
        map_put(table, value, slots = ARENA_NEW(&jam->unit->arena, LLVMValueRef, jam->total));
    copy = owner(jam, value, copy);
    if (!slots[copy])
        slots[copy] = LLVMBuildAlloca(jam->prologue, LLVMTypeOf(value), "");
    return slots[copy];
}

static LLVMValueRef read_value(struct jam *jam, LLVMValueRef value, unsigned copy)
{
    if (!LLVMIsAInstruction(value) && !map_has(&jam->slots, value))
        return value;
    return LLVMBuildLoad2(jam->unit->builder, LLVMTypeOf(value),
                          slot(jam, &jam->slots, value, copy), "");
}

static void define_value(struct jam *jam, LLVMValueRef value, unsigned copy, LLVMValueRef result)
{
    if (LLVMGetFirstUse(value))
        LLVMBuildStore(jam->unit->builder, result, slot(jam, &jam->slots, value, copy));
}

static void emit_instruction(struct jam *jam, LLVMValueRef instruction, unsigned copy)
{
    LLVMBuilderRef builder = jam->unit->builder;
    LLVMValueRef result;
    if (LLVMIsAPHINode(instruction)) {
        result = LLVMBuildLoad2(builder, LLVMTypeOf(instruction),
                                slot(jam, &jam->arrivals, instruction, copy), "");
    } else {
        result = LLVMInstructionClone(instruction);
        for (int i = 0; i < LLVMGetNumOperands(result); i++)
            LLVMSetOperand(result, i, read_value(jam, LLVMGetOperand(result, i), copy));
        LLVMInsertIntoBuilder(LLVMIsAAllocaInst(result) ? jam->prologue : builder, result);
    }
    define_value(jam, instruction, copy, result);
}

/* All but the terminator, for the copies from `first` up to `end`. */
static void emit_instructions(struct jam *jam, const struct block *block, unsigned first,
                              unsigned end)
{
    FOR_EACH_IN_BLOCK (instruction, block->ir) {
        for (unsigned copy = first; copy < end && !LLVMIsATerminatorInst(instruction); copy++) {
            if (owner(jam, instruction, copy) == copy)
                emit_instruction(jam, instruction, copy);
        }
    }
    for (unsigned i = 0; i < block->successor_count; i++) {
        FOR_EACH_IN_BLOCK (phi, block->successors[i]->ir) {
            for (unsigned copy = first; copy < end && LLVMIsAPHINode(phi); copy++) {
                if (owner(jam, phi, copy) == copy)
                    LLVMBuildStore(jam->unit->builder,
                                   read_value(jam, phi_value_from(phi, block), copy),
                                   slot(jam, &jam->arrivals, phi, copy));
            }
        }
    }
}

static void emit_terminator(struct jam *jam, const struct block *block, unsigned copy,
                            LLVMBasicBlockRef *targets)
{
    LLVMValueRef branch = LLVMInstructionClone(LLVMGetBasicBlockTerminator(block->ir));
    if (LLVMIsABranchInst(branch) && LLVMIsConditional(branch))
        LLVMSetCondition(branch, read_value(jam, LLVMGetCondition(branch), copy));
    for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
        LLVMSetSuccessor(
            branch, i,
            targets[cfg_block(jam->variance.cfg, LLVMGetSuccessor(branch, i))->position]);
    LLVMInsertIntoBuilder(jam->unit->builder, branch);
}

static LLVMBasicBlockRef new_block(struct jam *jam)
{
    return LLVMAppendBasicBlockInContext(jam->unit->context, jam->function, "");
}

static void emit_in_turn(struct jam *jam, const struct block *start, const struct route *route)
{
    LLVMBasicBlockRef *targets =
        ARENA_NEW(&jam->unit->arena, LLVMBasicBlockRef, jam->variance.cfg->block_count);
    for (unsigned copy = 0; copy < jam->total; copy++) {
        for (size_t i = 0; i < route->region_count; i++)
            targets[route->region[i]->position] = new_block(jam);
        targets[route->join->position] = new_block(jam);
        emit_terminator(jam, start, copy, targets);
        for (size_t i = 0; i < route->region_count; i++) {
            ir_at_end(jam->unit, targets[route->region[i]->position]);
            emit_instructions(jam, route->region[i], copy, copy + 1);
            emit_terminator(jam, route->region[i], copy, targets);
        }
        ir_at_end(jam->unit, targets[route->join->position]);
    }
    LLVMBuildBr(jam->unit->builder, jam->blocks[route->join->position]);
}

static void emit_guard(struct jam *jam, const struct block *block)
{
    LLVMBuilderRef builder = jam->unit->builder;
    LLVMValueRef condition = LLVMGetCondition(LLVMGetBasicBlockTerminator(block->ir));
    LLVMValueRef all = read_value(jam, condition, 0), any = all;
    for (unsigned copy = 1; copy < jam->total; copy++) {
        LLVMValueRef taken = read_value(jam, condition, copy);
        all = LLVMBuildAnd(builder, all, taken, "");
        any = LLVMBuildOr(builder, any, taken, "");
    }
    LLVMBasicBlockRef agreed = new_block(jam);
    LLVMBuildCondBr(builder, LLVMBuildXor(builder, all, any, ""), jam->restart, agreed);
    ir_at_end(jam->unit, agreed);
    emit_terminator(jam, block, 0, jam->blocks);
}

static LLVMValueRef position_of(struct jam *jam, unsigned dimension, LLVMValueRef index)
{
    return ptx_multiply_add(jam->unit, index,
                            ir_integer(LLVMTypeOf(index), jam_step(jam->body, dimension)),
                            body_extra(jam->function, BODY_POSITION + dimension));
}

/* Runs the copies one after another. */
static void emit_restart(struct jam *jam)
{
    struct unit *unit = jam->unit;
    LLVMBuilderRef builder = ir_at_end(unit, jam->restart);
    LLVMTypeRef type = ptx_position_type(unit);
    unsigned count = LLVMCountParams(jam->function);
    LLVMValueRef *arguments = ARENA_NEW(&unit->arena, LLVMValueRef, count);
    LLVMGetParams(jam->function, arguments);

    struct counted_loop loop = loop_open(unit, ir_integer(type, 0));
    loop_while(unit, &loop,
               LLVMBuildICmp(builder, LLVMIntULT, loop.counter, ir_integer(type, jam->total), ""));
    for (unsigned d = 0; d < 3; d++) {
        LLVMValueRef index =
            LLVMBuildUDiv(builder, loop.counter, ir_integer(type, stride_of(jam, d)), "");
        arguments[count - BODY_EXTRAS + BODY_POSITION + d] = position_of(
            jam, d, LLVMBuildURem(builder, index, ir_integer(type, jam->copies[d]), ""));
    }
    ir_call(unit, jam->body->function, arguments, count);
    loop_close(unit, &loop, ir_integer(type, 1));
    LLVMBuildRetVoid(builder);
}

static bool is_static(LLVMValueRef local)
{
    return LLVMIsAGlobalVariable(local) && !LLVMIsDeclaration(local);
}

/* The local memory of one copy, given the first copy's. */
static LLVMValueRef local_of(struct jam *jam, LLVMValueRef local, unsigned copy)
{
    struct unit *unit = jam->unit;
    if (copy == 0)
        return local;
    if (is_static(local))
        return ptx_add_local(unit, LLVMGlobalGetValueType(local), LLVMGetAlignment(local));
    LLVMValueRef stride =
        RECORD_MEMBER(unit, body_extra(jam->function, BODY_RECORD), local_stride, 0);
    LLVMValueRef offset =
        LLVMBuildMul(unit->builder, stride, ir_integer(LLVMTypeOf(stride), copy), "");
    return LLVMBuildGEP2(unit->builder, ir_integer_type(unit, 8), local, &offset, 1, "");
}

static void define_inputs(struct jam *jam)
{
    unsigned count = LLVMCountParams(jam->function),
             first_position = count - BODY_EXTRAS + BODY_POSITION;
    const struct value_list *locals = &jam->variance.locals;
    for (unsigned i = 0; i < count + locals->count; i++) {
        LLVMValueRef old =
            i < count ? LLVMGetParam(jam->body->function, i) : locals->items[i - count];
        LLVMValueRef own = i < count ? LLVMGetParam(jam->function, i) : old;
        if (i >= count && LLVMIsAArgument(old))
            continue;
        for (unsigned copy = 0; copy < jam->total; copy++) {
            if (owner(jam, old, copy) != copy)
                continue;
            unsigned d = i - first_position;
            define_value(
                jam, old, copy,
                i >= first_position && i < count
                    ? position_of(jam, d, ir_integer(LLVMTypeOf(own), coordinate(jam, copy, d)))
                    : local_of(jam, own, copy));
        }
    }
}

static void emit(struct jam *jam)
{
    const struct cfg *cfg = jam->variance.cfg;
    LLVMBasicBlockRef prologue = new_block(jam), inputs = new_block(jam);
    jam->prologue = LLVMCreateBuilderInContext(jam->unit->context);
    LLVMPositionBuilderAtEnd(jam->prologue, prologue);
    jam->blocks = ARENA_NEW(&jam->unit->arena, LLVMBasicBlockRef, cfg->block_count);
    for (unsigned i = 0; i < cfg->block_count; i++)
        jam->blocks[i] =
            jam->variance.routes[i].passage == PASSAGE_UNREACHED ? NULL : new_block(jam);
    if (jam->variance.can_restart) {
        jam->restart = new_block(jam);
        emit_restart(jam);
    }

    ir_at_end(jam->unit, inputs);
    define_inputs(jam);
    LLVMBuildBr(jam->unit->builder, jam->blocks[0]);
    for (unsigned i = 0; i < cfg->block_count; i++) {
        const struct route *route = &jam->variance.routes[i];
        if (route->passage == PASSAGE_UNREACHED)
            continue;
        ir_at_end(jam->unit, jam->blocks[i]);
        emit_instructions(jam, cfg->blocks[i], 0, jam->total);
        if (route->passage == PASSAGE_GUARDED)
            emit_guard(jam, cfg->blocks[i]);
        else if (route->passage == PASSAGE_IN_TURN)
            emit_in_turn(jam, cfg->blocks[i], route);
        else
            emit_terminator(jam, cfg->blocks[i], 0, jam->blocks);
    }
    LLVMBuildBr(jam->prologue, inputs);
    LLVMDisposeBuilder(jam->prologue);
}

static unsigned count_instances(const struct jam *jam, LLVMValueRef value)
{
    unsigned count = 0;
    for (unsigned copy = 0; copy < jam->total; copy++)
        count += owner(jam, value, copy) == copy;
    return count;
}

static bool fits(const struct jam *jam, struct gpu_candidate *candidate)
{
    uint64_t instructions = 0, static_bytes = 0;
    FOR_EACH_INSTRUCTION (instruction, jam->body->function)
        instructions += count_instances(jam, instruction);
    for (size_t i = 0; i < jam->variance.locals.count; i++) {
        LLVMValueRef local = jam->variance.locals.items[i];
        if (is_static(local))
            static_bytes +=
                count_instances(jam, local) *
                (LLVMABISizeOfType(unit_layout(jam->unit), LLVMGlobalGetValueType(local)) +
                 LLVMGetAlignment(local));
        else if (count_instances(jam, local) > 1)
            candidate->local_copies = jam->total;
    }
    return instructions <= MAX_INSTRUCTIONS &&
           static_bytes + GPU_LOCAL_ALIGNMENT <= MAX_STATIC_LOCAL_BYTES;
}

LLVMValueRef jam_create(struct unit *unit, const struct body *body, struct gpu_candidate *candidate)
{
    struct jam jam = {.unit = unit,
                      .body = body,
                      .copies = candidate->copies,
                      .total = 1,
                      .slots.arena = &unit->arena,
                      .arrivals.arena = &unit->arena};
    unsigned dimensions = 0;
    for (unsigned d = 0; d < 3; d++) {
        jam.total *= jam.copies[d];
        dimensions |= (unsigned)(jam.copies[d] > 1) << d;
    }
    if (dimensions &&
        (!variance_analyze(unit, body, dimensions, &jam.variance) || !fits(&jam, candidate)))
        return NULL;
    jam.function = body_declare_twin(unit, body);
    if (dimensions) {
        emit(&jam);
    } else {
        struct cloner cloner = cloner_start(unit, body->function, jam.function, 0);
        clone_body(&cloner, body->function);
    }
    return jam.function;
}

/* Technique: where only the first few work-items of a row do anything, as under `if (lid <
 * stride)`, the loop over the row stops after them.
 *
 * Legal if the others could only have stored what the whole group carries across the barrier: the
 * first work-item, which always runs, stores the same. */
#include "compiler/ir/clone.h"
#include "compiler/vector/analysis/beforehand.h"
#include "compiler/vector/build.h"
#include "compiler/vector/item.h"
#include "compiler/vector/prepare/prepare.h"

enum { MOST_BLOCKS = 24, DEEPEST_CONDITION = 6 };

/* A bound is an i64 that every local id along x which matters is below. NULL is no bound. */
struct search {
    struct unit *unit;
    const struct divergence *divergence;
    struct map copies;
};

static LLVMValueRef parameter(const struct search *search, unsigned index)
{
    return LLVMGetParam(search->divergence->cfg->function, index);
}

static bool is_fixed(const struct search *search, LLVMValueRef value)
{
    return shape_is_uniform(shape_of(search->divergence, value)) && is_known_beforehand(value);
}

static LLVMValueRef tighter(struct unit *unit, LLVMValueRef a, LLVMValueRef b)
{
    return a && b ? build_binary(unit, "llvm.umin", a, b) : a ? a : b;
}

static LLVMValueRef looser(struct unit *unit, LLVMValueRef a, LLVMValueRef b)
{
    return a && b ? build_binary(unit, "llvm.umax", a, b) : NULL;
}

static bool is_local_id(const struct search *search, LLVMValueRef value)
{
    if (LLVMIsATruncInst(value) && LLVMGetIntTypeWidth(LLVMTypeOf(value)) >= 16)
        value = LLVMGetOperand(value, 0);
    return value == parameter(search, ITEM_LOCAL_ID);
}

/* Taken as unsigned, a negative limit is merely a bound that is too loose. */
static LLVMValueRef bound_of_compare(struct search *search, LLVMValueRef compare, bool outcome)
{
    struct unit *unit = search->unit;
    bool id_is_left = is_local_id(search, LLVMGetOperand(compare, 0));
    LLVMValueRef limit = LLVMGetOperand(compare, id_is_left);
    if (!is_local_id(search, LLVMGetOperand(compare, !id_is_left)) || !is_fixed(search, limit))
        return NULL;
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(compare);
    bool is_equality = predicate == LLVMIntEQ || predicate == LLVMIntNE;
    bool is_less = predicate == LLVMIntULT || predicate == LLVMIntSLT || predicate == LLVMIntULE ||
                   predicate == LLVMIntSLE;
    bool is_strict = predicate == LLVMIntULT || predicate == LLVMIntSLT ||
                     predicate == LLVMIntUGT || predicate == LLVMIntSGT;
    if (is_equality ? (predicate == LLVMIntEQ) != outcome : (is_less == id_is_left) != outcome)
        return NULL;
    limit = LLVMBuildZExtOrBitCast(unit->builder, build_beforehand(unit, limit, &search->copies),
                                   ir_integer_type(unit, 64), "");
    if (!is_equality && is_strict == outcome)
        return limit;
    return build_binary(unit, "llvm.uadd.sat", limit, ir_int64(unit, 1));
}

/* Of the work-items for which `condition` has this outcome. */
static LLVMValueRef bound_of_outcome(struct search *search, LLVMValueRef condition, bool outcome,
                                     int depth)
{
    struct unit *unit = search->unit;
    if (is_fixed(search, condition))
        return LLVMBuildSelect(unit->builder, build_beforehand(unit, condition, &search->copies),
                               ir_int64(unit, outcome ? UINT64_MAX : 0),
                               ir_int64(unit, outcome ? 0 : UINT64_MAX), "");
    if (LLVMIsAICmpInst(condition))
        return bound_of_compare(search, condition, outcome);
    bool is_conjunction =
        ir_opcode(condition) == LLVMAnd ||
        (LLVMIsASelectInst(condition) && LLVMGetOperand(condition, 2) == build_truth(unit, false));
    if (!is_conjunction || !outcome || !depth)
        return NULL;
    LLVMValueRef first = bound_of_outcome(search, LLVMGetOperand(condition, 0), true, depth - 1);
    return tighter(unit, first,
                   bound_of_outcome(search, LLVMGetOperand(condition, 1), true, depth - 1));
}

static bool matters(const struct search *search, const struct block *block)
{
    FOR_EACH_IN_BLOCK (instruction, block->ir) {
        bool is_shared =
            LLVMIsAStoreInst(instruction) && ir_underlying_object(LLVMGetOperand(instruction, 1)) ==
                                                 parameter(search, ITEM_CARRIED_OUT);
        if (has_side_effect(instruction) && !is_shared)
            return true;
    }
    return block->loop;
}

/* Of the work-items that do anything from the block on. `bounds` has those of later blocks. */
static LLVMValueRef bound_from(struct search *search, const struct block *block,
                               const LLVMValueRef *bounds)
{
    if (matters(search, block))
        return NULL;
    LLVMValueRef bound = ir_int64(search->unit, 0), branch = LLVMGetBasicBlockTerminator(block->ir);
    for (unsigned s = 0; s < block->successor_count; s++) {
        LLVMValueRef going =
            block->successor_count == 2
                ? bound_of_outcome(search, LLVMGetCondition(branch), s == 0, DEEPEST_CONDITION)
                : NULL;
        bound = looser(search->unit, bound,
                       tighter(search->unit, going, bounds[block->successors[s]->position]));
    }
    return bound;
}

LLVMValueRef build_active_extent(const struct divergence *divergence, LLVMValueRef sweep)
{
    struct unit *unit = divergence->unit;
    const struct cfg *cfg = divergence->cfg;
    LLVMValueRef extent = LLVMGetParam(sweep, ITEM_EXTENT), bounds[MOST_BLOCKS];
    if (cfg->block_count > MOST_BLOCKS)
        return extent;
    struct search search = {unit, divergence, cloner_start(unit, cfg->function, sweep, 0).copies};
    for (unsigned i = cfg->block_count; i--;)
        bounds[i] = bound_from(&search, cfg->blocks[i], bounds);
    if (!bounds[0])
        return extent;
    return looser(unit, tighter(unit, bounds[0], extent), ir_int64(unit, 1));
}

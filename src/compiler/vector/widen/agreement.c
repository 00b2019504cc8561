/* Whether all lanes agree on a bounds check, judged from the wave's first and last lanes. That
 * takes a few scalar instructions however wide the wave is, and those about rows leave the loop
 * along x. */
#include "compiler/vector/widen/wave.h"

static struct agreement both(struct wave *wave, struct agreement a, struct agreement b)
{
    LLVMBuilderRef builder = wave->unit->builder;
    return (struct agreement){LLVMBuildAnd(builder, a.all, b.all, ""),
                              LLVMBuildAnd(builder, a.none, b.none, "")};
}

static struct agreement opposite(struct agreement a)
{
    return (struct agreement){a.none, a.all};
}

static struct agreement of_scalar(struct wave *wave, LLVMValueRef truth)
{
    return (struct agreement){truth, LLVMBuildNot(wave->unit->builder, truth, "")};
}

/* As a select, because the side that is not chosen may be poison. */
static struct agreement chosen(struct wave *wave, struct agreement test, struct agreement a,
                               struct agreement b)
{
    LLVMBuilderRef builder = wave->unit->builder;
    LLVMValueRef sides[2][2] = {{a.all, b.all}, {a.none, b.none}}, results[2];
    for (int i = 0; i < 2; i++) {
        LLVMValueRef first = LLVMBuildFreeze(builder, sides[i][0], ""),
                     second = LLVMBuildFreeze(builder, sides[i][1], "");
        results[i] = LLVMBuildAnd(builder, LLVMBuildOr(builder, test.none, first, ""),
                                  LLVMBuildOr(builder, test.all, second, ""), "");
    }
    return (struct agreement){results[0], results[1]};
}

static struct agreement of_vectors(struct wave *wave, LLVMValueRef condition)
{
    LLVMValueRef parts[MOST_PARTS];
    for (unsigned part = 0; part < wave->parts; part++)
        parts[part] = LLVMBuildFreeze(wave->unit->builder, wave_vector(wave, condition, part), "");
    LLVMValueRef all = mask_all(wave, parts, wave->parts);
    return (struct agreement){
        all, LLVMBuildNot(wave->unit->builder, mask_any(wave, parts, wave->parts), "")};
}

static int64_t span_of(const struct wave *wave, LLVMValueRef value)
{
    return step_of(wave, value, AXIS_X).stride * (wave->columns * wave->lanes - 1);
}

static bool has_short_span(const struct wave *wave, LLVMValueRef value)
{
    struct step step = step_of(wave, value, AXIS_X);
    return step_is_exact(step) && step.stride >= INT16_MIN && step.stride <= INT16_MAX;
}

static bool is_signed_predicate(LLVMIntPredicate predicate)
{
    return predicate >= LLVMIntSGT;
}

/* Two lines that do not wrap cross at most once, so the ends speak for all that is between. */
static struct agreement of_order(struct wave *wave, LLVMValueRef compare, unsigned row)
{
    struct unit *unit = wave->unit;
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(compare);
    LLVMValueRef first[2], last[2], steady = build_truth(unit, true);
    for (int i = 0; i < 2; i++) {
        int64_t span = span_of(wave, LLVMGetOperand(compare, i));
        first[i] = wave_scalar(wave, LLVMGetOperand(compare, i), row);
        last[i] = build_add_constant(unit, first[i], span);
        if (span)
            steady = LLVMBuildAnd(
                unit->builder, steady,
                LLVMBuildICmp(unit->builder,
                              is_signed_predicate(predicate) ? LLVMIntSLT : LLVMIntULT,
                              span > 0 ? first[i] : last[i], span > 0 ? last[i] : first[i], ""),
                "");
    }
    struct agreement ends =
        of_scalar(wave, LLVMBuildICmp(unit->builder, predicate, first[0], first[1], ""));
    ends = both(wave, ends,
                of_scalar(wave, LLVMBuildICmp(unit->builder, predicate, last[0], last[1], "")));
    return both(wave, ends, (struct agreement){steady, steady});
}

/* No lane is equal if the difference starts too far from zero to get there. */
static struct agreement of_equality(struct wave *wave, LLVMValueRef compare, unsigned row)
{
    struct unit *unit = wave->unit;
    LLVMValueRef left = LLVMGetOperand(compare, 0), right = LLVMGetOperand(compare, 1);
    int64_t span = span_of(wave, left) - span_of(wave, right);
    LLVMValueRef gap = LLVMBuildSub(unit->builder, wave_scalar(wave, span > 0 ? right : left, row),
                                    wave_scalar(wave, span > 0 ? left : right, row), "");
    LLVMValueRef none = build_compare_constant(unit, LLVMIntUGT, gap, span > 0 ? span : -span);
    struct agreement equal = {
        span ? build_truth(unit, false) : LLVMBuildNot(unit->builder, none, ""), none};
    return LLVMGetICmpPredicate(compare) == LLVMIntEQ ? equal : opposite(equal);
}

static bool is_linear_compare(const struct wave *wave, LLVMValueRef value)
{
    if (!LLVMIsAICmpInst(value))
        return false;
    LLVMValueRef left = LLVMGetOperand(value, 0);
    return !ir_is_pointer(left) && size_of_type(wave->unit, LLVMTypeOf(left)) >= 4 &&
           has_short_span(wave, left) && has_short_span(wave, LLVMGetOperand(value, 1));
}

static struct agreement of_rows(struct wave *wave, LLVMValueRef condition)
{
    struct agreement result = {build_truth(wave->unit, true), build_truth(wave->unit, true)};
    unsigned rows = step_is_uniform(step_of(wave, condition, AXIS_Y)) ? 1 : wave->rows;
    for (unsigned row = 0; row < rows; row++) {
        if (step_is_uniform(step_of(wave, condition, AXIS_X)))
            result = both(wave, result, of_scalar(wave, wave_scalar(wave, condition, row)));
        else if (LLVMGetICmpPredicate(condition) <= LLVMIntNE)
            result = both(wave, result, of_equality(wave, condition, row));
        else
            result = both(wave, result, of_order(wave, condition, row));
    }
    return result;
}

struct agreement lanes_agreement(struct wave *wave, LLVMValueRef condition)
{
    if (step_is_uniform(step_of(wave, condition, AXIS_X)) || is_linear_compare(wave, condition))
        return of_rows(wave, condition);
    LLVMOpcode opcode = ir_opcode(condition);
    if (opcode != LLVMAnd && opcode != LLVMOr && opcode != LLVMXor && opcode != LLVMSelect)
        return of_vectors(wave, condition);
    struct agreement a = lanes_agreement(wave, LLVMGetOperand(condition, 0));
    struct agreement b = lanes_agreement(wave, LLVMGetOperand(condition, 1));
    struct agreement yes = of_scalar(wave, build_truth(wave->unit, true));
    switch (opcode) {
    case LLVMAnd: return chosen(wave, a, b, opposite(yes));
    case LLVMOr: return chosen(wave, a, yes, b);
    case LLVMXor: return chosen(wave, a, opposite(b), b);
    default: return chosen(wave, a, b, lanes_agreement(wave, LLVMGetOperand(condition, 2)));
    }
}

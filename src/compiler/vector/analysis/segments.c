#include "compiler/vector/analysis/segments.h"

#include "compiler/vector/analysis/beforehand.h"
#include "compiler/vector/analysis/speculation.h"
#include "compiler/vector/build.h"
#include "compiler/vector/item.h"

enum { LONGEST_INDEX_STRIDE = 64, LONGEST_PERIOD = 1 << 30 };

/* An index that rises by `stride`, and the uniform value that sets its period. */
struct periodic {
    LLVMValueRef index, modulus;
    int64_t stride;
    bool keeps_rising; /* as a remainder does; a quotient stays level */
};

static bool is_one_less(LLVMValueRef value)
{
    return ir_opcode(value) == LLVMAdd && LLVMIsAConstantInt(LLVMGetOperand(value, 1)) &&
           LLVMConstIntGetSExtValue(LLVMGetOperand(value, 1)) == -1;
}

static bool mask_keeps_rising(LLVMValueRef mask, int64_t stride)
{
    if (!LLVMIsAConstantInt(mask))
        return is_one_less(mask);
    return LLVMConstIntGetZExtValue(mask) & (uint64_t)(stride & -stride);
}

static bool find_periodic(const struct divergence *divergence, LLVMValueRef instruction,
                          struct periodic *found)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if ((opcode != LLVMAnd && opcode != LLVMLShr && opcode != LLVMAShr &&
         !is_division(instruction)) ||
        (type != ir_integer_type(divergence->unit, 32) &&
         type != ir_integer_type(divergence->unit, 64)))
        return false;
    bool is_swapped =
        opcode == LLVMAnd &&
        step_is_uniform(shape_of(divergence, LLVMGetOperand(instruction, 0))->along[AXIS_X]);
    found->index = LLVMGetOperand(instruction, is_swapped);
    found->modulus = LLVMGetOperand(instruction, !is_swapped);
    struct step step = shape_of(divergence, found->index)->along[AXIS_X];
    found->stride = step.stride;
    found->keeps_rising = opcode == LLVMAnd ? mask_keeps_rising(found->modulus, step.stride)
                                            : opcode == LLVMURem || opcode == LLVMSRem;
    return step_is_exact(step) && step.stride > 0 && step.stride <= LONGEST_INDEX_STRIDE &&
           step_is_uniform(shape_of(divergence, found->modulus)->along[AXIS_X]);
}

/* In the index's own units and type. It is a constant if the modulus is, and builds nothing then.
 */
static LLVMValueRef build_period(struct unit *unit, LLVMValueRef instruction,
                                 const struct periodic *periodic, LLVMValueRef modulus)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef type = LLVMTypeOf(modulus);
    if (is_division(instruction))
        return modulus;
    /* The lowest bit at which a carry shows. Below the stride's lowest bit nothing changes. */
    LLVMValueRef bits;
    if (LLVMGetInstructionOpcode(instruction) != LLVMAnd)
        bits = LLVMBuildShl(
            builder, ir_integer(type, 1),
            LLVMBuildAnd(builder, modulus, ir_integer(type, LLVMGetIntTypeWidth(type) - 1), ""),
            "");
    else
        bits = LLVMBuildAnd(builder,
                            periodic->keeps_rising ? LLVMBuildNot(builder, modulus, "") : modulus,
                            ir_integer(type, -(periodic->stride & -periodic->stride)), "");
    bits = LLVMBuildOr(builder, bits, ir_integer(type, LONGEST_PERIOD), "");
    return LLVMBuildAnd(builder, bits, LLVMBuildNeg(builder, bits, ""), "");
}

static uint64_t constant_period(struct unit *unit, LLVMValueRef instruction,
                                const struct periodic *periodic)
{
    if (!LLVMIsAConstantInt(periodic->modulus))
        return 0;
    int64_t period =
        LLVMConstIntGetSExtValue(build_period(unit, instruction, periodic, periodic->modulus));
    return period > periodic->stride ? period / periodic->stride : 1;
}

static bool is_same_in_all_rows(LLVMValueRef value, LLVMValueRef function)
{
    for (unsigned axis = AXIS_Y; axis < AXIS_COUNT; axis++)
        if (value == LLVMGetParam(function, ITEM_LOCAL_ID + axis) ||
            value == LLVMGetParam(function, ITEM_GLOBAL_ID + axis))
            return false;
    for (int i = 0; LLVMIsAInstruction(value) && i < LLVMGetNumOperands(value); i++)
        if (!is_same_in_all_rows(LLVMGetOperand(value, i), function))
            return false;
    return value != LLVMGetParam(function, ITEM_INDEX) &&
           value != LLVMGetParam(function, ITEM_PITCH);
}

/* What a whole wave merely assumes, a general one cannot. */
static bool rests_on_assumption(const struct divergence *divergence, LLVMValueRef value)
{
    for (int i = 0; LLVMIsAInstruction(value) && i < LLVMGetNumOperands(value); i++)
        if (rests_on_assumption(divergence, LLVMGetOperand(value, i)))
            return true;
    return is_assumed(divergence, value);
}

bool segments_cover(const struct divergence *divergence, LLVMValueRef instruction, int64_t *stride)
{
    struct periodic periodic;
    if (!(divergence->options & ANALYZE_SEGMENTS) || !map_has(&divergence->indices, instruction) ||
        !find_periodic(divergence, instruction, &periodic) || !is_known_beforehand(instruction) ||
        !is_same_in_all_rows(instruction, divergence->cfg->function) ||
        rests_on_assumption(divergence, instruction))
        return false;
    uint64_t period = constant_period(divergence->unit, instruction, &periodic);
    *stride = periodic.keeps_rising ? periodic.stride : 0;
    return !period || period >= SHORTEST_RUN;
}

/* How far the index can rise before it turns over, less one. */
static LLVMValueRef build_room(struct unit *unit, LLVMValueRef instruction, LLVMValueRef index,
                               LLVMValueRef period)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef type = LLVMTypeOf(index);
    LLVMValueRef last = build_add_constant(unit, period, -1);
    if (!is_division(instruction))
        return LLVMBuildAnd(builder, LLVMBuildNot(builder, index, ""), last, "");
    LLVMValueRef phase = LLVMBuildURem(
        builder, index, build_binary(unit, "llvm.umax", period, ir_integer(type, 1)), "");
    LLVMValueRef highest = LLVMBuildLShr(builder, ir_integer(type, -1),
                                         ir_integer(type, is_signed_division(instruction)), "");
    LLVMValueRef room = build_binary(unit, "llvm.umin", LLVMBuildSub(builder, last, phase, ""),
                                     LLVMBuildSub(builder, highest, index, ""));
    LLVMValueRef is_negative =
        LLVMBuildICmp(builder, LLVMIntUGT, LLVMBuildOr(builder, index, period, ""), highest, "");
    return LLVMBuildSelect(builder, is_negative, ir_integer(type, 0), room, "");
}

/* Counts work-items rather than the index's units, and keeps the lesser of that and `so_far`. */
static LLVMValueRef build_shorter(struct unit *unit, LLVMValueRef so_far, LLVMValueRef units,
                                  int64_t stride)
{
    LLVMValueRef items =
        LLVMBuildZExtOrBitCast(unit->builder, units, ir_integer_type(unit, 64), "");
    items = LLVMBuildUDiv(unit->builder, items, ir_int64(unit, stride), "");
    return build_binary(unit, "llvm.umin", items, so_far ? so_far : ir_int64(unit, LONGEST_PERIOD));
}

struct segment build_segment(const struct divergence *divergence, struct map *copies)
{
    struct unit *unit = divergence->unit;
    struct segment segment = {0};
    FOR_EACH_INSTRUCTION (instruction, divergence->cfg->function) {
        struct periodic periodic;
        if (!map_get_number(&divergence->segmented, instruction) ||
            !find_periodic(divergence, instruction, &periodic))
            continue;
        LLVMValueRef index = build_beforehand(unit, periodic.index, copies);
        LLVMValueRef period = build_period(unit, instruction, &periodic,
                                           build_beforehand(unit, periodic.modulus, copies));
        segment.length = build_shorter(
            unit, segment.length, build_room(unit, instruction, index, period), periodic.stride);
        if (!LLVMIsConstant(period))
            segment.period = build_shorter(unit, segment.period, period, periodic.stride);
    }
    if (segment.length)
        segment.length = build_add_constant(unit, segment.length, 1);
    return segment;
}

uint64_t shortest_constant_period(const struct divergence *divergence)
{
    uint64_t shortest = 0;
    FOR_EACH_INSTRUCTION (instruction, divergence->cfg->function) {
        struct periodic periodic;
        if (!map_get_number(&divergence->segmented, instruction) ||
            !find_periodic(divergence, instruction, &periodic))
            continue;
        uint64_t period = constant_period(divergence->unit, instruction, &periodic);
        shortest = period && (!shortest || period < shortest) ? period : shortest;
    }
    return shortest;
}

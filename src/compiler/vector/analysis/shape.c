#include "compiler/vector/analysis/shape.h"

static const struct step uniform = {0, BITS_ALL}, varying = {0, BITS_NONE};

struct shape shape_uniform(void)
{
    return (struct shape){.along = {uniform, uniform, uniform}};
}

struct shape shape_varying(void)
{
    return (struct shape){.along = {varying, varying, varying}};
}

bool shape_is_uniform(const struct shape *shape)
{
    return step_is_uniform(shape->along[AXIS_X]) && step_is_uniform(shape->along[AXIS_Y]) &&
           step_is_uniform(shape->along[AXIS_Z]);
}

bool shape_equal(const struct shape *a, const struct shape *b)
{
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        if (a->along[axis].stride != b->along[axis].stride ||
            a->along[axis].bits != b->along[axis].bits)
            return false;
    return a->bounded == b->bounded && a->swizzle == b->swizzle;
}

static int least(int a, int b)
{
    return a < b ? a : b;
}

static struct step guess(int64_t stride)
{
    return (struct step){stride, BITS_GUESSED};
}

static struct step either(struct step a, struct step b)
{
    return a.stride == b.stride ? (struct step){a.stride, least(a.bits, b.bits)} : varying;
}

/* A linear value that is sometimes replaced by a uniform one is an index being clamped or wrapped.
 */
static struct step mixed(struct step a, struct step b)
{
    if (!step_is_known(a) || !step_is_known(b) || (a.stride && b.stride && a.stride != b.stride))
        return varying;
    return guess(a.stride ? a.stride : b.stride);
}

struct shape shape_either(const struct shape *a, const struct shape *b)
{
    struct shape result = {.bounded = a->bounded && b->bounded};
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        result.along[axis] = either(a->along[axis], b->along[axis]);
    return result;
}

struct shape shape_mixed(const struct shape *a, const struct shape *b)
{
    struct shape result = {.bounded = a->bounded && b->bounded};
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        struct step step = mixed(a->along[axis], b->along[axis]);
        result.along[axis] = step.stride ? step : varying;
    }
    return result;
}

static int width_of(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
        return 64;
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? (int)LLVMGetIntTypeWidth(type) : 0;
}

static struct step in_width(struct step step, int width)
{
    if (!step_is_known(step))
        return varying;
    step.stride = (int64_t)((uint64_t)step.stride << (64 - width)) >> (64 - width);
    if (step.bits >= width)
        step.bits = BITS_ALL;
    return step;
}

static struct step add_scaled(struct step sum, struct step term, int64_t scale)
{
    if (!step_is_known(sum) || !step_is_known(term))
        return varying;
    uint64_t stride = (uint64_t)sum.stride + (uint64_t)term.stride * (uint64_t)scale;
    return (struct step){(int64_t)stride, least(sum.bits, term.bits)};
}

static struct step extended(struct step step, int from_width)
{
    return step_is_exact(step) && step.stride ? (struct step){step.stride, from_width} : step;
}

static bool constant_operand(LLVMValueRef instruction, unsigned index, int64_t *value)
{
    LLVMValueRef operand = LLVMGetOperand(instruction, index);
    if (!LLVMIsAConstantInt(operand))
        return false;
    *value = LLVMConstIntGetSExtValue(operand);
    return true;
}

static bool has_long_runs(int64_t stride, uint64_t period)
{
    uint64_t size = stride < 0 ? -(uint64_t)stride : (uint64_t)stride;
    return size <= period / SHORTEST_RUN;
}

static struct step shifted_left(struct step step, int count)
{
    struct step result = add_scaled(uniform, step, (int64_t)(UINT64_C(1) << count));
    if (result.bits > BITS_GUESSED)
        result.bits = least(result.bits + count, BITS_ALL);
    return result;
}

static struct step shifted_right(struct step step, int count, int width)
{
    uint64_t unit = UINT64_C(1) << count;
    if ((uint64_t)step.stride % unit)
        return has_long_runs(step.stride, unit) ? guess(0) : varying;
    int bits = least(step.bits, width) - count;
    return (struct step){step.stride >> count, bits > 0 ? bits : BITS_GUESSED};
}

static struct step masked(struct step step, uint64_t mask)
{
    if (!mask || !step.stride)
        return guess(0);
    /* Below the stride's lowest bit all lanes agree, whatever the mask does there. */
    uint64_t filled = mask | (((uint64_t)step.stride & -(uint64_t)step.stride) - 1);
    if (!(filled & 1))
        return has_long_runs(step.stride, mask & -mask) ? guess(0) : varying;
    int kept = ~filled ? __builtin_ctzll(~filled) : 64;
    if (kept < 63 && !has_long_runs(step.stride, UINT64_C(1) << kept))
        return varying;
    return (struct step){step.stride, least(step.bits, kept)};
}

static struct step divided(LLVMValueRef division, struct step step)
{
    int64_t divisor;
    if (constant_operand(division, 1, &divisor) && !has_long_runs(step.stride, (uint64_t)divisor))
        return varying;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(division);
    return guess(opcode == LLVMURem || opcode == LLVMSRem ? step.stride : 0);
}

static struct step binary_step(LLVMValueRef instruction, struct step a, struct step b)
{
    int width = width_of(instruction);
    int64_t constant = 0;
    bool by_constant = constant_operand(instruction, 1, &constant);
    bool is_count = by_constant && constant >= 0 && constant < width;
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMAdd: return add_scaled(a, b, 1);
    case LLVMSub: return add_scaled(a, b, -1);
    case LLVMOr: return LLVMGetIsDisjoint(instruction) ? add_scaled(a, b, 1) : varying;
    case LLVMMul: return by_constant ? add_scaled(uniform, a, constant) : varying;
    case LLVMShl: return is_count ? shifted_left(a, (int)constant) : varying;
    case LLVMLShr:
    case LLVMAShr: return is_count ? shifted_right(a, (int)constant, width) : varying;
    case LLVMAnd:
        if (by_constant)
            return masked(a, (uint64_t)constant);
        return a.stride && b.stride ? varying : mixed(a, b);
    case LLVMXor:
        if (by_constant && constant == -1)
            return add_scaled(uniform, a, -1);
        return a.stride && b.stride ? varying : mixed(a, b);
    default: return is_division(instruction) && !b.stride ? divided(instruction, a) : varying;
    }
}

static struct step address_step(struct unit *unit, LLVMValueRef gep,
                                const struct shape *const *operands, int axis)
{
    const struct address_term *terms = address_terms(unit, gep);
    struct step step = operands[0]->along[axis];
    for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
        int width = width_of(LLVMGetOperand(gep, i));
        step = add_scaled(step, extended(operands[i]->along[axis], width), terms[i].scale);
    }
    return step;
}

static struct step integer_step(struct unit *unit, LLVMValueRef instruction,
                                const struct shape *const *operands, int axis)
{
    struct step first = operands[0]->along[axis];
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMSExt:
    case LLVMZExt: return extended(first, width_of(LLVMGetOperand(instruction, 0)));
    case LLVMIntToPtr: return width_of(LLVMGetOperand(instruction, 0)) == 64 ? first : varying;
    case LLVMTrunc:
    case LLVMPtrToInt:
    case LLVMAddrSpaceCast:
    case LLVMFreeze: return first;
    case LLVMGetElementPtr: return address_step(unit, instruction, operands, axis);
    case LLVMSelect: {
        struct step a = operands[1]->along[axis], b = operands[2]->along[axis];
        if (step_is_uniform(first))
            return either(a, b);
        return a.stride || b.stride ? mixed(a, b) : varying;
    }
    default: break;
    }
    if (is_minimum_or_maximum(instruction))
        return mixed(first, operands[1]->along[axis]);
    if (!LLVMIsABinaryOperator(instruction) || !step_is_known(first) ||
        !step_is_known(operands[1]->along[axis]))
        return varying;
    return binary_step(instruction, first, operands[1]->along[axis]);
}

static struct step result_step(struct unit *unit, LLVMValueRef instruction,
                               const struct shape *const *operands, int axis)
{
    bool all_uniform = true, all_level = true;
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
        struct step step = operands[i]->along[axis];
        all_uniform &= step_is_uniform(step);
        all_level &= step_is_known(step) && !step.stride;
    }
    if (all_level)
        return all_uniform ? uniform : guess(0);
    int width = width_of(instruction);
    if (width < 8 || width > 64)
        return varying;
    return in_width(integer_step(unit, instruction, operands, axis), width);
}

static LLVMValueRef find_swizzle(LLVMValueRef instruction, const struct shape *const *operands)
{
    LLVMValueRef swizzle = NULL;
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
        if (operands[i]->swizzle)
            swizzle = operands[i]->swizzle;
        if (LLVMGetInstructionOpcode(instruction) == LLVMXor && shape_is_uniform(operands[i]) &&
            operands[1 - i]->along[AXIS_X].stride == 1)
            return LLVMGetOperand(instruction, i);
    }
    return swizzle;
}

static bool result_is_bounded(LLVMValueRef instruction, const struct shape *const *operands)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMGetElementPtr:
    case LLVMAddrSpaceCast:
    case LLVMFreeze: return operands[0]->bounded;
    case LLVMSelect: return operands[1]->bounded && operands[2]->bounded;
    default: return false;
    }
}

struct shape shape_of_result(struct unit *unit, LLVMValueRef instruction,
                             const struct shape *const *operands)
{
    struct shape shape = {.bounded = result_is_bounded(instruction, operands)};
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        shape.along[axis] = result_step(unit, instruction, operands, axis);
    if (shape.along[AXIS_X].bits == BITS_GUESSED && shape.along[AXIS_X].stride)
        shape.swizzle = find_swizzle(instruction, operands);
    return shape;
}

struct address_term *address_terms(struct unit *unit, LLVMValueRef gep)
{
    int count = LLVMGetNumOperands(gep);
    struct address_term *terms = ARENA_NEW(&unit->arena, struct address_term, count);
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    for (int i = 1; i < count; i++) {
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            unsigned member = LLVMConstIntGetZExtValue(LLVMGetOperand(gep, i));
            terms[i].offset = (int64_t)LLVMOffsetOfElement(unit_layout(unit), type, member);
            type = LLVMStructGetTypeAtIndex(type, member);
            continue;
        }
        if (i > 1)
            type = LLVMGetElementType(type);
        terms[i].scale = (int64_t)LLVMABISizeOfType(unit_layout(unit), type);
    }
    return terms;
}

enum { ATTACHED_NUMBERS = 2 * AXIS_COUNT + 1 };

void shape_attach(struct unit *unit, LLVMValueRef load, const struct shape *shape)
{
    LLVMMetadataRef numbers[ATTACHED_NUMBERS];
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        numbers[2 * axis] = LLVMValueAsMetadata(ir_int64(unit, shape->along[axis].stride));
        numbers[2 * axis + 1] = LLVMValueAsMetadata(ir_int64(unit, shape->along[axis].bits));
    }
    numbers[2 * AXIS_COUNT] = LLVMValueAsMetadata(ir_int64(unit, shape->bounded));
    LLVMMetadataRef node = LLVMMDNodeInContext2(unit->context, numbers, ATTACHED_NUMBERS);
    LLVMSetMetadata(load, ir_metadata_kind(unit, "accel.shape"),
                    LLVMMetadataAsValue(unit->context, node));
}

bool shape_attached(struct unit *unit, LLVMValueRef load, struct shape *shape)
{
    LLVMValueRef node = LLVMGetMetadata(load, ir_metadata_kind(unit, "accel.shape"));
    if (!node)
        return false;
    LLVMValueRef numbers[ATTACHED_NUMBERS];
    LLVMGetMDNodeOperands(node, numbers);
    *shape = (struct shape){.bounded = !LLVMIsNull(numbers[2 * AXIS_COUNT])};
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        shape->along[axis] = (struct step){LLVMConstIntGetSExtValue(numbers[2 * axis]),
                                           (int)LLVMConstIntGetSExtValue(numbers[2 * axis + 1])};
    return true;
}

bool is_division(LLVMValueRef value)
{
    LLVMOpcode opcode = ir_opcode(value);
    return opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMURem || opcode == LLVMSRem;
}

bool is_signed_division(LLVMValueRef value)
{
    return ir_opcode(value) == LLVMSDiv || ir_opcode(value) == LLVMSRem;
}

bool is_disjoint_or(LLVMValueRef value)
{
    return ir_opcode(value) == LLVMOr && LLVMGetIsDisjoint(value);
}

bool is_minimum_or_maximum(LLVMValueRef value)
{
    LLVMValueRef callee = ir_callee(value);
    return callee &&
           (ir_name_starts(callee, "llvm.smin.") || ir_name_starts(callee, "llvm.smax.") ||
            ir_name_starts(callee, "llvm.umin.") || ir_name_starts(callee, "llvm.umax."));
}

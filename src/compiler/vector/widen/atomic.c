/* Technique: where all lanes update one address, combine their operands and do one atomic.
 *
 * Legal for integer operations whose order does not matter. The result is as if the lanes had gone
 * one after another with nobody between them. */
#include "compiler/ir/clone.h"
#include "compiler/ir/reduction.h"
#include "compiler/vector/prepare/prepare.h"
#include "compiler/vector/widen/wave.h"

static LLVMValueRef identity_of(LLVMValueRef atomic, LLVMTypeRef type)
{
    uint64_t sign = UINT64_C(1) << (LLVMGetIntTypeWidth(LLVMTypeOf(atomic)) - 1);
    switch (reduction_operation(atomic)) {
    case CPU_REDUCE_AND:
    case CPU_REDUCE_UNSIGNED_MIN: return ir_integer(type, -1);
    case CPU_REDUCE_MIN: return ir_integer(type, (int64_t)(sign - 1));
    case CPU_REDUCE_MAX: return ir_integer(type, (int64_t)-sign);
    default: return LLVMConstNull(type);
    }
}

static LLVMValueRef shift_up(struct wave *wave, LLVMValueRef vector, LLVMValueRef filler,
                             unsigned by)
{
    int lanes[MOST_LANES];
    for (unsigned lane = 0; lane < wave->lanes; lane++)
        lanes[lane] = (int)(lane < by ? wave->lanes + lane : lane - by);
    return build_shuffle(wave->unit, vector, filler, lanes, wave->lanes);
}

LLVMValueRef widen_atomic(struct wave *wave, LLVMValueRef atomic, unsigned part)
{
    struct unit *unit = wave->unit;
    LLVMValueRef pointer = LLVMGetOperand(atomic, 0), mask = wave->mask.parts[part];
    if (reduction_operation(atomic) < 0 || !step_is_uniform(step_of(wave, pointer, AXIS_X)))
        return NULL;
    LLVMTypeRef type = wave_type(wave, LLVMTypeOf(atomic));
    LLVMValueRef identity = identity_of(atomic, type);
    struct choice choice = choice_begin(unit, mask_any(wave, &mask, 1));

    LLVMValueRef running =
        wave_select(wave, mask, wave_vector(wave, LLVMGetOperand(atomic, 1), part), identity);
    for (unsigned by = 1; by < wave->lanes; by *= 2) {
        LLVMValueRef lower = shift_up(wave, running, identity, by);
        running = reduction_operation(atomic) == CPU_REDUCE_ADD
                      ? LLVMBuildAdd(unit->builder, lower, running, "")
                      : build_atomic_update(unit, atomic, lower, running);
    }
    LLVMValueRef total = build_member(unit, running, wave->lanes - 1);
    LLVMValueRef old = clone_instruction(unit, atomic);
    LLVMSetOperand(old, 0, wave_scalar(wave, pointer, part / wave->columns));
    LLVMSetOperand(old, 1, total);
    choice_else(unit, &choice,
                build_atomic_update(unit, atomic, wave_splat(wave, old),
                                    shift_up(wave, running, identity, 1)));
    return choice_end(unit, &choice, LLVMGetPoison(type));
}

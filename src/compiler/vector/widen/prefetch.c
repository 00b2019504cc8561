/* Technique: in a loop that strides by the group or the grid, a wave reads a short run and then
 * jumps, which the CPU's own prefetcher does not follow. Ask for what lies a few jumps ahead.
 *
 * Always legal: a prefetch neither faults nor changes anything. */
#include "compiler/vector/widen/access.h"

enum { JUMPS_AHEAD = 6 };

/* Such a loop ends at different times for different lanes, yet they read adjacent elements. */
static bool is_in_striding_loop(const struct access *access)
{
    const struct divergence *divergence = access->wave->divergence;
    const struct loop *loop = cfg_block_of(divergence->cfg, access->source)->loop;
    return loop && !loop->has_inner && flow_of(divergence, loop->header)->loop_diverges &&
           LLVMGetPointerAddressSpace(LLVMTypeOf(access->pointer)) == SPACE_GLOBAL;
}

void prefetch_ahead(const struct access *access, int64_t stride)
{
    struct wave *wave = access->wave;
    struct unit *unit = wave->unit;
    if (access->is_store || stride < 0 || access->part % wave->columns ||
        !is_in_striding_loop(access))
        return;
    LLVMValueRef start = address_of_first_lane(access);
    LLVMValueRef now = LLVMBuildPtrToInt(unit->builder, start, ir_integer_type(unit, 64), "");
    LLVMValueRef last = build_variable(unit, LLVMTypeOf(now));
    LLVMValueRef jump =
        LLVMBuildSub(unit->builder, now,
                     LLVMBuildFreeze(unit->builder, build_variable_load(unit, last), ""), "");
    LLVMBuildStore(unit->builder, now, last);
    LLVMValueRef ahead = build_offset(unit, start, build_times_constant(unit, jump, JUMPS_AHEAD));
    for (int64_t at = 0; at < stride * wave->lanes * wave->columns; at += CACHE_LINE) {
        LLVMValueRef arguments[] = {
            build_offset(unit, ahead, ir_int64(unit, at)), ir_int32(unit, 0) /* to read */,
            ir_int32(unit, 3) /* into the nearest cache */, ir_int32(unit, 1) /* data */};
        ir_call_intrinsic(unit, "llvm.prefetch", (LLVMTypeRef[]){LLVMTypeOf(ahead)}, 1, arguments,
                          4);
    }
}

/* Technique: put the lanes along the dimension in which memory is contiguous, which is not 0 in a
 * kernel that takes its row from get_global_id(0). The dimensions are renamed in the work-item's
 * code, and the entry hands them over in that order.
 *
 * Legal unless the kernel has warp operations, which fix who runs with whom. */
#include "compiler/vector/build.h"
#include "compiler/vector/item.h"
#include "compiler/vector/prepare/prepare.h"

/* How many times as many scattered accesses dimension 0 must have, to be given up. */
static const double clear_advantage = 1.5;

static double scattered_along(const struct divergence *divergence, int axis)
{
    double total = 0;
    FOR_EACH_INSTRUCTION (access, divergence->cfg->function) {
        LLVMValueRef pointer = ir_accessed_pointer(access);
        if (!pointer)
            continue;
        struct step step = shape_of(divergence, pointer)->along[axis];
        int64_t near = 4 * (int64_t)size_of_type(divergence->unit, accessed_type(access));
        if (!step_is_known(step) || step.stride > near || step.stride < -near)
            total += block_weight(cfg_block_of(divergence->cfg, access));
    }
    return total;
}

/* A dimension that only picks a matrix or a channel is often short. */
static bool has_contiguous_access(const struct divergence *divergence, int axis)
{
    FOR_EACH_INSTRUCTION (access, divergence->cfg->function) {
        LLVMValueRef pointer = ir_accessed_pointer(access);
        if (pointer && shape_of(divergence, pointer)->along[axis].stride ==
                           (int64_t)size_of_type(divergence->unit, accessed_type(access)))
            return true;
    }
    return false;
}

static void swap_parameters(struct unit *unit, LLVMValueRef item, unsigned first, unsigned second)
{
    LLVMValueRef a = LLVMGetParam(item, first), b = LLVMGetParam(item, second);
    LLVMValueRef held = LLVMBuildFreeze(ir_before(unit, ir_first_instruction(item)),
                                        LLVMGetPoison(LLVMTypeOf(a)), "");
    LLVMReplaceAllUsesWith(a, held);
    LLVMReplaceAllUsesWith(b, a);
    ir_replace(held, b);
    /* The ranges that are known of them no longer apply. */
    ir_remove_attribute(item, first + 1, "range");
    ir_remove_attribute(item, second + 1, "range");
}

int choose_lane_axis(const struct divergence *divergence)
{
    LLVMValueRef item = divergence->cfg->function;
    int best = AXIS_X;
    double fewest = scattered_along(divergence, AXIS_X) / clear_advantage;
    for (int axis = AXIS_Y; axis < AXIS_COUNT; axis++) {
        double scattered = scattered_along(divergence, axis);
        if (item_uses_axis(item, axis) && has_contiguous_access(divergence, axis) &&
            scattered < fewest) {
            fewest = scattered;
            best = axis;
        }
    }
    for (unsigned first = 0; best != AXIS_X && first < ITEM_WORK_DIM; first += AXIS_COUNT)
        swap_parameters(divergence->unit, item, first, first + best);
    return best;
}

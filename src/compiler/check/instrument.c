/* Has a program tell the check device of each access, branch, fence, barrier and warp operation.
 * It adds no block, so the reference path still finds the kernel in source order. */
#include "compiler/check/instrumenter.h"

#include "compiler/reference/reference.h"

static void check_warp_operation(struct instrumenter *work, LLVMValueRef call)
{
    struct unit *unit = work->unit;
    bool shuffles = map_has(&work->shadows, call);
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        if (!shuffles || i != 1)
            check_use(work, call, LLVMGetOperand(call, i), 0);

    ir_before(unit, call);
    LLVMValueRef zero = ir_int32(unit, 0);
    LLVMValueRef offered =
        shuffles ? origin_if_unset(work, LLVMGetOperand(call, 1)) : ir_int64(unit, 0);
    LLVMValueRef origin = CALL_HOOK(
        unit, warp, LLVMTypeOf(offered), site_build(work, call, (struct site){.is_meeting = true}),
        ir_int32(unit, reference_warp_operation(primitive_of(call))), LLVMGetOperand(call, 0),
        offered, shuffles ? LLVMGetOperand(call, 2) : zero,
        shuffles ? LLVMGetOperand(call, 3) : zero);
    if (shuffles)
        shadow_set(work, call, NULL, origin);
}

static void check_call(struct instrumenter *work, LLVMValueRef call)
{
    struct unit *unit = work->unit;
    enum primitive primitive = primitive_of(call);
    LLVMValueRef callee = ir_callee(call);
    if (primitive == PRIMITIVE_BARRIER) {
        ir_before(unit, call);
        CALL_HOOK(unit, barrier, NULL, site_build(work, call, (struct site){.is_meeting = true}));
    } else if (primitive_is_warp(primitive) && primitive != PRIMITIVE_ACTIVE_MASK) {
        check_warp_operation(work, call);
    } else if (LLVMIsAMemIntrinsic(call)) {
        check_transfer(work, call);
    } else if (!callee) {
        check_use(work, call, LLVMGetCalledValue(call), CHECK_ADDRESS);
    } else if (ir_name_starts(callee, BEGIN_INTRINSIC)) {
        LLVMValueRef object = object_of(work, LLVMGetOperand(call, 0));
        ir_before(unit, call);
        CALL_HOOK(unit, begin, NULL, object);
    }
}

static void check_instruction(struct instrumenter *work, LLVMValueRef instruction)
{
    objects_remember(work, instruction);
    if (ir_accessed_pointer(instruction)) {
        check_access(work, instruction);
    } else if (LLVMIsACallInst(instruction)) {
        check_call(work, instruction);
    } else if (LLVMIsAFenceInst(instruction)) {
        struct site site = {.flags =
                                LLVMIsAtomicSingleThread(instruction) ? CHECK_WITHIN_GROUP : 0};
        ir_before(work->unit, instruction);
        CALL_HOOK(work->unit, fence, NULL, site_build(work, instruction, site));
    } else if (LLVMIsASwitchInst(instruction) ||
               (LLVMIsABranchInst(instruction) && LLVMIsConditional(instruction))) {
        check_use(work, instruction, LLVMGetOperand(instruction, 0), CHECK_BRANCH);
    } else if (LLVMIsAGetElementPtrInst(instruction)) {
        LLVMGEPSetNoWrapFlags(instruction, 0);
    }
}

/* Without lifetime markers no two arrays share memory, so an address tells which one it is in. */
static void remove_if_replaced(LLVMValueRef instruction)
{
    LLVMValueRef callee = ir_callee(instruction);
    if (!callee)
        return;
    if (ir_name_starts(callee, CHECK_UNSET_PREFIX))
        ir_replace(instruction, LLVMConstNull(LLVMTypeOf(instruction)));
    else if (ir_name_starts(callee, BEGIN_INTRINSIC) || ir_name_starts(callee, "llvm.lifetime.") ||
             primitive_of(instruction) == PRIMITIVE_BARRIER)
        LLVMInstructionEraseFromParent(instruction);
}

static void instrument_function(struct unit *unit, LLVMValueRef function)
{
    const struct map empty = {.arena = &unit->arena};
    struct instrumenter work = {
        .unit = unit,
        .function = function,
        .kernel = unit_kernel_of(unit, function),
        .positions = empty,
        .objects = empty,
        .shadows = empty,
        .origins = empty,
        .peeks = empty,
    };
    FOR_EACH_BLOCK (block, function)
        if (work.kernel)
            map_put_number(&work.positions, block, work.positions.count + 1);
    FOR_EACH_INSTRUCTION (instruction, function)
        ARENA_PUSH(&unit->arena, work.instructions.items, work.instructions.count, instruction);

    accesses_survey(&work);
    shadows_build(&work);
    for (size_t i = 0; i < work.instructions.count; i++)
        check_instruction(&work, work.instructions.items[i]);
    for (size_t i = 0; i < work.instructions.count; i++)
        remove_if_replaced(work.instructions.items[i]);
}

bool check_instrument(struct unit *unit)
{
    if (!unit->target.check)
        return true;
    FOR_EACH_FUNCTION (function, unit->module)
        if (!LLVMIsDeclaration(function))
            instrument_function(unit, function);
    return true;
}

#include "compiler/ir/primitives.h"

#include "compiler/ir/ir.h"

#include <string.h>

static const char *const names[PRIMITIVE_COUNT] = {
    [PRIMITIVE_GLOBAL_ID] = "__accel_global_id",
    [PRIMITIVE_LOCAL_ID] = "__accel_local_id",
    [PRIMITIVE_GROUP_ID] = "__accel_group_id",
    [PRIMITIVE_GROUP_SIZE] = "__accel_group_size",
    [PRIMITIVE_GROUP_COUNT] = "__accel_group_count",
    [PRIMITIVE_GLOBAL_SIZE] = "__accel_global_size",
    [PRIMITIVE_GLOBAL_OFFSET] = "__accel_global_offset",
    [PRIMITIVE_WORK_DIM] = "__accel_work_dim",
    [PRIMITIVE_LOCAL_BASE] = "__accel_local_base",
    [PRIMITIVE_VARIABLES] = "__accel_variables",
    [PRIMITIVE_WORKER] = "__accel_worker",
    [PRIMITIVE_ITEM] = "__accel_item",
    [PRIMITIVE_BARRIER] = "llvm.nvvm.barrier0",
    [PRIMITIVE_SHUFFLE_INDEX] = "llvm.nvvm.shfl.sync.idx.i32",
    [PRIMITIVE_SHUFFLE_UP] = "llvm.nvvm.shfl.sync.up.i32",
    [PRIMITIVE_SHUFFLE_DOWN] = "llvm.nvvm.shfl.sync.down.i32",
    [PRIMITIVE_SHUFFLE_XOR] = "llvm.nvvm.shfl.sync.bfly.i32",
    [PRIMITIVE_BALLOT] = "llvm.nvvm.vote.ballot.sync",
    [PRIMITIVE_MATCH_ANY_32] = "llvm.nvvm.match.any.sync.i32",
    [PRIMITIVE_MATCH_ANY_64] = "llvm.nvvm.match.any.sync.i64",
    [PRIMITIVE_WARP_SYNC] = "llvm.nvvm.bar.warp.sync",
    [PRIMITIVE_ACTIVE_MASK] = "llvm.nvvm.activemask",
};

const char *primitive_name(enum primitive primitive)
{
    return names[primitive];
}

enum primitive primitive_of(LLVMValueRef value)
{
    LLVMValueRef function = LLVMIsAFunction(value) ? value : ir_callee(value);
    if (!function || !(ir_name_starts(function, "__accel_") || ir_name_starts(function, "llvm.nv")))
        return PRIMITIVE_NONE;
    const char *name = ir_name(function);
    for (enum primitive primitive = PRIMITIVE_NONE + 1; primitive < PRIMITIVE_COUNT; primitive++)
        if (strcmp(name, names[primitive]) == 0)
            return primitive;
    return PRIMITIVE_NONE;
}

unsigned primitive_dimension(LLVMValueRef call)
{
    return LLVMGetNumArgOperands(call) ? LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0)) : 0;
}

LLVMValueRef primitive_build(struct unit *unit, enum primitive primitive, unsigned dimension)
{
    if (!primitive_is_pure(primitive))
        return ir_call_intrinsic(unit, names[primitive], NULL, 0, NULL, 0);

    LLVMTypeRef result = primitive <= PRIMITIVE_WORK_DIM     ? ir_integer_type(unit, 64)
                         : primitive == PRIMITIVE_LOCAL_BASE ? ir_pointer_type(unit, SPACE_LOCAL)
                                                             : ir_pointer_type(unit, SPACE_GENERIC);
    LLVMValueRef argument = ir_int32(unit, dimension);
    LLVMTypeRef parameter = LLVMTypeOf(argument);
    unsigned count = primitive_has_dimension(primitive);
    LLVMValueRef function = ir_declare(unit, names[primitive],
                                       LLVMFunctionType(result, &parameter, count, false), true);
    ir_add_attribute(function, LLVMAttributeReturnIndex, "noundef", 0);
    return ir_call(unit, function, &argument, count);
}

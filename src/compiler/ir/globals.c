#include "compiler/ir/globals.h"

static LLVMValueRef build_expression(struct unit *unit, LLVMValueRef expression,
                                     LLVMValueRef *operands, unsigned count)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMOpcode opcode = LLVMGetConstOpcode(expression);
    if (opcode == LLVMGetElementPtr)
        return LLVMBuildGEPWithNoWrapFlags(builder, LLVMGetGEPSourceElementType(expression),
                                           operands[0], operands + 1, count - 1, "",
                                           LLVMGEPGetNoWrapFlags(expression));
    if (count == 1)
        return LLVMBuildCast(builder, opcode, operands[0], LLVMTypeOf(expression), "");
    return LLVMBuildBinOp(builder, opcode, operands[0], operands[1], "");
}

static LLVMValueRef build_aggregate(struct unit *unit, LLVMValueRef aggregate,
                                    LLVMValueRef *operands, unsigned count)
{
    LLVMValueRef result = aggregate;
    for (unsigned i = 0; i < count; i++) {
        if (operands[i] == LLVMGetOperand(aggregate, i))
            continue;
        result =
            LLVMIsAConstantVector(aggregate)
                ? LLVMBuildInsertElement(unit->builder, result, operands[i], ir_int32(unit, i), "")
                : LLVMBuildInsertValue(unit->builder, result, operands[i], i, "");
    }
    return result;
}

static LLVMValueRef rebuild_operands(struct global_mover *mover, LLVMValueRef constant)
{
    unsigned count = LLVMGetNumOperands(constant);
    LLVMValueRef *operands = ARENA_NEW(&mover->unit->arena, LLVMValueRef, count);
    bool changed = false;
    for (unsigned i = 0; i < count; i++) {
        operands[i] = globals_rebuild(mover, LLVMGetOperand(constant, i));
        changed |= operands[i] != LLVMGetOperand(constant, i);
    }
    if (!changed)
        return constant;
    return LLVMIsAConstantExpr(constant) ? build_expression(mover->unit, constant, operands, count)
                                         : build_aggregate(mover->unit, constant, operands, count);
}

LLVMValueRef globals_rebuild(struct global_mover *mover, LLVMValueRef constant)
{
    bool is_global = LLVMIsAGlobalVariable(constant);
    if (!is_global && (LLVMIsAGlobalValue(constant) || LLVMGetNumOperands(constant) == 0))
        return constant;
    mover->built.arena = &mover->unit->arena;
    LLVMValueRef result = map_get(&mover->built, constant);
    if (result)
        return result;
    result = is_global ? mover->address(mover, constant) : rebuild_operands(mover, constant);
    result = result ? result : constant;
    map_put(&mover->built, constant, result);
    return result;
}

void globals_move(struct global_mover *mover, LLVMValueRef function)
{
    mover->built = (struct map){0};
    LLVMValueRef first = ir_first_instruction(function);
    if (!first)
        return;
    ir_before(mover->unit, first);
    FOR_EACH_INSTRUCTION (instruction, function) {
        for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
            LLVMValueRef operand = LLVMGetOperand(instruction, i);
            LLVMValueRef moved =
                LLVMIsAConstant(operand) ? globals_rebuild(mover, operand) : operand;
            if (moved != operand)
                LLVMSetOperand(instruction, i, moved);
        }
    }
}

void globals_add_referrers(struct map *set, LLVMValueRef global)
{
    /* The constants on the way are added too, so that each is visited once. */
    if (!map_add(set, global))
        return;
    FOR_EACH_USE (use, global)
        if (LLVMIsAConstant(LLVMGetUser(use)))
            globals_add_referrers(set, LLVMGetUser(use));
}

static bool is_variable(LLVMValueRef global)
{
    return !LLVMIsDeclaration(global) &&
           LLVMGetPointerAddressSpace(LLVMTypeOf(global)) != SPACE_LOCAL &&
           (!LLVMIsGlobalConstant(global) || LLVMIsExternallyInitialized(global));
}

struct map globals_find_variables(struct unit *unit)
{
    struct map found = {.arena = &unit->arena};
    FOR_EACH_GLOBAL (global, unit->module)
        if (is_variable(global))
            globals_add_referrers(&found, global);
    return found;
}

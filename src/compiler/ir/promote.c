#include "compiler/ir/promote.h"

#include "compiler/map.h"

struct variable {
    LLVMTypeRef type;
    struct map at_start, at_end; /* its value, by block */
    struct value_list open_phis;
};

struct promotion {
    struct unit *unit;
    struct map variables;    /* by alloca */
    struct map replacements; /* by load */
    struct value_list accesses;
};

/* NULL unless there is exactly one edge into the block. */
static LLVMBasicBlockRef only_predecessor(LLVMBasicBlockRef block)
{
    LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(block));
    return use && !LLVMGetNextUse(use) ? LLVMGetInstructionParent(LLVMGetUser(use)) : NULL;
}

static LLVMValueRef value_at_start(struct unit *unit, struct variable *variable,
                                   LLVMBasicBlockRef block)
{
    LLVMValueRef value;
    LLVMBasicBlockRef first = block;
    for (LLVMBasicBlockRef before;
         !(value = map_get(&variable->at_start, first)) && (before = only_predecessor(first));
         first = before)
        if ((value = map_get(&variable->at_end, before)))
            break;
    if (!value && !LLVMGetFirstUse(LLVMBasicBlockAsValue(first))) {
        value = LLVMGetPoison(variable->type);
    } else if (!value) {
        value = LLVMBuildPhi(ir_before(unit, LLVMGetFirstInstruction(first)), variable->type, "");
        ARENA_PUSH(&unit->arena, variable->open_phis.items, variable->open_phis.count, value);
    }
    map_put(&variable->at_start, first, value);
    map_put(&variable->at_start, block, value);
    return value;
}

static void close_phis(struct unit *unit, struct variable *variable)
{
    while (variable->open_phis.count) {
        LLVMValueRef phi = variable->open_phis.items[--variable->open_phis.count];
        FOR_EACH_USE (use, LLVMBasicBlockAsValue(LLVMGetInstructionParent(phi))) {
            LLVMBasicBlockRef from = LLVMGetInstructionParent(LLVMGetUser(use));
            LLVMValueRef value = map_get(&variable->at_end, from);
            if (!value)
                value = value_at_start(unit, variable, from);
            LLVMAddIncoming(phi, &value, &from, 1);
        }
    }
}

static struct variable *variable_of(const struct promotion *promotion, LLVMValueRef instruction)
{
    LLVMValueRef pointer = ir_accessed_pointer(instruction);
    return pointer ? map_get(&promotion->variables, pointer) : NULL;
}

/* Settles the loads that follow a store in their own block. */
static void scan(struct promotion *promotion, LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (access, function) {
        struct variable *variable = variable_of(promotion, access);
        if (!variable)
            continue;
        LLVMBasicBlockRef block = LLVMGetInstructionParent(access);
        ARENA_PUSH(&promotion->unit->arena, promotion->accesses.items, promotion->accesses.count,
                   access);
        if (LLVMIsAStoreInst(access))
            map_put(&variable->at_end, block, LLVMGetOperand(access, 0));
        else
            map_put(&promotion->replacements, access, map_get(&variable->at_end, block));
    }
}

static LLVMValueRef final_value(struct promotion *promotion, LLVMValueRef load)
{
    LLVMValueRef value = load;
    for (LLVMValueRef next; (next = map_get(&promotion->replacements, value));)
        value = next;
    map_put(&promotion->replacements, load, value);
    return value;
}

void promote_variables(struct unit *unit, LLVMValueRef function, struct value_list variables)
{
    struct map empty = {.arena = &unit->arena};
    struct promotion promotion = {.unit = unit, .variables = empty, .replacements = empty};
    for (size_t i = 0; i < variables.count; i++) {
        struct variable *variable = ARENA_NEW(&unit->arena, struct variable, 1);
        *variable = (struct variable){
            .type = LLVMGetAllocatedType(variables.items[i]), .at_start = empty, .at_end = empty};
        map_put(&promotion.variables, variables.items[i], variable);
    }
    scan(&promotion, function);
    const struct value_list accesses = promotion.accesses;
    for (size_t i = 0; i < accesses.count; i++) {
        LLVMValueRef load = accesses.items[i];
        if (!LLVMIsALoadInst(load) || map_get(&promotion.replacements, load))
            continue;
        struct variable *variable = variable_of(&promotion, load);
        map_put(&promotion.replacements, load,
                value_at_start(unit, variable, LLVMGetInstructionParent(load)));
        close_phis(unit, variable);
    }
    for (size_t i = 0; i < accesses.count; i++)
        if (LLVMIsALoadInst(accesses.items[i]))
            LLVMReplaceAllUsesWith(accesses.items[i], final_value(&promotion, accesses.items[i]));
    for (size_t i = 0; i < accesses.count; i++)
        LLVMInstructionEraseFromParent(accesses.items[i]);
    for (size_t i = 0; i < variables.count; i++)
        LLVMInstructionEraseFromParent(variables.items[i]);
}

static bool is_lifetime_marker(LLVMValueRef value)
{
    return ir_callee(value) && ir_name_starts(ir_callee(value), "llvm.lifetime.");
}

static bool is_simple(LLVMValueRef alloca)
{
    FOR_EACH_USE (use, alloca) {
        LLVMValueRef user = LLVMGetUser(use);
        if (is_lifetime_marker(user))
            continue;
        LLVMValueRef moved =
            LLVMIsAStoreInst(user) ? LLVMGetOperand(user, 0) : LLVMIsALoadInst(user);
        if (!moved || moved == alloca || LLVMGetVolatile(user) ||
            LLVMTypeOf(moved) != LLVMGetAllocatedType(alloca))
            return false;
    }
    return true;
}

void promote_simple_variables(struct unit *unit, LLVMValueRef function)
{
    struct value_list variables = {0};
    FOR_EACH_IN_BLOCK (alloca, LLVMGetEntryBasicBlock(function))
        if (LLVMIsAAllocaInst(alloca) && is_simple(alloca))
            ARENA_PUSH(&unit->arena, variables.items, variables.count, alloca);
    for (size_t i = 0; i < variables.count; i++)
        FOR_EACH_USE (use, variables.items[i])
            if (is_lifetime_marker(LLVMGetUser(use)))
                LLVMInstructionEraseFromParent(LLVMGetUser(use));
    promote_variables(unit, function, variables);
}

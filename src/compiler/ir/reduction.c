#include "compiler/ir/reduction.h"

int reduction_operation(LLVMValueRef atomic)
{
    if (!LLVMIsAAtomicRMWInst(atomic))
        return -1;
    switch (LLVMGetAtomicRMWBinOp(atomic)) {
    case LLVMAtomicRMWBinOpAdd:
    case LLVMAtomicRMWBinOpSub: return CPU_REDUCE_ADD;
    case LLVMAtomicRMWBinOpAnd: return CPU_REDUCE_AND;
    case LLVMAtomicRMWBinOpOr: return CPU_REDUCE_OR;
    case LLVMAtomicRMWBinOpXor: return CPU_REDUCE_XOR;
    case LLVMAtomicRMWBinOpMin: return CPU_REDUCE_MIN;
    case LLVMAtomicRMWBinOpMax: return CPU_REDUCE_MAX;
    case LLVMAtomicRMWBinOpUMin: return CPU_REDUCE_UNSIGNED_MIN;
    case LLVMAtomicRMWBinOpUMax: return CPU_REDUCE_UNSIGNED_MAX;
    default: return -1;
    }
}

static bool matches(LLVMValueRef atomic, const struct value_list *found)
{
    if (reduction_operation(atomic) < 0 || LLVMGetFirstUse(atomic))
        return false;
    return !found->count || (reduction_operation(atomic) == reduction_operation(found->items[0]) &&
                             LLVMTypeOf(atomic) == LLVMTypeOf(found->items[0]));
}

static bool collect(struct unit *unit, LLVMValueRef pointer, struct value_list *found)
{
    FOR_EACH_USE (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAGetElementPtrInst(user) || LLVMIsAAddrSpaceCastInst(user)) {
            if (!collect(unit, user, found))
                return false;
        } else if (matches(user, found)) {
            ARENA_PUSH(&unit->arena, found->items, found->count, user);
        } else {
            return false;
        }
    }
    return true;
}

struct value_list reduction_atomics(struct unit *unit, LLVMValueRef buffer)
{
    struct value_list found = {0};
    return collect(unit, buffer, &found) ? found : (struct value_list){0};
}

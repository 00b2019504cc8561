/* Finds loops that end only when another work-item has done something. */
#include "compiler/ir/primitives.h"
#include "compiler/vector/prepare/prepare.h"

struct search {
    struct unit *unit;
    const struct cfg *cfg;
    const struct loop *loop;
    struct map seen;
    LLVMValueRef exchange, poll;
};

/* Whether `next` is `phi` again when some condition says so, as in a look-back that must wait. */
static bool may_stay(LLVMValueRef next, LLVMValueRef phi)
{
    bool is_choice = LLVMIsASelectInst(next) || LLVMIsAPHINode(next);
    bool is_step = ir_opcode(next) == LLVMAdd || LLVMIsAGetElementPtrInst(next);
    for (int i = 0; (is_choice || is_step) && i < LLVMGetNumOperands(next); i++) {
        LLVMValueRef operand = LLVMGetOperand(next, i);
        bool is_zero_or_one =
            LLVMIsACastInst(operand) && LLVMIsACmpInst(LLVMGetOperand(operand, 0));
        if (is_choice ? operand == phi : is_zero_or_one)
            return true;
    }
    return false;
}

/* Whether `value` is likely to be different in the next iteration. */
static bool moves_on(const struct search *search, LLVMValueRef value, int depth)
{
    if (!loop_contains(search->loop, cfg_block_of(search->cfg, value)))
        return false;
    if (LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == search->loop->header->ir)
        return !may_stay(phi_value_from(value, search->loop->latch), value);
    if (LLVMIsAPHINode(value) || depth == 0)
        return true;
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        if (moves_on(search, LLVMGetOperand(value, i), depth - 1))
            return true;
    return false;
}

/* A compare-and-swap that expects what it last saw succeeds in some lane every time round. */
static bool is_retry(const struct search *search, LLVMValueRef exchange)
{
    LLVMValueRef expected = LLVMGetOperand(exchange, 1);
    return LLVMIsAAtomicCmpXchgInst(exchange) &&
           loop_contains(search->loop, cfg_block_of(search->cfg, expected));
}

static void note_access(struct search *search, LLVMValueRef access)
{
    if (moves_on(search, ir_accessed_pointer(access), 4))
        return;
    if (LLVMIsALoadInst(access)) {
        if (LLVMGetVolatile(access) || LLVMGetOrdering(access) != LLVMAtomicOrderingNotAtomic)
            search->poll = access;
        return;
    }
    LLVMValueRef operand = LLVMGetOperand(access, 1);
    if (LLVMIsAAtomicCmpXchgInst(access)) {
        if (operand == LLVMGetOperand(access, 2))
            search->poll = access;
        else if (!is_retry(search, access))
            search->exchange = access;
        return;
    }
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(access);
    if (operation != LLVMAtomicRMWBinOpXchg && LLVMIsConstant(operand) && LLVMIsNull(operand))
        search->poll = access;
    else if (operation != LLVMAtomicRMWBinOpAdd)
        search->exchange = access;
}

static void push_condition(struct search *search, struct value_list *stack,
                           const struct block *block)
{
    if (block->successor_count == 2)
        ARENA_PUSH(&search->unit->arena, stack->items, stack->count,
                   LLVMGetCondition(LLVMGetBasicBlockTerminator(block->ir)));
}

/* Follows the loop's exit conditions back through data, and through the branches behind phis. */
static void search_loop(struct search *search)
{
    const struct block *header = search->loop->header;
    struct value_list stack = {0};
    for (unsigned i = header->position; i < header->end; i++) {
        const struct block *block = search->cfg->blocks[i];
        for (unsigned s = 0; s < block->successor_count; s++)
            if (!loop_contains(search->loop, block->successors[s]))
                push_condition(search, &stack, block);
    }
    while (stack.count) {
        LLVMValueRef value = stack.items[--stack.count];
        const struct block *block = cfg_block_of(search->cfg, value);
        if (!loop_contains(search->loop, block) || !map_add(&search->seen, value))
            continue;
        if (ir_accessed_pointer(value)) {
            note_access(search, value);
            continue;
        }
        if (LLVMIsAPHINode(value) && block != header)
            push_condition(search, &stack, block->dominator);
        for (int i = 0; i < LLVMGetNumOperands(value); i++)
            ARENA_PUSH(&search->unit->arena, stack.items, stack.count, LLVMGetOperand(value, i));
    }
}

static bool has_barrier_or_retry(const struct search *search)
{
    for (unsigned i = search->loop->header->position; i < search->loop->header->end; i++) {
        FOR_EACH_IN_BLOCK (instruction, search->cfg->blocks[i]->ir) {
            if (primitive_of(instruction) == PRIMITIVE_BARRIER ||
                (LLVMIsAAtomicCmpXchgInst(instruction) && is_retry(search, instruction)))
                return true;
        }
    }
    return false;
}

enum waiting find_waiting(struct unit *unit, const struct cfg *cfg, LLVMValueRef *at)
{
    enum waiting waiting = WAITING_NONE;
    for (unsigned i = 0; i < cfg->block_count; i++) {
        if (!block_is_header(cfg->blocks[i]))
            continue;
        struct search search = {.unit = unit,
                                .cfg = cfg,
                                .loop = cfg->blocks[i]->loop,
                                .seen = {.arena = &unit->arena}};
        search_loop(&search);
        /* A barrier lets the others run, and a retry reads only to know what to expect. */
        if (search.poll && !search.exchange && !has_barrier_or_retry(&search)) {
            *at = search.poll;
            return WAITING_FOR_OTHER;
        }
        if (search.exchange) {
            *at = search.exchange;
            waiting = WAITING_FOR_LOCK;
        }
    }
    return waiting;
}

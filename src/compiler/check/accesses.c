/* Puts a hook before each access to memory. */
#include "compiler/check/instrumenter.h"

#include "common/arithmetic.h"

/* How far a stored value is followed back, to see whether it came from the same place. */
enum { UPDATE_DEPTH = 4 };

static LLVMValueRef place_of(LLVMValueRef instruction)
{
    LLVMValueRef pointer = ir_accessed_pointer(instruction);
    while (pointer && ir_opcode(pointer) == LLVMAddrSpaceCast)
        pointer = LLVMGetOperand(pointer, 0);
    return pointer;
}

static bool is_atomic_update(LLVMValueRef instruction)
{
    return LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction);
}

static uint64_t access_bytes(struct unit *unit, LLVMValueRef instruction)
{
    LLVMValueRef value = LLVMIsALoadInst(instruction)
                             ? instruction
                             : LLVMGetOperand(instruction, is_atomic_update(instruction));
    return LLVMStoreSizeOfType(unit_layout(unit), LLVMTypeOf(value));
}

/* A plain read that only guesses for an atomic, as at the top of a compare-and-swap loop, may be
 * stale without harm. */
void accesses_survey(struct instrumenter *work)
{
    struct unit *unit = work->unit;
    struct map followed = {.arena = &unit->arena};
    uint64_t most = 0;
    for (size_t i = work->instructions.count; i--;) {
        LLVMValueRef instruction = work->instructions.items[i], place = place_of(instruction);
        if (primitive_of(instruction) == PRIMITIVE_BARRIER)
            followed = (struct map){.arena = &unit->arena};
        if (!place)
            continue;
        most = larger(most, access_bytes(unit, instruction));
        if (is_atomic_update(instruction))
            map_add(&followed, place);
        else if (LLVMIsALoadInst(instruction) && map_has(&followed, place))
            map_add(&work->peeks, instruction);
    }
    work->exchange = LLVMBuildAlloca(ir_before(unit, ir_first_instruction(work->function)),
                                     LLVMArrayType2(ir_integer_type(unit, 8), 2 * most), "");
}

static bool comes_from(LLVMValueRef value, LLVMValueRef place, unsigned depth)
{
    if (LLVMIsALoadInst(value))
        return place_of(value) == place;
    for (int i = 0; depth && LLVMIsAInstruction(value) && i < LLVMGetNumOperands(value); i++)
        if (comes_from(LLVMGetOperand(value, i), place, depth - 1))
            return true;
    return false;
}

static uint32_t access_flags(struct instrumenter *work, LLVMValueRef instruction)
{
    /* An atomic reads only if the kernel looks at the result. */
    if (is_atomic_update(instruction)) {
        bool replaces = LLVMIsAAtomicRMWInst(instruction) &&
                        LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpXchg;
        return CHECK_ATOMIC | CHECK_WRITES | (replaces ? 0 : CHECK_UPDATES) |
               (LLVMGetFirstUse(instruction) ? CHECK_READS : 0);
    }
    uint32_t flags = LLVMIsALoadInst(instruction) ? CHECK_READS : CHECK_WRITES;
    if (LLVMGetMetadata(instruction, ir_metadata_kind(work->unit, ASSIGNS_METADATA)))
        flags |= CHECK_ASSIGNS;
    if (LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic ||
        map_has(&work->peeks, instruction))
        return flags | CHECK_ATOMIC;
    if (!LLVMGetVolatile(instruction))
        return flags;
    bool updates = LLVMIsAStoreInst(instruction) &&
                   comes_from(LLVMGetOperand(instruction, 0), place_of(instruction), UPDATE_DEPTH);
    return flags | CHECK_VOLATILE | (updates ? CHECK_UPDATES : 0);
}

/* Puts what a store is about to write in `exchange`, and returns its origin. */
static LLVMValueRef offer_value(struct instrumenter *work, LLVMValueRef store, uint64_t size)
{
    struct unit *unit = work->unit;
    LLVMValueRef value = LLVMGetOperand(store, 0);
    LLVMSetAlignment(LLVMBuildStore(unit->builder, value, ir_offset(unit, work->exchange, size)),
                     1);
    if (map_has(&work->shadows, value))
        LLVMSetAlignment(LLVMBuildStore(unit->builder, shadow_of(work, value), work->exchange), 1);
    return origin_if_unset(work, value);
}

void check_access(struct instrumenter *work, LLVMValueRef instruction)
{
    struct unit *unit = work->unit;
    LLVMValueRef pointer = ir_accessed_pointer(instruction), object = object_of(work, pointer);
    struct site site = {.size = access_bytes(unit, instruction),
                        .flags = access_flags(work, instruction),
                        .unit = LLVMGetAlignment(instruction)};
    check_use(work, instruction, pointer, CHECK_ADDRESS);
    for (int i = 1; is_atomic_update(instruction) && i < LLVMGetNumOperands(instruction); i++)
        check_use(work, instruction, LLVMGetOperand(instruction, i), CHECK_ATOMIC);

    ir_before(unit, instruction);
    LLVMValueRef stored = LLVMIsAStoreInst(instruction) ? offer_value(work, instruction, site.size)
                                                        : ir_int64(unit, 0);
    LLVMValueRef origin = CALL_HOOK(
        unit, access, LLVMTypeOf(stored), site_build(work, instruction, site), object, pointer,
        is_atomic_update(instruction) ? LLVMConstNull(LLVMTypeOf(object)) : work->exchange, stored);
    if (!map_has(&work->shadows, instruction))
        return;
    LLVMValueRef placeholder = shadow_of(work, instruction);
    LLVMValueRef shadow =
        LLVMBuildLoad2(ir_before(unit, placeholder), LLVMTypeOf(placeholder), work->exchange, "");
    LLVMSetAlignment(shadow, 1);
    shadow_set(work, instruction, shadow, origin);
}

static struct site transfer_site(LLVMValueRef call, unsigned operand, uint32_t flags)
{
    LLVMAttributeRef alignment = ir_get_attribute(call, operand + 1, "align");
    bool is_volatile = !LLVMIsNull(LLVMGetOperand(call, 3));
    return (struct site){.flags = flags | (is_volatile ? CHECK_VOLATILE : 0),
                         .unit = alignment ? LLVMGetEnumAttributeValue(alignment) : 1};
}

void check_transfer(struct instrumenter *work, LLVMValueRef call)
{
    struct unit *unit = work->unit;
    bool fills = LLVMIsAMemSetInst(call);
    LLVMValueRef to = LLVMGetOperand(call, 0), from = LLVMGetOperand(call, 1);
    LLVMValueRef to_object = object_of(work, to),
                 from_object = fills ? NULL : object_of(work, from);
    for (unsigned i = 0; i < 3; i++)
        if (!fills || i != 1)
            check_use(work, call, LLVMGetOperand(call, i), CHECK_ADDRESS);

    LLVMBuilderRef builder = ir_before(unit, call);
    LLVMValueRef size =
        LLVMBuildZExt(builder, LLVMGetOperand(call, 2), ir_integer_type(unit, 64), "");
    const struct site sites[] = {transfer_site(call, 0, CHECK_WRITES),
                                 transfer_site(call, 1, CHECK_READS)};
    if (fills)
        CALL_HOOK(unit, fill, NULL, sites_build(work, call, sites, 1), to_object, to,
                  LLVMBuildZExt(builder, from, ir_integer_type(unit, 32), ""), size);
    else
        CALL_HOOK(unit, copy, NULL, sites_build(work, call, sites, 2), to_object, to, from_object,
                  from, size);
}

LLVMValueRef check_start_of(LLVMValueRef instruction)
{
    LLVMValueRef previous = LLVMGetPreviousInstruction(instruction);
    size_t hook;
    return previous && ir_accessed_pointer(instruction) && cpu_called_service(previous, &hook) &&
                   hook == offsetof(struct check_services, access)
               ? previous
               : instruction;
}

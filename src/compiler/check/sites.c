/* Makes the constants that tell the back end what an instruction is, and where in the source. */
#include "compiler/check/instrumenter.h"

#include <string.h>

static LLVMValueRef add_constant(struct unit *unit, LLVMValueRef contents)
{
    LLVMValueRef global = LLVMAddGlobal(unit->module, LLVMTypeOf(contents), "accel_site");
    LLVMSetInitializer(global, contents);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    return global;
}

/* Sets the bit of each block that `start` leads to or, going backwards, that leads to it. */
static uint8_t *reach(struct instrumenter *work, LLVMBasicBlockRef start, bool backwards)
{
    struct arena *arena = &work->unit->arena;
    uint8_t *reached = ARENA_NEW(arena, uint8_t, work->positions.count / 8 + 1);
    struct arena scratch = {0};
    LLVMBasicBlockRef *pending = NULL;
    size_t count = 0;
    ARENA_PUSH(&scratch, pending, count, start);
    while (count) {
        LLVMBasicBlockRef block = pending[--count];
        size_t position = map_get_number(&work->positions, block);
        if (reached[position / 8] >> position % 8 & 1)
            continue;
        reached[position / 8] |= 1 << position % 8;
        LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
        for (unsigned i = 0; !backwards && i < LLVMGetNumSuccessors(end); i++)
            ARENA_PUSH(&scratch, pending, count, LLVMGetSuccessor(end, i));
        if (backwards)
            FOR_EACH_USE (use, LLVMBasicBlockAsValue(block))
                ARENA_PUSH(&scratch, pending, count, LLVMGetInstructionParent(LLVMGetUser(use)));
    }
    arena_free(&scratch);
    return reached;
}

static LLVMValueRef later_blocks(struct instrumenter *work, LLVMValueRef meeting)
{
    LLVMBasicBlockRef block = LLVMGetInstructionParent(meeting);
    uint8_t *later = reach(work, block, false);
    const uint8_t *earlier = reach(work, block, true);
    size_t size = work->positions.count / 8 + 1;
    for (size_t i = 0; i < size; i++)
        later[i] &= ~earlier[i];
    return add_constant(work->unit,
                        LLVMConstStringInContext2(work->unit->context, (char *)later, size, true));
}

static LLVMValueRef site_value(struct instrumenter *work, LLVMValueRef at, const struct site *site)
{
    struct unit *unit = work->unit;
    struct source_place place = unit_place(unit, at);
    if (!work->file || strcmp(work->file_name, place.file) != 0) {
        work->file_name = place.file;
        work->file = ir_string(unit, place.file);
    }
    bool is_cuda = unit->language == LANGUAGE_CUDA;
    LLVMValueRef null = LLVMConstNull(LLVMTypeOf(work->file));
    LLVMValueRef members[] = {
        work->file,
        site->name ? ir_string(unit, site->name) : null,
        site->is_meeting && is_cuda && work->kernel ? later_blocks(work, at) : null,
        ir_int64(unit, site->size),
        ir_int32(unit, place.line),
        ir_int32(unit, site->flags | (is_cuda ? CHECK_CUDA : 0)),
        ir_int32(unit, site->unit),
        ir_int32(unit, LLVMIsAInstruction(at)
                           ? map_get_number(&work->positions, LLVMGetInstructionParent(at))
                           : site->parameter),
    };
    return LLVMConstStructInContext(unit->context, members, ARRAY_LEN(members), false);
}

LLVMValueRef sites_build(struct instrumenter *work, LLVMValueRef at, const struct site *sites,
                         unsigned count)
{
    LLVMValueRef *values = ARENA_NEW(&work->unit->arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        values[i] = site_value(work, at, &sites[i]);
    return add_constant(work->unit, LLVMConstArray2(LLVMTypeOf(values[0]), values, count));
}

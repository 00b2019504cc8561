/* Makes each local array an offset into the worker's local memory. Left as a global, it would be
 * shared by all groups that run at once. */
#include "compiler/cpu/cpu.h"

#include "common/arithmetic.h"
#include "compiler/cpu/entry.h"
#include "compiler/ir/globals.h"
#include "compiler/reference/reference.h"

#include <inttypes.h>

enum { CACHE_LINE_BYTES = 64 };

struct local_layout {
    const struct map *referrers; /* the local arrays, and the constants that hold their addresses */
    struct map offsets;
    uint64_t size;
};

static bool is_local(LLVMValueRef global)
{
    return LLVMGetPointerAddressSpace(LLVMTypeOf(global)) == SPACE_LOCAL;
}

/* Gives an array its place, and changes nothing. */
static LLVMValueRef reserve(struct global_mover *mover, LLVMValueRef global)
{
    struct local_layout *layout = mover->data;
    if (!map_has(layout->referrers, global) || LLVMIsDeclaration(global) ||
        !map_add(&layout->offsets, global))
        return NULL;
    if (!is_local(global)) {
        globals_rebuild(mover, LLVMGetInitializer(global));
        return NULL;
    }
    LLVMTargetDataRef data_layout = unit_layout(mover->unit);
    uint64_t size = LLVMABISizeOfType(data_layout, LLVMGlobalGetValueType(global));
    uint64_t alignment = larger(LLVMPreferredAlignmentOfGlobal(data_layout, global),
                                size >= CACHE_LINE_BYTES ? CACHE_LINE_BYTES : 1);
    layout->size = round_up(layout->size, alignment);
    map_put_number(&layout->offsets, global, layout->size);
    layout->size += smaller(size, UINT64_C(1) << 40);
    return NULL;
}

static LLVMValueRef local_address(struct global_mover *mover, LLVMValueRef global)
{
    const struct local_layout *layout = mover->data;
    struct unit *unit = mover->unit;
    if (!map_has(layout->referrers, global))
        return NULL;
    if (is_local(global))
        return ir_offset(unit, primitive_build(unit, PRIMITIVE_LOCAL_BASE, 0),
                         LLVMIsDeclaration(global) ? layout->size
                                                   : map_get_number(&layout->offsets, global));
    /* A table of local addresses is no constant any more. */
    LLVMValueRef table = LLVMBuildAlloca(unit->builder, LLVMGlobalGetValueType(global), "");
    LLVMSetAlignment(table, LLVMPreferredAlignmentOfGlobal(unit_layout(unit), global));
    LLVMValueRef address = LLVMBuildPointerCast(unit->builder, table, LLVMTypeOf(global), "");
    map_put(&mover->built, global, address);
    LLVMBuildStore(unit->builder, globals_rebuild(mover, LLVMGetInitializer(global)), table);
    return address;
}

/* Lays out the arrays of some functions together. */
static bool place(struct unit *unit, const struct map *referrers, struct value_list functions)
{
    struct local_layout layout = {referrers, {.arena = &unit->arena}, 0};
    struct global_mover mover = {unit, reserve, .data = &layout};
    for (size_t i = 0; i < functions.count; i++)
        globals_move(&mover, functions.items[i]);
    layout.size = round_up(layout.size, CPU_ALIGNMENT);
    mover.address = local_address;
    for (size_t i = 0; i < functions.count; i++) {
        struct kernel *kernel = unit_kernel_of(unit, functions.items[i]);
        if (layout.size > INT32_MAX)
            return unit_fail(unit, COMPILE_UNSUPPORTED, functions.items[i],
                             "each group needs %" PRIu64 " bytes of local memory", layout.size);
        globals_move(&mover, functions.items[i]);
        if (kernel)
            kernel->info.local_bytes = layout.size;
    }
    return true;
}

bool cpu_place_locals(struct unit *unit)
{
    struct map referrers = {.arena = &unit->arena};
    FOR_EACH_GLOBAL (global, unit->module)
        if (is_local(global))
            globals_add_referrers(&referrers, global);
    if (referrers.count == 0)
        return true;

    /* A helper is compiled once, so the kernels that make calls share its layout. */
    struct value_list sharing = {0};
    FOR_EACH_FUNCTION (function, unit->module) {
        if (reference_is_helper(function) || reference_first_call(function))
            ARENA_PUSH(&unit->arena, sharing.items, sharing.count, function);
        else if (unit_kernel_of(unit, function) &&
                 !place(unit, &referrers, (struct value_list){&function, 1}))
            return false;
    }
    return place(unit, &referrers, sharing);
}

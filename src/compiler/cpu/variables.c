/* Moves a program's variables out of its shared object. The loader would share them between two
 * programs with the same code, and would not between two variants of one program. */
#include "compiler/cpu/cpu.h"

#include "compiler/cpu/entry.h"
#include "compiler/ir/globals.h"

struct variable_layout {
    struct map offsets;
    LLVMValueRef base; /* the initializer's parameter; NULL elsewhere */
};

static LLVMValueRef variable_address(struct global_mover *mover, LLVMValueRef global)
{
    const struct variable_layout *layout = mover->data;
    struct unit *unit = mover->unit;
    if (!map_has(&layout->offsets, global))
        return NULL;
    LLVMValueRef base = layout->base ? layout->base : primitive_build(unit, PRIMITIVE_VARIABLES, 0);
    base = LLVMBuildPointerCast(unit->builder, base, LLVMTypeOf(global), "");
    return ir_offset(unit, base, map_get_number(&layout->offsets, global));
}

/* Stores the parts of `constant` that hold the address of a variable. */
static void store_addresses(struct global_mover *mover, const struct map *moved,
                            LLVMValueRef constant, LLVMValueRef address)
{
    struct unit *unit = mover->unit;
    if (!map_has(moved, constant))
        return;
    if (!LLVMIsAConstantStruct(constant) && !LLVMIsAConstantArray(constant)) {
        LLVMSetAlignment(LLVMBuildStore(unit->builder, globals_rebuild(mover, constant), address),
                         1);
        return;
    }
    for (int i = 0; i < LLVMGetNumOperands(constant); i++) {
        LLVMValueRef indices[] = {ir_int32(unit, 0), ir_int32(unit, i)};
        store_addresses(
            mover, moved, LLVMGetOperand(constant, i),
            LLVMBuildGEP2(unit->builder, LLVMTypeOf(constant), address, indices, 2, ""));
    }
}

/* Each old global stays as the image of its first value, unless that is zero. */
static void build_initializer(struct global_mover *mover, const struct map *moved,
                              struct value_list variables)
{
    struct unit *unit = mover->unit;
    struct variable_layout *layout = mover->data;
    LLVMTypeRef pointer = ir_pointer_type(unit, SPACE_GENERIC);
    LLVMValueRef function =
        LLVMAddFunction(unit->module, CPU_VARIABLES_INITIALIZER,
                        LLVMFunctionType(LLVMVoidTypeInContext(unit->context), &pointer, 1, false));
    LLVMBuilderRef builder =
        ir_at_end(unit, LLVMAppendBasicBlockInContext(unit->context, function, ""));
    layout->base = LLVMGetParam(function, 0);
    mover->built = (struct map){0};
    for (size_t i = 0; i < variables.count; i++) {
        LLVMValueRef global = variables.items[i];
        LLVMValueRef value = LLVMGetInitializer(global);
        LLVMSetLinkage(global, LLVMInternalLinkage);
        if (LLVMIsNull(value) || LLVMIsUndef(value))
            continue;
        LLVMValueRef address = globals_rebuild(mover, global);
        LLVMBuildMemCpy(builder, address, 1, global, 1,
                        ir_int64(unit, LLVMABISizeOfType(unit_layout(unit), LLVMTypeOf(value))));
        store_addresses(mover, moved, value, address);
    }
    LLVMBuildRetVoid(builder);
}

bool cpu_place_variables(struct unit *unit)
{
    struct map moved = globals_find_variables(unit);

    struct variable_layout layout = {.offsets.arena = &unit->arena};
    struct value_list variables = {0};
    uint64_t size = 0;
    FOR_EACH_GLOBAL (global, unit->module) {
        if (!map_has(&moved, global))
            continue;
        unsigned alignment = LLVMPreferredAlignmentOfGlobal(unit_layout(unit), global);
        size = round_up(size, alignment);
        map_put_number(&layout.offsets, global, size);
        size += LLVMABISizeOfType(unit_layout(unit), LLVMGlobalGetValueType(global));
        ARENA_PUSH(&unit->arena, variables.items, variables.count, global);
    }
    if (variables.count == 0)
        return true;
    unit->reply.variable_bytes = round_up(size + 1, CPU_ALIGNMENT);
    for (size_t i = 0; i < unit->reply.variable_count; i++) {
        struct variable_info *variable = &unit->reply.variables[i];
        variable->offset =
            map_get_number(&layout.offsets, LLVMGetNamedGlobal(unit->module, variable->symbol));
    }

    struct global_mover mover = {unit, variable_address, .data = &layout};
    FOR_EACH_FUNCTION (function, unit->module)
        globals_move(&mover, function);
    build_initializer(&mover, &moved, variables);
    return true;
}

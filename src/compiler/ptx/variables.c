/* A program's variants are separate modules, but its variables must exist once. The first module
 * keeps them, and a later one reaches each through a pointer that the back end sets. */
#include "compiler/ptx/ptx.h"

#include "compiler/ir/globals.h"

#include <string.h>

/* The back end sets it when it loads the module. */
static LLVMValueRef add_host_constant(struct unit *unit, const char *name, LLVMValueRef initial)
{
    LLVMValueRef global =
        LLVMAddGlobalInAddressSpace(unit->module, LLVMTypeOf(initial), name, SPACE_CONSTANT);
    LLVMSetInitializer(global, initial);
    LLVMSetExternallyInitialized(global, true);
    return global;
}

/* The driver finds a variable only if it is external, and the optimizer then leaves it whole. */
static void publish(struct unit *unit, LLVMValueRef global)
{
    char *name = arena_format(&unit->arena, "%s", ir_name(global));
    for (char *dot = name; (dot = strchr(dot, '.'));)
        *dot = '$';
    LLVMSetValueName2(global, name, strlen(name));
    LLVMSetLinkage(global, LLVMExternalLinkage);
    LLVMSetUnnamedAddress(global, LLVMNoUnnamedAddr);
}

struct sharing {
    struct map pointer_of;  /* by the global that stands for a variable in the functions */
    struct map variable_of; /* likewise */
    struct string_list *notes;
};

static LLVMValueRef load_address(struct global_mover *mover, LLVMValueRef stand_in)
{
    struct sharing *sharing = mover->data;
    struct unit *unit = mover->unit;
    const char *symbol = map_get(&sharing->variable_of, stand_in);
    if (!symbol)
        return NULL;
    LLVMValueRef pointer = map_get(&sharing->pointer_of, stand_in);
    if (!pointer) {
        pointer =
            add_host_constant(unit, arena_format(&unit->arena, "%s" GPU_ADDRESS_SUFFIX, symbol),
                              LLVMConstNull(LLVMTypeOf(stand_in)));
        map_put(&sharing->pointer_of, stand_in, pointer);
        unit_push_string(unit, sharing->notes,
                         arena_format(&unit->arena, GPU_VARIABLE_LINE "%s", symbol));
    }
    return LLVMBuildLoad2(unit->builder, LLVMTypeOf(stand_in), pointer, "");
}

/* The driver gives the address of a __constant__ variable in global memory, so its uses move
 * there. Returns the global that they then refer to. */
static LLVMValueRef move_to_global_space(struct unit *unit, LLVMValueRef variable)
{
    if (LLVMGetPointerAddressSpace(LLVMTypeOf(variable)) == SPACE_GLOBAL)
        return variable;
    LLVMValueRef stand_in = LLVMAddGlobalInAddressSpace(
        unit->module, LLVMGlobalGetValueType(variable), "", SPACE_GLOBAL);
    LLVMSetInitializer(stand_in, LLVMConstNull(LLVMGlobalGetValueType(variable)));
    LLVMSetLinkage(stand_in, LLVMInternalLinkage);
    LLVMValueRef generic = LLVMConstAddrSpaceCast(stand_in, ir_pointer_type(unit, SPACE_GENERIC));
    LLVMReplaceAllUsesWith(variable, LLVMConstPointerCast(generic, LLVMTypeOf(variable)));
    return stand_in;
}

void ptx_share_variables(struct unit *unit, struct string_list *notes)
{
    struct map variables = globals_find_variables(unit);
    bool is_first = !unit->request->ir.size && !unit->request->instantiation_count;
    struct sharing sharing = {{.arena = &unit->arena}, {.arena = &unit->arena}, notes};
    FOR_EACH_GLOBAL (global, unit->module) {
        if (!map_has(&variables, global))
            continue;
        publish(unit, global);
        if (!is_first)
            map_put(&sharing.variable_of, move_to_global_space(unit, global),
                    (void *)ir_name(global));
    }
    struct global_mover mover = {unit, load_address, .data = &sharing};
    FOR_EACH_FUNCTION (function, unit->module)
        if (sharing.variable_of.count)
            globals_move(&mover, function);
}

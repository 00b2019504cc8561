/* A program's variants are separate modules, but its variables must exist once. The first module
 * keeps them, and a later one reaches each through a pointer that the back end sets. */
#include "compiler/ptx/ptx.h"

#include "compiler/ir/globals.h"
#include "compiler/passes/passes.h"

#include <string.h>

LLVMValueRef ptx_add_host_constant(struct unit *unit, const char *name, LLVMValueRef initial)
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
    struct map variables;
    struct map pointers; /* by variable */
    struct string_list *notes;
};

static LLVMValueRef load_address(struct global_mover *mover, LLVMValueRef global)
{
    struct sharing *sharing = mover->data;
    struct unit *unit = mover->unit;
    if (!map_has(&sharing->variables, global))
        return NULL;
    LLVMValueRef pointer = map_get(&sharing->pointers, global);
    if (!pointer) {
        const char *symbol = ir_name(global);
        pointer =
            ptx_add_host_constant(unit, arena_format(&unit->arena, "%s" GPU_ADDRESS_SUFFIX, symbol),
                                  LLVMConstNull(LLVMTypeOf(global)));
        map_put(&sharing->pointers, global, pointer);
        unit_push_string(unit, sharing->notes,
                         arena_format(&unit->arena, GPU_VARIABLE_LINE "%s", symbol));
    }
    return LLVMBuildLoad2(unit->builder, LLVMTypeOf(global), pointer, "");
}

/* Returns whether there are any. */
static bool mark_constant_loads(struct unit *unit)
{
    bool found = false;
    FOR_EACH_FUNCTION (function, unit->module) {
        FOR_EACH_INSTRUCTION (load, function) {
            if (LLVMIsALoadInst(load) &&
                LLVMGetPointerAddressSpace(LLVMTypeOf(LLVMGetOperand(load, 0))) == SPACE_CONSTANT) {
                ptx_mark_read_only(unit, load);
                found = true;
            }
        }
    }
    return found;
}

/* The driver gives the address of a __constant__ variable in global memory, where it is slower to
 * read. So a specialized kernel has to beat the first module's. */
static bool leave_constant_space(struct unit *unit, struct string_list *notes)
{
    const struct compile_facts *facts = &unit->facts;
    if (mark_constant_loads(unit) && facts->kernel && !facts->overlap && !facts->large)
        unit_push_string(unit, notes, GPU_RIVAL_LINE);
    return constant_space_to_global(unit);
}

bool ptx_share_variables(struct unit *unit, struct string_list *notes)
{
    bool is_later = unit->request->ir.size || unit->request->instantiation_count;
    if (globals_find_variables(unit).count == 0)
        return true;
    if (is_later && !leave_constant_space(unit, notes))
        return false;

    struct sharing sharing = {globals_find_variables(unit), {.arena = &unit->arena}, notes};
    FOR_EACH_GLOBAL (global, unit->module)
        if (map_has(&sharing.variables, global))
            publish(unit, global);
    struct global_mover mover = {unit, load_address, .data = &sharing};
    FOR_EACH_FUNCTION (function, unit->module)
        if (is_later)
            globals_move(&mover, function);
    return true;
}

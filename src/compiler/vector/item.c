#include "compiler/vector/item.h"

#include "compiler/cpu/entry.h"
#include "compiler/ir/clone.h"
#include "compiler/vector/build.h"

static const enum item_parameter parameter_of_primitive[] = {
    [PRIMITIVE_GLOBAL_ID] = ITEM_GLOBAL_ID,
    [PRIMITIVE_LOCAL_ID] = ITEM_LOCAL_ID,
    [PRIMITIVE_GROUP_ID] = ITEM_GROUP_ID,
    [PRIMITIVE_GROUP_SIZE] = ITEM_GROUP_SIZE,
    [PRIMITIVE_GROUP_COUNT] = ITEM_GROUP_COUNT,
    [PRIMITIVE_GLOBAL_SIZE] = ITEM_GLOBAL_SIZE,
    [PRIMITIVE_GLOBAL_OFFSET] = ITEM_GLOBAL_OFFSET,
    [PRIMITIVE_WORK_DIM] = ITEM_WORK_DIM,
    [PRIMITIVE_LOCAL_BASE] = ITEM_LOCAL_BASE,
    [PRIMITIVE_VARIABLES] = ITEM_VARIABLES,
    [PRIMITIVE_WORKER] = ITEM_WORKER,
};

static void set_range(struct unit *unit, LLVMValueRef function, unsigned parameter, uint64_t low,
                      uint64_t end)
{
    unsigned kind = LLVMGetEnumAttributeKindForName("range", sizeof "range" - 1);
    LLVMAddAttributeAtIndex(function, parameter + 1,
                            LLVMCreateConstantRangeAttribute(unit->context, kind, 64, &low, &end));
}

static LLVMValueRef add_function(struct unit *unit, LLVMTypeRef type, const char *name)
{
    LLVMValueRef function = LLVMAddFunction(unit->module, name, type);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    ir_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind", 0);
    ir_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    cpu_set_target_attributes(unit, function);
    return function;
}

LLVMValueRef item_function_add(struct unit *unit, LLVMValueRef like, const char *name)
{
    LLVMValueRef function = add_function(unit, LLVMGlobalGetValueType(like), name);
    for (unsigned index = 1; index <= LLVMCountParams(like); index++) {
        unsigned count = LLVMGetAttributeCountAtIndex(like, index);
        LLVMAttributeRef *attributes = ARENA_NEW(&unit->arena, LLVMAttributeRef, count + 1);
        LLVMGetAttributesAtIndex(like, index, attributes);
        for (unsigned i = 0; i < count; i++)
            LLVMAddAttributeAtIndex(function, index, attributes[i]);
    }
    return function;
}

LLVMValueRef item_function_copy(struct unit *unit, LLVMValueRef like, const char *name)
{
    LLVMValueRef function = item_function_add(unit, like, name);
    struct cloner cloner = cloner_start(unit, like, function, 0);
    clone_body(&cloner, like);
    return function;
}

void item_function_describe(LLVMValueRef function)
{
    ir_add_attribute(function, ITEM_CARRIED_IN + 1, "noalias", 0);
    ir_add_attribute(function, ITEM_CARRIED_OUT + 1, "noalias", 0);
    ir_add_attribute(function, ITEM_CARRIED_IN + 1, "nocapture", 0);
    ir_add_attribute(function, ITEM_CARRIED_OUT + 1, "nocapture", 0);
}

static LLVMTypeRef item_type(struct unit *unit, LLVMValueRef kernel)
{
    unsigned count = ITEM_ARGUMENTS + LLVMCountParams(kernel);
    LLVMTypeRef *types = ARENA_NEW(&unit->arena, LLVMTypeRef, count);
    for (unsigned i = 0; i < ITEM_ARGUMENTS; i++)
        types[i] =
            i < ITEM_LOCAL_BASE ? ir_integer_type(unit, 64) : ir_pointer_type(unit, SPACE_GENERIC);
    types[ITEM_LOCAL_BASE] = ir_pointer_type(unit, SPACE_LOCAL);
    LLVMGetParamTypes(LLVMGlobalGetValueType(kernel), types + ITEM_ARGUMENTS);
    return LLVMFunctionType(ir_integer_type(unit, 1), types, count, false);
}

/* With these, LLVM drops the truncation and extension of an id that is held in an int. */
static void set_ranges(struct unit *unit, const struct kernel *kernel, LLVMValueRef item)
{
    uint64_t id_end = unit->facts.large ? INT64_MAX : UINT64_C(1) << 31;
    for (unsigned d = 0; d < 3; d++) {
        set_range(unit, item, ITEM_GLOBAL_ID + d, 0, id_end);
        set_range(unit, item, ITEM_GROUP_ID + d, 0, id_end);
        if (!kernel->info.observes_groups)
            continue;
        uint64_t size = kernel->group_size[d] ? kernel->group_size[d] : CPU_MAX_GROUP_ITEMS;
        set_range(unit, item, ITEM_LOCAL_ID + d, 0, size);
        set_range(unit, item, ITEM_GROUP_SIZE + d, 1, size + 1);
    }
}

static void describe_structs(struct unit *unit, LLVMValueRef source, LLVMValueRef item)
{
    for (unsigned i = 0; i < LLVMCountParams(source); i++) {
        LLVMTypeRef type = ir_byval_type(source, i);
        if (!type || !LLVMABISizeOfType(unit_layout(unit), type))
            continue;
        unsigned index = ITEM_ARGUMENTS + i + 1;
        ir_add_attribute(item, index, "noalias", 0);
        ir_add_attribute(item, index, "readonly", 0);
        ir_add_attribute(item, index, "dereferenceable",
                         LLVMABISizeOfType(unit_layout(unit), type));
    }
}

LLVMValueRef item_from_kernel(struct unit *unit, const struct kernel *kernel)
{
    LLVMValueRef source = kernel_function(unit, kernel);
    LLVMValueRef item = add_function(unit, item_type(unit, source), "item");
    set_ranges(unit, kernel, item);
    describe_structs(unit, source, item);
    struct cloner cloner = cloner_start(unit, source, item, ITEM_ARGUMENTS);
    clone_body(&cloner, source);
    FOR_EACH_INSTRUCTION (instruction, item) {
        enum primitive primitive = primitive_of(instruction);
        if (primitive_is_pure(primitive)) {
            unsigned d = primitive_has_dimension(primitive) ? primitive_dimension(instruction) : 0;
            ir_replace(instruction, LLVMGetParam(item, parameter_of_primitive[primitive] + d));
        } else if (LLVMIsAReturnInst(instruction)) {
            LLVMBuildRet(ir_before(unit, instruction), build_truth(unit, true));
            LLVMInstructionEraseFromParent(instruction);
        }
    }
    return item;
}

bool item_uses_axis(LLVMValueRef function, int axis)
{
    return LLVMGetFirstUse(LLVMGetParam(function, ITEM_LOCAL_ID + axis)) ||
           LLVMGetFirstUse(LLVMGetParam(function, ITEM_GLOBAL_ID + axis));
}

LLVMValueRef *item_parameters(struct unit *unit, LLVMValueRef function)
{
    LLVMValueRef *parameters = ARENA_NEW(&unit->arena, LLVMValueRef, LLVMCountParams(function));
    LLVMGetParams(function, parameters);
    return parameters;
}

LLVMValueRef item_call(struct unit *unit, LLVMValueRef function, LLVMValueRef *arguments)
{
    return ir_call(unit, function, arguments, LLVMCountParams(function));
}

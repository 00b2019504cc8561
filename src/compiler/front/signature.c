#include "compiler/front/front.h"

#include "common/arithmetic.h"
#include "compiler/cuda/cuda.h"
#include "compiler/ir/ir.h"
#include "compiler/map.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { OPERAND_SUBPROGRAM_TYPE = 4, OPERAND_SUBROUTINE_TYPES = 3 };
enum { MAX_ARGUMENT_BYTES = 1 << 20 }; /* only so that offsets cannot wrap; devices allow less */

/* The result's type, then each parameter's. */
static LLVMValueRef debug_types(struct unit *unit, LLVMValueRef function)
{
    LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
    if (!subprogram)
        return NULL;
    LLVMValueRef type = ir_node_operand(unit, LLVMMetadataAsValue(unit->context, subprogram),
                                        OPERAND_SUBPROGRAM_TYPE);
    return ir_node_operand(unit, type, OPERAND_SUBROUTINE_TYPES);
}

static struct parameter_info describe_parameter(struct unit *unit, LLVMValueRef function,
                                                unsigned index, LLVMValueRef debug_type)
{
    LLVMValueRef value = LLVMGetParam(function, index);
    LLVMTypeRef byval = ir_byval_type(function, index);
    LLVMTypeRef type = byval ? byval : LLVMTypeOf(value);
    struct parameter_info parameter = {
        .name = *ir_name(value) ? arena_format(&unit->arena, "%s", ir_name(value))
                                : arena_format(&unit->arena, "parameter%u", index + 1),
        .size = smaller(LLVMABISizeOfType(unit_layout(unit), type), MAX_ARGUMENT_BYTES),
        .alignment = LLVMABIAlignmentOfType(unit_layout(unit), type),
    };
    LLVMAttributeRef alignment = ir_get_attribute(function, index + 1, "align");
    if (byval && alignment)
        parameter.alignment = larger(parameter.alignment, LLVMGetEnumAttributeValue(alignment));
    if (!byval && ir_is_pointer(value))
        parameter.kind =
            LLVMGetPointerAddressSpace(type) == SPACE_LOCAL ? PARAMETER_LOCAL : PARAMETER_BUFFER;
    front_describe_type(unit, debug_type, &parameter);
    return parameter;
}

static void read_required_group(struct unit *unit, LLVMValueRef function, struct kernel_info *info)
{
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(function, &count);
    for (unsigned i = 0; i < count; i++) {
        if (LLVMValueMetadataEntriesGetKind(entries, i) !=
            ir_metadata_kind(unit, "reqd_work_group_size"))
            continue;
        LLVMValueRef sizes =
            LLVMMetadataAsValue(unit->context, LLVMValueMetadataEntriesGetMetadata(entries, i));
        for (unsigned d = 0; d < 3; d++)
            info->required_group[d] = LLVMConstIntGetZExtValue(ir_node_operand(unit, sizes, d));
    }
    LLVMDisposeValueMetadataEntries(entries);
}

static bool add_kernel(struct unit *unit, LLVMValueRef function, uint32_t max_group_items)
{
    const char *symbol = arena_format(&unit->arena, "%s", ir_name(function));
    struct kernel_info info = {
        .name = symbol,
        .symbol = symbol,
        .parameter_count = LLVMCountParams(function),
        .max_group_items = max_group_items,
    };
    info.parameters = ARENA_NEW(&unit->arena, struct parameter_info, info.parameter_count);
    LLVMValueRef types = debug_types(unit, function);
    for (unsigned i = 0; i < info.parameter_count; i++) {
        struct parameter_info *parameter = &info.parameters[i];
        *parameter = describe_parameter(unit, function, i, ir_node_operand(unit, types, i + 1));
        parameter->offset = round_up(info.argument_bytes, parameter->alignment);
        info.argument_bytes = parameter->offset + parameter->size;
        if (info.argument_bytes >= MAX_ARGUMENT_BYTES)
            return unit_fail(unit, COMPILE_UNSUPPORTED, function,
                             "parameter '%s' makes the arguments a megabyte or more: use a buffer",
                             parameter->name);
    }
    read_required_group(unit, function, &info);
    /* A static kernel or a template's is still called from outside. */
    LLVMSetLinkage(function, LLVMExternalLinkage);
    ARENA_PUSH(&unit->arena, unit->kernels, unit->kernel_count, (struct kernel){.info = info});
    return true;
}

/* The values of one key in nvvm.annotations, by function. */
static struct map read_annotations(struct unit *unit, const char *key)
{
    struct map values = {.arena = &unit->arena};
    unsigned count = LLVMGetNamedMetadataNumOperands(unit->module, "nvvm.annotations");
    LLVMValueRef *nodes = ARENA_NEW(&unit->arena, LLVMValueRef, count);
    LLVMGetNamedMetadataOperands(unit->module, "nvvm.annotations", nodes);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef function = ir_node_operand(unit, nodes[i], 0);
        LLVMValueRef value = LLVMIsAConstantInt(ir_node_operand(unit, nodes[i], 2));
        unsigned length = 0;
        const char *name =
            value ? LLVMGetMDString(ir_node_operand(unit, nodes[i], 1), &length) : "";
        if (function && length == strlen(key) && memcmp(name, key, length) == 0)
            map_put_number(&values, function, LLVMConstIntGetZExtValue(value));
    }
    return values;
}

/* Clang marks the variables that the host may write as externally initialized. */
static void add_variables(struct unit *unit)
{
    FOR_EACH_GLOBAL (global, unit->module) {
        if (LLVMIsDeclaration(global) || !LLVMIsExternallyInitialized(global))
            continue;
        const char *symbol = arena_format(&unit->arena, "%s", ir_name(global));
        uint64_t size = LLVMABISizeOfType(unit_layout(unit), LLVMGlobalGetValueType(global));
        LLVMSetLinkage(global, LLVMExternalLinkage);
        ARENA_PUSH(&unit->arena, unit->reply.variables, unit->reply.variable_count,
                   (struct variable_info){.name = symbol, .symbol = symbol, .size = size});
    }
}

bool front_read_signatures(struct unit *unit)
{
    struct map is_kernel = read_annotations(unit, "kernel");
    struct map bounds = read_annotations(unit, "maxntidx");
    FOR_EACH_FUNCTION (function, unit->module)
        if (!LLVMIsDeclaration(function) && map_has(&is_kernel, function) &&
            !add_kernel(unit, function, map_get_number(&bounds, function)))
            return false;
    add_variables(unit);
    return cuda_name_symbols(unit) && unit_run_passes(unit, "strip-nonlinetable-debuginfo");
}

#include "compiler/cpu/entry.h"

#include "compiler/foreign/foreign.h"
#include "compiler/ir/ir.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { OPERAND_SUBPROGRAM_TYPE = 4, OPERAND_SUBPROGRAM_UNIT = 5 };

static void add_debug_scope(struct unit *unit, const struct kernel *kernel, LLVMValueRef function)
{
    LLVMValueRef original = kernel_function(unit, kernel);
    LLVMMetadataRef model = original ? LLVMGetSubprogram(original) : NULL;
    if (!model)
        return;
    LLVMValueRef node = LLVMMetadataAsValue(unit->context, model);
    LLVMMetadataRef file = LLVMDIScopeGetFile(model);
    unsigned line = LLVMDISubprogramGetLine(model);
    LLVMDIBuilderRef builder = LLVMCreateDIBuilder(unit->module);
    LLVMMetadataRef scope = LLVMDIBuilderCreateFunction(
        builder, file, kernel->info.name, strlen(kernel->info.name), "", 0, file, line,
        LLVMValueAsMetadata(ir_node_operand(unit, node, OPERAND_SUBPROGRAM_TYPE)), false, true,
        line, LLVMDIFlagZero, true);
    /* The C API's builder knows only a compile unit that it made itself. */
    LLVMReplaceMDNodeOperandWith(
        LLVMMetadataAsValue(unit->context, scope), OPERAND_SUBPROGRAM_UNIT,
        LLVMValueAsMetadata(ir_node_operand(unit, node, OPERAND_SUBPROGRAM_UNIT)));
    LLVMDisposeDIBuilder(builder);
    LLVMSetSubprogram(function, scope);
}

LLVMValueRef cpu_function_create(struct unit *unit, const struct kernel *kernel, const char *suffix,
                                 LLVMTypeRef type)
{
    LLVMValueRef function = LLVMAddFunction(
        unit->module, arena_format(&unit->arena, "%s.%s", kernel->info.symbol, suffix), type);
    cpu_set_target_attributes(unit, function);
    add_debug_scope(unit, kernel, function);
    return function;
}

LLVMValueRef cpu_entry_create(struct unit *unit, const struct kernel *kernel, const char *suffix)
{
    LLVMTypeRef pointer = ir_pointer_type(unit, SPACE_GENERIC);
    LLVMTypeRef index = ir_integer_type(unit, 64);
    LLVMTypeRef parameters[] = {pointer, pointer, index, index};
    LLVMValueRef entry = cpu_function_create(
        unit, kernel, suffix,
        LLVMFunctionType(LLVMVoidTypeInContext(unit->context), parameters, 4, false));
    ir_add_attribute(entry, ENTRY_LAUNCH + 1, "dereferenceable", sizeof(struct cpu_launch));
    ir_add_attribute(entry, ENTRY_WORKER + 1, "dereferenceable", sizeof(struct cpu_worker));
    return entry;
}

LLVMMetadataRef cpu_entry_location(struct unit *unit, LLVMValueRef function)
{
    LLVMMetadataRef scope = LLVMGetSubprogram(function);
    return scope ? LLVMDIBuilderCreateDebugLocation(unit->context, LLVMDISubprogramGetLine(scope),
                                                    0, scope, NULL)
                 : NULL;
}

struct kernel_candidate *cpu_add_candidate(struct unit *unit, struct kernel *kernel,
                                           LLVMValueRef entry)
{
    struct kernel_candidate *candidate = &kernel->candidates[kernel->candidate_count++];
    *candidate = (struct kernel_candidate){
        .entry = arena_format(&unit->arena, "%s", ir_name(entry)),
        .tile = {1, 1, 1},
        .wave = {1, 1, 1},
    };
    return candidate;
}

LLVMValueRef cpu_load_member(struct unit *unit, LLVMTypeRef type, LLVMValueRef record,
                             size_t offset)
{
    LLVMValueRef load = LLVMBuildLoad2(unit->builder, type, ir_offset(unit, record, offset), "");
    LLVMValueRef empty =
        LLVMMetadataAsValue(unit->context, LLVMMDNodeInContext2(unit->context, NULL, 0));
    LLVMSetMetadata(load, ir_metadata_kind(unit, "invariant.load"), empty);
    LLVMSetMetadata(load, ir_metadata_kind(unit, "noundef"), empty);
    /* Firmware aligns its records, for its processor may have no unaligned loads. */
    LLVMSetAlignment(load, is_foreign(unit) ? 1U << __builtin_ctzl(offset | 8) : 1);
    return load;
}

LLVMValueRef cpu_load_service(struct unit *unit, LLVMValueRef worker, size_t offset)
{
    LLVMTypeRef pointer = ir_pointer_type(unit, SPACE_GENERIC);
    LLVMValueRef services =
        cpu_load_member(unit, pointer, worker, offsetof(struct cpu_worker, services));
    return cpu_load_member(unit, pointer, services, offset);
}

static LLVMValueRef load_argument(struct unit *unit, const struct parameter_info *parameter,
                                  LLVMTypeRef type, LLVMValueRef block, LLVMValueRef worker)
{
    LLVMTypeRef byte = ir_integer_type(unit, 8);
    if (parameter->kind == PARAMETER_LOCAL) {
        LLVMValueRef offset =
            cpu_load_member(unit, ir_integer_type(unit, 64), block, parameter->offset);
        LLVMValueRef base = cpu_load_uniform(unit, PRIMITIVE_LOCAL_BASE, 0, NULL, worker);
        return LLVMBuildInBoundsGEP2(unit->builder, byte, base, &offset, 1, "");
    }
    if (type == ir_integer_type(unit, 1))
        return LLVMBuildIsNotNull(unit->builder,
                                  cpu_load_member(unit, byte, block, parameter->offset), "");
    return cpu_load_member(unit, type, block, parameter->offset);
}

LLVMValueRef *cpu_load_arguments(struct unit *unit, const struct kernel *kernel,
                                 LLVMValueRef worker)
{
    LLVMValueRef function = kernel_function(unit, kernel);
    LLVMValueRef *values = ARENA_NEW(&unit->arena, LLVMValueRef, kernel->info.parameter_count);
    LLVMValueRef block = cpu_load_member(unit, ir_pointer_type(unit, SPACE_GENERIC), worker,
                                         offsetof(struct cpu_worker, arguments));
    for (unsigned i = 0; i < kernel->info.parameter_count; i++) {
        const struct parameter_info *parameter = &kernel->info.parameters[i];
        values[i] = ir_byval_type(function, i)
                        ? ir_offset(unit, block, parameter->offset)
                        : load_argument(unit, parameter, LLVMTypeOf(LLVMGetParam(function, i)),
                                        block, worker);
    }
    return values;
}

LLVMValueRef cpu_load_uniform(struct unit *unit, enum primitive primitive, unsigned dimension,
                              LLVMValueRef launch, LLVMValueRef worker)
{
    static const size_t offsets[] = {
        [PRIMITIVE_GROUP_SIZE] = offsetof(struct cpu_launch, group_size),
        [PRIMITIVE_GROUP_COUNT] = offsetof(struct cpu_launch, group_count),
        [PRIMITIVE_GLOBAL_SIZE] = offsetof(struct cpu_launch, global_size),
        [PRIMITIVE_GLOBAL_OFFSET] = offsetof(struct cpu_launch, global_offset),
    };
    LLVMTypeRef word = ir_integer_type(unit, 64);
    switch (primitive) {
    case PRIMITIVE_GROUP_SIZE:
    case PRIMITIVE_GROUP_COUNT:
    case PRIMITIVE_GLOBAL_SIZE:
    case PRIMITIVE_GLOBAL_OFFSET:
        return cpu_load_member(unit, word, launch,
                               offsets[primitive] + dimension * sizeof(uint64_t));
    case PRIMITIVE_WORK_DIM:
        return cpu_load_member(unit, word, launch, offsetof(struct cpu_launch, dims));
    case PRIMITIVE_LOCAL_BASE:
        return cpu_load_member(unit, ir_pointer_type(unit, SPACE_LOCAL), worker,
                               offsetof(struct cpu_worker, local));
    case PRIMITIVE_VARIABLES:
        return cpu_load_member(unit, ir_pointer_type(unit, SPACE_GENERIC), launch,
                               offsetof(struct cpu_launch, variables));
    case PRIMITIVE_WORKER: return worker;
    default: return NULL;
    }
}

/* Builds an entry: it unpacks the arguments, finds the thread's positions and calls a body. */
#include "compiler/ptx/ptx.h"

#include "common/arithmetic.h"

#include <string.h>

enum { PTX_KERNEL_CONVENTION = 71, ENTRY_RECORD = 0, ENTRY_ARGUMENTS };

static void annotate(struct unit *unit, LLVMValueRef function, const char *name, unsigned value)
{
    LLVMMetadataRef parts[] = {LLVMValueAsMetadata(function),
                               LLVMMDStringInContext2(unit->context, name, strlen(name)),
                               LLVMValueAsMetadata(ir_int32(unit, value))};
    LLVMAddNamedMetadataOperand(
        unit->module, "nvvm.annotations",
        LLVMMetadataAsValue(unit->context, LLVMMDNodeInContext2(unit->context, parts, 3)));
}

static LLVMValueRef declare(struct unit *unit, const struct body *body)
{
    const struct kernel_info *info = &body->kernel->info;
    LLVMTypeRef types[] = {ptx_record_type(unit), ir_pointer_type(unit, SPACE_GENERIC)};
    LLVMValueRef function =
        LLVMAddFunction(unit->module, "",
                        LLVMFunctionType(LLVMVoidTypeInContext(unit->context), types,
                                         info->argument_bytes ? 2 : 1, false));
    LLVMSetFunctionCallConv(function, PTX_KERNEL_CONVENTION);
    body_copy_attributes(unit, body->function, function);
    if (info->argument_bytes) {
        unsigned alignment = 8;
        for (size_t i = 0; i < info->parameter_count; i++)
            alignment = larger(alignment, info->parameters[i].alignment);
        LLVMAttributeRef byval = LLVMCreateTypeAttribute(
            unit->context, LLVMGetEnumAttributeKindForName("byval", strlen("byval")),
            LLVMArrayType2(ir_integer_type(unit, 8), info->argument_bytes));
        LLVMAddAttributeAtIndex(function, ENTRY_ARGUMENTS + 1, byval);
        ir_add_attribute(function, ENTRY_ARGUMENTS + 1, "align", alignment);
    }
    return function;
}

/* The general entry takes the kernel's place, with its __launch_bounds__. */
static void name_entry(struct unit *unit, const struct body *body, const struct entry *entry,
                       LLVMValueRef function)
{
    const struct kernel *kernel = body->kernel;
    if (!entry->tuned) {
        LLVMValueRef old = kernel_function(unit, kernel);
        LLVMReplaceAllUsesWith(old, function);
        LLVMDeleteFunction(old);
    }
    LLVMSetValueName2(function, entry->symbol, strlen(entry->symbol));
    /* With the group's size, the driver uses no more registers than such a block can have. */
    const uint32_t *size =
        kernel->info.observes_groups ? kernel->group_size : entry->candidate.block;
    if (size[0] && (entry->tuned || !kernel->info.max_group_items))
        annotate(unit, function, "maxntidx", size[0] * size[1] * size[2]);
    if (entry->deep)
        annotate(unit, function, "minctasm", 1);
}

static LLVMValueRef load_argument(struct unit *unit, const struct body *body,
                                  const struct parameter_info *parameter, LLVMTypeRef type,
                                  LLVMValueRef address, bool aligned)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef byte = ir_integer_type(unit, 8);
    bool is_bool = type == ir_integer_type(unit, 1);
    LLVMTypeRef stored = parameter->kind == PARAMETER_LOCAL    ? ir_integer_type(unit, 64)
                         : parameter->kind == PARAMETER_BUFFER ? ir_pointer_type(unit, SPACE_GLOBAL)
                         : is_bool                             ? byte
                                                               : type;
    LLVMValueRef value = LLVMBuildLoad2(builder, stored, address, "");
    LLVMSetAlignment(value, parameter->alignment);
    if (parameter->kind == PARAMETER_LOCAL)
        return LLVMBuildGEP2(builder, byte, ptx_dynamic_local(unit), &value, 1, "");
    if (parameter->kind != PARAMETER_BUFFER)
        return is_bool ? LLVMBuildIsNotNull(builder, value, "") : value;
    ptx_note_buffer(unit, body, parameter, value);
    if (aligned) {
        LLVMValueRef parts[] = {value, ir_int64(unit, GPU_TUNED_ALIGNMENT)};
        LLVMOperandBundleRef bundle = LLVMCreateOperandBundle("align", strlen("align"), parts, 2);
        LLVMValueRef assume = LLVMGetIntrinsicDeclaration(
            unit->module, LLVMLookupIntrinsicID("llvm.assume", strlen("llvm.assume")), NULL, 0);
        LLVMBuildCallWithOperandBundles(builder, LLVMGlobalGetValueType(assume), assume,
                                        &(LLVMValueRef){ir_integer(ir_integer_type(unit, 1), -1)},
                                        1, &bundle, 1, "");
        LLVMDisposeOperandBundle(bundle);
    }
    return LLVMBuildPointerCast(builder, value, type, "");
}

static LLVMValueRef *load_arguments(struct unit *unit, const struct body *body,
                                    const struct entry *entry, LLVMValueRef function)
{
    const struct kernel_info *info = &body->kernel->info;
    LLVMValueRef *arguments =
        ARENA_NEW(&unit->arena, LLVMValueRef, info->parameter_count + BODY_EXTRAS);
    for (unsigned i = 0; i < info->parameter_count; i++) {
        const struct parameter_info *parameter = &info->parameters[i];
        LLVMValueRef declared = LLVMGetParam(body->function, i);
        if (!LLVMGetFirstUse(declared)) {
            arguments[i] = LLVMConstNull(LLVMTypeOf(declared));
            continue;
        }
        LLVMValueRef address =
            ir_offset(unit, LLVMGetParam(function, ENTRY_ARGUMENTS), parameter->offset);
        arguments[i] =
            body->is_struct[i]
                ? address
                : load_argument(unit, body, parameter, LLVMTypeOf(declared), address, entry->tuned);
    }

    LLVMValueRef record = LLVMGetParam(function, ENTRY_RECORD);
    for (unsigned d = 0; d < 3 && entry->tuned; d++) {
        static const size_t zeroed[] = {offsetof(struct gpu_launch, global_offset),
                                        offsetof(struct gpu_launch, first_block)};
        for (size_t i = 0; i < ARRAY_LEN(zeroed); i++)
            record = LLVMBuildInsertValue(unit->builder, record, ir_int64(unit, 0),
                                          zeroed[i] / sizeof(uint64_t) + d, "");
    }
    arguments[info->parameter_count + BODY_RECORD] = record;
    return arguments;
}

/* The index of this thread, or of its block if the kernel observes its groups. Padding can take a
 * thread's past 2^31. */
static LLVMValueRef hardware_index(struct unit *unit, const struct body *body, LLVMValueRef record,
                                   unsigned d)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef block = LLVMBuildNUWAdd(builder, ptx_register(unit, "ctaid", d),
                                         RECORD_MEMBER(unit, record, first_block, d), "");
    if (body->kernel->info.observes_groups)
        return block;
    return LLVMBuildNUWAdd(builder,
                           LLVMBuildNUWMul(builder, block, ptx_register(unit, "ntid", d), ""),
                           ptx_register(unit, "tid", d), "");
}

static LLVMValueRef first_position(struct unit *unit, const struct body *body,
                                   const struct entry *entry, LLVMValueRef index, unsigned d)
{
    if (entry->candidate.copies[d] == 1)
        return index;
    LLVMTypeRef type = LLVMTypeOf(index);
    int64_t step = jam_step(body, d);
    return ptx_multiply_add(unit, LLVMBuildAnd(unit->builder, index, ir_integer(type, -step), ""),
                            ir_integer(type, entry->candidate.copies[d]),
                            LLVMBuildAnd(unit->builder, index, ir_integer(type, step - 1), ""));
}

/* Calls the body at this thread's positions in the first `dims` dimensions. */
static void run_positions(struct unit *unit, const struct body *body, const struct entry *entry,
                          LLVMValueRef *arguments, unsigned dims)
{
    size_t count = body->kernel->info.parameter_count;
    if (dims == 0) {
        ir_call(unit, entry->runs, arguments, count + BODY_EXTRAS);
        return;
    }
    unsigned d = dims - 1;
    LLVMValueRef record = arguments[count + BODY_RECORD],
                 *position = &arguments[count + BODY_POSITION + d];
    LLVMValueRef index = hardware_index(unit, body, record, d);
    if (!entry->candidate.loops || d >= body->dims) {
        *position = first_position(unit, body, entry, index, d);
        run_positions(unit, body, entry, arguments, d);
        return;
    }
    struct counted_loop loop = loop_open(unit, index);
    *position = first_position(unit, body, entry, loop.counter, d);
    loop_while(unit, &loop,
               LLVMBuildICmp(unit->builder, LLVMIntULT, *position,
                             RECORD_MEMBER(unit, record, global_size, d), ""));
    run_positions(unit, body, entry, arguments, d);
    loop_close(unit, &loop,
               LLVMBuildNUWMul(unit->builder, ptx_register(unit, "nctaid", d),
                               ptx_register(unit, "ntid", d), ""));
}

static bool calls_helpers(LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (call, function) {
        if (LLVMIsACallInst(call) && !LLVMIsAInlineAsm(LLVMGetCalledValue(call)) &&
            (!ir_callee(call) || !LLVMIsDeclaration(ir_callee(call))))
            return true;
    }
    return false;
}

void entry_create(struct unit *unit, const struct body *body, const struct entry *entry)
{
    LLVMValueRef function = declare(unit, body);
    name_entry(unit, body, entry, function);
    LLVMBuilderRef builder =
        ir_at_end(unit, LLVMAppendBasicBlockInContext(unit->context, function, ""));
    LLVMValueRef *arguments = load_arguments(unit, body, entry, function);
    /* Each thread stores the same record, so none need wait for another. */
    if (body_shared_record(unit) && calls_helpers(body->function))
        LLVMBuildStore(builder, LLVMGetParam(function, ENTRY_RECORD), body_shared_record(unit));

    if (entry->candidate.loops)
        combine_clear(unit, &entry->combination);
    run_positions(unit, body, entry, arguments, 3);
    if (entry->candidate.loops)
        combine_flush(unit, &entry->combination, arguments);
    LLVMBuildRetVoid(builder);
    LLVMSetLinkage(entry->runs, LLVMInternalLinkage);
}

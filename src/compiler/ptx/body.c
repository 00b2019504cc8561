/* Makes a kernel's body, in which the work-item queries are arithmetic on its position, the launch
 * record and the special registers. */
#include "compiler/ptx/ptx.h"

#include "common/arithmetic.h"
#include "compiler/ir/primitives.h"

#include <string.h>

static const char shared_record_name[] = "accel$launch";

LLVMTypeRef ptx_record_type(struct unit *unit)
{
    return LLVMArrayType2(ir_integer_type(unit, 64), sizeof(struct gpu_launch) / sizeof(uint64_t));
}

LLVMTypeRef ptx_position_type(struct unit *unit)
{
    return ir_integer_type(unit, unit->facts.large ? 64 : 32);
}

LLVMValueRef ptx_record_member(struct unit *unit, LLVMValueRef record, size_t offset,
                               unsigned dimension)
{
    LLVMValueRef member =
        LLVMBuildExtractValue(unit->builder, record, offset / sizeof(uint64_t) + dimension, "");
    return LLVMBuildTruncOrBitCast(unit->builder, member, ptx_position_type(unit), "");
}

LLVMValueRef ptx_register(struct unit *unit, const char *name, unsigned dimension)
{
    const char *intrinsic =
        arena_format(&unit->arena, "llvm.nvvm.read.ptx.sreg.%s.%c", name, 'x' + dimension);
    return LLVMBuildZExtOrBitCast(unit->builder,
                                  ir_call_intrinsic(unit, intrinsic, NULL, 0, NULL, 0),
                                  ptx_position_type(unit), "");
}

static LLVMValueRef without_wrap(LLVMValueRef value)
{
    if (LLVMIsAInstruction(value)) {
        LLVMSetNUW(value, true);
        LLVMSetNSW(value, true);
    }
    return value;
}

LLVMValueRef ptx_multiply_add(struct unit *unit, LLVMValueRef a, LLVMValueRef b, LLVMValueRef c)
{
    LLVMValueRef product = without_wrap(LLVMBuildMul(unit->builder, a, b, ""));
    return without_wrap(LLVMBuildAdd(unit->builder, product, c, ""));
}

/* What the queries of one function are answered from. */
struct place {
    LLVMValueRef record;
    LLVMValueRef position[3];
    const uint32_t *group; /* zeros if unknown */
    bool observes_groups;
};

static LLVMValueRef answer(struct unit *unit, const struct place *place, enum primitive query,
                           unsigned d)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef type = ptx_position_type(unit);
    switch (query) {
    case PRIMITIVE_GROUP_ID: return place->position[d];
    case PRIMITIVE_GROUP_COUNT: return RECORD_MEMBER(unit, place->record, group_count, d);
    case PRIMITIVE_GLOBAL_SIZE: return RECORD_MEMBER(unit, place->record, global_size, d);
    case PRIMITIVE_GLOBAL_OFFSET: return RECORD_MEMBER(unit, place->record, global_offset, d);
    case PRIMITIVE_WORK_DIM: return RECORD_MEMBER(unit, place->record, dims, 0);
    case PRIMITIVE_GROUP_SIZE:
        return place->group[d] ? ir_integer(type, place->group[d]) : ptx_register(unit, "ntid", d);
    case PRIMITIVE_LOCAL_ID: {
        LLVMValueRef id = ptx_register(unit, "tid", d);
        if (place->group[d]) {
            LLVMValueRef bounded =
                LLVMBuildICmp(builder, LLVMIntULT, id, ir_integer(type, place->group[d]), "");
            ir_call_intrinsic(unit, "llvm.assume", NULL, 0, &bounded, 1);
        }
        return id;
    }
    default: break;
    }
    LLVMValueRef id = place->position[d];
    if (place->observes_groups)
        id = ptx_multiply_add(unit, id, answer(unit, place, PRIMITIVE_GROUP_SIZE, d),
                              answer(unit, place, PRIMITIVE_LOCAL_ID, d));
    return without_wrap(
        LLVMBuildAdd(builder, id, answer(unit, place, PRIMITIVE_GLOBAL_OFFSET, d), ""));
}

static bool is_query(LLVMValueRef instruction)
{
    return primitive_has_dimension(primitive_of(instruction)) ||
           primitive_of(instruction) == PRIMITIVE_WORK_DIM;
}

/* Returns how many dimensions of the position are used. */
static unsigned lower_queries(struct unit *unit, LLVMValueRef function, const struct place *place)
{
    unsigned dims = 1;
    FOR_EACH_INSTRUCTION (call, function) {
        if (!is_query(call))
            continue;
        enum primitive query = primitive_of(call);
        unsigned dimension = primitive_has_dimension(query) ? primitive_dimension(call) : 0;
        if (query == PRIMITIVE_GLOBAL_ID || query == PRIMITIVE_GROUP_ID)
            dims = larger(dims, dimension + 1);
        ir_before(unit, call);
        LLVMValueRef value = answer(unit, place, query, dimension);
        LLVMValueRef wide = LLVMBuildZExtOrBitCast(unit->builder, value, LLVMTypeOf(call), "");
        /* A size can be 2^31 where every id is less. */
        if (wide != value && LLVMIsAInstruction(wide) && query != PRIMITIVE_GLOBAL_SIZE &&
            query != PRIMITIVE_GROUP_COUNT)
            LLVMSetNNeg(wide, true);
        ir_replace(call, wide);
    }
    return dims;
}

static LLVMValueRef first_after_allocas(LLVMValueRef function)
{
    LLVMValueRef instruction = ir_first_instruction(function);
    while (LLVMIsAAllocaInst(instruction))
        instruction = LLVMGetNextInstruction(instruction);
    return instruction;
}

static void skip_padding(struct unit *unit, const struct body *body, const struct place *place)
{
    LLVMValueRef first = first_after_allocas(body->function);
    LLVMBuilderRef builder = ir_before(unit, first);
    LLVMValueRef outside = NULL;
    for (unsigned d = 0; d < body->dims; d++) {
        LLVMValueRef past = LLVMBuildICmp(builder, LLVMIntUGE, place->position[d],
                                          RECORD_MEMBER(unit, place->record, global_size, d), "");
        outside = outside ? LLVMBuildOr(builder, outside, past, "") : past;
    }
    ir_branch_before(unit, first, outside);
    LLVMBuildRetVoid(builder);
}

static bool is_only_read(LLVMValueRef pointer)
{
    FOR_EACH_USE (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAGetElementPtrInst(user) ? !is_only_read(user) : !LLVMIsALoadInst(user))
            return false;
    }
    return true;
}

/* A struct stays in the launch's arguments unless the kernel may change it. */
static LLVMValueRef adopt_parameter(struct unit *unit, LLVMValueRef kernel, LLVMValueRef body,
                                    const struct parameter_info *info, unsigned index)
{
    LLVMValueRef parameter = LLVMGetParam(body, index);
    LLVMTypeRef type = ir_byval_type(kernel, index);
    if (!type || is_only_read(LLVMGetParam(kernel, index)))
        return parameter;
    LLVMValueRef copy = LLVMBuildAlloca(ir_before(unit, ir_first_instruction(body)), type, "");
    LLVMSetAlignment(copy, info->alignment);
    LLVMBuildMemCpy(ir_before(unit, first_after_allocas(body)), copy, info->alignment, parameter,
                    info->alignment, ir_int64(unit, info->size));
    return copy;
}

void body_copy_attributes(struct unit *unit, LLVMValueRef from, LLVMValueRef to)
{
    unsigned count = LLVMGetAttributeCountAtIndex(from, LLVMAttributeFunctionIndex);
    LLVMAttributeRef *attributes = ARENA_NEW(&unit->arena, LLVMAttributeRef, count);
    LLVMGetAttributesAtIndex(from, LLVMAttributeFunctionIndex, attributes);
    for (unsigned i = 0; i < count; i++) {
        if (LLVMIsStringAttribute(attributes[i]))
            LLVMAddAttributeAtIndex(to, LLVMAttributeFunctionIndex, attributes[i]);
    }
    ir_add_attribute(to, LLVMAttributeFunctionIndex, "convergent", 0);
    ir_add_attribute(to, LLVMAttributeFunctionIndex, "nounwind", 0);
}

/* It stays external, and so safe from deletion, until its entries are made. */
static LLVMValueRef declare_body(struct unit *unit, LLVMValueRef model, LLVMTypeRef type)
{
    LLVMValueRef function = LLVMAddFunction(unit->module, "accel.body", type);
    body_copy_attributes(unit, model, function);
    ir_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    return function;
}

LLVMValueRef body_declare_twin(struct unit *unit, const struct body *body)
{
    return declare_body(unit, body->function, LLVMGlobalGetValueType(body->function));
}

LLVMValueRef body_extra(LLVMValueRef function, unsigned which)
{
    return LLVMGetParam(function, LLVMCountParams(function) - BODY_EXTRAS + which);
}

/* An alloca outside the entry block would take stack at run time. */
static void gather_allocas(struct unit *unit, LLVMValueRef function)
{
    LLVMValueRef first = first_after_allocas(function);
    for (LLVMValueRef at = first, next; at; at = next) {
        next = LLVMGetNextInstruction(at);
        if (LLVMIsAAllocaInst(at) && LLVMIsConstant(LLVMGetOperand(at, 0))) {
            LLVMInstructionRemoveFromParent(at);
            LLVMInsertIntoBuilder(ir_before(unit, first), at);
        }
    }
}

static bool has_fence(LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (instruction, function) {
        LLVMValueRef callee = ir_callee(instruction);
        if (callee && ir_name_starts(callee, "llvm.nvvm.membar") &&
            !ir_name_starts(callee, "llvm.nvvm.membar.cta"))
            return true;
    }
    return false;
}

struct body body_create(struct unit *unit, struct kernel *kernel)
{
    LLVMValueRef old = kernel_function(unit, kernel);
    unsigned count = LLVMCountParams(old);
    LLVMTypeRef *types = ARENA_NEW(&unit->arena, LLVMTypeRef, count + BODY_EXTRAS);
    LLVMGetParamTypes(LLVMGlobalGetValueType(old), types);
    for (unsigned i = 0; i < BODY_EXTRAS; i++)
        types[count + i] = i == BODY_RECORD ? ptx_record_type(unit) : ptx_position_type(unit);
    LLVMTypeRef type =
        LLVMFunctionType(LLVMVoidTypeInContext(unit->context), types, count + BODY_EXTRAS, false);
    struct body body = {kernel, declare_body(unit, old, type), 0,
                        ARENA_NEW(&unit->arena, bool, count), has_fence(old)};
    for (unsigned i = 0; i < count; i++)
        body.is_struct[i] = ir_byval_type(old, i);

    FOR_EACH_BLOCK (block, old) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(body.function, block);
    }
    gather_allocas(unit, body.function);
    for (unsigned i = 0; i < count; i++)
        LLVMReplaceAllUsesWith(
            LLVMGetParam(old, i),
            adopt_parameter(unit, old, body.function, &kernel->info.parameters[i], i));

    struct place place = {.record = body_extra(body.function, BODY_RECORD),
                          .group = kernel->group_size,
                          .observes_groups = kernel->info.observes_groups};
    for (unsigned d = 0; d < 3; d++)
        place.position[d] = body_extra(body.function, BODY_POSITION + d);
    body.dims = lower_queries(unit, body.function, &place);
    if (!place.observes_groups)
        skip_padding(unit, &body, &place);
    return body;
}

LLVMValueRef body_shared_record(struct unit *unit)
{
    return LLVMGetNamedGlobal(unit->module, shared_record_name);
}

static bool has_query(LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (instruction, function)
        if (is_query(instruction))
            return true;
    return false;
}

bool body_lower_helpers(struct unit *unit)
{
    FOR_EACH_FUNCTION (function, unit->module) {
        if (unit_kernel_of(unit, function) || !has_query(function))
            continue;
        if (!body_shared_record(unit))
            LLVMSetValueName2(ptx_add_local(unit, ptx_record_type(unit), 8), shared_record_name,
                              strlen(shared_record_name));
        /* A kernel that makes calls counts as observing its groups, and is never tuned. */
        LLVMBuilderRef builder = ir_before(unit, first_after_allocas(function));
        struct place place = {
            .record = LLVMBuildLoad2(builder, ptx_record_type(unit), body_shared_record(unit), ""),
            .group = (const uint32_t[3]){0},
            .observes_groups = true};
        for (unsigned d = 0; d < 3; d++)
            place.position[d] = LLVMBuildAdd(builder, ptx_register(unit, "ctaid", d),
                                             RECORD_MEMBER(unit, place.record, first_block, d), "");
        lower_queries(unit, function, &place);
    }
    return true;
}

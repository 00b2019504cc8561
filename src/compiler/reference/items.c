#include "compiler/reference/reference.h"

#include "compiler/cpu/entry.h"
#include "compiler/foreign/foreign.h"
#include "compiler/ir/ir.h"

/* Enough to be usable as a fallback, and little enough to trust as an oracle. */
static const char optimization[] =
    "function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,"
    "[loop-mssa(loop-rotate,licm),instsimplify,]adce,simplifycfg)";

/* Little can move past the check device's hooks, and LLVM takes quadratic time to learn that. */
static const char check_optimization[] = "function(early-cse,adce)";

/* The group that is suggested for a kernel that can take any. */
enum { TILE_ITEMS = 256 };

static LLVMValueRef load_pointer(struct unit *unit, LLVMValueRef item, size_t offset)
{
    return cpu_load_member(unit, ir_pointer_type(unit, SPACE_GENERIC), item, offset);
}

static LLVMValueRef build_query(struct unit *unit, enum primitive primitive, unsigned dimension,
                                LLVMValueRef item)
{
    LLVMBuilderRef builder = unit->builder;
    if (primitive == PRIMITIVE_ITEM)
        return item;
    if (primitive == PRIMITIVE_LOCAL_ID || primitive == PRIMITIVE_GROUP_ID) {
        size_t ids = primitive == PRIMITIVE_LOCAL_ID ? offsetof(struct cpu_item, local_id)
                                                     : offsetof(struct cpu_item, group_id);
        return cpu_load_member(unit, ir_integer_type(unit, 64), item,
                               ids + dimension * sizeof(uint64_t));
    }
    if (primitive == PRIMITIVE_GLOBAL_ID) {
        LLVMValueRef group = build_query(unit, PRIMITIVE_GROUP_ID, dimension, item);
        LLVMValueRef size = build_query(unit, PRIMITIVE_GROUP_SIZE, dimension, item);
        LLVMValueRef local = build_query(unit, PRIMITIVE_LOCAL_ID, dimension, item);
        LLVMValueRef offset = build_query(unit, PRIMITIVE_GLOBAL_OFFSET, dimension, item);
        LLVMValueRef first = LLVMBuildMul(builder, group, size, "");
        return LLVMBuildAdd(builder, LLVMBuildAdd(builder, first, local, ""), offset, "");
    }
    LLVMValueRef launch = load_pointer(unit, item, offsetof(struct cpu_item, launch));
    LLVMValueRef worker = load_pointer(unit, item, offsetof(struct cpu_item, worker));
    return cpu_load_uniform(unit, primitive, dimension, launch, worker);
}

enum cpu_warp_operation reference_warp_operation(enum primitive primitive)
{
    static const enum cpu_warp_operation operations[] = {
        [PRIMITIVE_SHUFFLE_INDEX] = CPU_WARP_SHUFFLE_INDEX,
        [PRIMITIVE_SHUFFLE_UP] = CPU_WARP_SHUFFLE_UP,
        [PRIMITIVE_SHUFFLE_DOWN] = CPU_WARP_SHUFFLE_DOWN,
        [PRIMITIVE_SHUFFLE_XOR] = CPU_WARP_SHUFFLE_XOR,
        [PRIMITIVE_BALLOT] = CPU_WARP_BALLOT,
        [PRIMITIVE_MATCH_ANY_32] = CPU_WARP_MATCH_ANY,
        [PRIMITIVE_MATCH_ANY_64] = CPU_WARP_MATCH_ANY,
        [PRIMITIVE_WARP_SYNC] = CPU_WARP_SYNC,
    };
    return operations[primitive];
}

static LLVMValueRef build_warp_operation(struct unit *unit, enum primitive primitive,
                                         LLVMValueRef call)
{
    LLVMValueRef arguments[5] = {ir_int32(unit, reference_warp_operation(primitive))};
    for (unsigned i = 0; i < 4; i++)
        arguments[i + 1] =
            i < LLVMGetNumArgOperands(call) ? LLVMGetOperand(call, i) : ir_int32(unit, 0);
    arguments[2] = LLVMBuildZExt(unit->builder, arguments[2], ir_integer_type(unit, 64), "");
    return cpu_call_service(unit, offsetof(struct cpu_services, warp), ir_integer_type(unit, 32),
                            arguments, 5);
}

void reference_lower(struct unit *unit, LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (call, function) {
        enum primitive primitive = primitive_of(call);
        if (primitive < PRIMITIVE_BARRIER)
            continue;
        ir_before(unit, call);
        ir_replace(call, primitive == PRIMITIVE_BARRIER
                             ? cpu_call_service(unit, offsetof(struct cpu_services, barrier), NULL,
                                                NULL, 0)
                             : build_warp_operation(unit, primitive, call));
    }
    FOR_EACH_INSTRUCTION (call, function) {
        enum primitive primitive = primitive_of(call);
        if (!primitive)
            continue;
        ir_before(unit, call);
        ir_replace(call, build_query(unit, primitive, primitive_dimension(call),
                                     LLVMGetLastParam(function)));
    }
}

static void begin_body(struct unit *unit, LLVMValueRef function)
{
    ir_at_end(unit, LLVMAppendBasicBlockInContext(unit->context, function, ""));
    LLVMSetCurrentDebugLocation2(unit->builder, cpu_entry_location(unit, function));
}

/* Builds a cpu_item_function that calls the kernel. */
static LLVMValueRef build_item_function(struct unit *unit, const struct kernel *kernel)
{
    LLVMTypeRef pointer = ir_pointer_type(unit, SPACE_GENERIC);
    LLVMValueRef function = cpu_function_create(
        unit, kernel, "item",
        LLVMFunctionType(LLVMVoidTypeInContext(unit->context), &pointer, 1, false));
    LLVMValueRef body = kernel_function(unit, kernel);
    begin_body(unit, function);
    LLVMValueRef *arguments =
        cpu_load_arguments(unit, kernel, primitive_build(unit, PRIMITIVE_WORKER, 0));
    /* A struct is only read, so it needs no copy. */
    for (unsigned i = 0; i < kernel->info.parameter_count; i++)
        ir_remove_attribute(body, i + 1, "byval");
    ir_call(unit, body, arguments, kernel->info.parameter_count);
    LLVMBuildRetVoid(unit->builder);
    return function;
}

/* At least the frame's size: the arrays, and a place to spill each value. */
static uint64_t frame_bytes(struct unit *unit, LLVMValueRef function)
{
    uint64_t bytes = ir_private_bytes(unit, function);
    FOR_EACH_INSTRUCTION (instruction, function)
        if (LLVMTypeIsSized(LLVMTypeOf(instruction)))
            bytes += round_up(LLVMABISizeOfType(unit_layout(unit), LLVMTypeOf(instruction)), 16);
    return bytes;
}

static void build_entry(struct unit *unit, LLVMValueRef entry, LLVMValueRef item_function)
{
    /* Helpers get as much as the largest frame, and as much again is kept in reserve. */
    uint64_t stack_bytes = frame_bytes(unit, item_function) +
                           (reference_first_call(item_function) ? 2 * CPU_MAX_PRIVATE_BYTES : 0);
    LLVMValueRef arguments[6] = {[4] = item_function, [5] = ir_int64(unit, stack_bytes)};
    LLVMTypeRef types[ARRAY_LEN(arguments)];
    LLVMGetParams(entry, arguments);
    for (size_t i = 0; i < ARRAY_LEN(arguments); i++)
        types[i] = LLVMTypeOf(arguments[i]);
    begin_body(unit, entry);
    LLVMValueRef run_items =
        cpu_load_service(unit, arguments[ENTRY_WORKER], offsetof(struct cpu_services, run_items));
    LLVMBuildCall2(
        unit->builder,
        LLVMFunctionType(LLVMVoidTypeInContext(unit->context), types, ARRAY_LEN(types), false),
        run_items, arguments, ARRAY_LEN(arguments), "");
    LLVMBuildRetVoid(unit->builder);
}

bool reference_build(struct unit *unit, struct kernel *kernel)
{
    LLVMValueRef body = kernel_function(unit, kernel);
    LLVMValueRef entry = cpu_entry_create(unit, kernel, "reference");
    reference_add_yields(unit, body);
    LLVMValueRef item_function = build_item_function(unit, kernel);
    LLVMSetLinkage(body, LLVMInternalLinkage);
    ir_add_attribute(body, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    if (!unit_run_passes(unit, "always-inline"))
        return false;
    reference_lower(unit, item_function);
    if (!unit->options.no_optimization &&
        !unit_run_passes(unit, unit->target.check ? check_optimization : optimization))
        return false;
    if (is_foreign(unit)) {
        LLVMDeleteFunction(entry);
        entry = item_function;
    } else {
        build_entry(unit, entry, item_function);
    }
    cpu_add_candidate(unit, kernel, entry)->tile[0] = TILE_ITEMS;
    return unit_checkpoint(unit, "reference", NULL);
}

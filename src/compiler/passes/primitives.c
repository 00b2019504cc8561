/* Leaves each work-item query as a primitive with a constant dimension and, on a CPU, each of
 * NVVM's memory barriers as a fence. */
#include "compiler/passes/passes.h"

#include "compiler/ir/ir.h"
#include "compiler/ir/primitives.h"

static const struct {
    const char *name;
    enum primitive primitive;
} special_registers[] = {
    {"tid", PRIMITIVE_LOCAL_ID},
    {"ntid", PRIMITIVE_GROUP_SIZE},
    {"ctaid", PRIMITIVE_GROUP_ID},
    {"nctaid", PRIMITIVE_GROUP_COUNT},
};

static LLVMValueRef build_query(struct unit *unit, enum primitive primitive, LLVMValueRef call)
{
    if (!primitive_has_dimension(primitive))
        return primitive_build(unit, primitive, 0);
    /* Past the last dimension, sizes are 1 and the rest are 0. */
    LLVMValueRef result =
        ir_int64(unit, primitive == PRIMITIVE_GROUP_SIZE || primitive == PRIMITIVE_GROUP_COUNT ||
                           primitive == PRIMITIVE_GLOBAL_SIZE);
    for (unsigned d = 0; d < 3; d++) {
        LLVMValueRef matches =
            LLVMBuildICmp(unit->builder, LLVMIntEQ, LLVMGetOperand(call, 0), ir_int32(unit, d), "");
        if (LLVMIsNull(matches))
            continue;
        LLVMValueRef value = primitive_build(unit, primitive, d);
        result = LLVMIsAConstantInt(matches)
                     ? value
                     : LLVMBuildSelect(unit->builder, matches, value, result, "");
    }
    return result;
}

static void replace_register(struct unit *unit, const char *name, enum primitive primitive,
                             unsigned dimension)
{
    name = arena_format(&unit->arena, "llvm.nvvm.read.ptx.sreg.%s.%c", name, "xyz"[dimension]);
    struct value_list calls = ir_calls_of(unit, LLVMGetNamedFunction(unit->module, name));
    for (size_t i = 0; i < calls.count; i++) {
        LLVMBuilderRef builder = ir_before(unit, calls.items[i]);
        ir_replace(calls.items[i],
                   LLVMBuildTrunc(builder, primitive_build(unit, primitive, dimension),
                                  LLVMTypeOf(calls.items[i]), ""));
    }
}

/* A group runs on one thread, so a fence within it need only hold back the compiler. */
static void replace_fences(struct unit *unit, const char *name, bool within_group)
{
    struct value_list calls = ir_calls_of(unit, LLVMGetNamedFunction(unit->module, name));
    for (size_t i = 0; i < calls.count; i++)
        ir_replace(calls.items[i],
                   LLVMBuildFence(ir_before(unit, calls.items[i]),
                                  LLVMAtomicOrderingSequentiallyConsistent, within_group, ""));
}

bool pass_primitives(struct unit *unit)
{
    /* Even a constant query is made anew, to be rid of the attributes that Clang gave the call. */
    for (enum primitive query = PRIMITIVE_GLOBAL_ID; query <= PRIMITIVE_WORK_DIM; query++) {
        struct value_list calls =
            ir_calls_of(unit, LLVMGetNamedFunction(unit->module, primitive_name(query)));
        for (size_t i = 0; i < calls.count; i++) {
            ir_before(unit, calls.items[i]);
            ir_replace(calls.items[i], build_query(unit, query, calls.items[i]));
        }
    }
    for (size_t i = 0; i < ARRAY_LEN(special_registers); i++)
        for (unsigned d = 0; d < 3; d++)
            replace_register(unit, special_registers[i].name, special_registers[i].primitive, d);
    if (unit->target.kind == TARGET_CPU) {
        replace_fences(unit, "llvm.nvvm.membar.cta", true);
        replace_fences(unit, "llvm.nvvm.membar.gl", false);
        replace_fences(unit, "llvm.nvvm.membar.sys", false);
    }
    return unit_run_passes(unit, "function(early-cse,adce)");
}

/* Rewrites what Clang emits for CUDA in terms that later stages know. */
#include "compiler/cuda/cuda.h"
#include "compiler/ir/ir.h"
#include "compiler/ir/primitives.h"

static void call_library(struct unit *unit, const char *name, const char *type, const char *suffix)
{
    LLVMValueRef intrinsic =
        LLVMGetNamedFunction(unit->module, arena_format(&unit->arena, "llvm.%s.%s", name, type));
    if (intrinsic)
        LLVMReplaceAllUsesWith(
            intrinsic, ir_declare(unit, arena_format(&unit->arena, "__nv_%s%s", name, suffix),
                                  LLVMGlobalGetValueType(intrinsic), true));
}

/* __builtin_expf and its like become intrinsics, which a GPU has no code for and which LLVM would
 * fold with the host's library. */
bool cuda_lower_math(struct unit *unit)
{
    static const char *const names[] = {"sin",   "cos", "tan",  "exp",   "exp2",
                                        "exp10", "log", "log2", "log10", "pow"};
    for (size_t i = 0; i < ARRAY_LEN(names) && unit->language == LANGUAGE_CUDA; i++) {
        call_library(unit, names[i], "f32", "f");
        call_library(unit, names[i], "f64", "");
    }
    return true;
}

static struct value_list calls_named(struct unit *unit, const char *name)
{
    return ir_calls_of(unit, LLVMGetNamedFunction(unit->module, name));
}

static void lower_wrapping_atomic(struct unit *unit, const char *name, LLVMAtomicRMWBinOp operation)
{
    struct value_list calls = calls_named(unit, name);
    for (size_t i = 0; i < calls.count; i++) {
        LLVMValueRef call = calls.items[i];
        ir_replace(call,
                   LLVMBuildAtomicRMW(ir_before(unit, call), operation, LLVMGetOperand(call, 0),
                                      LLVMGetOperand(call, 1), LLVMAtomicOrderingMonotonic, false));
    }
}

static void lower_clock(struct unit *unit)
{
    struct value_list calls = calls_named(unit, "llvm.nvvm.read.ptx.sreg.clock64");
    for (size_t i = 0; i < calls.count; i++) {
        ir_before(unit, calls.items[i]);
        ir_replace(calls.items[i],
                   ir_call_intrinsic(unit, "llvm.readcyclecounter", NULL, 0, NULL, 0));
    }
}

static bool is_volatile_shared_access(LLVMValueRef instruction)
{
    if (!LLVMIsALoadInst(instruction) && !LLVMIsAStoreInst(instruction))
        return false;
    if (!LLVMGetVolatile(instruction))
        return false;
    /* Where the object is unknown, it may be shared. */
    LLVMValueRef object = ir_underlying_object(ir_accessed_pointer(instruction));
    return !object || LLVMGetPointerAddressSpace(LLVMTypeOf(object)) == SPACE_LOCAL;
}

/* Much code, the classic reduction above all, passes values within a warp through volatile shared
 * memory with no barrier. It works on a GPU because the lanes keep in step, so here they must. */
static void keep_warps_in_step(struct unit *unit, LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (instruction, function) {
        if (!is_volatile_shared_access(instruction))
            continue;
        ir_before(unit, instruction);
        LLVMValueRef mask =
            ir_call_intrinsic(unit, primitive_name(PRIMITIVE_ACTIVE_MASK), NULL, 0, NULL, 0);
        ir_call_intrinsic(unit, primitive_name(PRIMITIVE_WARP_SYNC), NULL, 0, &mask, 1);
    }
}

bool cuda_lower_for_cpu(struct unit *unit)
{
    if (unit->language != LANGUAGE_CUDA || unit->target.kind != TARGET_CPU)
        return true;
    lower_wrapping_atomic(unit, "llvm.nvvm.atomic.load.inc.32.p0", LLVMAtomicRMWBinOpUIncWrap);
    lower_wrapping_atomic(unit, "llvm.nvvm.atomic.load.dec.32.p0", LLVMAtomicRMWBinOpUDecWrap);
    lower_clock(unit);
    /* The check device is there to find that kind of code. */
    if (unit->target.check)
        return true;
    FOR_EACH_FUNCTION (function, unit->module)
        keep_warps_in_step(unit, function);
    return true;
}

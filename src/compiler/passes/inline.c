/* Puts everything that a kernel calls into its body, so that later stages see each barrier and each
 * access. Only recursion, function pointers and very large call trees are left as calls. */
#include "compiler/passes/passes.h"

#include "compiler/ir/ir.h"
#include "compiler/ir/promote.h"
#include "compiler/map.h"

#include <llvm-c/Comdat.h>

/* A function that is called more than once stays a call past this many instructions, inlined code
 * included. So a call tree that doubles at each level does not double the compile time. */
enum { MAX_COPIED_INSTRUCTIONS = 50000 };

/* Inlining can turn a call through a pointer into a direct one. */
enum { MAX_ROUNDS = 4 };

static const char *const dropped_attributes[] = {
    "noinline", "optnone", "alwaysinline", "optsize", "minsize", "target-cpu", "target-features",
};

/* `restrict` would let a load pass a barrier. Alias scopes say what is safe to say instead. */
static void strip_attributes(LLVMValueRef holder, unsigned parameter_count)
{
    for (unsigned i = 0; i < parameter_count; i++)
        if (ir_get_attribute(holder, i + 1, "noalias"))
            ir_remove_attribute(holder, i + 1, "noalias");
    for (size_t i = 0; i < ARRAY_LEN(dropped_attributes); i++)
        ir_remove_attribute(holder, LLVMAttributeFunctionIndex, dropped_attributes[i]);
}

static void prepare(struct unit *unit)
{
    FOR_EACH_FUNCTION (function, unit->module) {
        if (LLVMIsDeclaration(function))
            continue;
        strip_attributes(function, LLVMCountParams(function));
        FOR_EACH_INSTRUCTION (call, function)
            if (LLVMIsACallInst(call) && !LLVMIsAIntrinsicInst(call))
                strip_attributes(call, LLVMGetNumArgOperands(call));
        LLVMSetComdat(function, NULL);
        if (!unit_kernel_of(unit, function))
            LLVMSetLinkage(function, LLVMInternalLinkage);
    }
    FOR_EACH_GLOBAL (global, unit->module) {
        LLVMSetComdat(global, NULL);
        if (LLVMGetLinkage(global) == LLVMAppendingLinkage)
            LLVMDeleteGlobal(global); /* llvm.used and its like */
        else if (!LLVMIsDeclaration(global) && !LLVMIsExternallyInitialized(global) &&
                 LLVMGetLinkage(global) != LLVMPrivateLinkage)
            LLVMSetLinkage(global, LLVMInternalLinkage);
    }
}

struct choice {
    struct map sizes; /* by function, as inlined; 0 while it is being visited */
    struct map kept;  /* the functions that stay calls */
    bool any_inlined;
};

/* Returns what a call of `function` adds to its caller. Each cycle of calls is cut where the walk
 * closes it, and the rest of the cycle is inlined there. */
static size_t choose(struct choice *choice, LLVMValueRef function)
{
    if (!map_add(&choice->sizes, function)) {
        size_t size = map_get_number(&choice->sizes, function);
        if (size == 0)
            map_add(&choice->kept, function);
        return map_has(&choice->kept, function) ? 1 : size;
    }
    size_t size = 0;
    FOR_EACH_INSTRUCTION (instruction, function) {
        LLVMValueRef callee = ir_callee(instruction);
        size += callee && !LLVMIsDeclaration(callee) ? choose(choice, callee) : 1;
    }
    map_put_number(&choice->sizes, function, size);
    LLVMUseRef use = LLVMGetFirstUse(function);
    if (size > MAX_COPIED_INSTRUCTIONS && use && LLVMGetNextUse(use) &&
        LLVMGetLinkage(function) == LLVMInternalLinkage)
        map_add(&choice->kept, function);
    return map_has(&choice->kept, function) ? 1 : size;
}

/* Marks what is to be inlined, and tells whether there is any. */
static bool mark(struct unit *unit, struct map *kept)
{
    struct choice choice = {.sizes.arena = &unit->arena, .kept = *kept};
    FOR_EACH_FUNCTION (function, unit->module)
        if (!LLVMIsDeclaration(function) && !map_has(&choice.sizes, function))
            choose(&choice, function);
    FOR_EACH_FUNCTION (function, unit->module) {
        if (LLVMIsDeclaration(function))
            continue;
        ir_remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
        if (map_has(&choice.kept, function)) {
            ir_add_attribute(function, LLVMAttributeFunctionIndex, "noinline", 0);
        } else if (ir_calls_of(unit, function).count) {
            ir_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
            choice.any_inlined = true;
        }
    }
    *kept = choice.kept;
    return choice.any_inlined;
}

bool pass_inline(struct unit *unit)
{
    prepare(unit);
    if (ir_largest_function(unit->module) > IR_LARGE_FUNCTION) {
        unit_run_passes(unit, "function(simplifycfg)");
        FOR_EACH_FUNCTION (function, unit->module)
            if (!LLVMIsDeclaration(function))
                promote_simple_variables(unit, function);
    }
    if (!unit_run_passes(unit, "globaldce,function(sroa)"))
        return false;
    struct map kept = {.arena = &unit->arena};
    for (unsigned round = 0; (mark(unit, &kept) || round == 0) && round < MAX_ROUNDS; round++)
        if (!unit_run_passes(unit, "always-inline,globaldce,function(sroa,early-cse,simplifycfg,"
                                   "sroa,infer-address-spaces,adce),globaldce"))
            return false;
    return true;
}

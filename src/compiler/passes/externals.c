/* Refuses what is used but never defined. On a CPU it could otherwise bind to the host's libc. */
#include "compiler/passes/passes.h"

#include "compiler/builtins/builtins.h"
#include "compiler/check/check.h"
#include "compiler/ir/ir.h"
#include "compiler/ir/primitives.h"

#include <stdlib.h>
#include <string.h>

static bool is_provided(const struct unit *unit, LLVMValueRef function)
{
    static const char *const names[] = {"vprintf", "__assertfail", "malloc", "free"};
    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        if (strcmp(ir_name(function), names[i]) == 0)
            return i == 0 || unit->language == LANGUAGE_CUDA;
    if (primitive_of(function) || ir_name_starts(function, CHECK_UNSET_PREFIX))
        return true;
    if (unit->target.kind == TARGET_PTX)
        return ir_name_starts(function, "llvm.") || ir_name_starts(function, "__nv");
    return ir_name_starts(function, "Sleef_") || math_is_instruction(function) ||
           (ir_name_starts(function, "llvm.") && !ir_name_starts(function, "llvm.nvvm."));
}

/* An overloaded function's symbol is "_Z", the length of its name, the name and the types. */
static const char *plain_name(struct unit *unit, LLVMValueRef value)
{
    char *name = NULL;
    size_t length = ir_name_starts(value, "_Z") ? strtoul(ir_name(value) + 2, &name, 10) : 0;
    return length && length <= strlen(name) ? arena_copy(&unit->arena, name, length)
                                            : ir_name(value);
}

/* An instruction or a global that refers to `value`; NULL if there is none. */
static LLVMValueRef find_user(LLVMValueRef value)
{
    FOR_EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAInstruction(user) || LLVMIsAGlobalValue(user) || (user = find_user(user)))
            return user;
    }
    return NULL;
}

static void refuse_if_used(struct unit *unit, LLVMValueRef value, const char *kind)
{
    LLVMValueRef user = find_user(value);
    if (user && ir_name_starts(value, "llvm."))
        unit_fail(unit, COMPILE_UNSUPPORTED, user, "%s cannot run on a CPU", ir_name(value));
    else if (user)
        unit_fail(unit, COMPILE_ERROR, user, "%s '%s' is used but never defined", kind,
                  plain_name(unit, value));
}

bool pass_check_externals(struct unit *unit)
{
    FOR_EACH_FUNCTION (function, unit->module) {
        if (LLVMIsDeclaration(function) && !is_provided(unit, function))
            refuse_if_used(unit, function, "function");
    }
    FOR_EACH_GLOBAL (global, unit->module)
        if (LLVMIsDeclaration(global) &&
            LLVMGetPointerAddressSpace(LLVMTypeOf(global)) != SPACE_LOCAL)
            refuse_if_used(unit, global, "variable");
    for (size_t i = 0; i < unit->kernel_count; i++) {
        struct value_list calls = ir_calls_of(unit, kernel_function(unit, &unit->kernels[i]));
        if (calls.count)
            return unit_fail(unit, COMPILE_UNSUPPORTED, calls.items[0], "kernel '%s' calls itself",
                             unit->kernels[i].info.name);
    }
    return unit->reply.status == COMPILE_OK;
}

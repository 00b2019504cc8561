/* Applies the facts that name a kernel, its group size and its arguments. */
#include "compiler/passes/passes.h"

#include "compiler/ir/ir.h"
#include "compiler/ir/primitives.h"

#include <inttypes.h>
#include <string.h>

bool pass_select_kernel(struct unit *unit)
{
    if (!unit->facts.kernel)
        return true;
    size_t count = unit->kernel_count;
    unit->kernel_count = 0;
    for (size_t i = 0; i < count; i++) {
        LLVMValueRef function = kernel_function(unit, &unit->kernels[i]);
        if (strcmp(unit->kernels[i].info.symbol, unit->facts.kernel) == 0) {
            unit->kernels[unit->kernel_count++] = unit->kernels[i];
        } else if (function) {
            LLVMReplaceAllUsesWith(function, LLVMConstNull(LLVMTypeOf(function)));
            LLVMDeleteFunction(function);
        }
    }
    /* What only the others used stays for now: every variant must lay out the same variables. */
    return unit->kernel_count ||
           unit_fail(unit, COMPILE_ERROR, NULL, "there is no kernel '%s'", unit->facts.kernel);
}

static bool set_argument(struct unit *unit, LLVMValueRef function, struct known_argument argument)
{
    LLVMValueRef parameter =
        argument.index < LLVMCountParams(function) ? LLVMGetParam(function, argument.index) : NULL;
    if (!parameter || LLVMGetTypeKind(LLVMTypeOf(parameter)) != LLVMIntegerTypeKind)
        return unit_fail(unit, COMPILE_INTERNAL, function, "parameter %" PRIu64 " is no integer",
                         argument.index);
    LLVMReplaceAllUsesWith(parameter, LLVMConstInt(LLVMTypeOf(parameter), argument.value, false));
    return true;
}

static void set_group_size(struct unit *unit, const struct kernel *kernel, LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (call, function) {
        enum primitive primitive = primitive_of(call);
        if (primitive != PRIMITIVE_GROUP_SIZE && primitive != PRIMITIVE_LOCAL_ID)
            continue;
        uint32_t size = kernel->group_size[primitive_dimension(call)];
        if (primitive == PRIMITIVE_GROUP_SIZE && size)
            ir_replace(call, ir_int64(unit, size));
        else if (size == 1)
            ir_replace(call, ir_int64(unit, 0));
    }
}

bool pass_constants(struct unit *unit)
{
    const struct compile_facts *facts = &unit->facts;
    for (size_t i = 0; i < unit->kernel_count; i++) {
        struct kernel *kernel = &unit->kernels[i];
        LLVMValueRef function = kernel_function(unit, kernel);
        if (!function)
            continue;
        bool known = facts->kernel && facts->group_size[0];
        memcpy(kernel->group_size, known ? facts->group_size : kernel->info.required_group,
               sizeof kernel->group_size);
        set_group_size(unit, kernel, function);
        for (size_t j = 0; facts->kernel && j < facts->argument_count; j++)
            if (!set_argument(unit, function, facts->arguments[j]))
                return false;
    }
    return true;
}

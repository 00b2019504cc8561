/* OpenCL's `constant` pointers may point into buffers, which a GPU's constant loads cannot reach,
 * so that address space becomes the global one. The C API cannot change a value's type; the
 * module's text can. A CPU has one address space, and needs none of this. */
#include "compiler/passes/passes.h"

#include <llvm-c/IRReader.h>
#include <string.h>

bool constant_space_to_global(struct unit *unit)
{
    static const char constant[] = "addrspace(4)";
    char *text = LLVMPrintModuleToString(unit->module);
    bool quoted = false; /* LLVM escapes a quote inside a string as a number */
    bool changed = false;
    for (char *c = text; *c; c++) {
        quoted = *c != '\n' && quoted != (*c == '"');
        if (!quoted && *c == 'a' && strncmp(c, constant, strlen(constant)) == 0) {
            *strchr(c, '4') = '1';
            changed = true;
        }
    }
    char *error = NULL;
    if (changed) {
        LLVMDisposeModule(unit->module);
        LLVMParseIRInContext(unit->context,
                             LLVMCreateMemoryBufferWithMemoryRange(text, strlen(text), "", true),
                             &unit->module, &error);
    }
    LLVMDisposeMessage(text);
    return !error || unit_fail(unit, COMPILE_INTERNAL, NULL, "%s", error);
}

bool pass_constant_space(struct unit *unit)
{
    return unit->target.kind != TARGET_PTX || unit->language != LANGUAGE_OPENCL ||
           constant_space_to_global(unit);
}

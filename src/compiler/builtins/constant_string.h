#ifndef ACCEL_COMPILER_CONSTANT_STRING_H
#define ACCEL_COMPILER_CONSTANT_STRING_H

#include "compiler/ir/ir.h"

/* NULL unless `pointer` is the address of a constant string. */
static inline const char *constant_string(struct unit *unit, LLVMValueRef pointer)
{
    while (ir_opcode(pointer) == LLVMAddrSpaceCast)
        pointer = LLVMGetOperand(pointer, 0);
    LLVMValueRef text = LLVMIsAGlobalVariable(pointer) ? LLVMGetInitializer(pointer) : NULL;
    if (text && LLVMIsNull(text))
        return "";
    if (!text || !LLVMIsAConstantDataSequential(text) || !LLVMIsConstantString(text))
        return NULL;
    size_t length;
    const char *bytes = LLVMGetAsString(text, &length);
    return arena_copy(&unit->arena, bytes, length);
}

#endif

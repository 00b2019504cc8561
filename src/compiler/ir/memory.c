/* Which memory an instruction touches. */
#include "compiler/ir/primitives.h"

#include "compiler/ir/ir.h"

/* Past these bounds a pointer's origin is unknown, which keeps each query short. */
enum { MAX_MERGES = 128, MAX_OFFSETS = 512 };

/* The low bit of each location's pair in LLVM's memory attribute is read, and the high one write.
 */
enum { MEMORY_OF_ARGUMENTS = 3, MEMORY_INACCESSIBLE = 3 << 2, MEMORY_ANY = 63 };

static LLVMValueRef strip_offsets(LLVMValueRef pointer)
{
    for (unsigned i = 0; i < MAX_OFFSETS; i++) {
        LLVMOpcode opcode = ir_opcode(pointer);
        if (opcode != LLVMGetElementPtr && opcode != LLVMAddrSpaceCast && opcode != LLVMBitCast &&
            opcode != LLVMFreeze)
            return pointer;
        pointer = LLVMGetOperand(pointer, 0);
    }
    return NULL;
}

static bool add_once(LLVMValueRef *values, unsigned *count, unsigned limit, LLVMValueRef value)
{
    for (unsigned i = 0; i < *count; i++)
        if (values[i] == value)
            return true;
    if (!value || *count == limit)
        return false;
    values[(*count)++] = value;
    return true;
}

unsigned ir_underlying_objects(LLVMValueRef pointer, LLVMValueRef objects[IR_MAX_OBJECTS])
{
    LLVMValueRef found[MAX_MERGES];
    unsigned found_count = 0;
    unsigned count = 0;
    bool known = add_once(found, &found_count, MAX_MERGES, strip_offsets(pointer));
    for (unsigned i = 0; known && i < found_count; i++) {
        LLVMValueRef value = found[i];
        LLVMOpcode opcode = ir_opcode(value);
        if (opcode == LLVMPHI || opcode == LLVMSelect) {
            for (int j = opcode == LLVMSelect; known && j < LLVMGetNumOperands(value); j++)
                known = add_once(found, &found_count, MAX_MERGES,
                                 strip_offsets(LLVMGetOperand(value, j)));
        } else if (opcode == LLVMIntToPtr) {
            known = false;
        } else if (!LLVMIsUndef(value) && !LLVMIsAConstantPointerNull(value)) {
            known = add_once(objects, &count, IR_MAX_OBJECTS, value);
        }
    }
    return known ? count : 0;
}

LLVMValueRef ir_underlying_object(LLVMValueRef pointer)
{
    LLVMValueRef objects[IR_MAX_OBJECTS];
    return ir_underlying_objects(pointer, objects) == 1 ? objects[0] : NULL;
}

LLVMValueRef ir_accessed_pointer(LLVMValueRef instruction)
{
    switch (ir_opcode(instruction)) {
    case LLVMLoad:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg: return LLVMGetOperand(instruction, 0);
    case LLVMStore: return LLVMGetOperand(instruction, 1);
    default: return NULL;
    }
}

static uint64_t memory_effects(LLVMValueRef holder)
{
    LLVMAttributeRef memory =
        holder ? ir_get_attribute(holder, LLVMAttributeFunctionIndex, "memory") : NULL;
    return memory ? LLVMGetEnumAttributeValue(memory) : MEMORY_ANY;
}

bool ir_is_pure(LLVMValueRef value)
{
    return (memory_effects(value) & memory_effects(ir_callee(value))) == 0;
}

bool ir_is_arithmetic_assembly(LLVMValueRef call)
{
    /* Clang marks all assembly in source as convergent. */
    return LLVMIsAInlineAsm(LLVMGetCalledValue(call)) && ir_is_pure(call) &&
           !ir_get_attribute(call, LLVMAttributeFunctionIndex, "convergent");
}

static struct memory_access access_of_call(LLVMValueRef call)
{
    LLVMValueRef callee = ir_callee(call);
    if (LLVMIsAMemSetInst(call))
        return (struct memory_access){.written = LLVMGetOperand(call, 0)};
    if (LLVMIsAMemIntrinsic(call))
        return (struct memory_access){LLVMGetOperand(call, 1), LLVMGetOperand(call, 0), false};
    if (!callee)
        return (struct memory_access){.is_opaque = !ir_is_arithmetic_assembly(call)};
    uint64_t effects = memory_effects(call) & memory_effects(callee) & ~MEMORY_INACCESSIBLE;
    if (effects == 0 || primitive_of(call) || ir_name_starts(callee, "llvm.lifetime."))
        return (struct memory_access){0};
    if (!ir_name_starts(callee, "llvm."))
        return (struct memory_access){.is_opaque = true};

    /* An intrinsic reaches memory only through its arguments; the others merely order it. */
    struct memory_access access = {0};
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef argument = LLVMGetOperand(call, i);
        if (!ir_is_pointer(argument))
            continue;
        if (access.read || effects & ~MEMORY_OF_ARGUMENTS)
            return (struct memory_access){.is_opaque = true};
        access.read = argument;
        access.written = effects & 2 ? argument : NULL;
    }
    return access;
}

struct memory_access ir_memory_access(LLVMValueRef instruction)
{
    LLVMOpcode opcode = ir_opcode(instruction);
    if (opcode == LLVMCall)
        return access_of_call(instruction);
    LLVMValueRef pointer = ir_accessed_pointer(instruction);
    return (struct memory_access){.read = opcode == LLVMStore ? NULL : pointer,
                                  .written = opcode == LLVMLoad ? NULL : pointer};
}

uint64_t ir_private_bytes(struct unit *unit, LLVMValueRef function)
{
    uint64_t total = 0;
    FOR_EACH_INSTRUCTION (array, function) {
        if (!LLVMIsAAllocaInst(array))
            continue;
        LLVMValueRef count = LLVMIsAConstantInt(LLVMGetOperand(array, 0));
        uint64_t bytes = LLVMABISizeOfType(unit_layout(unit), LLVMGetAllocatedType(array));
        if (!count || __builtin_mul_overflow(bytes, LLVMConstIntGetZExtValue(count), &bytes) ||
            __builtin_add_overflow(round_up(total, LLVMGetAlignment(array)), bytes, &total))
            return UINT64_MAX;
    }
    return total;
}

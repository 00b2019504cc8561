/* Follows each pointer back to the buffer, array or variable that it came from. */
#include "compiler/check/instrumenter.h"

#include "compiler/builtins/constant_string.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* What a GPU's compiler would give an array that is accessed as vectors. */
enum { PRIVATE_ALIGNMENT = 16 };

static LLVMTypeRef object_type(const struct instrumenter *work)
{
    return ir_pointer_type(work->unit, SPACE_GENERIC);
}

/* "tile", from OpenCL's "kernel.tile" or CUDA's "_ZZ6kernelPfE4tile". */
static const char *global_name(struct unit *unit, LLVMValueRef global)
{
    const char *name = ir_name(global);
    for (const char *text = name; ir_name_starts(global, "_Z") && *text; text++) {
        char *start;
        size_t length = isdigit((unsigned char)*text) ? strtoul(text, &start, 10) : 0;
        if (length && length <= strlen(start) &&
            !start[length + strspn(start + length, "E_.0123456789")])
            return arena_copy(&unit->arena, start, length);
    }
    for (const char *dot; (dot = strchr(name, '.')) && !isdigit((unsigned char)dot[1]);)
        name = dot + 1;
    return arena_copy(&unit->arena, name, strcspn(name, "."));
}

static const char *private_name(struct unit *unit, LLVMValueRef memory)
{
    FOR_EACH_USE (use, memory) {
        LLVMValueRef callee = ir_callee(LLVMGetUser(use));
        if (callee && ir_name_starts(callee, BEGIN_INTRINSIC))
            return constant_string(unit, LLVMGetOperand(LLVMGetUser(use), 1));
    }
    return arena_copy(&unit->arena, ir_name(memory), strcspn(ir_name(memory), "."));
}

static struct site site_of_type(struct unit *unit, LLVMTypeRef type, uint32_t flags)
{
    struct site site = {.size = LLVMABISizeOfType(unit_layout(unit), type), .flags = flags};
    while (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        type = LLVMGetElementType(type);
    site.unit = LLVMABISizeOfType(unit_layout(unit), type);
    return site;
}

static uint32_t space_flags(LLVMValueRef pointer)
{
    unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
    return space == SPACE_LOCAL ? CHECK_LOCAL : space == SPACE_CONSTANT ? CHECK_CONSTANT : 0;
}

/* The signature has no size for a struct, but indexing does. 1 if that is unknown too. */
static uint32_t element_bytes(struct unit *unit, const struct parameter_info *info,
                              LLVMValueRef parameter)
{
    static const uint8_t sizes[] = {
        [SCALAR_BOOL] = 1,   [SCALAR_INT8] = 1,  [SCALAR_UINT8] = 1,  [SCALAR_INT16] = 2,
        [SCALAR_UINT16] = 2, [SCALAR_INT32] = 4, [SCALAR_UINT32] = 4, [SCALAR_INT64] = 8,
        [SCALAR_UINT64] = 8, [SCALAR_HALF] = 2,  [SCALAR_FLOAT] = 4,  [SCALAR_DOUBLE] = 8,
    };
    FOR_EACH_USE (use, parameter) {
        LLVMValueRef index = LLVMIsAGetElementPtrInst(LLVMGetUser(use));
        LLVMTypeRef type = index ? LLVMGetGEPSourceElementType(index) : NULL;
        if (type && (info->scalar == SCALAR_UNKNOWN || info->lanes == 3))
            return LLVMABISizeOfType(unit_layout(unit), type);
    }
    return info->scalar == SCALAR_UNKNOWN ? 1 : sizes[info->scalar] * info->lanes;
}

/* Has no flags for a helper's pointer parameter, which could be anything. */
static struct site describe_parameter(struct instrumenter *work, LLVMValueRef parameter)
{
    unsigned index = 0;
    while (LLVMGetParam(work->function, index) != parameter)
        index++;
    LLVMTypeRef copied = ir_byval_type(work->function, index);
    struct site site = {0};
    if (copied)
        site = site_of_type(work->unit, copied, CHECK_PRIVATE);
    else if (work->kernel)
        site = (struct site){
            .flags = CHECK_PARAMETER | space_flags(parameter),
            .unit = element_bytes(work->unit, &work->kernel->info.parameters[index], parameter),
            .parameter = index,
        };
    site.name = work->kernel ? work->kernel->info.parameters[index].name : ir_name(parameter);
    return site;
}

static struct site describe(struct instrumenter *work, LLVMValueRef root)
{
    struct unit *unit = work->unit;
    struct site site = {0};
    if (LLVMIsAArgument(root)) {
        site = describe_parameter(work, root);
    } else if (LLVMIsAGlobalVariable(root)) {
        site = site_of_type(unit, LLVMGlobalGetValueType(root),
                            space_flags(root) | (LLVMIsDeclaration(root) ? CHECK_DYNAMIC : 0));
        site.name = global_name(unit, root);
    } else if (LLVMIsAAllocaInst(root)) {
        site = site_of_type(unit, LLVMGetAllocatedType(root), CHECK_PRIVATE);
        site.name = private_name(unit, root);
        if (LLVMGetAlignment(root) < PRIVATE_ALIGNMENT)
            LLVMSetAlignment(root, PRIVATE_ALIGNMENT);
    }
    return site;
}

/* Each is on the map before its operands are followed, which may lead back to it. */
static LLVMValueRef build_merge(struct instrumenter *work, LLVMValueRef merge)
{
    LLVMBuilderRef builder = ir_before(work->unit, merge);
    bool is_phi = LLVMIsAPHINode(merge);
    LLVMValueRef object = is_phi ? LLVMBuildPhi(builder, object_type(work), "")
                                 : LLVMBuildFreeze(builder, LLVMConstNull(object_type(work)), "");
    map_put(&work->objects, merge, object);
    for (unsigned i = 0; is_phi && i < LLVMCountIncoming(merge); i++) {
        LLVMValueRef incoming = object_of(work, LLVMGetIncomingValue(merge, i));
        LLVMAddIncoming(object, &incoming, (LLVMBasicBlockRef[]){LLVMGetIncomingBlock(merge, i)},
                        1);
    }
    if (!is_phi) {
        LLVMValueRef first = object_of(work, LLVMGetOperand(merge, 1));
        LLVMValueRef second = object_of(work, LLVMGetOperand(merge, 2));
        LLVMSetOperand(object, 0,
                       LLVMBuildSelect(ir_before(work->unit, object), LLVMGetOperand(merge, 0),
                                       first, second, ""));
    }
    return object;
}

static LLVMValueRef build_object(struct instrumenter *work, LLVMValueRef root)
{
    struct unit *unit = work->unit;
    if (LLVMIsAPHINode(root) || LLVMIsASelectInst(root))
        return build_merge(work, root);
    if (LLVMIsAConstant(root) && !LLVMIsAGlobalVariable(root))
        return LLVMConstNull(object_type(work));
    struct site site = describe(work, root);
    ir_before(unit, LLVMIsAInstruction(root) ? LLVMGetNextInstruction(root)
                                             : ir_first_instruction(work->function));
    if (!site.flags && !LLVMIsAGlobalVariable(root))
        return CALL_HOOK(unit, recall, object_type(work), root);
    return CALL_HOOK(unit, declare, object_type(work), site_build(work, work->function, site),
                     root);
}

LLVMValueRef object_of(struct instrumenter *work, LLVMValueRef pointer)
{
    for (LLVMOpcode opcode; (opcode = ir_opcode(pointer)) == LLVMGetElementPtr ||
                            opcode == LLVMAddrSpaceCast || opcode == LLVMFreeze;)
        pointer = LLVMGetOperand(pointer, 0);
    if (!map_has(&work->objects, pointer))
        map_put(&work->objects, pointer, build_object(work, pointer));
    return map_get(&work->objects, pointer);
}

static void remember(struct instrumenter *work, LLVMValueRef at, LLVMValueRef value)
{
    if (LLVMGetTypeKind(LLVMTypeOf(value)) != LLVMPointerTypeKind)
        return;
    LLVMValueRef object = object_of(work, value);
    ir_before(work->unit, at);
    if (!LLVMIsNull(object))
        CALL_HOOK(work->unit, remember, NULL, value, object);
}

void objects_remember(struct instrumenter *work, LLVMValueRef instruction)
{
    LLVMOpcode opcode = ir_opcode(instruction);
    LLVMValueRef callee = ir_callee(instruction);
    if (opcode == LLVMStore || opcode == LLVMPtrToInt ||
        (opcode == LLVMRet && LLVMGetNumOperands(instruction)))
        remember(work, instruction, LLVMGetOperand(instruction, 0));
    else if (opcode == LLVMInsertValue)
        remember(work, instruction, LLVMGetOperand(instruction, 1));
    else if (opcode == LLVMCall && !(callee && LLVMIsDeclaration(callee)))
        for (unsigned i = 0; i < LLVMGetNumArgOperands(instruction); i++)
            remember(work, instruction, LLVMGetOperand(instruction, i));
}

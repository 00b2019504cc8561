/* Operations that LLVM's NVPTX target lacks or spells at length. */
#include "compiler/ptx/ptx.h"

#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <string.h>

/* The GPU's conversions saturate by themselves. Only float to int also turns NaN into 0. */
static LLVMValueRef convert(struct unit *unit, LLVMValueRef value, unsigned bits, bool is_signed)
{
    bool is_float = LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMFloatTypeKind;
    const char *name = arena_format(&unit->arena, "llvm.nvvm.%c2%s%s.rz", is_float ? 'f' : 'd',
                                    is_signed ? "" : "u", bits == 64 ? "ll" : "i");
    LLVMValueRef result = ir_call_intrinsic(unit, name, NULL, 0, &value, 1);
    if (is_float && bits == 32)
        return result;
    return LLVMBuildSelect(unit->builder,
                           LLVMBuildFCmp(unit->builder, LLVMRealORD, value, value, ""), result,
                           LLVMConstNull(LLVMTypeOf(result)), "");
}

static void lower_conversion(struct unit *unit, LLVMValueRef call, bool is_signed)
{
    LLVMValueRef value = LLVMGetOperand(call, 0);
    LLVMTypeRef type = LLVMTypeOf(call);
    unsigned bits = LLVMGetIntTypeWidth(ir_scalar_type(type));
    LLVMTypeKind from = LLVMGetTypeKind(ir_scalar_type(LLVMTypeOf(value)));
    if ((bits != 32 && bits != 64) || (from != LLVMFloatTypeKind && from != LLVMDoubleTypeKind) ||
        LLVMIsConstant(value))
        return;
    LLVMBuilderRef builder = ir_before(unit, call);
    if (type == ir_scalar_type(type)) {
        ir_replace(call, convert(unit, value, bits, is_signed));
        return;
    }
    LLVMValueRef result = LLVMGetPoison(type);
    for (unsigned i = 0; i < LLVMGetVectorSize(type); i++) {
        LLVMValueRef lane = LLVMBuildExtractElement(builder, value, ir_int32(unit, i), "");
        result = LLVMBuildInsertElement(builder, result, convert(unit, lane, bits, is_signed),
                                        ir_int32(unit, i), "");
    }
    ir_replace(call, result);
}

static void build_fence(struct unit *unit, LLVMValueRef before)
{
    ir_before(unit, before);
    ir_call_intrinsic(unit, "llvm.nvvm.membar.sys", NULL, 0, NULL, 0);
}

static void lower_instruction(struct unit *unit, LLVMValueRef instruction)
{
    LLVMOpcode opcode = ir_opcode(instruction);
    LLVMValueRef callee = ir_callee(instruction);
    if (opcode == LLVMFence) {
        build_fence(unit, instruction);
        LLVMInstructionEraseFromParent(instruction);
    } else if ((opcode == LLVMLoad || opcode == LLVMStore) &&
               LLVMGetOrdering(instruction) > LLVMAtomicOrderingMonotonic) {
        LLVMSetOrdering(instruction, LLVMAtomicOrderingMonotonic);
        build_fence(unit, instruction);
        build_fence(unit, LLVMGetNextInstruction(instruction));
    } else if (callee && ir_name_starts(callee, "llvm.fptosi.sat")) {
        lower_conversion(unit, instruction, true);
    } else if (callee && ir_name_starts(callee, "llvm.fptoui.sat")) {
        lower_conversion(unit, instruction, false);
    }
}

/* libdevice reduces a large angle in a loop over a table that is not marked constant, and forbids
 * unrolling it. Unrolled, the loop is six multiplications by constants. */
static void expose_angle_table(struct unit *unit)
{
    LLVMValueRef table = LLVMGetNamedGlobal(unit->module, "__cudart_i2opi_f");
    if (!table)
        return;
    LLVMSetGlobalConstant(table, true);
    FOR_EACH_USE (use, table) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAInstruction(user))
            LLVMSetMetadata(LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(user)),
                            ir_metadata_kind(unit, "llvm.loop"), NULL);
    }
}

static void set_string_attribute(struct unit *unit, LLVMValueRef function, const char *name,
                                 const char *value)
{
    LLVMAddAttributeAtIndex(
        function, LLVMAttributeFunctionIndex,
        LLVMCreateStringAttribute(unit->context, name, strlen(name), value, strlen(value)));
}

bool ptx_lower_operations(struct unit *unit)
{
    expose_angle_table(unit);
    FOR_EACH_FUNCTION (function, unit->module) {
        if (LLVMIsDeclaration(function))
            continue;
        if (unit->options.fast_math)
            set_string_attribute(unit, function, "unsafe-fp-math", "true");
        if (unit->options.flush_denormals)
            set_string_attribute(unit, function, "denormal-fp-math-f32",
                                 "preserve-sign,preserve-sign");
        FOR_EACH_INSTRUCTION (instruction, function)
            lower_instruction(unit, instruction);
    }
    return true;
}

/* The driver's own __assertfail prints, and tells the host nothing. In this one the first thread
 * to fail fills in a gpu_assertion and traps; any other leaves, so as not to cut that short. */
static const char assertion_text[] =
    "@\"" GPU_ASSERTION_SYMBOL "\" = addrspace(4) externally_initialized global ptr null\n"
    "@failed = internal addrspace(1) global i32 0\n"
    "define internal void @copy_text(ptr %%to, ptr %%from, i32 %%room) {\n"
    "start:\n"
    "  br label %%next\n"
    "next:\n"
    "  %%i = phi i32 [0, %%start], [%%after, %%next]\n"
    "  %%source = getelementptr i8, ptr %%from, i32 %%i\n"
    "  %%target = getelementptr i8, ptr %%to, i32 %%i\n"
    "  %%byte = load i8, ptr %%source\n"
    "  store volatile i8 %%byte, ptr %%target\n"
    "  %%after = add i32 %%i, 1\n"
    "  %%more = icmp ne i8 %%byte, 0\n"
    "  %%fits = icmp ult i32 %%after, %%room\n"
    "  %%again = and i1 %%more, %%fits\n"
    "  br i1 %%again, label %%next, label %%end\n"
    "end:\n"
    "  ret void\n"
    "}\n"
    "define void @__assertfail(ptr %%text, ptr %%file, i32 %%line, ptr, i64) noinline cold {\n"
    "  %%others = atomicrmw xchg ptr addrspace(1) @failed, i32 1 monotonic\n"
    "  %%first = icmp eq i32 %%others, 0\n"
    "  br i1 %%first, label %%report, label %%leave\n"
    "report:\n"
    "  %%record = load ptr, ptr addrspace(4) @\"" GPU_ASSERTION_SYMBOL "\"\n"
    "  %%to_file = getelementptr i8, ptr %%record, i32 %zu\n"
    "  call void @copy_text(ptr %%to_file, ptr %%file, i32 %zu)\n"
    "  %%to_text = getelementptr i8, ptr %%record, i32 %zu\n"
    "  call void @copy_text(ptr %%to_text, ptr %%text, i32 %zu)\n"
    "  store volatile i32 %%line, ptr %%record\n"
    "  call void asm sideeffect \"membar.sys; trap;\", \"~{memory}\"()\n"
    "  ret void\n"
    "leave:\n"
    "  call void asm sideeffect \"exit;\", \"\"()\n"
    "  ret void\n"
    "}\n";

bool ptx_lower_assertions(struct unit *unit)
{
    if (!ir_calls_of(unit, LLVMGetNamedFunction(unit->module, "__assertfail")).count)
        return true;
    const struct gpu_assertion *layout = NULL;
    const char *text = arena_format(
        &unit->arena, assertion_text, offsetof(struct gpu_assertion, file), sizeof layout->file,
        offsetof(struct gpu_assertion, condition), sizeof layout->condition);
    LLVMModuleRef module;
    char *error;
    if (LLVMParseIRInContext(unit->context,
                             LLVMCreateMemoryBufferWithMemoryRange(text, strlen(text), "", true),
                             &module, &error))
        return unit_fail(unit, COMPILE_INTERNAL, NULL, "%s", error);
    LLVMSetModuleDataLayout(module, unit_layout(unit));
    if (LLVMLinkModules2(unit->module, module))
        return unit_fail(unit, COMPILE_INTERNAL, NULL, "cannot link the assertion handler");
    LLVMValueRef handler = LLVMGetNamedFunction(unit->module, "__assertfail");
    LLVMSetLinkage(handler, LLVMInternalLinkage);
    LLVMSetValueName2(handler, "accel$fail", strlen("accel$fail"));
    return true;
}

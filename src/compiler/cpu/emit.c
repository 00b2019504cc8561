/* Exports a struct cpu_kernel for each kernel, and makes the shared object. */
#include "compiler/cpu/cpu.h"

#include "compiler/foreign/foreign.h"
#include "compiler/ir/ir.h"
#include "compiler/tool.h"

#include <llvm-c/Object.h>
#include <llvm-c/Support.h>
#include <string.h>

/* Past this even the basic register allocator is too slow, and code is not optimized at all. */
enum { HUGE_FUNCTION = 4 * IR_LARGE_FUNCTION };

static LLVMValueRef constant_bytes(struct unit *unit, const void *from, const void *to)
{
    return LLVMConstStringInContext2(unit->context, from, (const char *)to - (const char *)from,
                                     true);
}

/* The descriptor is its bytes, with each entry's address in between. */
static void describe(struct unit *unit, const struct kernel *kernel)
{
    struct cpu_kernel image = {kernel->candidate_count, kernel->reduction_count, {{0}}, {{0}}};
    memcpy(image.reductions, kernel->reductions, sizeof image.reductions);
    for (uint32_t i = 0; i < kernel->candidate_count; i++) {
        image.candidates[i].scratch_bytes = kernel->candidates[i].scratch_bytes;
        memcpy(image.candidates[i].tile, kernel->candidates[i].tile, sizeof(uint32_t[3]));
        memcpy(image.candidates[i].wave, kernel->candidates[i].wave, sizeof(uint32_t[3]));
    }
    LLVMValueRef parts[2 * CPU_MAX_CANDIDATES + 1];
    unsigned count = 0;
    const void *done = &image;
    for (uint32_t i = 0; i < kernel->candidate_count; i++) {
        parts[count++] = constant_bytes(unit, done, (const void *)&image.candidates[i].entry);
        parts[count++] = LLVMGetNamedFunction(unit->module, kernel->candidates[i].entry);
        done = (const void *)(&image.candidates[i].entry + 1);
    }
    parts[count++] = constant_bytes(unit, done, &image + 1);

    LLVMValueRef value = LLVMConstStructInContext(unit->context, parts, count, true);
    LLVMValueRef global =
        LLVMAddGlobal(unit->module, LLVMTypeOf(value),
                      arena_format(&unit->arena, CPU_KERNEL_PREFIX "%s", kernel->info.symbol));
    LLVMSetInitializer(global, value);
    LLVMSetGlobalConstant(global, true);
    LLVMSetAlignment(global, _Alignof(struct cpu_kernel));
}

/* A user's function or table named like memcpy must not catch the calls that LLVM makes. */
static void rename_if_merged(struct unit *unit, LLVMValueRef value)
{
    if (LLVMGetLinkage(value) != LLVMLinkOnceODRLinkage)
        return;
    const char *name = arena_format(&unit->arena, "%s.own", ir_name(value));
    LLVMSetValueName2(value, name, strlen(name));
    LLVMSetLinkage(value, LLVMInternalLinkage);
}

bool cpu_describe_kernels(struct unit *unit)
{
    for (size_t i = 0; i < unit->kernel_count; i++)
        if (unit->kernels[i].candidate_count && !is_foreign(unit))
            describe(unit, &unit->kernels[i]);
    FOR_EACH_GLOBAL (global, unit->module)
        rename_if_merged(unit, global);
    FOR_EACH_FUNCTION (function, unit->module) {
        rename_if_merged(unit, function);
        if (LLVMGetFirstUse(function) &&
            (ir_name_starts(function, "__accel_") || ir_name_starts(function, "llvm.nvvm.")) &&
            LLVMIsDeclaration(function))
            return unit_fail(unit, COMPILE_INTERNAL, LLVMGetUser(LLVMGetFirstUse(function)),
                             "%s was not lowered", ir_name(function));
    }
    return true;
}

/* Reading the libraries takes the linker longer than linking, and most kernels need none. */
static bool has_undefined_symbols(struct unit *unit, LLVMMemoryBufferRef object)
{
    char *error;
    LLVMBinaryRef binary = LLVMCreateBinary(object, unit->context, &error);
    if (!binary)
        return true;
    bool found = false;
    LLVMSectionIteratorRef section = LLVMObjectFileCopySectionIterator(binary);
    LLVMSymbolIteratorRef symbol = LLVMObjectFileCopySymbolIterator(binary);
    /* The first symbol is the file's name, which is in no section either. */
    for (LLVMMoveToNextSymbol(symbol);
         !found && !LLVMObjectFileIsSymbolIteratorAtEnd(binary, symbol);
         LLVMMoveToNextSymbol(symbol)) {
        LLVMMoveToContainingSection(section, symbol);
        found = LLVMObjectFileIsSectionIteratorAtEnd(binary, section);
    }
    LLVMDisposeSymbolIterator(symbol);
    LLVMDisposeSectionIterator(section);
    LLVMDisposeBinary(binary);
    return found;
}

static bool link_shared_object(struct unit *unit, LLVMMemoryBufferRef object)
{
    static const char *const libraries[] = {"--as-needed", KERNEL_LIBRARIES};
    struct memory_file input = memory_file_create(unit, unit->reply.code);
    struct memory_file output = memory_file_create(unit, (struct bytes){0});
    const char *arguments[] = {
        LINKER_PROGRAM,      "-shared",          "-zdefs", "-znoexecstack", "-znow",
        "-znoseparate-code", "--hash-style=gnu", "-o",     output.path,     input.path};
    struct string_list command = {0};
    for (size_t i = 0; i < ARRAY_LEN(arguments); i++)
        unit_push_string(unit, &command, arguments[i]);
    if (has_undefined_symbols(unit, object))
        for (size_t i = 0; i < ARRAY_LEN(libraries); i++)
            unit_push_string(unit, &command, libraries[i]);
    if (!tool_run(unit, command, COMPILE_INTERNAL, NULL))
        return false;
    unit->reply.code = memory_file_read(unit, output);
    return true;
}

/* Instruction selection is worse than linear in a block's length. */
static void cut_long_blocks(struct unit *unit, LLVMValueRef function)
{
    enum { LONGEST_BLOCK = 500 };
    FOR_EACH_BLOCK (block, function) {
        /* Phis and allocas must stay where they are, so cutting starts after the last one. */
        LLVMValueRef at = LLVMGetLastInstruction(block);
        for (LLVMValueRef before; (before = LLVMGetPreviousInstruction(at)) &&
                                  !LLVMIsAPHINode(before) && !LLVMIsAAllocaInst(before);)
            at = before;
        for (size_t length = 1; at; at = LLVMGetNextInstruction(at), length++) {
            if (length % LONGEST_BLOCK == 0) {
                ir_split_before(unit, at);
                LLVMBuildBr(unit->builder, block);
            }
        }
    }
}

/* These passes take time that grows with the square of a function's size, or worse. LLVM has only
 * global switches for them, so the whole program goes without. */
static void spare_large_functions(struct unit *unit)
{
    static const char *const options[] = {
        "accel-compiler",        "-regalloc=basic",       "-disable-cgp",
        "-disable-lsr",          "-disable-post-ra",      "-disable-machine-licm",
        "-disable-machine-sink", "-enable-misched=false", "-disable-x86-domain-reassignment",
    };
    size_t size = ir_largest_function(unit->module);
    if (size <= IR_LARGE_FUNCTION)
        return;
    FOR_EACH_FUNCTION (function, unit->module)
        cut_long_blocks(unit, function);
    if (size > HUGE_FUNCTION)
        unit->machine = LLVMCreateTargetMachine(
            LLVMGetTargetMachineTarget(unit->machine), LLVMGetTarget(unit->module), unit->cpu.name,
            unit->cpu.features, LLVMCodeGenLevelNone, LLVMRelocPIC, LLVMCodeModelDefault);
    else
        LLVMParseCommandLineOptions(ARRAY_LEN(options) - !unit->cpu.is_x86, options, NULL);
}

bool cpu_emit(struct unit *unit)
{
    spare_large_functions(unit);
    char *error;
    LLVMMemoryBufferRef code;
    if (LLVMTargetMachineEmitToMemoryBuffer(unit->machine, unit->module,
                                            unit->emit_assembly ? LLVMAssemblyFile : LLVMObjectFile,
                                            &error, &code))
        return unit_fail(unit, COMPILE_INTERNAL, NULL, "%s", error);
    unit->reply.code = (struct bytes){LLVMGetBufferStart(code), LLVMGetBufferSize(code)};
    return unit->emit_assembly ||
           (unit_checkpoint(unit, "object", NULL) &&
            (is_foreign(unit) ? foreign_link(unit) : link_shared_object(unit, code)));
}

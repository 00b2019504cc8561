#include "compiler/unit.h"

#include "common/clock.h"
#include "compiler/ir/ir.h"

#include <libgen.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void log_llvm_error(LLVMDiagnosticInfoRef diagnostic, void *unit)
{
    if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError)
        return;
    char *text = LLVMGetDiagInfoDescription(diagnostic);
    unit_fail(unit, COMPILE_ERROR, NULL, "%s", text);
    LLVMDisposeMessage(text);
}

void unit_init(struct unit *unit, const struct compile_request *request)
{
    *unit = (struct unit){
        .request = request,
        .language = request->language,
        .target = request->target,
        .facts = request->facts,
        .context = LLVMContextCreate(),
        .reply.log = "",
        .dump = getenv("ACCEL_DUMP"),
        .verify = getenv("ACCEL_VERIFY") != NULL,
        .time_stages = getenv("ACCEL_TIME_STAGES") != NULL,
        .stage_began = clock_now(),
    };
    if (unit->facts.kernel && !*unit->facts.kernel)
        unit->facts.kernel = NULL;
    unit->builder = LLVMCreateBuilderInContext(unit->context);
    LLVMContextSetDiagnosticHandler(unit->context, log_llvm_error, unit);

    char *program = realpath("/proc/self/exe", NULL);
    unit->data_directory = arena_format(&unit->arena, "%s", dirname(program));
    free(program);
}

bool unit_set_machine(struct unit *unit, const char *triple, const char *cpu, const char *features)
{
    LLVMTargetRef target;
    char *error;
    if (LLVMGetTargetFromTriple(triple, &target, &error))
        return unit_fail(unit, COMPILE_INTERNAL, NULL, "%s", error);
    unit->machine = LLVMCreateTargetMachine(target, triple, cpu, features, LLVMCodeGenLevelDefault,
                                            LLVMRelocPIC, LLVMCodeModelDefault);
    return true;
}

bool unit_read_bitcode(struct unit *unit, struct bytes bitcode)
{
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(bitcode.data, bitcode.size, "kernels", false);
    bool failed = LLVMParseBitcodeInContext2(unit->context, buffer, &unit->module);
    LLVMDisposeMemoryBuffer(buffer);
    return !failed || unit_fail(unit, COMPILE_INTERNAL, NULL, "the program's IR is unreadable");
}

bool unit_link_bitcode(struct unit *unit, const char *path)
{
    LLVMMemoryBufferRef buffer;
    LLVMModuleRef library;
    char *error;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &error))
        return unit_fail(unit, COMPILE_INTERNAL, NULL, "cannot read %s: %s", path, error);
    if (LLVMGetBitcodeModuleInContext2(unit->context, buffer, &library))
        return unit_fail(unit, COMPILE_INTERNAL, NULL, "%s is not usable bitcode", path);

    /* The linker takes a linkonce definition only if something refers to it. */
    FOR_EACH_FUNCTION (function, library)
        if (!LLVMIsDeclaration(function) && LLVMGetLinkage(function) == LLVMExternalLinkage)
            LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
    FOR_EACH_GLOBAL (global, library)
        if (!LLVMIsDeclaration(global) && LLVMGetLinkage(global) == LLVMExternalLinkage)
            LLVMSetLinkage(global, LLVMLinkOnceODRLinkage);
    LLVMSetTarget(library, LLVMGetTarget(unit->module));
    LLVMSetModuleDataLayout(library, unit_layout(unit));
    return !LLVMLinkModules2(unit->module, library) ||
           unit_fail(unit, COMPILE_INTERNAL, NULL, "cannot link %s", path);
}

bool unit_run_table(struct unit *unit, const struct pass *passes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!passes[i].run(unit) || !unit_checkpoint(unit, passes[i].name, NULL))
            return false;
    return true;
}

static bool list_has(const char *list, const char *name)
{
    while (list && *list) {
        size_t length = strcspn(list, ",");
        if (length == strlen(name) && strncmp(list, name, length) == 0)
            return true;
        list += length + (list[length] == ',');
    }
    return false;
}

static void dump(struct unit *unit, const char *stage, LLVMValueRef function, FILE *file)
{
    char *text =
        function ? LLVMPrintValueToString(function) : LLVMPrintModuleToString(unit->module);
    fprintf(file, "; after %s\n%s\n", stage, text);
    fflush(file);
    LLVMDisposeMessage(text);
}

bool unit_checkpoint(struct unit *unit, const char *stage, LLVMValueRef function)
{
    if (unit->time_stages)
        fprintf(stderr, "%9.2f ms  %s\n", (double)(clock_now() - unit->stage_began) / MILLISECOND,
                stage);
    /* Dump before verifying: broken IR is the IR that we most want to see. */
    if (unit->module && (list_has(unit->dump, stage) || list_has(unit->dump, "all")))
        dump(unit, stage, function, stderr);
    if (unit->module && list_has(unit->stop, stage)) {
        dump(unit, stage, function, stdout);
        _Exit(EXIT_SUCCESS);
    }
    if (unit->module && unit->verify) {
        char *problem = NULL;
        if (function ? LLVMVerifyFunction(function, LLVMPrintMessageAction)
                     : LLVMVerifyModule(unit->module, LLVMReturnStatusAction, &problem))
            unit_fail(unit, COMPILE_INTERNAL, NULL, "stage '%s' left invalid IR\n%s", stage,
                      problem ? problem : "");
        LLVMDisposeMessage(problem);
    }
    unit->stage_began = clock_now();
    return unit->reply.status == COMPILE_OK;
}

static const char *resolve_brackets(struct unit *unit, const char *passes)
{
    if (!strchr(passes, '['))
        return passes;
    bool is_large = ir_largest_function(unit->module) > IR_LARGE_FUNCTION;
    char *resolved = arena_allocate(&unit->arena, strlen(passes) + 1, 1);
    for (char *end = resolved; *passes; passes++) {
        if (*passes == '[' && is_large)
            passes = strchr(passes, ']');
        else if (*passes != '[' && *passes != ']')
            *end++ = *passes;
    }
    return resolved;
}

bool unit_run_passes(struct unit *unit, const char *passes)
{
    passes = resolve_brackets(unit, passes);
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(unit->module, passes, unit->machine, options);
    LLVMDisposePassBuilderOptions(options);
    return !error || unit_fail(unit, COMPILE_INTERNAL, NULL, "%s", LLVMGetErrorMessage(error));
}

/* LLVM 19's C API runs passes on modules only, but they skip a function marked optnone. */
bool unit_run_function_passes(struct unit *unit, LLVMValueRef function, const char *passes)
{
    struct string_list hidden = {0};
    FOR_EACH_FUNCTION (other, unit->module) {
        if (other == function || LLVMIsDeclaration(other))
            continue;
        ir_add_attribute(other, LLVMAttributeFunctionIndex, "optnone", 0);
        unit_push_string(unit, &hidden, arena_format(&unit->arena, "%s", ir_name(other)));
    }
    bool succeeded = unit_run_passes(unit, passes);
    for (size_t i = 0; i < hidden.count; i++) {
        LLVMValueRef other = LLVMGetNamedFunction(unit->module, hidden.items[i]);
        if (other)
            ir_remove_attribute(other, LLVMAttributeFunctionIndex, "optnone");
    }
    return succeeded;
}

void unit_log(struct unit *unit, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_format_list(&unit->arena, format, arguments);
    va_end(arguments);
    unit->reply.log = arena_format(&unit->arena, "%s%s", unit->reply.log, text);
}

bool unit_fail(struct unit *unit, enum compile_status status, LLVMValueRef at, const char *format,
               ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_format_list(&unit->arena, format, arguments);
    va_end(arguments);
    struct source_place place = unit_place(unit, at);
    if (place.line)
        unit_log(unit, "%s:%u: error: %s\n", place.file, place.line, text);
    else
        unit_log(unit, "error: %s\n", text);
    unit->reply.status = status;
    return false;
}

void kernel_note(struct unit *unit, struct kernel *kernel, LLVMValueRef at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_format_list(&unit->arena, format, arguments);
    va_end(arguments);
    struct source_place place = unit_place(unit, at);
    for (size_t i = 0; i < kernel->info.note_count; i++) {
        const struct source_note *note = &kernel->info.notes[i];
        if (note->line == place.line && !strcmp(note->text, text) &&
            !strcmp(note->file, place.file))
            return;
    }
    ARENA_PUSH(&unit->arena, kernel->info.notes, kernel->info.note_count,
               (struct source_note){place.file, place.line, text});
}

static const char *file_of(struct unit *unit, LLVMMetadataRef scope)
{
    LLVMMetadataRef file = LLVMDIScopeGetFile(scope);
    unsigned length = 0;
    const char *name = file ? LLVMDIFileGetFilename(file, &length) : "";
    return arena_copy(&unit->arena, name, length);
}

static bool is_own_header(const struct unit *unit, const char *file)
{
    size_t length = strlen(unit->data_directory);
    return (strncmp(file, unit->data_directory, length) == 0 && file[length] == '/') ||
           strncmp(file, CLANG_RESOURCE_DIRECTORY, strlen(CLANG_RESOURCE_DIRECTORY)) == 0;
}

struct source_place unit_place(struct unit *unit, LLVMValueRef at)
{
    if (at && LLVMIsAInstruction(at)) {
        for (LLVMMetadataRef location = LLVMInstructionGetDebugLoc(at); location;
             location = LLVMDILocationGetInlinedAt(location)) {
            struct source_place place = {file_of(unit, LLVMDILocationGetScope(location)),
                                         LLVMDILocationGetLine(location)};
            if (place.line && !is_own_header(unit, place.file))
                return place;
        }
        at = ir_function_of(at);
    }
    LLVMMetadataRef subprogram = at && LLVMIsAFunction(at) ? LLVMGetSubprogram(at) : NULL;
    if (!subprogram)
        return (struct source_place){"", 0};
    return (struct source_place){file_of(unit, subprogram), LLVMDISubprogramGetLine(subprogram)};
}

LLVMValueRef kernel_function(const struct unit *unit, const struct kernel *kernel)
{
    return LLVMGetNamedFunction(unit->module, kernel->info.symbol);
}

struct kernel *unit_kernel_of(struct unit *unit, LLVMValueRef function)
{
    const char *name = ir_name(function);
    for (size_t i = 0; i < unit->kernel_count; i++)
        if (strcmp(unit->kernels[i].info.symbol, name) == 0)
            return &unit->kernels[i];
    return NULL;
}

struct kernel_info *unit_kernel_infos(struct unit *unit)
{
    struct kernel_info *infos = ARENA_NEW(&unit->arena, struct kernel_info, unit->kernel_count);
    for (size_t i = 0; i < unit->kernel_count; i++)
        infos[i] = unit->kernels[i].info;
    return infos;
}

const char *unit_data_path(struct unit *unit, const char *name)
{
    return arena_format(&unit->arena, "%s/%s", unit->data_directory, name);
}

void unit_push_string(struct unit *unit, struct string_list *list, const char *string)
{
    ARENA_PUSH(&unit->arena, list->items, list->count, string);
}

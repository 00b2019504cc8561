/* Runs Clang on CUDA source: as it is, and if that fails, again without its host code. */
#include "compiler/cuda/cuda.h"

#include "compiler/builtins/builtins.h"
#include "compiler/cuda/host_code.h"
#include "compiler/tool.h"

#include <string.h>

/* What __CUDA_ARCH__ says on the cpu: the first with all the functions that the cpu has. */
enum { CPU_ARCHITECTURE = 80 };

/* Each cut can uncover more errors, since Clang reports only so many. */
enum { MAX_CUTS = 6 };

/* Unlike OpenCL C this goes through the driver, which knows where the standard headers are. */
static const char *const driver_arguments[] = {
    CLANG_PROGRAM,
    "--cuda-device-only",
    "-nocudainc",
    "-nocudalib",
    "--cuda-path=/nonexistent",
    "--cuda-feature=+ptx80",
    "--no-default-config",
    "-fuse-cuid=none",
    "-S",
    "-emit-llvm",
    "-o-",
    "-std=c++17",
    "-fno-math-errno",
    "-fomit-frame-pointer",
    "-fno-discard-value-names",
    "-fno-threadsafe-statics",
    /* A static variable may be used only by a template kernel that is made later. */
    "-fkeep-persistent-storage-variables",
    "-Wno-unknown-cuda-version",
    "-Wno-unused-command-line-argument",
    /* nvcc lets these pass. */
    "-Wno-c++11-narrowing",
    "-Wno-register",
    "-Wno-reserved-user-defined-literal",
    "-Wno-writable-strings",
    "-Wno-dynamic-exception-spec",
    "-Wno-increment-bool",
};

/* An error that mentions one of these may come of something that only the toolkit has. */
static const char *const toolkit_marks[] = {
    "only in the CUDA Toolkit",
    "cub/",
    "thrust",
    "cuda/std/",
    "'cuda/",
    "'cuda_",
    "'cooperative_groups",
    "'curand",
    "'nvcuda",
    "undeclared identifier '__",
};

static unsigned architecture(const struct unit *unit)
{
    static const unsigned known[] = {90, 89, 87, 86, 80, 75, 72, 70, 62, 61, 60, 53, 52};
    if (unit->target.kind == TARGET_CPU)
        return CPU_ARCHITECTURE;
    for (size_t i = 0; i < ARRAY_LEN(known); i++) {
        if (known[i] <= unit->target.sm)
            return known[i];
    }
    return 50;
}

enum step { COMPILE, PREPROCESS, COMPILE_PREPROCESSED };

static struct string_list make_command(struct unit *unit, struct string_list arguments,
                                       const char *source, enum step step)
{
    struct arena *arena = &unit->arena;
    struct string_list command = {0};
    for (size_t i = 0; i < ARRAY_LEN(driver_arguments); i++)
        unit_push_string(unit, &command, driver_arguments[i]);
    const char *headers = unit_data_path(unit, "device/cuda");
    const char *const chosen[] = {
        arena_format(arena, "--cuda-gpu-arch=sm_%u", architecture(unit)),
        arena_format(arena, "-I%s", headers),
        arena_format(arena, "-idirafter%s/absent", headers),
        step == COMPILE_PREPROCESSED ? NULL
                                     : arena_format(arena, "-include%s/accel_cuda.h", headers),
        unit->target.kind == TARGET_CPU ? "-D__ACCEL_CPU__" : NULL,
        unit->target.kind == TARGET_PTX && builtins_libdevice(unit) ? "-D__ACCEL_LIBDEVICE__"
                                                                    : NULL,
        unit->options.fast_math ? "-D__USE_FAST_MATH__" : NULL,
        "-xcuda",
        source,
    };
    for (size_t i = 0; i < ARRAY_LEN(chosen); i++) {
        if (chosen[i])
            unit_push_string(unit, &command, chosen[i]);
    }
    for (size_t i = 0; i < arguments.count; i++) {
        const char *argument = arguments.items[i];
        if (step == COMPILE_PREPROCESSED &&
            (!strcmp(argument, "-include") || !strcmp(argument, "-D"))) {
            i++; /* these have had their effect */
            continue;
        }
        /* The headers are C++17, and it takes what the earlier standards do. */
        if (!strncmp(argument, "-std=c++1", strlen("-std=c++1")))
            continue;
        unit_push_string(unit, &command, "-Xclang");
        unit_push_string(unit, &command,
                         step == PREPROCESS && !strcmp(argument, "-emit-llvm-bc") ? "-E"
                                                                                  : argument);
    }
    return command;
}

/* Each run starts the log afresh. */
static bool run(struct unit *unit, struct string_list arguments, const char *source, enum step step,
                struct bytes *output)
{
    unit->reply.log = "";
    unit->reply.status = COMPILE_OK;
    return tool_run(unit, make_command(unit, arguments, source, step), COMPILE_ERROR, output);
}

static size_t count_errors(const char *log)
{
    size_t count = 0;
    for (const char *at = log; (at = strstr(at, "error: ")); at++)
        count++;
    return count;
}

static const char *first_error(struct unit *unit, const char *log)
{
    const char *line = strstr(log, "error: ");
    while (line > log && line[-1] != '\n')
        line--;
    return arena_copy(&unit->arena, line, strcspn(line, "\n"));
}

static bool run_without_host_code(struct unit *unit, struct string_list arguments,
                                  const char *source, struct bytes *bitcode)
{
    const char *first_log = unit->reply.log, *log = first_log;
    struct bytes preprocessed;
    if (!run(unit, arguments, source, PREPROCESS, &preprocessed))
        return false;
    char *text =
        escape_registers(unit, arena_copy(&unit->arena, preprocessed.data, preprocessed.size));
    for (unsigned cuts = 0; cuts < MAX_CUTS && (cut_host_code(unit, text, log) || !cuts); cuts++) {
        struct memory_file cut = memory_file_create(unit, (struct bytes){text, strlen(text)});
        if (run(unit, arguments, cut.path, COMPILE_PREPROCESSED, bitcode)) {
            /* Any warnings now are about the holes. */
            unit->reply.log = "";
            unit_log(unit, "note: built without checking the host code, after this:\n  %s\n",
                     first_error(unit, first_log));
            return true;
        }
        if (unit->reply.status != COMPILE_ERROR)
            return false;
        log = unit->reply.log;
    }
    /* The first log quotes the source as it was written, but may be full of host code. */
    unit->reply.log = count_errors(log) < count_errors(first_log) ? log : first_log;
    unit->reply.status = COMPILE_ERROR;
    return false;
}

static bool may_need_toolkit(const char *log)
{
    for (const char *error = log; (error = strstr(error, "error: ")); error++) {
        const char *line = error;
        while (line > log && line[-1] != '\n')
            line--;
        size_t length = strcspn(line, "\n");
        for (size_t i = 0; i < ARRAY_LEN(toolkit_marks); i++) {
            if (memmem(line, length, toolkit_marks[i], strlen(toolkit_marks[i])))
                return true;
        }
    }
    return false;
}

bool cuda_run_clang(struct unit *unit, struct string_list arguments, const char *source,
                    struct bytes *bitcode)
{
    if (run(unit, arguments, source, COMPILE, bitcode))
        return true;
    if (unit->reply.status == COMPILE_ERROR && count_errors(unit->reply.log) &&
        run_without_host_code(unit, arguments, source, bitcode))
        return true;
    if (unit->reply.status != COMPILE_ERROR)
        return false;
    if (unit->target.kind == TARGET_PTX && may_need_toolkit(unit->reply.log))
        unit->reply.status = COMPILE_NEEDS_NVRTC;
    else if (strstr(unit->reply.log, toolkit_marks[0]))
        unit->reply.status = COMPILE_UNSUPPORTED;
    return false;
}

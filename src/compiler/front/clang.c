#include "compiler/front/front.h"

#include "compiler/cuda/cuda.h"
#include "compiler/tool.h"

#include <libgen.h>
#include <string.h>

static const char *const common_arguments[] = {
    "-triple=nvptx64-nvidia-cuda",
    "-resource-dir",
    CLANG_RESOURCE_DIRECTORY,
    "-emit-llvm-bc",
    "-o",
    "-",
    /* IR that is meant for optimizing, but that no pass has seen. */
    "-O2",
    "-disable-llvm-passes",
    /* Signatures are read from the debug types. Paths stay as they were written. */
    "-debug-info-kind=constructor",
    "-dwarf-version=4",
    "-fdebug-compilation-dir=.",
    /* Kernels pun types, and leave out returns, in ways that GPU compilers forgive. */
    "-relaxed-aliasing",
    "-fno-strict-return",
    "-ferror-limit",
    "20",
};

static const char *const opencl_arguments[] = {
    CLANG_PROGRAM,
    "-cc1",
    "-xcl",
    "-cl-std=CL1.2",
    "-finclude-default-header",
    "-fdeclare-opencl-builtins",
    "-internal-isystem",
    (CLANG_RESOURCE_DIRECTORY "/include"),
    ("-cl-ext=-all,+cl_khr_fp64,+cl_khr_byte_addressable_store,"
     "+cl_khr_global_int32_base_atomics,+cl_khr_global_int32_extended_atomics,"
     "+cl_khr_local_int32_base_atomics,+cl_khr_local_int32_extended_atomics,"
     "+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics"),
    "-D__OPENCL_VERSION__=120",
    /* Source that is shared with CUDA tests these. */
    "-U__CUDA_ARCH__",
    "-U__NVPTX__",
    "-U__PTX__",
};

static void push_all(struct unit *unit, struct string_list *list, const char *const *items,
                     size_t count)
{
    for (size_t i = 0; i < count; i++)
        unit_push_string(unit, list, items[i]);
}

static const char *source_name(const struct unit *unit)
{
    const char *name = unit->request->name;
    return name && *name ? name : "<source>";
}

/* The source under its own name: a #line directive, then the text without a byte-order mark. */
static struct bytes named_source(struct unit *unit, const char *suffix)
{
    static const char mark[] = "\xef\xbb\xbf";
    struct bytes source = unit->request->source;
    if (source.size >= strlen(mark) && memcmp(source.data, mark, strlen(mark)) == 0)
        source =
            (struct bytes){(const char *)source.data + strlen(mark), source.size - strlen(mark)};

    const char *name = source_name(unit);
    char *text =
        arena_allocate(&unit->arena, 4 * strlen(name) + source.size + strlen(suffix) + 32, 1);
    char *end = stpcpy(text, "#line 1 \"");
    for (const unsigned char *c = (const unsigned char *)name; *c; c++) {
        bool plain = *c >= ' ' && !strchr("\"\\?", *c);
        end = stpcpy(end, plain      ? (char[]){(char)*c, 0}
                          : *c < ' ' ? " "
                                     : (char[]){'\\', (char)*c, 0});
    }
    end = stpcpy(end, "\"\n");
    if (source.size)
        end = mempcpy(end, source.data, source.size);
    end = stpcpy(end, suffix);
    return (struct bytes){text, (size_t)(end - text)};
}

/* OpenCL, like C, contracts within an expression; CUDA does across statements too. */
static const char *contraction_argument(const struct unit *unit)
{
    if (unit->options.no_contraction)
        return "-ffp-contract=off";
    return unit->language == LANGUAGE_CUDA || unit->options.fast_math
               ? "-ffp-contract=fast-honor-pragmas"
               : "-ffp-contract=on";
}

static bool is_utf16(struct bytes source)
{
    return source.size >= 2 &&
           (memcmp(source.data, "\xff\xfe", 2) == 0 || memcmp(source.data, "\xfe\xff", 2) == 0);
}

bool front_run_clang(struct unit *unit)
{
    struct arena *arena = &unit->arena;
    if (is_utf16(unit->request->source))
        return unit_fail(unit, COMPILE_ERROR, NULL, "%s is UTF-16 text: save it as UTF-8",
                         source_name(unit));
    bool is_cuda = unit->language == LANGUAGE_CUDA;
    const char *suffix = is_cuda ? cuda_instantiations(unit) : "";
    if (!suffix)
        return false;

    struct string_list command = {0};
    if (!is_cuda)
        push_all(unit, &command, opencl_arguments, ARRAY_LEN(opencl_arguments));
    push_all(unit, &command, common_arguments, ARRAY_LEN(common_arguments));
    unit_push_string(unit, &command, contraction_argument(unit));
    push_all(unit, &command, unit->options.clang.items, unit->options.clang.count);

    const char *directory = dirname(arena_format(arena, "%s", source_name(unit)));
    unit_push_string(unit, &command, arena_format(arena, "-iquote%s", directory));
    for (size_t i = 0; i < unit->options.include_paths.count; i++)
        unit_push_string(unit, &command,
                         arena_format(arena, "-I%s", unit->options.include_paths.items[i]));
    struct memory_file headers = memory_file_create(unit, (struct bytes){0});
    struct memory_file source = memory_file_create(unit, named_source(unit, suffix));
    push_all(unit, &command, (const char *[]){"-header-include-file", headers.path}, 2);
    if (!is_cuda)
        unit_push_string(unit, &command, source.path);

    struct timespec began;
    clock_gettime(CLOCK_REALTIME, &began);
    struct bytes bitcode;
    if (is_cuda ? !cuda_run_clang(unit, command, source.path, &bitcode)
                : !tool_run(unit, command, COMPILE_ERROR, &bitcode))
        return false;
    front_list_includes(unit, memory_file_read(unit, headers).data, directory, began);
    return unit_read_bitcode(unit, bitcode);
}

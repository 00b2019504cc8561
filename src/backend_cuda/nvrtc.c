#include "nvrtc.h"

#include "common/toolkit.h"

#include <ctype.h>
#include <dlfcn.h>
#include <string.h>

typedef struct nvrtc_program *nvrtcProgram;
typedef int size_getter(nvrtcProgram, size_t *);
typedef int data_getter(nvrtcProgram, char *);

#define NVRTC_FUNCTIONS(X)                                                                         \
    X(nvrtcCreateProgram, nvrtcProgram *, const char *, const char *, int, const char *const *,    \
      const char *const *)                                                                         \
    X(nvrtcDestroyProgram, nvrtcProgram *)                                                         \
    X(nvrtcAddNameExpression, nvrtcProgram, const char *)                                          \
    X(nvrtcCompileProgram, nvrtcProgram, int, char *const *)                                       \
    X(nvrtcGetLoweredName, nvrtcProgram, const char *, const char **)                              \
    X(nvrtcGetProgramLogSize, nvrtcProgram, size_t *)                                              \
    X(nvrtcGetProgramLog, nvrtcProgram, char *)                                                    \
    X(nvrtcGetPTXSize, nvrtcProgram, size_t *)                                                     \
    X(nvrtcGetPTX, nvrtcProgram, char *)                                                           \
    X(nvrtcGetCUBINSize, nvrtcProgram, size_t *)                                                   \
    X(nvrtcGetCUBIN, nvrtcProgram, char *)

#define NVRTC_POINTER(name, ...) int (*name)(__VA_ARGS__);
static struct {
    NVRTC_FUNCTIONS(NVRTC_POINTER)
    bool loaded;
} nvrtc;

/* NVRTC has the device side of these built in, but no file of the name. */
static const char *const header_names[] = {
    "stdint.h", "cstdint",  "stdio.h", "cstdio",   "stdlib.h", "cstdlib",       "math.h",
    "cmath",    "assert.h", "cassert", "stddef.h", "cuda.h",   "cuda_runtime.h"};
static const char *const header_texts[ARRAY_LEN(header_names)] = {"#include <cuda/std/cstdint>",
                                                                  "#include <cuda/std/cstdint>",
                                                                  "",
                                                                  "",
                                                                  "",
                                                                  "",
                                                                  "",
                                                                  "",
                                                                  "",
                                                                  "",
                                                                  "",
                                                                  "",
                                                                  ""};

static void nvrtc_load(void)
{
    /* Its cubins load on a driver of the same or a later major version. */
    void *library = NULL;
    for (int major = driver.version / 1000; major >= 12 && !library; major--) {
        char name[48], path[PATH_MAX];
        snprintf(name, sizeof name, "lib64/libnvrtc.so.%d", major);
        library = dlopen(toolkit_find(name, path) ? path : name + strlen("lib64/"),
                         RTLD_NOW | RTLD_LOCAL);
    }
    nvrtc.loaded = library;
#define FIND(name, ...)                                                                            \
    nvrtc.loaded = nvrtc.loaded && (*(void **)&nvrtc.name = dlsym(library, #name));
    NVRTC_FUNCTIONS(FIND)
}

/* Writes each word with a NUL after it. Quotes keep blanks within a word. */
static void write_words(FILE *out, const char *text)
{
    char quote = 0;
    for (const char *at = text; *at; at++) {
        if (*at == '\\' && at[1])
            fputc(*++at, out);
        else if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = quote ? 0 : *at;
        else
            fputc(!quote && isspace((unsigned char)*at) ? 0 : *at, out);
    }
    fputc(0, out);
}

static void write_options(FILE *out, const struct device *device,
                          const accel_backend_source *source)
{
    fprintf(out, "-arch=%s%c", device->hardware->architecture, 0);
    if (!strstr(source->options, "-std"))
        write_words(out, "-std=c++17");
    for (const char *const *path = source->include_paths; *path; path++)
        fprintf(out, "-I%s%c", *path, 0);
    write_words(out, source->options);
    char path[PATH_MAX];
    if (toolkit_find("include", path))
        fprintf(out, "-I%s%c-I%s/cccl%c", path, 0, path, 0);
}

/* NVRTC's result, or -1 if memory ran out. */
static int run_compiler(nvrtcProgram program, const struct device *device,
                        const accel_backend_source *source)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return -1;
    write_options(out, device, source);
    char **words = fclose(out) == 0 ? malloc(size * sizeof *words) : NULL;
    int count = 0;
    for (char *word = text; words && word < text + size; word += strlen(word) + 1) {
        /* NVRTC always optimizes, and takes a level for an unknown option. */
        if (*word && strncmp(word, "-O", 2) != 0)
            words[count++] = word;
    }
    int result = words ? nvrtc.nvrtcCompileProgram(program, count, words) : -1;
    free(words);
    free(text);
    return result;
}

/* The caller frees it. */
static char *fetch(nvrtcProgram program, size_getter *get_size, data_getter *get, size_t *size)
{
    *size = 0;
    get_size(program, size);
    char *data = calloc(*size + 1, 1);
    if (data)
        get(program, data);
    return data;
}

static void keep(struct section_writer *writer, uint64_t tag, nvrtcProgram program,
                 size_getter *get_size, data_getter *get)
{
    size_t size;
    char *data = fetch(program, get_size, get, &size);
    if (data)
        section_write(writer, tag, data, size);
    writer->failed |= !data;
    free(data);
}

accel_status nvrtc_compile(const struct device *device, const accel_backend_source *source,
                           const char *wanted, struct section_writer *writer)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, nvrtc_load);
    if (!nvrtc.loaded)
        return host->fail(ACCEL_ERROR_UNSUPPORTED,
                          "%s needs NVRTC, and libnvrtc.so.%d is not found: install the CUDA "
                          "Toolkit, or set CUDA_PATH",
                          source->name, driver.version / 1000);
    nvrtcProgram program;
    if (nvrtc.nvrtcCreateProgram(&program, source->text, source->name, ARRAY_LEN(header_names),
                                 header_texts, header_names))
        return cuda_out_of_memory();
    if (wanted)
        nvrtc.nvrtcAddNameExpression(program, wanted);

    accel_status status = ACCEL_OK;
    int result = run_compiler(program, device, source);
    if (result == 0) {
        keep(writer, SECTION_IMAGE, program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN);
        keep(writer, SECTION_NVRTC_PTX, program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX);
        keep(writer, SECTION_LOG, program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog);
        const char *symbol;
        if (wanted && nvrtc.nvrtcGetLoweredName(program, wanted, &symbol) == 0)
            section_write(writer, SECTION_SYMBOL, symbol, strlen(symbol));
    } else if (result > 0) {
        size_t size;
        char *log = fetch(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog, &size);
        status = host->fail(ACCEL_ERROR_BUILD, "%s", log && *log ? log : "NVRTC failed");
        free(log);
    }
    nvrtc.nvrtcDestroyProgram(&program);
    return result < 0 || writer->failed ? cuda_out_of_memory() : status;
}

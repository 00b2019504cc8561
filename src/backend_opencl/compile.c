/* Runs the driver's compiler. */
#include "program.h"

#include <stdlib.h>
#include <string.h>

static bool take(const char **at, const char *prefix)
{
    bool found = strncmp(*at, prefix, strlen(prefix)) == 0;
    *at += found ? strlen(prefix) : 0;
    return found;
}

/* NVIDIA's compiler ignores #line in its messages, and warns about every kernel. */
static void write_log(FILE *out, const char *log, const char *name)
{
    for (const char *at = log + strspn(log, " \r\n"); *at;) {
        const char *end = strchrnul(at, '\n');
        end += *end != '\0';
        if (take(&at, "<kernel>:"))
            fprintf(out, "%s:%ld", name, strtol(at, (char **)&at, 10) - 1);
        if (at < end && *at != '\n' && !take(&at, "(): Warning: Function "))
            fwrite(at, 1, (size_t)(end - at), out);
        at = end;
    }
}

char *build_log(const struct build *build, cl_program program)
{
    size_t size = 0;
    clGetProgramBuildInfo(program, build->device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *raw = calloc(size + 1, 1), *log = NULL;
    if (!raw)
        return NULL;
    clGetProgramBuildInfo(program, build->device->id, CL_PROGRAM_BUILD_LOG, size, raw, NULL);
    FILE *out = open_memstream(&log, &size);
    if (out) {
        write_log(out, raw, build->source->name);
        fclose(out);
    }
    free(raw);
    return log;
}

/* The driver is given only text, so this is what makes its messages name the user's file. */
static void write_line_directive(FILE *out, const char *name)
{
    fputs("#line 1 \"", out);
    for (const unsigned char *at = (const unsigned char *)name; *at; at++)
        fprintf(out, *at >= ' ' && !strchr("\"\\?", *at) ? "%c" : "\\%03o", *at);
    fputs("\"\n", out);
}

/* NVIDIA's compiler fails when it is asked for the parameters of a kernel that has none, so such a
 * kernel is given one, unless something may call it. */
static void write_source(FILE *out, const char *text)
{
    const char *written = text;
    struct lexer lexer = {.next = text};
    for (struct token token; (token = lexer_next(&lexer)).length;) {
        struct lexer ahead = lexer;
        if (!token_starts_kernel(token) || token.in_directive ||
            !token_is(lexer_next(&ahead), "void"))
            continue;
        struct token name = lexer_next(&ahead), open = lexer_next(&ahead),
                     last = lexer_next(&ahead);
        struct token close = token_is(last, "void") ? lexer_next(&ahead) : last;
        if (token_is(open, "(") && token_is(close, ")") && lexer_count(text, name) == 1) {
            fwrite(written, 1, (size_t)(last.text - written), out);
            fputs("int " FILLER_PARAMETER, out);
            written = last.text + (last.text == close.text ? 0 : last.length);
        }
    }
    fputs(written, out);
}

static accel_status build_failure(const struct build *build, cl_program program, cl_int code)
{
    char *log = build_log(build, program);
    accel_status status;
    if (code == CL_INVALID_BUILD_OPTIONS)
        status = host->fail(ACCEL_ERROR_BUILD, "the OpenCL driver refuses the options '%s'\n%s",
                            build->source->options, log ? log : "");
    else if (log && *log)
        status = host->fail(ACCEL_ERROR_BUILD, "%s", log);
    else
        status = opencl_check(code, "build the program");
    free(log);
    return status;
}

static cl_program create_program(const struct build *build, const char *suffix, cl_int *code)
{
    char *text = NULL;
    size_t size;
    cl_program program = NULL;
    *code = CL_OUT_OF_HOST_MEMORY;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    write_line_directive(out, build->source->name);
    write_source(out, build->source->text);
    fputs(suffix, out);
    if (fclose(out) == 0)
        program =
            clCreateProgramWithSource(build->device->context, 1, (const char **)&text, NULL, code);
    free(text);
    return program;
}

accel_status build_compile(const struct build *build, const char *suffix, cl_program *out)
{
    cl_int code;
    cl_program program = create_program(build, suffix, &code);
    if (code != CL_SUCCESS)
        return opencl_check(code, "create the program");

    code = clBuildProgram(program, 1, &build->device->id, build->options, NULL, NULL);
    if (code != CL_SUCCESS) {
        accel_status status = build_failure(build, program, code);
        clReleaseProgram(program);
        return status;
    }
    *out = program;
    return ACCEL_OK;
}

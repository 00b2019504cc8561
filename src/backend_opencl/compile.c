/* Runs the driver's compiler. */
#include "program.h"

#include <stdlib.h>
#include <string.h>

char *program_build_log(const struct device *device, cl_program program)
{
    size_t size = 0;
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (!log)
        return NULL;
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    if (!log[strspn(log, " \r\n")])
        *log = '\0';
    return log;
}

/* The driver is given only text, so this is what makes its messages name the user's file. */
static void write_line_directive(char *text, size_t size, const char *name)
{
    size_t used = (size_t)snprintf(text, size, "#line 1 \"");
    for (const unsigned char *at = (const unsigned char *)name; *at && used + 8 < size; at++) {
        bool plain = *at >= ' ' && !strchr("\"\\?", *at);
        used += (size_t)snprintf(text + used, size - used, plain ? "%c" : "\\%03o", *at);
    }
    snprintf(text + used, size - used, "\"\n");
}

static accel_status build_failure(const struct build *build, cl_program program, cl_int code)
{
    char *log = program_build_log(build->device, program);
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

accel_status build_compile(const struct build *build, const char *suffix, cl_program *out)
{
    char line[4200];
    write_line_directive(line, sizeof line, build->source->name);
    const char *parts[] = {line, build->source->text, suffix};
    cl_int code;
    cl_program program = clCreateProgramWithSource(build->device->context, 3, parts, NULL, &code);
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

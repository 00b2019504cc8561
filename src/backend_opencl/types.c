/* A driver gives only the name of a parameter's type. What a typedef or a struct stands for is
 * found by a kernel added to the source, which stores the compiler's answers. */
#include "program.h"

#include "common/util.h"

#include <stdlib.h>
#include <string.h>

static const struct scalar {
    const char *name;
    accel_type type;
    uint32_t size;
} scalars[] = {
    {"char", ACCEL_TYPE_I8, 1},    {"uchar", ACCEL_TYPE_U8, 1},  {"short", ACCEL_TYPE_I16, 2},
    {"ushort", ACCEL_TYPE_U16, 2}, {"int", ACCEL_TYPE_I32, 4},   {"uint", ACCEL_TYPE_U32, 4},
    {"long", ACCEL_TYPE_I64, 8},   {"ulong", ACCEL_TYPE_U64, 8}, {"float", ACCEL_TYPE_F32, 4},
    {"double", ACCEL_TYPE_F64, 8}, {"half", ACCEL_TYPE_F16, 2},
};
static const uint32_t widths[] = {1, 2, 3, 4, 8, 16};
enum { BUILT_IN_COUNT = ARRAY_LEN(scalars) * ARRAY_LEN(widths), NAME_BYTES = 24 };

/* Built-in types are numbered by scalar, then by width. */
static struct named_type built_in(size_t number, char name[NAME_BYTES])
{
    const struct scalar *scalar = &scalars[number / ARRAY_LEN(widths)];
    uint32_t lanes = widths[number % ARRAY_LEN(widths)];
    snprintf(name, NAME_BYTES, "%s%.0u", scalar->name, lanes > 1 ? lanes : 0);
    return (struct named_type){
        .type = scalar->type, .lanes = lanes, .size = scalar->size * (lanes == 3 ? 4 : lanes)};
}

static void set_built_in(struct named_type *type, size_t number)
{
    char name[NAME_BYTES];
    struct named_type known = built_in(number, name);
    type->type = known.type;
    type->lanes = known.lanes;
    type->size = known.size;
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* False if only the compiler can tell. */
static bool resolve_by_name(struct named_type *type)
{
    for (size_t number = 0; number < BUILT_IN_COUNT; number++) {
        char name[NAME_BYTES];
        built_in(number, name);
        if (strcmp(name, type->name) == 0) {
            set_built_in(type, number);
            return true;
        }
    }
    if (type->by_value)
        return strcmp(type->name, "sampler_t") == 0;
    return strcmp(type->name, "void") == 0 || strpbrk(type->name, "*([") ||
           starts_with(type->name, "struct ") || starts_with(type->name, "union ");
}

static void write_question(FILE *out, const struct device *device, const struct named_type *type,
                           size_t index)
{
    if (type->by_value)
        fprintf(out, "accel_answers[%zu] = sizeof(%s);\n", 2 * index, type->name);
    fprintf(out, "#ifdef __clang__\naccel_answers[%zu] =", 2 * index + 1);
    for (size_t number = 0; number < BUILT_IN_COUNT; number++) {
        char name[NAME_BYTES];
        struct named_type known = built_in(number, name);
        bool missing =
            (known.type == ACCEL_TYPE_F16 && known.lanes > 1) ||
            (known.type == ACCEL_TYPE_F64 && !(device->info->features & ACCEL_FEATURE_DOUBLE));
        if (!missing)
            fprintf(out, " __builtin_types_compatible_p(%s, %s) ? %zu :", type->name, name,
                    number + 1);
    }
    fputs(" 0;\n#endif\n", out);
}

/* `answers` has two numbers for each type: its size, and its built-in number plus one. */
static cl_int run_probe(const struct device *device, cl_program program, cl_uint *answers,
                        size_t size)
{
    cl_int code;
    cl_kernel kernel = clCreateKernel(program, "accel_probe", &code);
    if (code != CL_SUCCESS)
        return code;
    cl_mem buffer = clCreateBuffer(device->context, CL_MEM_COPY_HOST_PTR, size, answers, &code);
    if (code == CL_SUCCESS) {
        const size_t one = 1;
        clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
        code = clEnqueueNDRangeKernel(device->queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL);
        if (code == CL_SUCCESS)
            code = clEnqueueReadBuffer(device->queue, buffer, CL_TRUE, 0, size, answers, 0, NULL,
                                       NULL);
        clReleaseMemObject(buffer);
    }
    clReleaseKernel(kernel);
    return code;
}

static accel_status ask_compiler(const struct build *build, const char *probe,
                                 struct named_type *types, size_t count)
{
    cl_program program;
    accel_status status = build_compile(build, probe, &program);
    if (status != ACCEL_OK)
        return status;
    cl_uint(*answers)[2] = calloc(count, sizeof *answers);
    status =
        answers ? opencl_check(run_probe(build->device, program, *answers, count * sizeof *answers),
                               "find the types of the kernels' parameters")
                : opencl_out_of_memory();
    for (size_t i = 0; i < count && status == ACCEL_OK; i++) {
        if (answers[i][1] && answers[i][1] <= BUILT_IN_COUNT)
            set_built_in(&types[i], answers[i][1] - 1);
        else if (answers[i][0])
            types[i].size = answers[i][0];
    }
    free(answers);
    clReleaseProgram(program);
    return status;
}

accel_status types_resolve(const struct build *build, struct named_type *types, size_t count)
{
    char *probe = NULL;
    size_t size;
    FILE *out = open_memstream(&probe, &size);
    if (!out)
        return opencl_out_of_memory();
    fputs("\n\n#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n"
          "__kernel void accel_probe(__global unsigned *accel_answers) {\n",
          out);
    bool wanted = false;
    for (size_t i = 0; i < count; i++) {
        if (!resolve_by_name(&types[i])) {
            write_question(out, build->device, &types[i], i);
            wanted = true;
        }
    }
    fputs("}\n", out);
    accel_status status = fclose(out) != 0 ? opencl_out_of_memory()
                          : wanted         ? ask_compiler(build, probe, types, count)
                                           : ACCEL_OK;
    free(probe);
    return status;
}

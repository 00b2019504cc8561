/* Asks the driver for the kernels of a program and their parameters. */
#include "program.h"

#include <stdlib.h>
#include <string.h>

enum { NAME_BYTES = 1024 };

struct argument {
    char name[NAME_BYTES], type_name[NAME_BYTES];
    cl_kernel_arg_address_qualifier space;
    cl_kernel_arg_access_qualifier access;
    cl_kernel_arg_type_qualifier qualifiers;
};

struct survey {
    cl_uint kernel_count;
    cl_kernel *kernels;
    char **names;
    bool *observes;
    struct named_type *types; /* each one once */
    size_t type_count;
};

static cl_uint argument_count(cl_kernel kernel)
{
    cl_uint count = 0;
    clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    return count;
}

static cl_int argument_read(cl_kernel kernel, cl_uint index, struct argument *argument)
{
    const struct {
        cl_kernel_arg_info property;
        void *value;
        size_t size;
    } queries[] = {
        {CL_KERNEL_ARG_NAME, argument->name, NAME_BYTES},
        {CL_KERNEL_ARG_TYPE_NAME, argument->type_name, NAME_BYTES},
        {CL_KERNEL_ARG_ADDRESS_QUALIFIER, &argument->space, sizeof argument->space},
        {CL_KERNEL_ARG_ACCESS_QUALIFIER, &argument->access, sizeof argument->access},
        {CL_KERNEL_ARG_TYPE_QUALIFIER, &argument->qualifiers, sizeof argument->qualifiers},
    };
    cl_int code = CL_SUCCESS;
    for (size_t i = 0; i < sizeof queries / sizeof *queries && code == CL_SUCCESS; i++)
        code = clGetKernelArgInfo(kernel, index, queries[i].property, queries[i].size,
                                  queries[i].value, NULL);
    return code;
}

/* The record of the argument's type or pointee, added if new. NULL if memory ran out. */
static struct named_type *type_of(struct survey *survey, const struct argument *argument)
{
    bool is_image = argument->access != CL_KERNEL_ARG_ACCESS_NONE;
    bool by_value = argument->space == CL_KERNEL_ARG_ADDRESS_PRIVATE && !is_image;
    const char *name = is_image ? "void" : argument->type_name;
    size_t length = strlen(name);
    length -= length && name[length - 1] == '*';
    while (length && name[length - 1] == ' ')
        length--;

    for (struct named_type *type = survey->types; type < survey->types + survey->type_count;
         type++) {
        if (type->by_value == by_value && token_is((struct token){name, length, false}, type->name))
            return type;
    }
    struct named_type *type = &survey->types[survey->type_count];
    *type = (struct named_type){.name = strndup(name, length), .by_value = by_value};
    survey->type_count += type->name != NULL;
    return type->name ? type : NULL;
}

static struct stored_parameter parameter_of(const struct argument *argument,
                                            const struct named_type *type)
{
    struct stored_parameter parameter = {.type = type->type, .lanes = type->lanes, .size = 8};
    if (argument->access != CL_KERNEL_ARG_ACCESS_NONE) {
        parameter.size = 0;
    } else if (type->by_value) {
        parameter.kind = type->lanes == 1 ? ACCEL_PARAMETER_NUMBER : ACCEL_PARAMETER_BYTES;
        parameter.size = type->size;
    } else if (argument->space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
        parameter.kind = ACCEL_PARAMETER_LOCAL;
    } else {
        parameter.kind = ACCEL_PARAMETER_BUFFER;
        parameter.written = argument->space != CL_KERNEL_ARG_ADDRESS_CONSTANT &&
                            !(argument->qualifiers & CL_KERNEL_ARG_TYPE_CONST);
    }
    return parameter;
}

/* With no writer, only gathers the types. */
static cl_int visit_parameters(struct survey *survey, cl_kernel kernel,
                               struct section_writer *writer)
{
    for (cl_uint i = 0, count = argument_count(kernel); i < count; i++) {
        struct argument argument;
        cl_int code = argument_read(kernel, i, &argument);
        if (code != CL_SUCCESS)
            return code;
        const struct named_type *type = type_of(survey, &argument);
        if (!type)
            return CL_OUT_OF_HOST_MEMORY;
        if (!writer || strcmp(argument.name, FILLER_PARAMETER) == 0)
            continue;
        struct stored_parameter parameter = parameter_of(&argument, type);
        section_write(writer, SECTION_PARAMETER, &parameter, sizeof parameter);
        const char *name = source_name(argument.name);
        section_write(writer, SECTION_PARAMETER_NAME, name, strlen(name));
        section_write(writer, SECTION_PARAMETER_TYPE, argument.type_name,
                      strlen(argument.type_name));
    }
    return CL_SUCCESS;
}

static cl_int survey_begin(struct survey *survey, cl_program program)
{
    cl_uint count = 0;
    cl_int code = clCreateKernelsInProgram(program, 0, NULL, &count);
    if (code != CL_SUCCESS || count == 0)
        return code;
    survey->kernels = calloc(count, sizeof *survey->kernels);
    survey->names = calloc(count, sizeof *survey->names);
    survey->observes = calloc(count, sizeof *survey->observes);
    if (!survey->kernels || !survey->names || !survey->observes)
        return CL_OUT_OF_HOST_MEMORY;
    code = clCreateKernelsInProgram(program, count, survey->kernels, NULL);
    if (code != CL_SUCCESS)
        return code;
    survey->kernel_count = count;

    size_t most_types = 1;
    for (cl_uint i = 0; i < count; i++)
        most_types += argument_count(survey->kernels[i]);
    if (!(survey->types = calloc(most_types, sizeof *survey->types)))
        return CL_OUT_OF_HOST_MEMORY;
    for (cl_uint i = 0; i < count && code == CL_SUCCESS; i++) {
        char name[NAME_BYTES] = "";
        code =
            clGetKernelInfo(survey->kernels[i], CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
        if (!(survey->names[i] = strdup(name)))
            code = CL_OUT_OF_HOST_MEMORY;
        if (code == CL_SUCCESS)
            code = visit_parameters(survey, survey->kernels[i], NULL);
    }
    return code;
}

static void survey_end(struct survey *survey)
{
    for (cl_uint i = 0; i < survey->kernel_count; i++) {
        clReleaseKernel(survey->kernels[i]);
        free(survey->names[i]);
    }
    for (size_t i = 0; i < survey->type_count; i++)
        free(survey->types[i].name);
    free(survey->kernels);
    free(survey->names);
    free(survey->observes);
    free(survey->types);
}

accel_status signatures_write(const struct build *build, cl_program program,
                              struct section_writer *writer)
{
    static const char action[] = "list the program's kernels";
    struct survey survey = {0};
    accel_status status = opencl_check(survey_begin(&survey, program), action);
    if (status == ACCEL_OK && survey.kernel_count) {
        closure_find_observers(&build->closure, (const char *const *)survey.names,
                               survey.kernel_count, survey.observes);
        status = types_resolve(build, survey.types, survey.type_count);
    }
    for (cl_uint i = 0; i < survey.kernel_count && status == ACCEL_OK; i++) {
        section_write(writer, SECTION_KERNEL, survey.names[i], strlen(survey.names[i]));
        if (survey.observes[i])
            section_write(writer, SECTION_OBSERVES, "", 0);
        status = opencl_check(visit_parameters(&survey, survey.kernels[i], writer), action);
    }
    survey_end(&survey);
    return status;
}

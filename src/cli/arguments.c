#include "cli/arguments.h"

#include "cli/cli.h"
#include "cli/npy.h"
#include "cli/sizes.h"
#include "common/arithmetic.h"
#include "common/number.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static struct array array_create(accel_type type, struct shape shape, const char *name)
{
    struct array array = {type, shape, 0, NULL};
    size_t bytes;
    if (!shape_product(&shape, accel_type_size(type), &bytes) ||
        !(array.data = calloc(bytes + 1, 1)))
        cli_fail("'%s' is too large for this machine's memory", name);
    array.count = bytes / accel_type_size(type);
    return array;
}

/* A parameter that is no number, such as a struct, takes the file's bytes. */
static struct array read_file(const char *path, const accel_parameter_info *parameter)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        cli_fail(
            "cannot read '%s' for '%s': %s\nA buffer is a .npy file, zeros, range, random or null.",
            path, parameter->name, strerror(errno));
    struct array stored;
    struct npy_error error;
    if (!npy_read(file, &stored, &error))
        cli_fail("%s %s", path, error.text);
    fclose(file);
    if (!parameter->type || parameter->type == stored.type)
        return stored;
    struct array array = array_create(parameter->type, stored.shape, parameter->name);
    size_t at = array_convert(&stored, &array);
    if (at < stored.count)
        cli_fail("%s holds %s, but '%s' is %s, and element %zu (%.*Lg) would change: convert it "
                 "with astype('%s')",
                 path, npy_type_name(stored.type), parameter->name, parameter->type_name, at,
                 number_type_digits(stored.type),
                 number_read(stored.type, stored.data + at * accel_type_size(stored.type)),
                 npy_type_name(parameter->type));
    free(stored.data);
    return array;
}

/* A vector of three has room for four. */
static size_t stored_lanes(const accel_parameter_info *parameter)
{
    return parameter->lanes == 3 ? 4 : larger(parameter->lanes, 1);
}

/* One element for each work-item. The first dimension varies fastest, so it is NumPy's last. */
static struct shape shape_of_range(const accel_range *range)
{
    struct shape shape = {0};
    for (unsigned d = range->dims; d-- > 0;)
        if (__builtin_mul_overflow(range->groups[d] ? range->groups[d] : range->items[d],
                                   range->groups[d] ? range->group[d] : 1,
                                   &shape.size[shape.dims++]))
            shape.size[shape.dims - 1] = SIZE_MAX;
    return shape;
}

/* Gives what follows "word:", or "" for the word alone, or NULL for anything else. */
static const char *after_word(const char *text, const char *word)
{
    size_t length = strlen(word);
    if (strncmp(text, word, length) != 0)
        return NULL;
    return !text[length] ? "" : text[length] == ':' ? text + length + 1 : NULL;
}

static struct array make_buffer(const char *text, const accel_parameter_info *parameter,
                                const struct argument_context *context, uint64_t seed)
{
    const char *zeros = after_word(text, "zeros"), *range = after_word(text, "range");
    const char *size = zeros ? zeros : range ? range : after_word(text, "random");
    if (!size)
        return read_file(text, parameter);
    if (!parameter->type && (!zeros || !*size))
        cli_refuse("'%s' is %s, which does not point to numbers: give it a file, or zeros:BYTES",
                   parameter->name, parameter->type_name);
    struct shape shape = *size ? sizes_parse(size, context->definitions, parameter->name)
                               : shape_of_range(context->range);
    if (parameter->lanes > 1 && shape.dims < MAX_DIMENSIONS)
        shape.size[shape.dims++] = stored_lanes(parameter);
    struct array array =
        array_create(parameter->type ? parameter->type : ACCEL_TYPE_U8, shape, parameter->name);
    if (range && !array_fill_range(&array))
        cli_refuse("'%s' is %s, which cannot count to %zu", parameter->name, parameter->type_name,
                   array.count - 1);
    if (!zeros && !range)
        array_fill_random(&array, seed);
    return array;
}

/* Takes a number that ends at a comma or at the end. Integers stay exact, whatever their size. */
static bool take_number(const char **at, accel_arg *out)
{
    const char *text = *at;
    char *end;
    size_t length = strcspn(text, ",");
    *at += length;
    bool is_true = length == 4 && !strncmp(text, "true", 4);
    *out = accel_arg_uint(is_true);
    if (is_true || (length == 5 && !strncmp(text, "false", 5)))
        return true;
    int base = strncasecmp(text + (*text == '-'), "0x", 2) == 0 ? 16 : 10;
    errno = 0;
    *out = *text == '-' ? accel_arg_int(strtoll(text, &end, base))
                        : accel_arg_uint(strtoull(text, &end, base));
    if (length && end == *at && !errno && *text != ' ' && (*text != '-' || out->value.i))
        return true;
    errno = 0;
    *out = accel_arg_real(strtod(text, &end));
    return length && end == *at && !(errno && isinf(out->value.real));
}

static struct array make_value(const char *text, const accel_parameter_info *parameter)
{
    if (!parameter->type) {
        struct array bytes = read_file(text, parameter);
        if (array_bytes(&bytes) != parameter->size)
            cli_fail("%s holds %zu bytes, but '%s' is %s, which has %u", text, array_bytes(&bytes),
                     parameter->name, parameter->type_name, parameter->size);
        return bytes;
    }
    size_t size = accel_type_size(parameter->type), lanes = larger(parameter->lanes, 1);
    struct array array =
        array_create(parameter->type, (struct shape){1, {parameter->size / size}}, parameter->name);
    const char *at = text;
    for (size_t i = 0; i < lanes; i++) {
        accel_arg number;
        if (!take_number(&at, &number) || *at++ != (i + 1 < lanes ? ',' : '\0'))
            cli_refuse("'%s' is %s, but '%s' is not %s", parameter->name, parameter->type_name,
                       text,
                       lanes > 1 ? "a number for each lane, with commas between" : "a number");
        if (number_convert(&number, parameter->type, array.data + i * size) != CONVERTED)
            cli_refuse("'%s' is %s, which cannot hold %s", parameter->name, parameter->type_name,
                       text);
    }
    return array;
}

static char *signature_of(const accel_kernel *kernel)
{
    char *text = cli_format("%s(", accel_kernel_get_info(kernel)->name);
    const accel_parameter_info *parameter;
    for (size_t i = 0; (parameter = accel_kernel_parameter(kernel, i)); i++) {
        char *shorter = text;
        text =
            cli_format("%s%s%s %s", shorter, i ? ", " : "", parameter->type_name, parameter->name);
        free(shorter);
    }
    return text;
}

static size_t find_name(const struct arguments *arguments, const char *name, size_t length)
{
    size_t i = 0;
    while (i < arguments->count && (strlen(arguments->each[i].name) != length ||
                                    strncmp(arguments->each[i].name, name, length) != 0))
        i++;
    return i;
}

static void match_words(struct arguments *arguments, char *const *words, const accel_kernel *kernel)
{
    for (; *words; words++) {
        size_t length = strcspn(*words, "="), i = find_name(arguments, *words, length);
        if (!(*words)[length])
            cli_refuse("'%s' is not like NAME=VALUE; the kernel is %s)", *words,
                       signature_of(kernel));
        if (i == arguments->count)
            cli_refuse("no parameter is named '%.*s' in %s)", (int)length, *words,
                       signature_of(kernel));
        if (arguments->each[i].text)
            cli_refuse("'%s' is given twice", arguments->each[i].name);
        arguments->each[i].text = *words + length + 1;
    }
    for (size_t i = 0; i < arguments->count; i++)
        if (!arguments->each[i].text)
            cli_refuse("no value is given for '%s' in %s)", arguments->each[i].name,
                       signature_of(kernel));
}

struct arguments *arguments_create(char *const *words, const struct argument_context *context)
{
    struct arguments *arguments = cli_must(calloc(1, sizeof *arguments));
    const accel_parameter_info *parameter;
    for (; (parameter = accel_kernel_parameter(context->kernel, arguments->count));
         arguments->count++) {
        if (parameter->kind == ACCEL_PARAMETER_OPAQUE)
            cli_fail("the kernel's parameters have no types, as in PTX: run it from its source");
        arguments->each[arguments->count].name = *parameter->name
                                                     ? cli_format("%s", parameter->name)
                                                     : cli_format("%zu", arguments->count);
    }
    match_words(arguments, words, context->kernel);
    for (size_t i = 0; (parameter = accel_kernel_parameter(context->kernel, i)); i++) {
        struct argument *argument = &arguments->each[i];
        argument->is_buffer =
            parameter->kind == ACCEL_PARAMETER_BUFFER && strcmp(argument->text, "null") != 0;
        argument->is_written = argument->is_buffer && parameter->written;
        if (argument->is_buffer)
            argument->array = make_buffer(argument->text, parameter, context,
                                          context->seed * ACCEL_MAX_PARAMETERS + i);
        else if (parameter->kind == ACCEL_PARAMETER_NUMBER ||
                 parameter->kind == ACCEL_PARAMETER_BYTES)
            argument->array = make_value(argument->text, parameter);
    }
    return arguments;
}

static size_t local_bytes(const char *text, const accel_parameter_info *parameter,
                          const struct argument_context *context)
{
    const char *size = after_word(text, "local");
    const accel_range *range = context->range;
    if (!size || (!*size && (!range->group[0] || !parameter->type)))
        cli_refuse("'%s' is local memory: give it local:COUNT, or with --group just local",
                   parameter->name);
    struct shape shape = {range->dims, {range->group[0], range->group[1], range->group[2]}};
    if (*size)
        shape = sizes_parse(size, context->definitions, parameter->name);
    size_t bytes, unit = larger(accel_type_size(parameter->type), 1) * stored_lanes(parameter);
    return shape_product(&shape, unit, &bytes) ? bytes : SIZE_MAX;
}

void arguments_bind(const struct arguments *arguments, const struct argument_context *context,
                    accel_device *device, accel_arg *args)
{
    for (size_t i = 0; i < arguments->count; i++) {
        const struct argument *argument = &arguments->each[i];
        const struct array *array = &argument->array;
        const accel_parameter_info *parameter = accel_kernel_parameter(context->kernel, i);
        if (argument->is_buffer && args[i].kind != ACCEL_ARG_BUFFER) {
            const accel_buffer_desc desc = {
                array_bytes(array), array->data,
                .type = parameter && parameter->type ? array->type : ACCEL_TYPE_UNKNOWN};
            args[i] = accel_arg_buffer(NULL);
            cli_check(accel_buffer_create(device, &desc, &args[i].value.buffer));
        } else if (parameter && parameter->kind == ACCEL_PARAMETER_LOCAL) {
            args[i] = accel_arg_local(local_bytes(argument->text, parameter, context));
        } else if (!argument->is_buffer) {
            args[i] = array->data ? accel_arg_bytes(array->data, array_bytes(array))
                                  : accel_arg_buffer(NULL);
        }
    }
}

void arguments_release(const struct arguments *arguments, const accel_arg *args)
{
    for (size_t i = 0; i < arguments->count; i++)
        if (arguments->each[i].is_buffer)
            accel_buffer_release(args[i].value.buffer);
}

size_t arguments_find_buffer(const struct arguments *arguments, const char *name, size_t length)
{
    size_t i = find_name(arguments, name, length);
    if (i == arguments->count || !arguments->each[i].is_buffer)
        cli_refuse("the kernel has no buffer named '%.*s'", (int)length, name);
    return i;
}

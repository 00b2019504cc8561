#include "argument.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Any number that the tests use. Its first bytes are the same on a little-endian machine. */
union number {
    uint64_t integer;
    _Float16 half;
    float single;
    double real;
};

static size_t room(const struct argument *argument)
{
    return argument->width == 3 ? 4 : argument->width;
}

static const char *skip_word(const char **text, const char *word)
{
    *text += strspn(*text, " \t");
    if (strncasecmp(*text, word, strlen(word)) != 0)
        return NULL;
    return *text += strlen(word);
}

static bool read_number(const char **text, accel_type type, void *to)
{
    char *end;
    union number number;
    if (type == ACCEL_TYPE_F16)
        number.half = (_Float16)strtod(*text, &end);
    else if (type == ACCEL_TYPE_F32)
        number.single = (float)strtod(*text, &end);
    else if (type == ACCEL_TYPE_F64)
        number.real = strtod(*text, &end);
    else
        number.integer = strtoull(*text, &end, 0);
    if (end == *text)
        return false;
    memcpy(to, &number, accel_type_size(type));
    *text = end + strcspn(end, " \t");
    return true;
}

/* "float4[8]" */
static bool read_type(const char **text, struct argument *argument)
{
    for (accel_type type = ACCEL_TYPE_I8; type <= ACCEL_TYPE_F64 && !argument->type; type++)
        if (skip_word(text, accel_type_name(type)))
            argument->type = type;
    char *end = (char *)*text;
    argument->width = strchr("123468", *end) ? strtoul(end, &end, 10) : 1;
    size_t count = *end == '[' ? strtoul(end + 1, &end, 10) : 1;
    *text = end + (*end == ']');
    argument->bytes = count * room(argument) * accel_type_size(argument->type);
    return argument->bytes > 0;
}

static bool read_data(const char **text, struct argument *argument)
{
    size_t size = accel_type_size(argument->type);
    const char *cycle = skip_word(text, "repeat");
    for (size_t i = 0; i < argument->bytes / size; i++) {
        if (i % room(argument) == argument->width)
            continue;
        if (read_number(text, argument->type, argument->data + i * size))
            continue;
        *text = cycle;
        if (!cycle || !read_number(text, argument->type, argument->data + i * size))
            return false;
    }
    return true;
}

bool argument_parse(const char *text, struct argument *argument)
{
    char *end;
    *argument = (struct argument){.index = strtoul(text, &end, 10)};
    const char *tolerance = strstr(text, "tolerance");
    text = end;
    argument->is_buffer = skip_word(&text, "buffer") != NULL;
    if (!read_type(&text, argument))
        return false;
    if (tolerance) {
        argument->tolerance = strtod(tolerance + strlen("tolerance"), NULL);
        argument->in_ulps = strstr(tolerance, "ulp") != NULL;
    }
    if (skip_word(&text, "NULL"))
        return true;
    argument->data = calloc(argument->bytes, 1);
    return argument->data && (skip_word(&text, "random") || read_data(&text, argument));
}

/* Exact, since a long double has 64 significant bits. */
static long double value_at(accel_type type, const unsigned char *data)
{
    union number number = {0};
    memcpy(&number, data, accel_type_size(type));
    switch (type) {
    case ACCEL_TYPE_I8: return (int8_t)number.integer;
    case ACCEL_TYPE_I16: return (int16_t)number.integer;
    case ACCEL_TYPE_I32: return (int32_t)number.integer;
    case ACCEL_TYPE_I64: return (int64_t)number.integer;
    case ACCEL_TYPE_F16: return (float)number.half;
    case ACCEL_TYPE_F32: return number.single;
    case ACCEL_TYPE_F64: return number.real;
    default: return number.integer;
    }
}

static bool is_same(long double a, long double b)
{
    return a == b || (isnan(a) && isnan(b));
}

static bool is_close(const struct argument *argument, long double actual, long double expected)
{
    if (is_same(actual, expected))
        return true;
    long double unit = 1, size = fabsl(expected);
    if (argument->in_ulps && argument->type == ACCEL_TYPE_F32)
        unit = nextafterf((float)size, INFINITY) - size;
    if (argument->in_ulps && argument->type == ACCEL_TYPE_F64)
        unit = nextafter((double)size, INFINITY) - size;
    /* Unlike piglit's own, this does not let a number pass for a NaN or an infinity. */
    return fabsl(actual - expected) <= argument->tolerance * unit;
}

/* Where a file lists a value that the specification does not, the right one passes too. */
static bool is_erratum(const char *path, long double actual, long double expected)
{
    static const struct {
        const char *file;
        double listed, right;
    } errata[] = {
        {"fdiv-modifiers-f", NAN, INFINITY},           /* 4 / 0 */
        {"float-copysign-", NAN, 4},                   /* copysign(-4, NaN) */
        {"float-fmod-", NAN, 3},                       /* fmod(3, infinity) */
        {"float-lgamma", NAN, INFINITY},               /* lgamma(0) */
        {"float-pow-", INFINITY, 0},                   /* pow(2^31, -infinity) */
        {"float-tgamma-", NAN, INFINITY},              /* tgamma(0) */
        {"amdgcn-f32-inline-immediates", 0, 0x1p-143}, /* -cl-denorms-are-zero only permits */
    };
    for (size_t i = 0; i < sizeof errata / sizeof *errata; i++)
        if (strstr(path, errata[i].file) && is_same(expected, errata[i].listed) &&
            actual == errata[i].right)
            return true;
    return false;
}

bool argument_matches(const struct argument *argument, const char *path,
                      const unsigned char *actual, char *why, size_t why_size)
{
    size_t size = accel_type_size(argument->type);
    for (size_t i = 0; i < argument->bytes / size; i++) {
        long double got = value_at(argument->type, actual + i * size);
        long double expected = value_at(argument->type, argument->data + i * size);
        if (i % room(argument) == argument->width || is_close(argument, got, expected) ||
            is_erratum(path, got, expected))
            continue;
        (void)snprintf(why, why_size, "argument %zu has %.20Lg at %zu, not %.20Lg", argument->index,
                       got, i, expected);
        return false;
    }
    return true;
}

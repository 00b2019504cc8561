/* Every convert_ function, against the host's arithmetic. */
#include "harness.h"

#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct type {
    const char *name;
    size_t size;
    long double least, most; /* both zero for a floating type */
} types[] = {
    {"char", 1, INT8_MIN, INT8_MAX},
    {"uchar", 1, 0, UINT8_MAX},
    {"short", 2, INT16_MIN, INT16_MAX},
    {"ushort", 2, 0, UINT16_MAX},
    {"int", 4, INT32_MIN, INT32_MAX},
    {"uint", 4, 0, UINT32_MAX},
    {"long", 8, INT64_MIN, INT64_MAX},
    {"ulong", 8, 0, UINT64_MAX},
    {"float", 4, 0, 0},
    {"double", 8, 0, 0},
};

static const struct rounding {
    const char *suffix;
    int to_integer, to_real;
} roundings[] = {
    {"", FE_TOWARDZERO, FE_TONEAREST},      {"_rte", FE_TONEAREST, FE_TONEAREST},
    {"_rtz", FE_TOWARDZERO, FE_TOWARDZERO}, {"_rtp", FE_UPWARD, FE_UPWARD},
    {"_rtn", FE_DOWNWARD, FE_DOWNWARD},
};

struct conversion {
    const struct type *to;
    const struct rounding *rounding;
    bool saturates;
};

/* A number of any type, in its first bytes. */
typedef union {
    uint64_t integer;
    float single;
    double real;
} slot;

enum { VALUES = 1024, CONVERSIONS = 2 * ARRAY_LEN(types) * ARRAY_LEN(roundings) };

static struct conversion conversion_at(size_t index)
{
    const struct type *to = &types[index / 2 / ARRAY_LEN(roundings)];
    return (struct conversion){to, &roundings[index / 2 % ARRAY_LEN(roundings)],
                               index % 2 && to->most};
}

static long double value_of(const struct type *type, slot number)
{
    if (!type->most)
        return type->size == sizeof(float) ? number.single : number.real;
    long double value = number.integer & UINT64_MAX >> (64 - 8 * type->size);
    return value > type->most ? value + 2 * type->least : value;
}

static slot convert(long double value, struct conversion conversion, bool from_integer)
{
    const struct type *to = conversion.to;
    volatile long double source = value;
    volatile slot result = {0};
    fesetround(to->most ? conversion.rounding->to_integer : conversion.rounding->to_real);
    if (!to->most && to->size == sizeof(float)) {
        result.single = (float)source;
    } else if (!to->most) {
        result.real = (double)source;
    } else if (!isnan(source)) {
        /* The language leaves a float that is out of range undefined; libaccel saturates it. */
        long double whole = nearbyintl(source);
        if (conversion.saturates || !from_integer)
            whole = fminl(fmaxl(whole, to->least), to->most);
        result.integer = whole < 0 ? (uint64_t)(int64_t)whole : (uint64_t)whole;
    }
    fesetround(FE_TONEAREST);
    return result;
}

/* The numbers on either side of each power of two up to 2^66, and then the extremes. */
static slot sample(const struct type *type, size_t index)
{
    static const long double steps[] = {-1.5L, -1, -0.5L, 0, 0.25L, 1, 3};
    static const long double extremes[] = {NAN,     INFINITY, 0,    1e300L,
                                           1e-300L, 1e-42L,   0.1L, 3.5e38L};
    size_t power = index / 2 / ARRAY_LEN(steps);
    long double value = power <= 66 ? ldexpl(1, (int)power) + steps[index / 2 % ARRAY_LEN(steps)]
                                    : extremes[index / 2 % ARRAY_LEN(extremes)];
    return convert(index % 2 ? -value : value, (struct conversion){type, roundings, true}, false);
}

static accel_kernel *build_conversions(const struct fixture *fixture, const struct type *from)
{
    char *source;
    size_t size;
    FILE *text = open_memstream(&source, &size);
    (void)fprintf(text,
                  "kernel void convert(global const ulong *in, global ulong *out) {\n"
                  "    size_t i = get_global_id(0);\n"
                  "    %s2 x = *(global const %s *)(in + i);\n",
                  from->name, from->name);
    for (size_t i = 0; i < CONVERSIONS; i++) {
        struct conversion c = conversion_at(i);
        (void)fprintf(text, "    *(global %s *)(out + %zu + i) = convert_%s2%s%s(x).y;\n",
                      c.to->name, i * VALUES, c.to->name, c.saturates ? "_sat" : "",
                      c.rounding->suffix);
    }
    (void)fputs("}\n", text);
    (void)fclose(text);
    accel_kernel *kernel = build_kernel(fixture, source, "convert");
    free(source);
    return kernel;
}

static void check_conversions(const struct type *from, const slot *in, const slot *out)
{
    for (size_t i = 0; i < (size_t)CONVERSIONS * VALUES; i++) {
        struct conversion c = conversion_at(i / VALUES);
        long double value = value_of(from, in[i % VALUES]), actual = value_of(c.to, out[i]);
        long double expected = value_of(c.to, convert(value, c, from->most != 0));
        if (actual != expected && !(isnan(actual) && isnan(expected)))
            fail_msg("convert_%s%s%s((%s)%La) is %La, not %La", c.to->name,
                     c.saturates ? "_sat" : "", c.rounding->suffix, from->name, value, actual,
                     expected);
    }
}

static void conversions_round_and_saturate(void **state)
{
    const struct fixture *fixture = *state;
    static slot in[VALUES], out[CONVERSIONS * VALUES];
    for (const struct type *from = types; from < types + ARRAY_LEN(types); from++) {
        for (size_t i = 0; i < VALUES; i++)
            in[i] = sample(from, i);
        accel_kernel *kernel = build_conversions(fixture, from);
        accel_buffer *input = make_buffer(fixture, sizeof in, in);
        accel_buffer *output = make_buffer(fixture, sizeof out, NULL);
        assert_ok(accel_kernel_launch(kernel, NULL, &(accel_range){.items = {VALUES}},
                                      ACCEL_ARGS(input, output)));
        assert_ok(accel_buffer_read(output, NULL, 0, sizeof out, out));
        accel_buffer_release(input);
        accel_buffer_release(output);
        accel_kernel_release(kernel);
        check_conversions(from, in, out);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(conversions_round_and_saturate)};
    return run_on_backends(getenv("ACCEL_BACKEND_PATH") ? NULL : "cpu cuda", tests,
                           ARRAY_LEN(tests));
}

/* Rounding an argument to the 16-bit reals, which few kernels take by value. */
#include "common/number.h"
#include "harness.h"

#include <math.h>

static double decode(unsigned bits, int fraction_bits)
{
    int exponent = (int)(bits >> fraction_bits), bias = (1 << (14 - fraction_bits)) - 1;
    unsigned significand = bits % (1U << fraction_bits) + (exponent ? 1U << fraction_bits : 0);
    return ldexp(significand, (exponent ? exponent : 1) - bias - fraction_bits);
}

/* -1 if it does not fit. */
static int encode(double real, accel_type type)
{
    uint16_t bits;
    accel_arg arg = accel_arg_real(real);
    return number_convert(&arg, type, &bits) == CONVERTED ? bits : -1;
}

static void check_every_value(accel_type type, int fraction_bits)
{
    int infinity = 0x7fff >> fraction_bits << fraction_bits;
    for (int bits = 0; bits < infinity; bits++) {
        double value = decode(bits, fraction_bits);
        double middle = (value + decode(bits + 1, fraction_bits)) / 2;
        int next = bits + 1 < infinity ? bits + 1 : -1;
        assert_int_equal(encode(-value, type), 0x8000 | bits);
        assert_int_equal(encode(nextafter(middle, 0), type), bits);
        assert_int_equal(encode(middle, type), bits % 2 ? next : bits);
        assert_int_equal(encode(nextafter(middle, INFINITY), type), next);
    }
    assert_int_equal(encode(1e-300, type), 0);
    assert_int_equal(encode(1e300, type), -1);
    assert_int_equal(encode(INFINITY, type), infinity);
    assert_true(encode(NAN, type) % 0x8000 > infinity);
}

static void half_rounds_to_nearest_even(void **state)
{
    (void)state;
    check_every_value(ACCEL_TYPE_F16, 10);
}

static void bfloat16_rounds_to_nearest_even(void **state)
{
    (void)state;
    check_every_value(ACCEL_TYPE_BF16, 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(half_rounds_to_nearest_even),
        cmocka_unit_test(bfloat16_rounds_to_nearest_even),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

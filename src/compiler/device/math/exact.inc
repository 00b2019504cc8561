/* The functions that need no approximation. */

/* clang-format off */
#define DEFINE_UNARY(name, value)                                                                  \
    LAYER_UNARY(name) OVERLOAD REAL nv_##name(REAL x) { return value; }
#define DEFINE_BINARY(name, value)                                                                 \
    LAYER_BINARY(name) OVERLOAD REAL nv_##name(REAL x, REAL y) { return value; }

DEFINE_UNARY(ceil, CEIL(x))
DEFINE_UNARY(fabs, ABS(x))
DEFINE_UNARY(floor, FLOOR(x))
DEFINE_UNARY(nearbyint, RINT(x))
DEFINE_UNARY(rint, RINT(x))
DEFINE_UNARY(round, ROUND(x))
DEFINE_UNARY(sqrt, BY_TYPE(__builtin_sqrtf, __builtin_sqrt)(x))
DEFINE_UNARY(rsqrt, 1 / nv_sqrt(x))
DEFINE_UNARY(trunc, TRUNC(x))
DEFINE_BINARY(copysign, COPYSIGN(x, y))
DEFINE_BINARY(fdim, PICK(x <= y, (REAL)0, x - y))
DEFINE_BINARY(fmax, MAX(x, y))
DEFINE_BINARY(fmin, MIN(x, y))

LAYER(REAL, fma, REAL, REAL, REAL)
LAYER(REAL, powi, REAL, int)
LAYER(REAL, remquo, REAL, REAL, int *)
LAYER(REAL, scalbn, REAL, int)
OVERLOAD REAL nv_fma(REAL a, REAL b, REAL c) { return FMA(a, b, c); }
OVERLOAD REAL nv_powi(REAL x, int n) { return integer_power(x, n); }
OVERLOAD REAL nv_remquo(REAL x, REAL y, int *q) { return remainder_and_quotient(x, y, q); }
OVERLOAD REAL nv_scalbn(REAL x, int n) { return nv_ldexp(x, n); }
/* clang-format on */

HELPER REAL power_of_two(SIGNED_BITS n)
{
    return from_bits((BITS)(n + EXPONENT_BIAS) << FRACTION_BITS);
}

/* Comparisons with constants would become a class test, which x86 code does slowly. */
HELPER bool is_finite_nonzero(REAL x)
{
    return (x + x < x) | (x + x > x);
}

/* x - 2 k, in [-1, 1]. */
HELPER REAL without_whole_turns(REAL x)
{
    return multiply_add(RINT(x / 2), (REAL)-2, x);
}

/* `value`, but with the sign of `sign` if it is zero. */
HELPER REAL with_zero_of(REAL sign, REAL value)
{
    return PICK(value == 0, COPYSIGN(value, sign), value);
}

/* Writes a positive finite x as m 2^exponent, with m in [least, 2 least), and returns m. */
HELPER REAL split_exponent(REAL x, REAL least, int *exponent)
{
    bool subnormal = x < LEAST_NORMAL;
    BITS bits = to_bits(PICK(subnormal, x * BY_TYPE(0x1p23f, 0x1p52), x));
    SIGNED_BITS whole = (SIGNED_BITS)(bits - to_bits(least)) >> FRACTION_BITS;
    *exponent = (int)PICK(subnormal, whole - FRACTION_BITS, whole);
    return from_bits(bits - ((BITS)whole << FRACTION_BITS));
}

OVERLOAD REAL nv_frexp(REAL x, int *exponent)
{
    int whole;
    REAL fraction = split_exponent(ABS(x), (REAL)0.5, &whole);
    *exponent = PICK(is_finite_nonzero(x), whole, 0);
    return PICK(is_finite_nonzero(x), COPYSIGN(fraction, x), x);
}

OVERLOAD int nv_ilogb(REAL x)
{
    int whole;
    split_exponent(ABS(x), (REAL)1, &whole);
    return PICK(is_finite_nonzero(x), whole, PICK(ABS(x) == REAL_INFINITY, INT_MAX, INT_MIN));
}

OVERLOAD REAL nv_logb(REAL x)
{
    return PICK(is_finite_nonzero(x), (REAL)nv_ilogb(x), PICK(x == 0, -REAL_INFINITY, ABS(x)));
}

OVERLOAD REAL nv_ldexp(REAL x, int n)
{
    /* The largest step comes last, so that a subnormal result is rounded once. */
    int step = EXPONENT_BIAS - 1;
    int total = MIN(MAX(n, -3 * step), 3 * step);
    SIGNED_BITS last = MIN(MAX(n, -step), step);
    SIGNED_BITS first = (total - last) >> 1;
    return x * power_of_two(first) * power_of_two(total - last - first) * power_of_two(last);
}

OVERLOAD REAL nv_modf(REAL x, REAL *whole)
{
    *whole = TRUNC(x);
    return COPYSIGN(PICK(ABS(x) == REAL_INFINITY, (REAL)0, x - TRUNC(x)), x);
}

OVERLOAD REAL nv_nextafter(REAL x, REAL y)
{
    REAL next = from_bits(to_bits(x) + PICK((x < y) == (x > 0), (BITS)1, (BITS)-1));
    next = PICK(x == 0, COPYSIGN(from_bits((BITS)1), y), next);
    return PICK((x != x) | (y != y), x + y, PICK(x == y, y, next));
}

/* For positive numbers whose quotient is a small integer. It comes out right or one too large, and
 * either way the rest is exact. */
HELPER REAL short_fmod(REAL x, REAL y)
{
    REAL rest = FMA(-TRUNC(x / y), y, x);
    return PICK(rest < 0, rest + y, rest);
}

/* Long division, for a GPU, whose own remainder is not exact. */
HELPER REAL long_fmod(REAL x, REAL y)
{
    enum { DIGIT_BITS = FRACTION_BITS - 3 };
    if (y == REAL_INFINITY && x < y)
        return x;
    while (is_finite_nonzero(x) && y > 0 && x / y > power_of_two((SIGNED_BITS)DIGIT_BITS + 2))
        x = short_fmod(x, nv_ldexp(y, nv_ilogb(x) - nv_ilogb(y) - DIGIT_BITS));
    return short_fmod(x, y);
}

OVERLOAD REAL nv_fmod(REAL x, REAL y)
{
    if (!__accel_has_sleef())
        return COPYSIGN(long_fmod(ABS(x), ABS(y)), x);
    bool ordinary = (ABS(x) / ABS(y) < BY_TYPE(0x1p23f, 0x1p52)) & (ABS(y) < REAL_INFINITY);
    if (!__accel_has_fma() || RARELY(!ordinary))
        return BY_TYPE(__builtin_fmodf, __builtin_fmod)(x, y);
    return COPYSIGN(short_fmod(ABS(x), ABS(y)), x);
}

OVERLOAD REAL nv_remainder(REAL x, REAL y)
{
    REAL unit = ABS(y);
    REAL rest = nv_fmod(ABS(x), 2 * unit);
    bool odd = rest >= unit;
    rest = PICK(odd, rest - unit, rest);
    rest = PICK((2 * rest > unit) | ((2 * rest == unit) & odd), rest - unit, rest);
    return PICK(is_negative(x), -rest, rest);
}

OVERLOAD REAL nv_hypot(REAL x, REAL y)
{
    REAL scale = square_safe_scale(multiply_add(x, x, y * y));
    REAL a = x * scale, b = y * scale;
    REAL length = nv_sqrt(multiply_add(a, a, b * b)) * inverse_scale(scale);
    return PICK((ABS(x) == REAL_INFINITY) | (ABS(y) == REAL_INFINITY), REAL_INFINITY, length);
}

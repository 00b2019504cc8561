/* Math and common functions, for REAL. */

/* clang-format off */
#define UNARY(name, value) OVERLOAD REAL name(REAL x) { return value; }
#define BINARY(name, value) OVERLOAD REAL name(REAL x, REAL y) { return value; }
#define UNARY_FROM_LAYER(name) UNARY(name, nv_##name(x))
#define BINARY_FROM_LAYER(name) BINARY(name, nv_##name(x, y))

EACH_UNARY(UNARY_FROM_LAYER)
EACH_BINARY(BINARY_FROM_LAYER)

UNARY(acospi, acos(x) / (REAL)M_PI)
UNARY(asinpi, asin(x) / (REAL)M_PI)
UNARY(atanpi, atan(x) / (REAL)M_PI)
UNARY(ceil, CEIL(x))
UNARY(degrees, x * (REAL)(180 / M_PI))
UNARY(fabs, ABS(x))
UNARY(floor, FLOOR(x))
UNARY(radians, x * (REAL)(M_PI / 180))
UNARY(rint, RINT(x))
UNARY(round, ROUND(x))
UNARY(sign, PICK(x == x, COPYSIGN(PICK(x == 0, x, (REAL)1), x), (REAL)0))
UNARY(tanpi, sinpi(x) / cospi(x))
UNARY(trunc, TRUNC(x))

BINARY(atan2pi, atan2(x, y) / (REAL)M_PI)
BINARY(copysign, COPYSIGN(x, y))
BINARY(fmax, MAX(x, y))
BINARY(fmin, MIN(x, y))
BINARY(max, PICK(x < y, y, x))
BINARY(min, PICK(y < x, y, x))
BINARY(maxmag, PICK(ABS(x) > ABS(y), x, PICK(ABS(y) > ABS(x), y, MAX(x, y))))
BINARY(minmag, PICK(ABS(x) < ABS(y), x, PICK(ABS(y) < ABS(x), y, MIN(x, y))))
BINARY(pow, square_or(x, y, nv_pow(x, y)))
BINARY(step, PICK(y < x, (REAL)0, (REAL)1))

OVERLOAD REAL clamp(REAL x, REAL low, REAL high) { return MIN(MAX(x, low), high); }
OVERLOAD REAL fma(REAL a, REAL b, REAL c) { return FMA(a, b, c); }
OVERLOAD REAL mad(REAL a, REAL b, REAL c) { return multiply_add(a, b, c); }
OVERLOAD REAL mix(REAL x, REAL y, REAL a) { return multiply_add(y - x, a, x); }
OVERLOAD REAL ldexp(REAL x, int n) { return nv_ldexp(x, n); }
OVERLOAD REAL pown(REAL x, int n) { return integer_power(x, n); }
OVERLOAD int ilogb(REAL x) { return PICK(x == x, nv_ilogb(x), FP_ILOGBNAN); }
OVERLOAD REAL nan(BITS code) { return from_bits(BY_TYPE(0x7fc00000u, 0x7ff8ul << 48) | code); }
/* clang-format on */

OVERLOAD REAL smoothstep(REAL low, REAL high, REAL x)
{
    REAL t = clamp((x - low) / (high - low), (REAL)0, (REAL)1);
    return t * t * multiply_add(t, (REAL)-2, (REAL)3);
}

/* exp(y log(x)), with a NaN wherever that has one. */
OVERLOAD REAL powr(REAL x, REAL y)
{
    bool zero_by_infinity = (y == 0) & ((x == 0) | (x == REAL_INFINITY));
    bool infinity_by_zero = (x == 1) & (ABS(y) == REAL_INFINITY);
    bool defined = (x >= 0) & (y == y) & !zero_by_infinity & !infinity_by_zero;
    return PICK(defined, pow(ABS(x), y), REAL_NAN);
}

HELPER REAL fraction_and_floor(REAL x, REAL *whole)
{
    *whole = FLOOR(x);
    REAL below_one = from_bits(to_bits((REAL)1) - 1), fraction = x - FLOOR(x);
    fraction = PICK(fraction > below_one, below_one, fraction);
    return PICK((x == 0) | (ABS(x) == REAL_INFINITY), COPYSIGN((REAL)0, x), fraction);
}

HELPER REAL lgamma_and_sign(REAL x, int *sign)
{
    bool pole = (x <= 0) & (FLOOR(x) == x);
    *sign = PICK(pole, 0, PICK((x < 0) & is_odd(FLOOR(x)), -1, 1));
    return lgamma(x);
}

HELPER REAL sine_and_cosine(REAL x, REAL *cosine)
{
    REAL sine;
    nv_sincos(x, &sine, cosine);
    return sine;
}

/* clang-format off */
/* A function with a second result, which goes through a pointer into any address space. */
#define TWO_RESULTS_IN(space, name, T, call, ...)                                                  \
    OVERLOAD REAL name(__VA_ARGS__, space T *out)                                                  \
    {                                                                                              \
        T second;                                                                                  \
        REAL first = call;                                                                         \
        *out = second;                                                                             \
        return first;                                                                              \
    }
#define TWO_RESULTS(...)                                                                           \
    TWO_RESULTS_IN(private, __VA_ARGS__) TWO_RESULTS_IN(global, __VA_ARGS__)                       \
    TWO_RESULTS_IN(local, __VA_ARGS__)

TWO_RESULTS(fract, REAL, fraction_and_floor(x, &second), REAL x)
TWO_RESULTS(frexp, int, nv_frexp(x, &second), REAL x)
TWO_RESULTS(lgamma_r, int, lgamma_and_sign(x, &second), REAL x)
TWO_RESULTS(modf, REAL, nv_modf(x, &second), REAL x)
TWO_RESULTS(remquo, int, remainder_and_quotient(x, y, &second), REAL x, REAL y)
TWO_RESULTS(sincos, REAL, sine_and_cosine(x, &second), REAL x)

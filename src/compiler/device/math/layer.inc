/* The math layer: libdevice's functions, overloaded as nv_sin and so on. Both languages' math is
 * written on it. The GPU takes it from libdevice, and the CPU from cpu.cl. */

#define LAYER(result, name, ...) OVERLOAD result nv_##name(__VA_ARGS__) __asm("__nv_" #name SUFFIX);
#define LAYER_UNARY(name) LAYER(REAL, name, REAL)
#define LAYER_BINARY(name) LAYER(REAL, name, REAL, REAL)

/* clang-format off */
/* The functions whose meaning is the same in OpenCL C. */
#define EACH_UNARY(X)                                                                              \
    X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(cbrt) X(cos) X(cosh) X(cospi) X(erf)      \
    X(erfc) X(exp) X(exp10) X(exp2) X(expm1) X(lgamma) X(log) X(log10) X(log1p) X(log2) X(logb)    \
    X(rsqrt) X(sin) X(sinh) X(sinpi) X(sqrt) X(tan) X(tanh) X(tgamma)
#define EACH_BINARY(X) X(atan2) X(fdim) X(fmod) X(hypot) X(nextafter) X(remainder)

EACH_UNARY(LAYER_UNARY)
EACH_BINARY(LAYER_BINARY)
LAYER(REAL, frexp, REAL, int *)
LAYER(int, ilogb, REAL)
LAYER(REAL, ldexp, REAL, int)
LAYER(REAL, modf, REAL, REAL *)
LAYER_BINARY(pow)
LAYER(void, sincos, REAL, REAL *, REAL *)
/* clang-format on */

#define FRACTION_BITS BY_TYPE(23, 52)
#define EXPONENT_BIAS BY_TYPE(127, 1023)
#define LEAST_NORMAL BY_TYPE(FLT_MIN, DBL_MIN)
#define SIGN_BIT ((BITS)1 << BY_TYPE(31, 63))
#define REAL_INFINITY ((REAL)INFINITY)
#define REAL_NAN ((REAL)NAN)

HELPER BITS to_bits(REAL x)
{
    return __builtin_astype(x, BITS);
}

HELPER REAL from_bits(BITS bits)
{
    return __builtin_astype(bits, REAL);
}

HELPER bool is_negative(REAL x)
{
    return (SIGNED_BITS)to_bits(x) < 0;
}

HELPER bool is_odd(REAL x)
{
    return (RINT(x) == x) & (RINT(x / 2) != x / 2);
}

/* Fused where the target can do it quickly. */
HELPER REAL multiply_add(REAL a, REAL b, REAL c)
{
#pragma OPENCL FP_CONTRACT ON
    return a * b + c;
}

/* A power of two that brings `squares` back into range, if it overflowed or lost bits, when it
 * multiplies the numbers that were squared. */
HELPER REAL square_safe_scale(REAL squares)
{
    REAL scale = PICK(squares < BY_TYPE(0x1p-100f, 0x1p-960), BY_TYPE(0x1p90f, 0x1p600), (REAL)1);
    return PICK(squares == REAL_INFINITY, BY_TYPE(0x1p-70f, 0x1p-600), scale);
}

/* The reciprocal of a power of two. */
HELPER REAL inverse_scale(REAL scale)
{
    return from_bits(2 * to_bits((REAL)1) - to_bits(scale));
}

/* Where y is the constant 2, as it often is, all the work on `power` folds away. */
HELPER REAL square_or(REAL x, REAL y, REAL power)
{
    return PICK(y == 2, x * x, power);
}

HELPER REAL integer_power(REAL x, int n)
{
    /* A float cannot hold every int. */
    if (RARELY(BY_TYPE(n > 1 << 24 || n < -(1 << 24), false)))
        return (REAL)nv_pow_wide(x, n);
    return square_or(x, (REAL)n, nv_pow(x, (REAL)n));
}

/* remquo with the seven quotient bits that OpenCL C asks for; libdevice gives three. */
HELPER REAL remainder_and_quotient(REAL x, REAL y, int *quotient)
{
    REAL reduced = nv_fmod(ABS(x), 128 * ABS(y));
    REAL rest = nv_remainder(reduced, ABS(y));
    REAL whole = RINT(reduced / ABS(y) - rest / ABS(y));
    int low_bits = (int)PICK(whole == whole, whole, (REAL)0) & 127;
    *quotient = PICK(is_negative(x) != is_negative(y), -low_bits, low_bits);
    return PICK(is_negative(x), -rest, rest);
}

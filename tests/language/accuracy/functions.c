#include "functions.h"

#include "common/util.h"

#include <math.h>
#include <stdbool.h>

static bool is_odd(long double x)
{
    return fabsl(fmodl(x, 2)) == 1;
}

static long double sin_pi(long double x)
{
    long double whole = rintl(x), sine = sinl((x - whole) * M_PIl);
    return sine == 0 ? copysignl(0, x) : is_odd(whole) ? -sine : sine;
}

static long double cos_pi(long double x)
{
    return sin_pi(0.5L - fabsl(remainderl(x, 2)));
}

static long double power_of_positive(long double x, long double y)
{
    return isnan(y * logl(x)) ? NAN : powl(fabsl(x), y);
}

static long double root(long double x, long double n)
{
    if (n == 0 || (x < 0 && !is_odd(n)))
        return NAN;
    /* Taking out a power of two first keeps the rounding of 1 / n from being magnified. */
    int whole = isfinite(x) && x != 0 ? (int)(ilogbl(x) / n) : 0;
    long double size = ldexpl(powl(ldexpl(fabsl(x), (int)(-whole * n)), 1 / n), whole);
    return is_odd(n) ? copysignl(size, x) : size;
}

static long double quotient_bits(long double x, long double y)
{
    long double reduced = fmodl(fabsl(x), 128 * fabsl(y));
    long double bits = fmodl(rintl((reduced - remainderl(reduced, y)) / fabsl(y)), 128);
    return isnan(bits) || bits == 0 ? 0 : !signbit(x) == !signbit(y) ? bits : -bits;
}

static long double significand_of(long double x)
{
    int exponent;
    return frexpl(x, &exponent);
}

static long double gamma_sign(long double x)
{
    return x <= 0 && x == floorl(x) ? 0 : x < 0 && is_odd(floorl(x)) ? -1 : 1;
}

/* The specification gives lgamma no bound. It has zeros, near which only absolute error is small.
 */
#define NO_BOUND INFINITY
#define ROUNDED 0.5
#define ABSENT (-1)

/* clang-format off */
#define LIKE_C(X, name, float_bound, double_bound)                                                 \
    X(name, #name "(x)", name##l(x), ONE_REAL, float_bound, double_bound)
#define LIKE_C2(X, name, float_bound, double_bound)                                                \
    X(name, #name "(x, y)", name##l(x, y), TWO_REALS, float_bound, double_bound)
#define HALF(X, name, exact, operands) X(half_##name, "half_" #name "(x)", exact, operands, 8192, ABSENT)

#define EACH_FUNCTION(X)                                                                           \
    X(divide, "x / y", x / y, TWO_REALS, 2.5, ROUNDED)                                             \
    LIKE_C(X, acos, 4, 4) LIKE_C(X, acosh, 4, 4)                                                   \
    X(acospi, "acospi(x)", acosl(x) / M_PIl, ONE_REAL, 5, 5)                                       \
    LIKE_C(X, asin, 4, 4) LIKE_C(X, asinh, 4, 4)                                                   \
    X(asinpi, "asinpi(x)", asinl(x) / M_PIl, ONE_REAL, 5, 5)                                       \
    LIKE_C(X, atan, 5, 5) LIKE_C2(X, atan2, 6, 6)                                                  \
    X(atan2pi, "atan2pi(x, y)", atan2l(x, y) / M_PIl, TWO_REALS, 6, 6)                             \
    LIKE_C(X, atanh, 5, 5)                                                                         \
    X(atanpi, "atanpi(x)", atanl(x) / M_PIl, ONE_REAL, 5, 5)                                       \
    LIKE_C(X, cbrt, 2, 2) LIKE_C(X, cos, 4, 4) LIKE_C(X, cosh, 4, 4)                               \
    X(cospi, "cospi(x)", cos_pi(x), ONE_REAL, 4, 4)                                                \
    LIKE_C(X, erf, 16, 16) LIKE_C(X, erfc, 16, 16)                                                 \
    LIKE_C(X, exp, 3, 3) LIKE_C(X, exp10, 3, 3) LIKE_C(X, exp2, 3, 3) LIKE_C(X, expm1, 3, 3)       \
    LIKE_C2(X, hypot, 4, 4) LIKE_C(X, lgamma, NO_BOUND, NO_BOUND)                                  \
    LIKE_C(X, log, 3, 3) LIKE_C(X, log10, 3, 3) LIKE_C(X, log1p, 2, 2) LIKE_C(X, log2, 3, 3)       \
    LIKE_C2(X, pow, 16, 16)                                                                        \
    X(pown, "pown(x, n)", powl(x, y), REAL_AND_INTEGER, 16, 16)                                    \
    X(powr, "powr(x, y)", power_of_positive(x, y), TWO_REALS, 16, 16)                              \
    X(rootn, "rootn(x, n)", root(x, y), REAL_AND_INTEGER, 16, 16)                                  \
    X(rsqrt, "rsqrt(x)", 1 / sqrtl(x), ONE_REAL, 2, 2)                                             \
    LIKE_C(X, sin, 4, 4)                                                                           \
    X(sincos, "(sincos(x, &real), real)", cosl(x), ONE_REAL, 4, 4)                                 \
    LIKE_C(X, sinh, 4, 4)                                                                          \
    X(sinpi, "sinpi(x)", sin_pi(x), ONE_REAL, 4, 4)                                                \
    LIKE_C(X, sqrt, 3, ROUNDED) LIKE_C(X, tan, 5, 5) LIKE_C(X, tanh, 5, 5)                         \
    X(tanpi, "tanpi(x)", sin_pi(x) / cos_pi(x), ONE_REAL, 6, 6)                                    \
    LIKE_C(X, tgamma, 16, 16)                                                                      \
    LIKE_C(X, ceil, 0, 0) LIKE_C(X, floor, 0, 0) LIKE_C(X, rint, 0, 0) LIKE_C(X, round, 0, 0)      \
    LIKE_C(X, trunc, 0, 0) LIKE_C(X, logb, 0, 0) LIKE_C2(X, copysign, 0, 0)                        \
    LIKE_C2(X, fdim, ROUNDED, ROUNDED) LIKE_C2(X, fmod, 0, 0) LIKE_C2(X, remainder, 0, 0)          \
    X(remquo, "(remquo(x, y, &whole), whole)", quotient_bits(x, y), TWO_REALS, 0, 0)               \
    X(frexp, "frexp(x, &whole)", significand_of(x), ONE_REAL, 0, 0)                                \
    X(modf, "modf(x, &real)", modfl(x, &y), ONE_REAL, 0, 0)                                        \
    X(ldexp, "ldexp(x, n)", ldexpl(x, (int)fmaxl(fminl(y, 9999), -9999)), REAL_AND_INTEGER,        \
      ROUNDED, ROUNDED)                                                                            \
    X(lgamma_r, "(lgamma_r(x, &whole), whole)", gamma_sign(x), ONE_REAL, 0, 0)                     \
    HALF(X, cos, cosl(x), SMALL_REAL) HALF(X, sin, sinl(x), SMALL_REAL)                            \
    HALF(X, tan, tanl(x), SMALL_REAL) HALF(X, exp, expl(x), ONE_REAL)                              \
    HALF(X, exp10, exp10l(x), ONE_REAL) HALF(X, log, logl(x), ONE_REAL)                            \
    X(half_divide, "half_divide(x, y)", x / y, NORMAL_REALS, 8192, ABSENT)

#define DEFINE_EXACT(name, call, exact, operands, float_bound, double_bound)                       \
    static long double exact_##name(long double x, long double y) { (void)y; return exact; }
#define LIST(name, call, exact, operands, float_bound, double_bound)                               \
    {#name, call, exact_##name, operands, {float_bound, double_bound}},

EACH_FUNCTION(DEFINE_EXACT)
const struct function functions[] = {EACH_FUNCTION(LIST)};
const size_t function_count = ARRAY_LEN(functions);

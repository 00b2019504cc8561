/* The exactly rounded operations that are an instruction on most processors, and that LLVM calls
 * libm for here. libgcc has the arithmetic, and libaccel's compiler brings all other math. */
#include <stdbool.h>
#include <stdint.h>

#define DEFINE(result, name, ...)                                                                  \
    result name(__VA_ARGS__);                                                                      \
    result name(__VA_ARGS__)

/* In the wider type the product is exact. Rounding the sum to an odd number there makes the second
 * rounding give what a single one would. */
#define FUSED(name, real, wide)                                                                    \
    DEFINE(real, name, real a, real b, real c)                                                     \
    {                                                                                              \
        wide product = (wide)a * b;                                                                \
        union {                                                                                    \
            wide value;                                                                            \
            uint32_t words[sizeof(wide) / 4];                                                      \
        } sum = {product + c};                                                                     \
        /* Only a sum that ends in zeros can be mistaken for a tie. */                             \
        if (sum.words[0] & 0xfffffff || !__builtin_isfinite(sum.value))                            \
            return (real)sum.value;                                                                \
        wide part = sum.value - product, error = (product - (sum.value - part)) + (c - part);      \
        if (error != 0 && (error < 0) == (sum.value < 0))                                          \
            sum.words[0]++;                                                                        \
        else if (error != 0)                                                                       \
            for (unsigned i = 0; sum.words[i]-- == 0; i++) {                                       \
            }                                                                                      \
        return (real)sum.value;                                                                    \
    }

FUSED(fmaf, float, double)
FUSED(fma, double, long double)

union bits {
    double real;
    uint64_t integer;
};

#define HIDDEN_BIT (UINT64_C(1) << 52)

/* One bit at a time, as on paper. */
DEFINE(double, sqrt, double x)
{
    if (!(x > 0) || __builtin_isinf(x))
        return x < 0 ? __builtin_nan("") : x;
    if (x < 0x1p-1022)
        return sqrt(x * 0x1p108) * 0x1p-54;
    uint64_t bits = (union bits){x}.integer, exponent = (bits >> 52) + 1023;
    uint64_t rest = (bits % HIDDEN_BIT + HIDDEN_BIT) << (1 + exponent % 2), root = 0;
    for (uint64_t bit = 2 * HIDDEN_BIT; bit; bit >>= 1, rest <<= 1) {
        if (2 * root + bit <= rest) {
            rest -= 2 * root + bit;
            root += bit;
        }
    }
    /* No root is a tie, so the extra bit decides. */
    return (union bits){.integer = ((exponent / 2 - 1) << 52) + (root + 1) / 2}.real;
}

DEFINE(double, rint, double x)
{
    double size = __builtin_fabs(x);
    return size < 0x1p52 ? __builtin_copysign(size + 0x1p52 - 0x1p52, x) : x;
}

DEFINE(double, floor, double x)
{
    double near = rint(x);
    return near > x ? near - 1 : near;
}

DEFINE(double, ceil, double x)
{
    return -floor(-x);
}

DEFINE(double, trunc, double x)
{
    return __builtin_copysign(floor(__builtin_fabs(x)), x);
}

DEFINE(double, round, double x)
{
    double whole = trunc(x);
    return __builtin_fabs(x - whole) >= 0.5 ? whole + __builtin_copysign(1, x) : whole;
}

DEFINE(double, fmin, double x, double y)
{
    return x < y || __builtin_isnan(y) ? x : y;
}

DEFINE(double, fmax, double x, double y)
{
    return x > y || __builtin_isnan(y) ? x : y;
}

/* A double holds enough bits that rounding twice does no harm to any of these. */
#define THROUGH_DOUBLE(name)                                                                       \
    DEFINE(float, name##f, float x)                                                                \
    {                                                                                              \
        return (float)name(x);                                                                     \
    }

THROUGH_DOUBLE(sqrt)
THROUGH_DOUBLE(rint)
THROUGH_DOUBLE(floor)
THROUGH_DOUBLE(ceil)
THROUGH_DOUBLE(trunc)
THROUGH_DOUBLE(round)

DEFINE(float, fminf, float x, float y)
{
    return x < y || __builtin_isnan(y) ? x : y;
}

DEFINE(float, fmaxf, float x, float y)
{
    return x > y || __builtin_isnan(y) ? x : y;
}

/* The functions that SLEEF computes. Its "cinz" and "finz" families give the same bits at every
 * vector width; the linking pass changes these names to "finz" where the CPU has FMA. */

/* clang-format off */
#define SLEEF(name, accuracy, ...)                                                                 \
    PURE __attribute__((overloadable)) REAL sleef_itself_##name(__VA_ARGS__)                       \
        __asm("Sleef_cinz_" #name LETTER "1_" #accuracy "purec");
#define SLEEF_WITH(name, accuracy)                                                                 \
    SLEEF(name, accuracy, REAL)                                                                    \
    PURE double __libclc_##name(double);                                                           \
    HELPER REAL sleef_##name(REAL x)                                                               \
    {                                                                                              \
        return __accel_has_sleef() ? sleef_itself_##name(x) : keep_zero(x, __libclc_##name(x));    \
    }
#define SLEEF_UNARY(name) SLEEF_WITH(name, u10)
#define SLEEF_BINARY(name)                                                                         \
    SLEEF(name, u10, REAL, REAL)                                                                   \
    PURE double __libclc_##name(double, double);                                                   \
    HELPER REAL sleef_##name(REAL x, REAL y)                                                       \
    {                                                                                              \
        return __accel_has_sleef() ? sleef_itself_##name(x, y) : __libclc_##name(x, y);            \
    }

SLEEF_UNARY(acos) SLEEF_UNARY(acosh) SLEEF_UNARY(asin) SLEEF_UNARY(asinh) SLEEF_UNARY(atan)
SLEEF_UNARY(atanh) SLEEF_UNARY(cbrt) SLEEF_UNARY(cos) SLEEF_UNARY(cosh) SLEEF_UNARY(erf)
SLEEF_UNARY(exp) SLEEF_UNARY(exp10) SLEEF_UNARY(exp2) SLEEF_UNARY(expm1) SLEEF_UNARY(lgamma)
SLEEF_UNARY(log) SLEEF_UNARY(log10) SLEEF_UNARY(log1p) SLEEF_UNARY(log2) SLEEF_UNARY(sin)
SLEEF_UNARY(sinh) SLEEF_UNARY(tan) SLEEF_UNARY(tanh) SLEEF_BINARY(atan2) SLEEF_BINARY(pow)
SLEEF_WITH(cospi, u05) SLEEF_WITH(sinpi, u05) SLEEF_WITH(erfc, u15) SLEEF(tgamma, u10, REAL)

#define FROM_SLEEF(name) OVERLOAD REAL nv_##name(REAL x) { return sleef_##name(x); }
FROM_SLEEF(atanh) FROM_SLEEF(cbrt) FROM_SLEEF(erfc) FROM_SLEEF(expm1) FROM_SLEEF(lgamma)

/* SLEEF gives up on the following before the end of their domains. */
#define HUGE_ARGUMENT BY_TYPE(0x1p60f, 0x1p500)
/* clang-format on */

OVERLOAD REAL nv_acosh(REAL x)
{
    if (RARELY(x > HUGE_ARGUMENT))
        return sleef_log(x) + (REAL)M_LN2;
    return sleef_acosh(x);
}

OVERLOAD REAL nv_asinh(REAL x)
{
    if (RARELY(ABS(x) > HUGE_ARGUMENT))
        return COPYSIGN(sleef_log(ABS(x)) + (REAL)M_LN2, x);
    return sleef_asinh(x);
}

OVERLOAD REAL nv_log1p(REAL x)
{
    if (RARELY(x > HUGE_ARGUMENT))
        return sleef_log(x);
    return sleef_log1p(x);
}

OVERLOAD REAL nv_tgamma(REAL x)
{
    if (!__accel_has_sleef())
        return stirling_gamma(x);
    REAL gamma = sleef_itself_tgamma(x);
    return PICK(gamma == 0, PICK(is_odd(FLOOR(x)), -(REAL)0, (REAL)0), gamma);
}

/* exp(x) / 2 where exp(x) may overflow. The subtraction is exact; the factor is exp(32) / 2. */
HELPER REAL half_of_large_exp(REAL x)
{
    return sleef_exp(x - 32) * (REAL)0x1.1f43fcc4b662cp+45;
}

OVERLOAD REAL nv_cosh(REAL x)
{
    if (RARELY(ABS(x) > BY_TYPE(88, 709)))
        return half_of_large_exp(ABS(x));
    return sleef_cosh(x);
}

OVERLOAD REAL nv_sinh(REAL x)
{
    if (RARELY(ABS(x) > BY_TYPE(88, 709)))
        return COPYSIGN(half_of_large_exp(ABS(x)), x);
    return sleef_sinh(x);
}

/* Exact, and in [-1, 1]. */
HELPER REAL without_whole_turns(REAL x)
{
    return x - 2 * RINT(x / 2);
}

OVERLOAD REAL nv_cospi(REAL x)
{
    return sleef_cospi(without_whole_turns(x)) + 0; /* never -0 */
}

OVERLOAD REAL nv_sinpi(REAL x)
{
    REAL sine = sleef_sinpi(without_whole_turns(x));
    return PICK(sine == 0, COPYSIGN((REAL)0, x), sine);
}

LAYER(void, sincospi, REAL x, REAL *sine, REAL *cosine)
OVERLOAD void nv_sincospi(REAL x, REAL *sine, REAL *cosine)
{
    *sine = nv_sinpi(x);
    *cosine = nv_cospi(x);
}

/* SLEEF's functions. Its "cinz" and "finz" families give the same bits at every vector width; the
 * linking pass changes these names to "finz" where the CPU has FMA. */

/* clang-format off */
#define SLEEF(prefix, name, accuracy, ...)                                                         \
    PURE __attribute__((overloadable)) REAL prefix##_##name(__VA_ARGS__)                           \
        __asm("Sleef_cinz_" #name LETTER "1_" #accuracy "purec");
#define UNARY(name) SLEEF(sleef, name, u10, REAL)

UNARY(acos) UNARY(asin) UNARY(atan) UNARY(atanh) UNARY(cbrt) UNARY(cos) UNARY(erf) UNARY(exp)
UNARY(exp10) UNARY(exp2) UNARY(expm1) UNARY(lgamma) UNARY(log) UNARY(log10) UNARY(log2) UNARY(sin)
UNARY(tan) UNARY(tanh) UNARY(tgamma)
SLEEF(sleef, atan2, u10, REAL, REAL) SLEEF(sleef, pow, u10, REAL, REAL)
SLEEF(sleef, erfc, u15, REAL)

#define LIBRARY(name)                                                                              \
    PURE double __libclc_##name(double);                                                           \
    HELPER REAL library_##name(REAL x)                                                             \
    {                                                                                              \
        return __accel_has_sleef() ? sleef_##name(x) : __libclc_##name(x);                         \
    }

LIBRARY(cos) LIBRARY(lgamma) LIBRARY(sin) LIBRARY(tan)

/* SLEEF gives up on these before the end of their domains. */
SLEEF(limited, acosh, u10, REAL) SLEEF(limited, asinh, u10, REAL) SLEEF(limited, log1p, u10, REAL)
SLEEF(limited, cosh, u10, REAL) SLEEF(limited, sinh, u10, REAL)
SLEEF(limited, cospi, u05, REAL) SLEEF(limited, sinpi, u05, REAL)
/* clang-format on */

/* From here up, adding one to a number or to its square changes nothing. */
#define HUGE_ARGUMENT ((REAL)0x1p60)

HELPER REAL sleef_acosh(REAL x)
{
    return RARELY(x > HUGE_ARGUMENT) ? sleef_log(x) + (REAL)M_LN2 : limited_acosh(x);
}

HELPER REAL sleef_asinh(REAL x)
{
    if (RARELY(ABS(x) > HUGE_ARGUMENT))
        return COPYSIGN(sleef_log(ABS(x)) + (REAL)M_LN2, x);
    return limited_asinh(x);
}

HELPER REAL sleef_log1p(REAL x)
{
    return RARELY(x > HUGE_ARGUMENT) ? sleef_log(x) : limited_log1p(x);
}

/* exp(x) / 2 where exp(x) may overflow. The subtraction is exact; the factor is exp(32) / 2. */
HELPER REAL half_of_large_exp(REAL x)
{
    return sleef_exp(x - 32) * (REAL)0x1.1f43fcc4b662cp+45;
}

HELPER REAL sleef_cosh(REAL x)
{
    return RARELY(ABS(x) > BY_TYPE(88, 709)) ? half_of_large_exp(ABS(x)) : limited_cosh(x);
}

HELPER REAL sleef_sinh(REAL x)
{
    if (RARELY(ABS(x) > BY_TYPE(88, 709)))
        return COPYSIGN(half_of_large_exp(ABS(x)), x);
    return limited_sinh(x);
}

HELPER REAL sleef_cospi(REAL x)
{
    return with_zero_of((REAL)0, limited_cospi(without_whole_turns(x)));
}

HELPER REAL sleef_sinpi(REAL x)
{
    return with_zero_of(x, limited_sinpi(without_whole_turns(x)));
}

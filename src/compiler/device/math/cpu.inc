/* The part of cpu.cl that is written once for both types. */

/* clang-format off */
#include "math/avx512.inc"
#include "math/exact.inc"
#include "math/sleef.inc"
#include "math/exponential.inc"
#include "math/power.inc"
#include "math/hyperbolic.inc"
#include "math/error_function.inc"
#include "math/trigonometric.inc"
#include "math/inverse_trigonometric.inc"

#define CHOOSE(name)                                                                               \
    OVERLOAD REAL nv_##name(REAL x)                                                                \
    {                                                                                              \
        return __accel_has_fma() ? fused_##name(x) : sleef_##name(x);                              \
    }

CHOOSE(acos) CHOOSE(acosh) CHOOSE(asin) CHOOSE(asinh) CHOOSE(atan) CHOOSE(atanh) CHOOSE(cbrt)
CHOOSE(cos) CHOOSE(cosh) CHOOSE(cospi) CHOOSE(erf) CHOOSE(erfc) CHOOSE(exp) CHOOSE(exp10)
CHOOSE(exp2) CHOOSE(expm1) CHOOSE(log) CHOOSE(log10) CHOOSE(log1p) CHOOSE(log2) CHOOSE(sin)
CHOOSE(sinh) CHOOSE(sinpi) CHOOSE(tan) CHOOSE(tanh)
/* clang-format on */

OVERLOAD REAL nv_atan2(REAL y, REAL x)
{
    return __accel_has_fma() ? fused_atan2(y, x) : sleef_atan2(y, x);
}

OVERLOAD REAL nv_pow(REAL x, REAL y)
{
    return square_or(x, y, __accel_has_fma() ? fused_pow(x, y) : sleef_pow(x, y));
}

OVERLOAD REAL nv_lgamma(REAL x)
{
    return library_lgamma(x);
}

OVERLOAD REAL nv_tgamma(REAL x)
{
    /* SLEEF loses bits, and then the sign, as the result nears underflow. */
    if (!__accel_has_sleef() || RARELY(x < BY_TYPE(-32, -168)))
        return stirling_gamma(x);
    return sleef_tgamma(x);
}

OVERLOAD void nv_sincos(REAL x, REAL *sine, REAL *cosine)
{
    *sine = nv_sin(x);
    *cosine = nv_cos(x);
}

LAYER(void, sincospi, REAL, REAL *, REAL *)
OVERLOAD void nv_sincospi(REAL x, REAL *sine, REAL *cosine)
{
    *sine = nv_sinpi(x);
    *cosine = nv_cospi(x);
}

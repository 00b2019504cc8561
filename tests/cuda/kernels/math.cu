/* The math library. The exact values come from mpmath. */
#include "check.cuh"

#include <math_constants.h>

/* Checks the float function, its overload, and the double function. */
#define CHECK_MATH(name, exact, ...)                                                               \
    check_math(                                                                                    \
        report, __LINE__, exact, [](auto... x) { return name##f(x...); },                          \
        [](auto... x) { return name(x...); }, __VA_ARGS__)

template <class Single, class Overloaded, class... Arguments>
__device__ void check_math(report *report, int line, double exact, Single single,
                           Overloaded overloaded, Arguments... x)
{
    check_near(report, line, single(opaque<float>(report, x)...), exact, 2e-6);
    check_near(report, line, overloaded(opaque<float>(report, x)...), exact, 2e-6);
    check_near(report, line, overloaded(opaque<double>(report, x)...), exact, 4e-15);
}

TEST(elementary)
{
    CHECK_MATH(sin, 0.5984721441039565, 2.5);
    CHECK_MATH(cos, -0.8011436155469337, 2.5);
    CHECK_MATH(tan, 3.0095696738628313, 1.25);
    CHECK_MATH(asin, 0.848062078981481, 0.75);
    CHECK_MATH(acos, 0.7227342478134157, 0.75);
    CHECK_MATH(atan, 1.2490457723982544, 3);
    CHECK_MATH(atan2, -2.819842099193151, -1, -3);
    CHECK_MATH(sinh, 2.1292794550948173, 1.5);
    CHECK_MATH(cosh, 2.352409615243247, 1.5);
    CHECK_MATH(tanh, 0.6351489523872873, 0.75);
    CHECK_MATH(asinh, 1.8184464592320668, 3);
    CHECK_MATH(acosh, 1.762747174039086, 3);
    CHECK_MATH(atanh, 0.9729550745276566, 0.75);
    CHECK_MATH(sinpi, 0.7071067811865476, 2.25);
    CHECK_MATH(cospi, 0.9238795325112867, 0.125);
}

TEST(powers)
{
    CHECK_MATH(exp, 33.11545195869231, 3.5);
    CHECK_MATH(exp2, 11.313708498984761, 3.5);
    CHECK_MATH(exp10, 31.622776601683793, 1.5);
    CHECK_MATH(expm1, 0.13314845306682632, 0.125);
    CHECK_MATH(log, 1.9459101490553132, 7);
    CHECK_MATH(log2, 2.807354922057604, 7);
    CHECK_MATH(log10, 0.8450980400142568, 7);
    CHECK_MATH(log1p, 0.11778303565638346, 0.125);
    CHECK_MATH(pow, 2.25, 1.5, 2);
    CHECK_MATH(pow, 15.588457268119896, 3, 2.5);
    CHECK_MATH(sqrt, 2.6457513110645907, 7);
    CHECK_MATH(rsqrt, 0.37796447300922725, 7);
    CHECK_MATH(cbrt, 1.9129311827723892, 7);
    CHECK_MATH(rcbrt, 0.5227579585747102, 7);
    CHECK_MATH(hypot, 3.605551275463989, 2, 3);
    CHECK_MATH(rhypot, 0.2773500981126146, 2, 3);
    CHECK_MATH(norm3d, 3.7416573867739413, 1, 2, 3);
    CHECK_MATH(rnorm4d, 0.18257418583505536, 1, 2, 3, 4);
}

TEST(error_functions)
{
    CHECK_MATH(erf, 0.7111556336535151, 0.75);
    CHECK_MATH(erfc, 0.0004069520174449589, 2.5);
    CHECK_MATH(erfcx, 108.94090438997797, -2);
    CHECK_MATH(erfcx, 0.17900115118138996, 3);
    CHECK_MATH(erfcx, 0.014100335983377814, 40);
    CHECK_MATH(erfinv, 0.2253120550121781, 0.25);
    CHECK_MATH(erfinv, -1.0847870400692832, -0.875);
    CHECK_MATH(erfcinv, 4.328028275800946, 0x1p-30);
    CHECK_MATH(erfcinv, -0.2253120550121781, 1.25);
    CHECK_MATH(normcdf, 9.86587645037698e-10, -6);
    CHECK_MATH(normcdf, 0.6914624612740131, 0.5);
    CHECK_MATH(normcdfinv, -1.5341205443525463, 0.0625);
    CHECK_MATH(tgamma, 11.631728396567448, 4.5);
    CHECK_MATH(lgamma, 11.689333420797269, 9.5);
}

TEST(bessel_functions)
{
    CHECK_MATH(j0, 0.5118276717359181, 1.5);
    CHECK_NEAR(j0(opaque(report, 38.0)), 0.11433273906115012, 1e-10);
    CHECK_MATH(j1, 0.32757913759146523, -5);
    CHECK_MATH(y0, 0.5103756726497451, 2);
    CHECK_MATH(y1, -1.471472392670243, 0.5);
    CHECK_NEAR(y1(opaque(report, 41.0)), 0.10164733899741435, 1e-10);
    CHECK_MATH(cyl_bessel_i0, 4.8807925858650245, 3);
    CHECK_MATH(cyl_bessel_i1, -768532038938.957, -30);
    CHECK_NEAR(jn(5, opaque(report, 2.0)), 0.007039629755871685, 1e-10);
    CHECK_NEAR(jn(3, opaque(report, 29.0)), 0.013524690018261825, 1e-10);
    CHECK(isnan(y0(opaque(report, -CUDART_INF))), true);
    CHECK_NEAR(yn(4, opaque(report, 3.0)), -0.9166828387251396, 1e-10);
}

TEST(fast_forms)
{
    float x = opaque(report, 0.75f), sine, cosine;
    __sincosf(x, &sine, &cosine);
    CHECK_NEAR(sine, 0.68163876, 1e-5);
    CHECK_NEAR(cosine, 0.73168887, 1e-5);
    CHECK_NEAR(__sinf(x), 0.68163876, 1e-5);
    CHECK_NEAR(__tanf(x), 0.93159646, 1e-5);
    CHECK_NEAR(__expf(x), 2.117, 1e-5);
    CHECK_NEAR(__logf(x), -0.28768207, 1e-5);
    CHECK_NEAR(__log2f(x), -0.4150375, 1e-5);
    CHECK_NEAR(__powf(x, 3), 0.421875, 1e-5);
    CHECK_NEAR(__fdividef(3, x), 4.0, 1e-5);
}

TEST(exact_functions)
{
    float x = opaque(report, -2.5f), whole;
    double nan = opaque(report, CUDART_NAN);
    int exponent;
    CHECK(roundf(x) * 10 + rintf(x), -32);
    CHECK(floorf(x) * 10 + truncf(x), -32);
    CHECK(llroundf(x) * 10 + lrintf(x), -32);
    CHECK(fmodf(x, 2) + remainderf(x, 1.5f), 0);
    CHECK(modff(x, &whole), -0.5f);
    CHECK(whole, -2);
    CHECK(frexpf(x, &exponent), -0.625f);
    CHECK(exponent + ilogbf(x), 3);
    CHECK(ldexpf(x, 3), -20);
    CHECK(__builtin_expf(x), expf(x));
    CHECK(fmaf(1 + 0x1p-23f, opaque(report, 1 - 0x1p-23f), -1), -0x1p-46f);
    CHECK(fmin(nan, 1.0) + fmaxf(x, nan), -1.5);
    CHECK(__saturatef(x) + __saturatef(nan) + __saturatef(-x), 1);
    CHECK(isnan(nan) && !isfinite(nan) && signbit(x) && isinf(x * 3e38f), true);
    CHECK(min(-1, 2u) + max(x, 1.0), 3.0);
    CHECK(sizeof(pow(x, 2)) + sizeof(sqrt(2)) + sizeof(abs(x)), 20);
}

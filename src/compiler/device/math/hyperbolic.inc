/* The hyperbolic functions and their inverses. */

/* exp(a) / 2 + sign exp(-a) / 2. */
HELPER REAL mean_of_exponentials(REAL a, REAL sign)
{
    REAL rising = exp_of_sum(a, -(REAL)0, (REAL)-1);
    return rising + sign / 4 / rising;
}

HELPER REAL fused_cosh(REAL x)
{
    return mean_of_exponentials(ABS(x), (REAL)1);
}

HELPER REAL fused_sinh(REAL x)
{
    REAL a = ABS(x), z = x * x;
    REAL near = FMA(a * z, FITTED(z, SINH), a);
    return COPYSIGN(PICK(a < 1, near, mean_of_exponentials(a, (REAL)-1)), x);
}

HELPER REAL fused_tanh(REAL x)
{
    REAL a = ABS(x), z = x * x;
    REAL near = FMA(a * z, FITTED(z, TANH), a);
    REAL far = 1 - 2 / (fused_exp(2 * a) + 1);
    return COPYSIGN(PICK(a < 0.625f, near, far), x);
}

/* log(1 + ordinary); but log(2 a) if a is so large that `ordinary` may have overflowed. */
HELPER REAL log1p_or_log_of_twice(REAL a, REAL ordinary)
{
    bool huge = a > HUGE_ARGUMENT;
    return fused_log1p(PICK(huge, a, ordinary)) + PICK(huge, LN2, (REAL)0);
}

HELPER REAL fused_acosh(REAL x)
{
    REAL t = x - 1;
    return PICK(x < 1, REAL_NAN, log1p_or_log_of_twice(x, t + nv_sqrt(FMA(t, t, 2 * t))));
}

HELPER REAL fused_asinh(REAL x)
{
    REAL a = ABS(x);
    return COPYSIGN(log1p_or_log_of_twice(a, FMA(a, a / (1 + nv_sqrt(FMA(a, a, (REAL)1))), a)), x);
}

HELPER REAL fused_atanh(REAL x)
{
    REAL a = ABS(x), twice = 2 * a;
    return PICK(a > 1, REAL_NAN, COPYSIGN(fused_log1p(FMA(twice, a / (1 - a), twice)) / 2, x));
}

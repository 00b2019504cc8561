/* erf and erfc. */

HELPER REAL erfc_of_positive(REAL a)
{
    a = PICK(a > 28, (REAL)28, a); /* the result is zero by then */
    REAL inverse = 1 / (a + 3), t = (a - 3) * inverse;
    t = FMA(FMA(-t, a, FMA(t + 1, (REAL)-3, a)), inverse, t);
    REAL square = a * a, gaussian = exp_of_sum(-square, FMA(-a, a, square), (REAL)0);
    return FMA(FITTED(t, ERFC), gaussian, gaussian) / FMA(a, (REAL)2, (REAL)1);
}

HELPER REAL fused_erfc(REAL x)
{
    REAL complement = erfc_of_positive(ABS(x));
    return PICK(x < 0, 2 - complement, complement);
}

HELPER REAL fused_erf(REAL x)
{
    REAL a = ABS(x), z = x * x;
    REAL near = FMA(a, FITTED(z, ERF), a);
    REAL far = 1 - BY_TYPE(fused_exp2(POLYNOMIAL(limit(a, 4.0f) - 1, ROUGH_ERFC_FLOAT)),
                           erfc_of_positive(a));
    return COPYSIGN(PICK(a < 1, near, far), x);
}

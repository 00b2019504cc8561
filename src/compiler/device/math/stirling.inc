/* tgamma where SLEEF's will not do. libclc's is exp(lgamma(x)), which is far from accurate. */
HELPER double stirling_gamma(double x)
{
    if (ABS(x) < 0x1p-60 || x != x)
        return 1 / x;
    if (x < 0 && x == FLOOR(x))
        return NAN;

    /* gamma(a) = gamma(a + n) / (a (a + 1) ... (a + n - 1)), and the series is good from 8 up. */
    double a = MIN(ABS(x), 200.0), n = 0, product = 1;
    for (; a + n < 8; n++)
        product = n > 0 ? FMA(product, a, product * n) : a;
    double z = a + n, rounded_off = a - (z - n), w = 1 / (z * z);
    double series = POLYNOMIAL(w, 1 / 12.0, -1 / 360.0, 1 / 1260.0, -1 / 1680.0, 1 / 1188.0,
                               -691 / 360360.0, 1 / 156.0, -3617 / 122400.0, 43867 / 244188.0);
    double correction = nv_exp(series / z + rounded_off * nv_log(z - 0.5));

    /* In two factors, so that neither overflows before the result does. */
    double root = nv_pow(z, z / 2 - 0.25), root_of_two_pi = 0x1.40d931ff62706p+1;
    double rest = root * nv_exp(-z) * root_of_two_pi * correction / product;
    return x > 0 ? rest * root : M_PI / (nv_sinpi(x) * a * rest) / root;
}

/* pow and cbrt. */

/* log(x) as an unevaluated sum, with enough extra bits for the largest exponent to multiply. */
HELPER REAL precise_log(REAL x, REAL *low)
{
    /* x = 2^k (1 + s) / (1 - s), so log(x) = k log(2) + 2 s + 2/3 s^3 + ... */
    REAL k, f = split_for_log(x, &k);
    REAL inverse = 1 / (2 + f), s = f * inverse;
    REAL s_low = FMA(-s, f, FMA(s, (REAL)-2, f)) * inverse;
    REAL z = s * s, cube = s * z;
    REAL cube_low = FMA(s, FMA(s, s, -z), FMA(s, z, -cube));

    /* The three large terms are added with their rounding errors kept. */
    REAL two_thirds = (REAL)2 / 3, two_thirds_low = BY_TYPE(-0x1p-24f, 0x1p-53) / 3;
    REAL whole = k * BY_TYPE(0x1.62e4p-1f, 0x1.62e42fefa38p-1); /* exact */
    REAL sum = FMA(s, (REAL)2, whole), high = FMA(cube, two_thirds, sum);
    REAL rest = FMA(s, (REAL)2, whole - sum) + FMA(cube, two_thirds, sum - high);
    rest = FMA(k, BY_TYPE(0x1.7f7d1cp-20f, 0x1.ef35793c7673p-45), FMA(cube_low, two_thirds, rest));
    rest = FMA(s_low, POLYNOMIAL(z, 2, 2, 2), rest);
    rest = FMA(cube, FMA(z, FITTED(z, PRECISE_ATANH), two_thirds_low), rest);
    sum = high + rest;
    *low = rest - (sum - high);
    return sum;
}

HELPER REAL fused_pow(REAL x, REAL y)
{
    REAL low, high = log_or_special(ABS(x), precise_log(ABS(x), &low));
    REAL product = y * high;
    low = FMA(y, low, FMA(y, high, -product));
    REAL power = exp_of_sum(product, PICK(ABS(product) < EXP2_LIMIT, low, (REAL)0), (REAL)0);

    power = PICK((ABS(x) == 1) & (y == y), (REAL)1, power);
    power = PICK(is_odd(y), COPYSIGN(power, x), power);
    power = PICK((x < 0) & (high < REAL_INFINITY) & (RINT(y) != y), REAL_NAN, power);
    return PICK((y == 0) | (x == 1), (REAL)1, power);
}

/* One step of Halley's method, which triples the correct bits. */
HELPER REAL improve_cbrt(REAL root, REAL cube)
{
    REAL square = root * root;
    REAL excess = FMA(FMA(root, root, -square), root, FMA(square, root, -cube));
    return FMA(-root, excess / FMA(square, 2 * root, cube), root);
}

HELPER REAL fused_cbrt(REAL x)
{
    int exponent;
    REAL fraction = split_exponent(ABS(x), (REAL)1, &exponent);
    SIGNED_BITS third = to_bits(FMA((REAL)exponent, (REAL)1 / 3, ROUNDER)) - to_bits(ROUNDER);
    REAL cube = fraction * power_of_two(exponent - 3 * third);
    REAL root = improve_cbrt(FITTED(cube, CBRT), cube);
    root = BY_TYPE(root, improve_cbrt(root, cube));
    return PICK(is_finite_nonzero(x), COPYSIGN(root * power_of_two(third), x), x);
}

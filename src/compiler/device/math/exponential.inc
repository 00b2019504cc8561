/* Exponentials and logarithms. A constant's _LOW is what rounding it to REAL left out. */

#define LN2 ((REAL)M_LN2)
#define LN2_LOW BY_TYPE(-0x1.05c610p-29f, 0x1.abc9e3b39803fp-56)
#define LOG2_E ((REAL)M_LOG2E)
#define LOG2_E_LOW BY_TYPE(0x1.4ae0c0p-26f, 0x1.777d0ffda0d24p-56)
#define LOG10_E ((REAL)M_LOG10E)
#define LOG10_E_LOW BY_TYPE(-0x1.5b235ep-27f, 0x1.95355baaafad3p-57)
#define LOG10_2 ((REAL)0x1.34413509f79ffp-2)
#define LOG10_2_LOW BY_TYPE(-0x1.ec10c0p-27f, -0x1.9dc1da994fd21p-59)
#define LN10_LOW BY_TYPE(-0x1.12aabap-25f, -0x1.f48ad494ea3e9p-53)
#define LOG2_10 ((REAL)0x1.a934f0979a371p+1)

/* 2^x is zero or infinite past this. */
#define EXP2_LIMIT BY_TYPE(160.0f, 1100.0)
/* ROUNDER, with the biases of the two factors that scale_by_rounded() makes. */
#define EXP_ROUNDER (ROUNDER + 2 * EXPONENT_BIAS)

/* Keeps a NaN. */
HELPER REAL limit(REAL x, REAL bound)
{
    x = PICK(x > bound, bound, x);
    return PICK(x < -bound, -bound, x);
}

/* x 2^k, given k + EXP_ROUNDER. Two factors reach both the subnormals and infinity. */
HELPER REAL scale_by_rounded(REAL x, REAL rounded)
{
    if (__accel_has_avx512())
        return scalef(x, rounded - EXP_ROUNDER);
    BITS half_unit = (BITS)1 << (FRACTION_BITS - 1), exponent = to_bits(REAL_INFINITY);
    BITS halved = to_bits(rounded) * half_unit;
    return x * from_bits(halved & exponent) * from_bits((halved + half_unit) & exponent);
}

/* For |r| <= log(2) / 2. */
HELPER REAL small_exp(REAL r)
{
    REAL tail = FITTED(r, EXP);
    return FMA(FMA(tail, r, (REAL)1), r, (REAL)1);
}

/* exp(x + low) 2^extra. */
HELPER REAL exp_of_sum(REAL x, REAL low, REAL extra)
{
    x = limit(x, EXP2_LIMIT * LN2);
    REAL rounded = FMA(x, LOG2_E, EXP_ROUNDER + extra);
    REAL k = rounded - (EXP_ROUNDER + extra);
    return scale_by_rounded(small_exp(FMA(k, -LN2_LOW, FMA(k, -LN2, x) + low)), rounded);
}

HELPER REAL fused_exp(REAL x)
{
    return exp_of_sum(x, -(REAL)0, (REAL)0);
}

/* 2^k (r + tail) + 2^k - 1, in halves so that the last binade is reached. */
HELPER REAL fused_expm1(REAL x)
{
    REAL bounded = PICK(x < -40, (REAL)-40, limit(x, BY_TYPE(88.9f, 709.9)));
    REAL rounded = FMA(bounded, LOG2_E, ROUNDER + (EXPONENT_BIAS - 1));
    REAL k = rounded - (ROUNDER + (EXPONENT_BIAS - 1));
    REAL r = FMA(k, -LN2, bounded), low = k * -LN2_LOW;
    REAL tail = r * r * FITTED(r, EXP);
    tail = FMA(low, 1 + r + tail, tail);
    REAL half_power = from_bits(to_bits(rounded) << FRACTION_BITS);
    REAL rough = FMA(half_power, r, half_power - (REAL)0.5);
    return PICK(ABS(x) < (REAL)0x1p-60, x, 2 * FMA(half_power, tail, rough));
}

HELPER REAL fused_exp2(REAL x)
{
    x = limit(x, EXP2_LIMIT);
    REAL rounded = x + EXP_ROUNDER;
    REAL r = x - (rounded - EXP_ROUNDER);
    REAL power = BY_TYPE(POLYNOMIAL(r, 1, EXP2_FLOAT), small_exp(FMA(r, LN2, r * LN2_LOW)));
    return scale_by_rounded(power, rounded);
}

HELPER REAL fused_exp10(REAL x)
{
    x = limit(x, EXP2_LIMIT * LOG10_2);
    REAL rounded = FMA(x, LOG2_10, EXP_ROUNDER);
    REAL k = rounded - EXP_ROUNDER;
    REAL high = FMA(k, -LOG10_2, x);
    REAL low = FMA(k, -LOG10_2_LOW * (REAL)M_LN10, high * LN10_LOW);
    return scale_by_rounded(small_exp(FMA(high, (REAL)M_LN10, low)), rounded);
}

/* Writes x as (1 + f) 2^k, with 1 + f in [sqrt(1/2), sqrt(2)), and returns f. */
HELPER REAL split_for_log(REAL x, REAL *k)
{
    if (__accel_has_avx512()) {
        REAL fraction = getmant(x);
        bool high = fraction >= (REAL)M_SQRT2;
        *k = PICK(high, getexp(x) + 1, getexp(x));
        return PICK(high, fraction / 2, fraction) - 1;
    }
    int exponent;
    REAL f = split_exponent(x, (REAL)M_SQRT1_2, &exponent) - 1;
    *k = exponent;
    return f;
}

/* log(1 + f) - f + extra. */
HELPER REAL log_tail(REAL f, REAL extra)
{
    if (BY_TYPE(true, false))
        return FMA(f * f, POLYNOMIAL(f, LOG_FLOAT), extra);
    REAL s = f / (2 + f), z = s * s, half_square = f / 2 * f;
    return FMA(s, FMA(z, POLYNOMIAL(z, ATANH_DOUBLE), half_square), extra) - half_square;
}

/* `logarithm`, unless x is outside the positive finite numbers. */
HELPER REAL log_or_special(REAL x, REAL logarithm)
{
    if (__accel_has_avx512())
        return fixupimm(logarithm, x);
    REAL not_positive = PICK(x == 0, -REAL_INFINITY, REAL_NAN);
    return PICK(x > 0, PICK(x == REAL_INFINITY, x, logarithm), not_positive);
}

HELPER REAL fused_log(REAL x)
{
    REAL k, f = split_for_log(x, &k);
    /* A float's log(2) happens to be rounded very little. */
    REAL rest = BY_TYPE(log_tail(f, f), f + log_tail(f, k * LN2_LOW));
    return log_or_special(x, FMA(k, LN2, rest));
}

HELPER REAL fused_log2(REAL x)
{
    REAL k, f = split_for_log(x, &k);
    return log_or_special(x, k + FMA(f, LOG2_E, log_tail(f, f * (LOG2_E_LOW * LN2)) * LOG2_E));
}

HELPER REAL fused_log10(REAL x)
{
    REAL k, f = split_for_log(x, &k);
    REAL low = FMA(log_tail(f, f * (LOG10_E_LOW * (REAL)M_LN10)), LOG10_E, k * LOG10_2_LOW);
    return log_or_special(x, FMA(k, LOG10_2, FMA(f, LOG10_E, low)));
}

HELPER REAL fused_log1p(REAL x)
{
    REAL sum = 1 + x, k, f = split_for_log(sum, &k);
    REAL rounded_off = (x - (sum - 1)) / sum;
    REAL logarithm = FMA(k, LN2, f + log_tail(f, FMA(k, LN2_LOW, rounded_off)));
    return PICK(x == 0, x, log_or_special(sum, logarithm));
}

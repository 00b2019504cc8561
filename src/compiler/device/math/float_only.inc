/* Functions that are inline for floats, and SLEEF's for doubles; and the fast forms. */

/* clang-format off */
#define DOUBLE_FROM_SLEEF(name) OVERLOAD double nv_##name(double x) { return sleef_##name(x); }
DOUBLE_FROM_SLEEF(acos) DOUBLE_FROM_SLEEF(asin) DOUBLE_FROM_SLEEF(atan) DOUBLE_FROM_SLEEF(erf)
DOUBLE_FROM_SLEEF(tanh)
OVERLOAD double nv_atan2(double y, double x) { return sleef_atan2(y, x); }
OVERLOAD double nv_pow(double x, double y) { return square_or(x, y, sleef_pow(x, y)); }

#define HALF_PI_LOW (-0x1.777a5cp-25f) /* pi/2 - M_PI_2_F */
/* clang-format on */

/* log(x) as an unevaluated sum, good to about 31 bits. */
HELPER float precise_log(float x, float *low)
{
    float k, f = split_for_log(x, &k);
    float inverse = 1 / (2 + f), s = f * inverse;
    float s_low = FMA(-s, f, FMA(-2.0f, s, f)) * inverse;
    float z = s * s, z_low = FMA(s, s, -z);
    float cube = s * z, cube_low = FMA(s, z_low, FMA(s, z, -cube));

    float whole = k * 0x1.62e4p-1f; /* exact */
    float sum = FMA(2.0f, s, whole);
    float rest = FMA(k, 0x1.7f7d1cp-20f, FMA(2.0f, s, whole - sum));
    rest = FMA(s_low, FMA(2.0f, z, 2.0f), FMA(cube_low, 2.0f / 3, rest));
    float factor = POLYNOMIAL(z, ATANH_FLOAT);
    float high = FMA(cube, factor, sum);
    rest += FMA(cube, factor, sum - high);
    sum = high + rest;
    *low = rest - (sum - high);
    return sum;
}

OVERLOAD float nv_pow(float x, float y)
{
    if (!__accel_has_fma())
        return square_or(x, y, sleef_pow(x, y));
    float low, high = log_or_special(ABS(x), precise_log(ABS(x), &low));
    float product = y * high;
    low = FMA(y, low, FMA(y, high, -product));
    float power = exp_of_sum(product, PICK(ABS(product) < 128, low, 0.0f));

    power = PICK((ABS(x) == 1) & (y == y), 1.0f, power);
    power = PICK(is_odd(y), COPYSIGN(power, x), power);
    power = PICK((x < 0) & (x > -INFINITY) & (RINT(y) != y), NAN, power);
    return square_or(x, y, PICK((y == 0) | (x == 1), 1.0f, power));
}

OVERLOAD float nv_tanh(float x)
{
    if (!__accel_has_fma())
        return sleef_tanh(x);
    float a = ABS(x), z = x * x;
    float near = FMA(a * z, POLYNOMIAL(z, TANH_FLOAT), a);
    float far = 1 - 2 / (nv_exp(2 * a) + 1);
    return COPYSIGN(PICK(a < 0.625f, near, far), x);
}

OVERLOAD float nv_erf(float x)
{
    if (!__accel_has_fma())
        return sleef_erf(x);
    float a = ABS(x), z = x * x, t = limit(a, 4.0f) - 1;
    float near = FMA(a, POLYNOMIAL(z, ERF_FLOAT), a);
    float far = 1 - nv_exp2(POLYNOMIAL(t, ERFC_FLOAT));
    return COPYSIGN(PICK(a < 1, near, far), x);
}

/* For t in [0, 1]; if `steep`, the angle whose cotangent is t. */
HELPER float small_atan(float t, bool steep)
{
    float z = t * t;
    float angle = FMA(t * z, POLYNOMIAL(z, ATAN_FLOAT), t);
    return PICK(steep, M_PI_2_F - angle, angle);
}

OVERLOAD float nv_atan(float x)
{
    if (!__accel_has_fma())
        return sleef_atan(x);
    float a = ABS(x);
    return COPYSIGN(small_atan(PICK(a > 1, 1 / a, a), a > 1), x);
}

OVERLOAD float nv_atan2(float y, float x)
{
    if (!__accel_has_fma())
        return sleef_atan2(y, x);
    float across = ABS(x), up = ABS(y);
    bool steep = up > across;
    float ratio = PICK(steep, across, up) / PICK(steep, up, across);
    ratio = PICK(up == across, PICK(up == 0, 0.0f, 1.0f), ratio);
    float angle = small_atan(ratio, steep);
    return COPYSIGN(PICK(is_negative(x), M_PI_F - angle, angle), y);
}

/* asin(a) for a up to 1/2, and acos(a) / 2 from there on. */
HELPER float folded_asin(float a)
{
    float z = PICK(a > 0.5f, FMA(a, -0.5f, 0.5f), a * a);
    float s = PICK(a > 0.5f, nv_sqrt(z), a);
    return FMA(s * z, POLYNOMIAL(z, ASIN_FLOAT), s);
}

OVERLOAD float nv_asin(float x)
{
    if (!__accel_has_fma())
        return sleef_asin(x);
    float angle = folded_asin(ABS(x));
    return COPYSIGN(PICK(ABS(x) > 0.5f, M_PI_2_F + FMA(angle, -2.0f, HALF_PI_LOW), angle), x);
}

OVERLOAD float nv_acos(float x)
{
    if (!__accel_has_fma())
        return sleef_acos(x);
    float angle = COPYSIGN(folded_asin(ABS(x)), x);
    return PICK(ABS(x) > 0.5f, FMA(angle, 2.0f, PICK(x < 0, M_PI_F, 0.0f)), M_PI_2_F - angle);
}

/* sin(x - k pi), negated if the last bit of `rounded` is set. */
HELPER float fast_sin(float x, float k, float rounded)
{
    float r = FMA(k, -2 * HALF_PI_LOW, FMA(k, -M_PI_F, x)), z = r * r;
    float sine = limit(FMA(r * z, POLYNOMIAL(z, FAST_SIN_FLOAT), r), 1.0f);
    return from_bits(to_bits(sine) ^ to_bits(rounded) << 31);
}

float __nv_fast_sinf(float x)
{
    if (!__accel_has_fma())
        return sleef_sin(x);
    float rounded = FMA(x, M_1_PI_F, 0x1.8p23f);
    return fast_sin(x, rounded - 0x1.8p23f, rounded);
}

float __nv_fast_cosf(float x)
{
    if (!__accel_has_fma())
        return sleef_cos(x);
    float rounded = FMA(x, M_1_PI_F, 0.5f) + 0x1.8p23f;
    return fast_sin(x, rounded - 0x1.8p23f - 0.5f, rounded);
}

/* clang-format off */
float __nv_fast_exp10f(float x) { return nv_exp2(x * 0x1.a934f0p+1f); }
float __nv_fast_expf(float x) { return nv_exp2(x * M_LOG2E_F); }
float __nv_fast_fdividef(float x, float y) { return x / y; }
float __nv_fast_log10f(float x) { return nv_log10(x); }
float __nv_fast_log2f(float x) { return nv_log2(x); }
float __nv_fast_logf(float x) { return nv_log(x); }
float __nv_fast_powf(float x, float y) { return nv_exp2(y * nv_log2(x)); }
float __nv_fast_tanf(float x) { return __nv_fast_sinf(x) / __nv_fast_cosf(x); }
float __nv_fast_tanhf(float x) { return nv_tanh(x); }
/* clang-format on */

void __nv_fast_sincosf(float x, float *sine, float *cosine)
{
    *sine = __nv_fast_sinf(x);
    *cosine = __nv_fast_cosf(x);
}

/* The quick and rough forms, which only floats have. */

/* sin(x - k pi), negated if the last bit of `rounded` is set. */
HELPER float fast_sin(float x, float k, float rounded)
{
    float r = FMA(k, 0x1.777a5cp-24f, FMA(k, -M_PI_F, x)), z = r * r;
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

float __nv_fast_log2f(float x)
{
    if (!__accel_has_fma())
        return sleef_log2(x);
    float k, f = split_for_log(x, &k);
    return log_or_special(x, FMA(f, POLYNOMIAL(f, FAST_LOG2_FLOAT), k));
}

/* clang-format off */
float __nv_fast_exp10f(float x) { return nv_exp2(x * 0x1.a934f0p+1f); }
float __nv_fast_expf(float x) { return nv_exp2(x * M_LOG2E_F); }
float __nv_fast_fdividef(float x, float y) { return x / y; }
float __nv_fast_log10f(float x) { return __nv_fast_log2f(x) * 0x1.344136p-2f; }
float __nv_fast_logf(float x) { return __nv_fast_log2f(x) * M_LN2_F; }
float __nv_fast_powf(float x, float y) { return nv_exp2(y * __nv_fast_log2f(x)); }
float __nv_fast_tanf(float x) { return __nv_fast_sinf(x) / __nv_fast_cosf(x); }
float __nv_fast_tanhf(float x) { return nv_tanh(x); }
/* clang-format on */

void __nv_fast_sincosf(float x, float *sine, float *cosine)
{
    *sine = __nv_fast_sinf(x);
    *cosine = __nv_fast_cosf(x);
}

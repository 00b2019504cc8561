/* What is written for floats alone: mostly the forms of lower accuracy. */

/* clang-format off */
#define ROUGH_UNARY(name, half_value, native_value)                                                \
    OVERLOAD float half_##name(float x) { return half_value; }                                     \
    OVERLOAD float native_##name(float x) { return native_value; }
#define ROUGH_BINARY(name, half_value, native_value)                                               \
    OVERLOAD float half_##name(float x, float y) { return half_value; }                            \
    OVERLOAD float native_##name(float x, float y) { return native_value; }

/* The half_ forms bound the relative error, which a GPU's instructions do not near a zero. */
ROUGH_UNARY(cos, cos(x), __nv_fast_cosf(x))
ROUGH_UNARY(exp, __nv_fast_expf(x), __nv_fast_expf(x))
ROUGH_UNARY(exp10, __nv_fast_exp10f(x), __nv_fast_exp10f(x))
ROUGH_UNARY(exp2, exp2(x), exp2(x))
ROUGH_UNARY(log, log(x), __nv_fast_logf(x))
ROUGH_UNARY(log10, log10(x), __nv_fast_log10f(x))
ROUGH_UNARY(log2, log2(x), __nv_fast_log2f(x))
ROUGH_UNARY(recip, 1 / x, __nv_fast_fdividef(1, x))
ROUGH_UNARY(rsqrt, rsqrt(x), rsqrt(x))
ROUGH_UNARY(sin, sin(x), __nv_fast_sinf(x))
ROUGH_UNARY(sqrt, sqrt(x), sqrt(x))
ROUGH_UNARY(tan, tan(x), __nv_fast_tanf(x))
ROUGH_BINARY(divide, x / y, __nv_fast_fdividef(x, y))
ROUGH_BINARY(powr, powr(x, y), __nv_fast_powf(x, y))

#define FAST_GEOMETRIC(V)                                                                          \
    OVERLOAD float fast_length(V p) { return sqrt(dot(p, p)); }                                    \
    OVERLOAD float fast_distance(V a, V b) { return fast_length(a - b); }                          \
    OVERLOAD V fast_normalize(V p) { return p * PICK(dot(p, p) == 0, 1.0f, rsqrt(dot(p, p))); }

FAST_GEOMETRIC(float)
FAST_GEOMETRIC(float2)
FAST_GEOMETRIC(float3)
FAST_GEOMETRIC(float4)
/* clang-format on */

/* libclc's flushes results near the least normal number. Its double form is right. */
OVERLOAD float rootn(float x, int n)
{
    float size = exp2(log2((double)ABS(x)) / n);
    return PICK(n & 1, COPYSIGN(size, x), PICK((n == 0) | (x < 0), NAN, size));
}

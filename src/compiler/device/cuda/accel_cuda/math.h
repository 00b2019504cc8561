/* The standard math library, on libdevice's names. The cpu device has those names too. */
#pragma once

/* Integers count as doubles in a call with mixed arguments. */
template <class... _Types>
using __accel_promoted =
    typename __accel_enable_if<(__is_arithmetic(_Types) && ...), double>::__type;

#define __ACCEL_UNARY(name, single, full)                                                          \
    __ACCEL_DEVICE float name##f(float __x) { return single(__x); }                                \
    __ACCEL_DEVICE float name(float __x) { return single(__x); }                                   \
    __ACCEL_DEVICE double name(double __x) { return full(__x); }                                   \
    template <class _X> __ACCEL_DEVICE __accel_promoted<_X> name(_X __x) { return full(__x); }

#define __ACCEL_BINARY(name, single, full)                                                         \
    __ACCEL_DEVICE float name##f(float __x, float __y) { return single(__x, __y); }                \
    __ACCEL_DEVICE float name(float __x, float __y) { return single(__x, __y); }                   \
    __ACCEL_DEVICE double name(double __x, double __y) { return full(__x, __y); }                  \
    template <class _X, class _Y> __ACCEL_DEVICE __accel_promoted<_X, _Y> name(_X __x, _Y __y)     \
    {                                                                                              \
        return full(__x, __y);                                                                     \
    }

#define __ACCEL_DECLARE_UNARY(name)                                                                \
    __ACCEL_PURE float __nv_##name##f(float);                                                      \
    __ACCEL_PURE double __nv_##name(double);
#define __ACCEL_DECLARE_BINARY(name)                                                               \
    __ACCEL_PURE float __nv_##name##f(float, float);                                               \
    __ACCEL_PURE double __nv_##name(double, double);

#define __ACCEL_LIBRARY_UNARY(name)                                                                \
    __ACCEL_DECLARE_UNARY(name) __ACCEL_UNARY(name, __nv_##name##f, __nv_##name)
#define __ACCEL_LIBRARY_BINARY(name)                                                               \
    __ACCEL_DECLARE_BINARY(name) __ACCEL_BINARY(name, __nv_##name##f, __nv_##name)
#define __ACCEL_BUILTIN_UNARY(name) __ACCEL_UNARY(name, __builtin_##name##f, __builtin_##name)
#define __ACCEL_BUILTIN_BINARY(name) __ACCEL_BINARY(name, __builtin_##name##f, __builtin_##name)

#ifdef __USE_FAST_MATH__
#define __ACCEL_SINGLE(name) __nv_fast_##name##f
#else
#define __ACCEL_SINGLE(name) __nv_##name##f
#endif

/* A function with a faster, rougher form. glibc declares that form's name for the host. */
#define __ACCEL_FAST_UNARY(name)                                                                   \
    __ACCEL_DECLARE_UNARY(name)                                                                    \
    __ACCEL_PURE float __nv_fast_##name##f(float);                                                 \
    __ACCEL_DEVICE float __##name##f(float __x) { return __nv_fast_##name##f(__x); }               \
    __ACCEL_UNARY(name, __ACCEL_SINGLE(name), __nv_##name)

// clang-format off
__ACCEL_BUILTIN_UNARY(ceil)   __ACCEL_BUILTIN_UNARY(fabs)      __ACCEL_BUILTIN_UNARY(floor)
__ACCEL_BUILTIN_UNARY(rint)   __ACCEL_BUILTIN_UNARY(nearbyint) __ACCEL_BUILTIN_UNARY(trunc)
__ACCEL_BUILTIN_BINARY(fmax)  __ACCEL_BUILTIN_BINARY(fmin)     __ACCEL_BUILTIN_BINARY(copysign)

__ACCEL_FAST_UNARY(cos)       __ACCEL_FAST_UNARY(sin)          __ACCEL_FAST_UNARY(tan)
__ACCEL_FAST_UNARY(exp)       __ACCEL_FAST_UNARY(exp10)        __ACCEL_FAST_UNARY(log)
__ACCEL_FAST_UNARY(log2)      __ACCEL_FAST_UNARY(log10)

__ACCEL_LIBRARY_UNARY(acos)   __ACCEL_LIBRARY_UNARY(acosh)     __ACCEL_LIBRARY_UNARY(asin)
__ACCEL_LIBRARY_UNARY(asinh)  __ACCEL_LIBRARY_UNARY(atan)      __ACCEL_LIBRARY_UNARY(atanh)
__ACCEL_LIBRARY_UNARY(cbrt)   __ACCEL_LIBRARY_UNARY(cosh)      __ACCEL_LIBRARY_UNARY(cospi)
__ACCEL_LIBRARY_UNARY(erf)    __ACCEL_LIBRARY_UNARY(erfc)      __ACCEL_LIBRARY_UNARY(exp2)
__ACCEL_LIBRARY_UNARY(expm1)  __ACCEL_LIBRARY_UNARY(lgamma)    __ACCEL_LIBRARY_UNARY(log1p)
__ACCEL_LIBRARY_UNARY(logb)   __ACCEL_LIBRARY_UNARY(round)     __ACCEL_LIBRARY_UNARY(rsqrt)
__ACCEL_LIBRARY_UNARY(sinh)   __ACCEL_LIBRARY_UNARY(sinpi)     __ACCEL_LIBRARY_UNARY(tanh)
__ACCEL_LIBRARY_UNARY(tgamma)
__ACCEL_LIBRARY_BINARY(atan2) __ACCEL_LIBRARY_BINARY(fdim)     __ACCEL_LIBRARY_BINARY(fmod)
__ACCEL_LIBRARY_BINARY(hypot) __ACCEL_LIBRARY_BINARY(nextafter) __ACCEL_LIBRARY_BINARY(remainder)

#ifdef __USE_FAST_MATH__
__ACCEL_LIBRARY_UNARY(sqrt)
#else
__ACCEL_BUILTIN_UNARY(sqrt)
#endif

__ACCEL_DECLARE_BINARY(pow)
__ACCEL_PURE float __nv_fast_powf(float, float);
__ACCEL_PURE float __nv_fast_fdividef(float, float);
__ACCEL_PURE float __nv_fast_tanhf(float);
// clang-format on

/* A square, the commonest power, is one rounded product. */
template <class _Real> __ACCEL_DEVICE _Real __accel_power(_Real __x, _Real __y)
{
#pragma clang fp contract(off)
    if (__y == 2)
        return __x * __x;
    if constexpr (sizeof(_Real) == sizeof(float))
        return __ACCEL_SINGLE(pow)(__x, __y);
    else
        return __nv_pow(__x, __y);
}

__ACCEL_BINARY(pow, __accel_power<float>, __accel_power<double>)

/* The functions with other signatures. `suffix` ends our name, and `f` the library's. */
#define __ACCEL_OTHER_SIGNATURES(Real, suffix, f)                                                  \
    __ACCEL_DEVICE Real fma##suffix(Real __x, Real __y, Real __z)                                  \
    {                                                                                              \
        return __builtin_fma##f(__x, __y, __z);                                                    \
    }                                                                                              \
    __ACCEL_DEVICE Real frexp##suffix(Real __x, int *__e) { return __nv_frexp##f(__x, __e); }      \
    __ACCEL_DEVICE Real ldexp##suffix(Real __x, int __e) { return __nv_ldexp##f(__x, __e); }       \
    __ACCEL_DEVICE Real scalbn##suffix(Real __x, int __e) { return __nv_ldexp##f(__x, __e); }      \
    __ACCEL_DEVICE Real scalbln##suffix(Real __x, long __e)                                        \
    {                                                                                              \
        return __nv_ldexp##f(__x, __e < -9999 ? -9999 : __e > 9999 ? 9999 : (int)__e);             \
    }                                                                                              \
    __ACCEL_DEVICE int ilogb##suffix(Real __x)                                                     \
    {                                                                                              \
        return __x != __x ? -__INT_MAX__ - 1 : __nv_ilogb##f(__x);                                 \
    }                                                                                              \
    __ACCEL_DEVICE Real modf##suffix(Real __x, Real *__i) { return __nv_modf##f(__x, __i); }       \
    __ACCEL_DEVICE Real remquo##suffix(Real __x, Real __y, int *__q)                               \
    {                                                                                              \
        return __nv_remquo##f(__x, __y, __q);                                                      \
    }                                                                                              \
    __ACCEL_DEVICE void sincos##suffix(Real __x, Real *__s, Real *__c)                             \
    {                                                                                              \
        __accel_sincos(__x, __s, __c);                                                             \
    }                                                                                              \
    __ACCEL_DEVICE void sincospi##suffix(Real __x, Real *__s, Real *__c)                           \
    {                                                                                              \
        __nv_sincospi##f(__x, __s, __c);                                                           \
    }                                                                                              \
    __ACCEL_DEVICE long lrint##suffix(Real __x) { return rint(__x); }                              \
    __ACCEL_DEVICE long lround##suffix(Real __x) { return round(__x); }                            \
    __ACCEL_DEVICE long long llrint##suffix(Real __x) { return rint(__x); }                        \
    __ACCEL_DEVICE long long llround##suffix(Real __x) { return round(__x); }

#define __ACCEL_DECLARE_OTHERS(Real, f)                                                            \
    extern "C" __device__ Real __nv_frexp##f(Real, int *);                                         \
    extern "C" __device__ Real __nv_modf##f(Real, Real *);                                         \
    extern "C" __device__ Real __nv_remquo##f(Real, Real, int *);                                  \
    extern "C" __device__ void __nv_sincos##f(Real, Real *, Real *);                               \
    extern "C" __device__ void __nv_sincospi##f(Real, Real *, Real *);                             \
    __ACCEL_PURE Real __nv_ldexp##f(Real, int);                                                    \
    __ACCEL_PURE int __nv_ilogb##f(Real);

// clang-format off
__ACCEL_DECLARE_OTHERS(float, f)
__ACCEL_DECLARE_OTHERS(double, )
extern "C" __device__ void __nv_fast_sincosf(float, float *, float *);

__ACCEL_DEVICE void __accel_sincos(float __x, float *__s, float *__c) { __ACCEL_SINGLE(sincos)(__x, __s, __c); }
__ACCEL_DEVICE void __accel_sincos(double __x, double *__s, double *__c) { __nv_sincos(__x, __s, __c); }

__ACCEL_OTHER_SIGNATURES(float, f, f)
__ACCEL_OTHER_SIGNATURES(float, , f)
__ACCEL_OTHER_SIGNATURES(double, , )

__ACCEL_DEVICE float nanf(const char *) { return __builtin_nanf(""); }
__ACCEL_DEVICE double nan(const char *) { return __builtin_nan(""); }
__ACCEL_DEVICE float fdividef(float __x, float __y) { return __x / __y; }
__ACCEL_DEVICE double fdivide(double __x, double __y) { return __x / __y; }
__ACCEL_DEVICE float __fdividef(float __x, float __y) { return __nv_fast_fdividef(__x, __y); }
__ACCEL_DEVICE float __powf(float __x, float __y) { return __nv_fast_powf(__x, __y); }
__ACCEL_DEVICE float __tanhf(float __x) { return tanhf(__x); }
__ACCEL_DEVICE void __sincosf(float __x, float *__s, float *__c) { __nv_fast_sincosf(__x, __s, __c); }
__ACCEL_DEVICE float __saturatef(float __x) { return fminf(fmaxf(__x, 0), 1); }

__ACCEL_DEVICE int abs(int __x) { return __x < 0 ? 0u - __x : __x; }
__ACCEL_DEVICE long abs(long __x) { return __x < 0 ? 0ul - __x : __x; }
__ACCEL_DEVICE long long abs(long long __x) { return abs((long)__x); }
__ACCEL_DEVICE float abs(float __x) { return fabs(__x); }
__ACCEL_DEVICE double abs(double __x) { return fabs(__x); }
__ACCEL_DEVICE long labs(long __x) { return abs(__x); }
__ACCEL_DEVICE long long llabs(long long __x) { return abs(__x); }

__ACCEL_DEVICE int __isnanf(float __x) { return __builtin_isnan(__x); }
__ACCEL_DEVICE int __isnan(double __x) { return __builtin_isnan(__x); }
__ACCEL_DEVICE int __isinff(float __x) { return __builtin_isinf(__x); }
__ACCEL_DEVICE int __isinf(double __x) { return __builtin_isinf(__x); }
__ACCEL_DEVICE int __finitef(float __x) { return __builtin_isfinite(__x); }
__ACCEL_DEVICE int __finite(double __x) { return __builtin_isfinite(__x); }
__ACCEL_DEVICE int __signbitf(float __x) { return __builtin_signbit(__x); }
__ACCEL_DEVICE int __signbit(double __x) { return __builtin_signbit(__x); }

#define __ACCEL_MIN_MAX(Result, A, B)                                                              \
    __ACCEL_ANYWHERE Result min(A __a, B __b) { return __builtin_elementwise_min((Result)__a, (Result)__b); } \
    __ACCEL_ANYWHERE Result max(A __a, B __b) { return __builtin_elementwise_max((Result)__a, (Result)__b); }
#define __ACCEL_MIN_MAX_PAIR(Narrow, Wide)                                                         \
    __ACCEL_MIN_MAX(Narrow, Narrow, Narrow) __ACCEL_MIN_MAX(Wide, Wide, Wide)                      \
    __ACCEL_MIN_MAX(Wide, Narrow, Wide) __ACCEL_MIN_MAX(Wide, Wide, Narrow)
#define __ACCEL_MIN_MAX_NAMED(prefix, Type)                                                        \
    __ACCEL_ANYWHERE Type prefix##min(Type __a, Type __b) { return min(__a, __b); }                \
    __ACCEL_ANYWHERE Type prefix##max(Type __a, Type __b) { return max(__a, __b); }

__ACCEL_MIN_MAX_PAIR(int, unsigned)
__ACCEL_MIN_MAX_PAIR(long, unsigned long)
__ACCEL_MIN_MAX_PAIR(long long, unsigned long long)
__ACCEL_MIN_MAX_PAIR(float, double)
__ACCEL_MIN_MAX_NAMED(u, unsigned)
__ACCEL_MIN_MAX_NAMED(ll, long long)
__ACCEL_MIN_MAX_NAMED(ull, unsigned long long)
// clang-format on

/* A 16-bit floating type and its pair. Included once for each format, which is given as:
 *
 *   __ACCEL_SMALL, __ACCEL_PAIR   the two types
 *   __ACCEL_NAME(a, b)            a function's name, with the format's between a and b
 *   __ACCEL_TYPE(b)               a type's name, with b after it
 *   __ACCEL_SPLAT                 the name of the function that makes a pair of one value
 *   __ACCEL_ONE                   the bits of 1.0
 *   __ACCEL_PTX                   the format in PTX
 *   __ACCEL_..._SINCE             the first architectures with its fma and its atomic add
 *
 * A float has over twice the digits of either format, so a sum, product, quotient or root that is
 * rounded to float and then to the format is correctly rounded. */

#ifndef __ACCEL_SMALL_FLOAT_SHARED
#define __ACCEL_SMALL_FLOAT_SHARED

/* Rounds to odd, after which a second rounding is harmless. `rest` is what `x` already lost. */
__ACCEL_ANYWHERE float __accel_odd_float(double __x, double __rest = 0)
{
    double __error = (__x - (float)__x) + __rest;
    float __cut = __accel_direct(__accel_rz, (float)__x, __error);
    return __accel_bits<float>(__accel_bits<int>(__cut) | (__error < 0 || __error > 0));
}

template <class _Number> __ACCEL_ANYWHERE float __accel_to_float(_Number __x)
{
    if constexpr (__is_same(_Number, float) || sizeof(_Number) < 4) {
        return __x;
    } else if constexpr (__is_floating_point(_Number) || sizeof(_Number) == 4) {
        return __accel_odd_float(__x);
    } else {
        float __cut = __accel_from_integer<float>(__accel_rz, __x);
        return __accel_bits<float>(__accel_bits<int>(__cut) | ((_Number)__cut != __x));
    }
}
#endif

#define __ACCEL_WIDEN __ACCEL_NAME(__accel_, _widen)
#define __ACCEL_NARROW __ACCEL_NAME(__accel_, _narrow)
#define __ACCEL_METHOD __host__ __device__ __ACCEL_INLINE

// clang-format off
struct __ACCEL_TYPE(_raw) { unsigned short x; };
struct __align__(4) __ACCEL_TYPE(2_raw) { unsigned short x, y; };

struct __ACCEL_SMALL {
    unsigned short __x;

    __ACCEL_SMALL() = default;
    __ACCEL_METHOD constexpr __ACCEL_SMALL(__ACCEL_TYPE(_raw) __raw) : __x(__raw.x) {}
    template <class _Number, class = __accel_promoted<_Number>>
    __ACCEL_METHOD __ACCEL_SMALL(_Number __value) : __x(__ACCEL_NARROW(__accel_to_float(__value))) {}
    /* From the other format. */
    template <class _Other, class = decltype(_Other::__x), class = void>
    __ACCEL_METHOD explicit __ACCEL_SMALL(_Other __value) : __x(__ACCEL_NARROW(__value)) {}
    __ACCEL_METHOD operator float() const { return __ACCEL_WIDEN(__x); }
    __ACCEL_METHOD operator float() const volatile { return __ACCEL_WIDEN(__x); }
    __ACCEL_METHOD operator __ACCEL_TYPE(_raw)() const { return {__x}; }
};

struct __align__(4) __ACCEL_PAIR {
    __ACCEL_SMALL x, y;

    __ACCEL_PAIR() = default;
    __ACCEL_METHOD constexpr __ACCEL_PAIR(__ACCEL_SMALL __x, __ACCEL_SMALL __y) : x(__x), y(__y) {}
    __ACCEL_METHOD constexpr __ACCEL_PAIR(__ACCEL_TYPE(2_raw) __raw) : x(__ACCEL_TYPE(_raw){__raw.x}), y(__ACCEL_TYPE(_raw){__raw.y}) {}
    __ACCEL_METHOD operator __ACCEL_TYPE(2_raw)() const { return {x.__x, y.__x}; }
};

/* Conversions. */

__ACCEL_ANYWHERE __ACCEL_SMALL __ACCEL_NAME(__ushort_as_, )(unsigned short __x) { return __ACCEL_TYPE(_raw){__x}; }
__ACCEL_ANYWHERE __ACCEL_SMALL __ACCEL_NAME(__short_as_, )(short __x) { return __ACCEL_NAME(__ushort_as_, )(__x); }
__ACCEL_ANYWHERE unsigned short __ACCEL_NAME(__, _as_ushort)(__ACCEL_SMALL __x) { return __x.__x; }
__ACCEL_ANYWHERE short __ACCEL_NAME(__, _as_short)(__ACCEL_SMALL __x) { return __x.__x; }

__ACCEL_ANYWHERE __ACCEL_SMALL __ACCEL_NAME(__accel_to_, )(__accel_rounding __mode, float __x)
{
    __ACCEL_SMALL __nearest = __x;
    __nearest.__x += __accel_step(__mode, __nearest.__x >> 15, (double)__x - (float)__nearest);
    return __nearest;
}

#define __ACCEL_SMALL_FROM(mode, llvm, Number, prefix)                                             \
    __ACCEL_ANYWHERE __ACCEL_SMALL __ACCEL_NAME(prefix, _##mode)(Number __x) { return __ACCEL_NAME(__accel_to_, )(__accel_##mode, __accel_to_float(__x)); }
#define __ACCEL_SMALL_TO(mode, llvm, Integer, name)                                                \
    __ACCEL_ANYWHERE Integer __ACCEL_NAME(__, 2##name##_##mode)(__ACCEL_SMALL __x) { return __accel_to_integer<Integer>(__accel_##mode, (float)__x); }
#define __ACCEL_SMALL_INTEGER(Integer, name)                                                       \
    __ACCEL_EACH_ROUNDING(__ACCEL_SMALL_FROM, Integer, __##name##2)                                \
    __ACCEL_EACH_ROUNDING(__ACCEL_SMALL_TO, Integer, name)

__ACCEL_EACH_ROUNDING(__ACCEL_SMALL_FROM, float, __float2)
__ACCEL_SMALL_INTEGER(short, short)  __ACCEL_SMALL_INTEGER(unsigned short, ushort)
__ACCEL_SMALL_INTEGER(int, int)      __ACCEL_SMALL_INTEGER(unsigned, uint)
__ACCEL_SMALL_INTEGER(long long, ll) __ACCEL_SMALL_INTEGER(unsigned long long, ull)

__ACCEL_ANYWHERE __ACCEL_SMALL __ACCEL_NAME(__float2, )(float __x) { return __x; }
__ACCEL_ANYWHERE __ACCEL_SMALL __ACCEL_NAME(__double2, )(double __x) { return __x; }
__ACCEL_ANYWHERE float __ACCEL_NAME(__, 2float)(__ACCEL_SMALL __x) { return __x; }
__ACCEL_ANYWHERE float2 __ACCEL_NAME(__, 22float2)(__ACCEL_PAIR __p) { return {__p.x, __p.y}; }
__ACCEL_ANYWHERE float __low2float(__ACCEL_PAIR __p) { return __p.x; }
__ACCEL_ANYWHERE float __high2float(__ACCEL_PAIR __p) { return __p.y; }
__ACCEL_ANYWHERE __ACCEL_SMALL __ACCEL_NAME(__low2, )(__ACCEL_PAIR __p) { return __p.x; }
__ACCEL_ANYWHERE __ACCEL_SMALL __ACCEL_NAME(__high2, )(__ACCEL_PAIR __p) { return __p.y; }
__ACCEL_ANYWHERE __ACCEL_PAIR __ACCEL_NAME(__float2, 2_rn)(float __x) { return {__x, __x}; }
__ACCEL_ANYWHERE __ACCEL_PAIR __ACCEL_NAME(__floats2, 2_rn)(float __x, float __y) { return {__x, __y}; }
__ACCEL_ANYWHERE __ACCEL_PAIR __ACCEL_NAME(__float22, 2_rn)(float2 __p) { return {__p.x, __p.y}; }
__ACCEL_ANYWHERE __ACCEL_PAIR __ACCEL_NAME(make_, 2)(__ACCEL_SMALL __x, __ACCEL_SMALL __y) { return {__x, __y}; }
__ACCEL_ANYWHERE __ACCEL_PAIR __ACCEL_NAME(__halves2, 2)(__ACCEL_SMALL __x, __ACCEL_SMALL __y) { return {__x, __y}; }
__ACCEL_ANYWHERE __ACCEL_PAIR __ACCEL_SPLAT(__ACCEL_SMALL __x) { return {__x, __x}; }
__ACCEL_ANYWHERE __ACCEL_PAIR __ACCEL_NAME(__low2, 2)(__ACCEL_PAIR __p) { return {__p.x, __p.x}; }
__ACCEL_ANYWHERE __ACCEL_PAIR __ACCEL_NAME(__high2, 2)(__ACCEL_PAIR __p) { return {__p.y, __p.y}; }
__ACCEL_ANYWHERE __ACCEL_PAIR __ACCEL_NAME(__lows2, 2)(__ACCEL_PAIR __p, __ACCEL_PAIR __q) { return {__p.x, __q.x}; }
__ACCEL_ANYWHERE __ACCEL_PAIR __ACCEL_NAME(__highs2, 2)(__ACCEL_PAIR __p, __ACCEL_PAIR __q) { return {__p.y, __q.y}; }
__ACCEL_ANYWHERE __ACCEL_PAIR __lowhigh2highlow(__ACCEL_PAIR __p) { return {__p.y, __p.x}; }

/* Arithmetic. */

#define __ACCEL_A __ACCEL_SMALL __a
#define __ACCEL_AB __ACCEL_SMALL __a, __ACCEL_SMALL __b
#define __ACCEL_ABC __ACCEL_AB, __ACCEL_SMALL __c
#define __ACCEL_PQ __ACCEL_PAIR __p, __ACCEL_PAIR __q
#define __ACCEL_PQR __ACCEL_PQ, __ACCEL_PAIR __r
#define __ACCEL_ON_BOTH(name, pair_name)                                                           \
    __ACCEL_ANYWHERE __ACCEL_PAIR pair_name(__ACCEL_PQ) { return {name(__p.x, __q.x), name(__p.y, __q.y)}; }

__ACCEL_ANYWHERE __ACCEL_SMALL __hneg(__ACCEL_A) { return __ACCEL_NAME(__ushort_as_, )(__a.__x ^ 0x8000); }
__ACCEL_ANYWHERE __ACCEL_SMALL __habs(__ACCEL_A) { return __ACCEL_NAME(__ushort_as_, )(__a.__x & 0x7fff); }
__ACCEL_ANYWHERE __ACCEL_PAIR __hneg2(__ACCEL_PAIR __p) { return __accel_bits<__ACCEL_PAIR>(__accel_bits<unsigned>(__p) ^ 0x80008000); }
__ACCEL_ANYWHERE __ACCEL_PAIR __habs2(__ACCEL_PAIR __p) { return __accel_bits<__ACCEL_PAIR>(__accel_bits<unsigned>(__p) & 0x7fff7fff); }

#if !defined(__ACCEL_CPU__) && __CUDA_ARCH__ >= __ACCEL_FMA_SINCE
__ACCEL_ANYWHERE __ACCEL_SMALL __hfma(__ACCEL_ABC)
{
    asm("fma.rn." __ACCEL_PTX " %0, %1, %2, %0;" : "+h"(__c.__x) : "h"(__a.__x), "h"(__b.__x));
    return __c;
}

__ACCEL_ANYWHERE __ACCEL_PAIR __hfma2(__ACCEL_PQR)
{
    unsigned __sum = __accel_bits<unsigned>(__r);
    asm("fma.rn." __ACCEL_PTX "x2 %0, %1, %2, %0;" : "+r"(__sum) : "r"(__accel_bits<unsigned>(__p)), "r"(__accel_bits<unsigned>(__q)));
    return __accel_bits<__ACCEL_PAIR>(__sum);
}

/* A fused multiply-add costs a GPU no more, and the assembler cannot contract two of them. */
__ACCEL_ANYWHERE __ACCEL_SMALL __hadd(__ACCEL_AB) { return __hfma(__a, __ACCEL_NAME(__ushort_as_, )(__ACCEL_ONE), __b); }
__ACCEL_ANYWHERE __ACCEL_SMALL __hmul(__ACCEL_AB) { return __hfma(__a, __b, __ACCEL_NAME(__ushort_as_, )(0x8000)); }
__ACCEL_ANYWHERE __ACCEL_PAIR __hadd2(__ACCEL_PQ) { return __hfma2(__p, __accel_bits<__ACCEL_PAIR>(__ACCEL_ONE * 0x10001), __q); }
__ACCEL_ANYWHERE __ACCEL_PAIR __hmul2(__ACCEL_PQ) { return __hfma2(__p, __q, __accel_bits<__ACCEL_PAIR>(0x80008000)); }
#else
__ACCEL_ANYWHERE __ACCEL_SMALL __hfma(__ACCEL_ABC)
{
    /* The product is exact, so contraction changes nothing here. */
    double __product = (double)(float)__a * (float)__b, __sum = __product + (float)__c;
    double __added = __sum - __product;
    return __accel_odd_float(__sum, (__product - (__sum - __added)) + ((float)__c - __added));
}

__ACCEL_ANYWHERE __ACCEL_PAIR __hfma2(__ACCEL_PQR) { return {__hfma(__p.x, __q.x, __r.x), __hfma(__p.y, __q.y, __r.y)}; }
__ACCEL_ANYWHERE __ACCEL_SMALL __hadd(__ACCEL_AB) { return (float)__a + (float)__b; }
__ACCEL_ANYWHERE __ACCEL_SMALL __hmul(__ACCEL_AB) { return (float)__a * (float)__b; }
__ACCEL_ON_BOTH(__hadd, __hadd2)
__ACCEL_ON_BOTH(__hmul, __hmul2)
#endif

__ACCEL_ANYWHERE __ACCEL_SMALL __hsub(__ACCEL_AB) { return __hadd(__a, __hneg(__b)); }
__ACCEL_ANYWHERE __ACCEL_PAIR __hsub2(__ACCEL_PQ) { return __hadd2(__p, __hneg2(__q)); }
__ACCEL_ANYWHERE __ACCEL_SMALL __hdiv(__ACCEL_AB) { return (float)__a / (float)__b; }
__ACCEL_ON_BOTH(__hdiv, __h2div)

__ACCEL_ANYWHERE bool __hisnan(__ACCEL_A) { return __builtin_isnan((float)__a); }
__ACCEL_ANYWHERE int __hisinf(__ACCEL_A) { return __builtin_isinf_sign((float)__a); }
__ACCEL_ANYWHERE __ACCEL_PAIR __hisnan2(__ACCEL_PAIR __p) { return {__hisnan(__p.x), __hisnan(__p.y)}; }

/* These put -0 below +0. */
__ACCEL_ANYWHERE __ACCEL_SMALL __hmax(__ACCEL_AB) { return __hisnan(__a) || (float)__b > (float)__a || (__a.__x == 0x8000 && !__b.__x) ? __b : __a; }
__ACCEL_ANYWHERE __ACCEL_SMALL __hmin(__ACCEL_AB) { return __hneg(__hmax(__hneg(__a), __hneg(__b))); }
__ACCEL_ANYWHERE __ACCEL_SMALL __hmax_nan(__ACCEL_AB) { return __hisnan(__a) ? __a : __hisnan(__b) ? __b : __hmax(__a, __b); }
__ACCEL_ANYWHERE __ACCEL_SMALL __hmin_nan(__ACCEL_AB) { return __hneg(__hmax_nan(__hneg(__a), __hneg(__b))); }
__ACCEL_ON_BOTH(__hmax, __hmax2)         __ACCEL_ON_BOTH(__hmin, __hmin2)
__ACCEL_ON_BOTH(__hmax_nan, __hmax2_nan) __ACCEL_ON_BOTH(__hmin_nan, __hmin2_nan)

__ACCEL_ANYWHERE __ACCEL_SMALL __accel_saturated(__ACCEL_A) { return __hmin(__hmax(__a, 0.0f), 1.0f); }
__ACCEL_ANYWHERE __ACCEL_PAIR __accel_saturated(__ACCEL_PAIR __p) { return {__accel_saturated(__p.x), __accel_saturated(__p.y)}; }
__ACCEL_ANYWHERE __ACCEL_SMALL __hfma_sat(__ACCEL_ABC) { return __accel_saturated(__hfma(__a, __b, __c)); }
__ACCEL_ANYWHERE __ACCEL_PAIR __hfma2_sat(__ACCEL_PQR) { return __accel_saturated(__hfma2(__p, __q, __r)); }
__ACCEL_ANYWHERE __ACCEL_SMALL __hfma_relu(__ACCEL_ABC) { return __hmax_nan(__hfma(__a, __b, __c), 0.0f); }
__ACCEL_ANYWHERE __ACCEL_PAIR __hfma2_relu(__ACCEL_PQR) { return __hmax2_nan(__hfma2(__p, __q, __r), {0.0f, 0.0f}); }

#define __ACCEL_SMALL_OPERATOR(Type, sign, name)                                                   \
    __ACCEL_ANYWHERE Type operator sign(Type __a, Type __b) { return name(__a, __b); }             \
    __ACCEL_ANYWHERE Type &operator sign##=(Type &__a, Type __b) { return __a = name(__a, __b); }
#define __ACCEL_SMALL_ROUNDED(Type, sign, name)                                                    \
    __ACCEL_SMALL_OPERATOR(Type, sign, name)                                                       \
    __ACCEL_ANYWHERE Type name##_rn(Type __a, Type __b) { return name(__a, __b); }                 \
    __ACCEL_ANYWHERE Type name##_sat(Type __a, Type __b) { return __accel_saturated(name(__a, __b)); }
#define __ACCEL_SMALL_OPERATORS(Type, two, divide, ...)                                            \
    __ACCEL_SMALL_ROUNDED(Type, +, __hadd##two) __ACCEL_SMALL_ROUNDED(Type, -, __hsub##two)        \
    __ACCEL_SMALL_ROUNDED(Type, *, __hmul##two) __ACCEL_SMALL_OPERATOR(Type, /, divide)            \
    __ACCEL_ANYWHERE Type operator+(Type __a) { return __a; }                                      \
    __ACCEL_ANYWHERE Type operator-(Type __a) { return __hneg##two(__a); }                         \
    __ACCEL_ANYWHERE Type &operator++(Type &__a) { return __a += Type(__VA_ARGS__); }              \
    __ACCEL_ANYWHERE Type &operator--(Type &__a) { return __a -= Type(__VA_ARGS__); }              \
    __ACCEL_ANYWHERE Type operator++(Type &__a, int) { Type __old = __a; ++__a; return __old; }    \
    __ACCEL_ANYWHERE Type operator--(Type &__a, int) { Type __old = __a; --__a; return __old; }

__ACCEL_SMALL_OPERATORS(__ACCEL_SMALL, , __hdiv, 1.0f)
__ACCEL_SMALL_OPERATORS(__ACCEL_PAIR, 2, __h2div, 1.0f, 1.0f)

/* Comparisons. Those ending in u are true of a NaN. */

#define __ACCEL_SMALL_TEST(name, ...)                                                              \
    __ACCEL_ANYWHERE bool __h##name(__ACCEL_AB) { return __VA_ARGS__; }                            \
    __ACCEL_ANYWHERE bool __hb##name##2(__ACCEL_PQ) { return __h##name(__p.x, __q.x) && __h##name(__p.y, __q.y); } \
    __ACCEL_ANYWHERE unsigned __h##name##2_mask(__ACCEL_PQ) { return __h##name(__p.x, __q.x) * 0xffffu | __h##name(__p.y, __q.y) * 0xffff0000; } \
    __ACCEL_ON_BOTH(__h##name, __h##name##2)
#define __ACCEL_SMALL_RELATION(name, sign)                                                         \
    __ACCEL_SMALL_TEST(name, !__builtin_isunordered((float)__a, (float)__b) && (float)__a sign (float)__b)   \
    __ACCEL_SMALL_TEST(name##u, __builtin_isunordered((float)__a, (float)__b) || (float)__a sign (float)__b) \
    __ACCEL_ANYWHERE bool operator sign(__ACCEL_AB) { return (float)__a sign (float)__b; }         \
    __ACCEL_ANYWHERE bool operator sign(__ACCEL_PQ) { return __p.x sign __q.x && __p.y sign __q.y; }

__ACCEL_SMALL_RELATION(eq, ==) __ACCEL_SMALL_RELATION(lt, <) __ACCEL_SMALL_RELATION(le, <=)
__ACCEL_SMALL_RELATION(ne, !=) __ACCEL_SMALL_RELATION(gt, >) __ACCEL_SMALL_RELATION(ge, >=)

/* Math. */

#define __ACCEL_SMALL_MATH(name, formula)                                                          \
    __ACCEL_DEVICE __ACCEL_SMALL h##name(__ACCEL_A) { return formula((float)__a); }                \
    __ACCEL_DEVICE __ACCEL_PAIR h2##name(__ACCEL_PAIR __p) { return {h##name(__p.x), h##name(__p.y)}; }

__ACCEL_SMALL_MATH(ceil, ceilf) __ACCEL_SMALL_MATH(floor, floorf) __ACCEL_SMALL_MATH(trunc, truncf)
__ACCEL_SMALL_MATH(rint, rintf) __ACCEL_SMALL_MATH(sqrt, sqrtf)   __ACCEL_SMALL_MATH(rsqrt, rsqrtf)
__ACCEL_SMALL_MATH(rcp, 1 /)    __ACCEL_SMALL_MATH(sin, sinf)     __ACCEL_SMALL_MATH(cos, cosf)
__ACCEL_SMALL_MATH(exp, expf)   __ACCEL_SMALL_MATH(exp2, exp2f)   __ACCEL_SMALL_MATH(exp10, exp10f)
__ACCEL_SMALL_MATH(log, logf)   __ACCEL_SMALL_MATH(log2, log2f)   __ACCEL_SMALL_MATH(log10, log10f)
__ACCEL_SMALL_MATH(tanh, tanhf)

/* Atomics. */

#if !defined(__ACCEL_CPU__) && __CUDA_ARCH__ >= __ACCEL_ATOMIC_SINCE
#define __ACCEL_SMALL_ATOMIC(Type, Bits, two, kind)                                                \
    __ACCEL_DEVICE Type atomicAdd(Type *__address, Type __value)                                   \
    {                                                                                              \
        Bits __old;                                                                                \
        asm volatile("atom.add.noftz." __ACCEL_PTX two " %0, [%1], %2;" : "=" kind(__old) : "l"(__address), kind(__accel_bits<Bits>(__value)) : "memory"); \
        return __accel_bits<Type>(__old);                                                          \
    }
#else
#define __ACCEL_SMALL_ATOMIC(Type, Bits, two, kind)                                                \
    __ACCEL_DEVICE Type atomicAdd(Type *__address, Type __value)                                   \
    {                                                                                              \
        Bits __seen = *(Bits *)__address, __old;                                                   \
        do {                                                                                       \
            __old = __seen;                                                                        \
            __seen = atomicCAS((Bits *)__address, __old, __accel_bits<Bits>(__accel_bits<Type>(__old) + __value)); \
        } while (__seen != __old);                                                                 \
        return __accel_bits<Type>(__old);                                                          \
    }
#endif

__ACCEL_SMALL_ATOMIC(__ACCEL_SMALL, unsigned short, "", "h")
__ACCEL_SMALL_ATOMIC(__ACCEL_PAIR, unsigned, "x2", "r")
// clang-format on

#undef __ACCEL_SMALL_ATOMIC
#undef __ACCEL_SMALL
#undef __ACCEL_PAIR
#undef __ACCEL_NAME
#undef __ACCEL_TYPE
#undef __ACCEL_SPLAT
#undef __ACCEL_ONE
#undef __ACCEL_PTX
#undef __ACCEL_FMA_SINCE
#undef __ACCEL_ATOMIC_SINCE

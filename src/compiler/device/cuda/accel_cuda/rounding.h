/* Arithmetic and conversions with a stated rounding, and casts between floats and their bits. */
#pragma once

enum __accel_rounding { __accel_rn, __accel_rz, __accel_ru, __accel_rd };

/* Applies `define` to each of CUDA's suffixes and to LLVM's name for the same rounding. */
#define __ACCEL_EACH_ROUNDING(define, ...)                                                         \
    define(rn, rn, __VA_ARGS__) define(rz, rz, __VA_ARGS__) define(ru, rp, __VA_ARGS__)            \
        define(rd, rm, __VA_ARGS__)

/* Whether a result that was rounded to nearest must grow (1) or shrink (-1) by one step in
 * magnitude. Only the sign of `error`, the exact result less the rounded one, matters. */
template <class _Error>
__ACCEL_ANYWHERE int __accel_step(__accel_rounding __mode, bool __negative, _Error __error)
{
    if (__error > 0 && (__mode == __accel_ru || (__mode == __accel_rz && __negative)))
        return __negative ? -1 : 1;
    if (__error < 0 && (__mode == __accel_rd || (__mode == __accel_rz && !__negative)))
        return __negative ? 1 : -1;
    return 0;
}

template <class _Real, class _Error>
__ACCEL_ANYWHERE _Real __accel_direct(__accel_rounding __mode, _Real __nearest, _Error __error)
{
    int __step = __accel_step(__mode, __builtin_signbit(__nearest), __error);
    if constexpr (sizeof(_Real) == sizeof(int))
        return __accel_bits<_Real>(__accel_bits<int>(__nearest) + __step);
    else
        return __accel_bits<_Real>(__accel_bits<long>(__nearest) + __step);
}

template <class _Real, class _Integer>
__ACCEL_ANYWHERE _Real __accel_from_integer(__accel_rounding __mode, _Integer __value)
{
    _Real __nearest = __value;
    /* The largest integers round to a power of two that their own type cannot hold. */
    constexpr _Real __limit = (_Integer)-1 < 0 ? 0x1p63 : 0x1p64;
    if (__nearest >= __limit)
        return __accel_direct(__mode, __nearest, -1);
    if constexpr ((_Integer)-1 < 0)
        return __accel_direct(__mode, __nearest, (long)__value - (long)__nearest);
    else
        return __accel_direct(__mode, __nearest, (long)(__value - (unsigned long)__nearest));
}

template <class _Real> __ACCEL_ANYWHERE _Real __accel_to_whole(__accel_rounding __mode, _Real __x)
{
    return __mode == __accel_rn   ? __builtin_elementwise_rint(__x)
           : __mode == __accel_ru ? __builtin_elementwise_ceil(__x)
           : __mode == __accel_rd ? __builtin_elementwise_floor(__x)
                                  : __x;
}

/* Casts saturate on every device. A GPU turns a NaN into 0 from 32 bits to 32, and otherwise into
 * the top bit. */
template <class _Integer, class _Real>
__ACCEL_ANYWHERE _Integer __accel_to_integer(__accel_rounding __mode, _Real __x)
{
    if (sizeof(_Integer) + sizeof(_Real) > 8 && __x != __x)
        return 1ull << (8 * sizeof(_Integer) - 1);
    return __accel_to_whole(__mode, __x);
}

#ifdef __ACCEL_CPU__
/* The cpu rounds to nearest, finds the sign of its error exactly, and corrects the result. */
#define __ACCEL_UNFUSED _Pragma("clang fp contract(off)")

template <class _Real> __ACCEL_DEVICE _Real __accel_sum_error(_Real __x, _Real __y)
{
    __ACCEL_UNFUSED
    bool __ordered = fabs(__x) >= fabs(__y);
    return (__ordered ? __y : __x) - ((__x + __y) - (__ordered ? __x : __y));
}

template <class _Real> __ACCEL_DEVICE _Real __accel_add(__accel_rounding __mode, _Real __x, _Real __y)
{
    __ACCEL_UNFUSED
    /* Rounding down is the one mode in which x - x is -0. */
    _Real __nearest = __mode == __accel_rd ? -(-__x - __y) : __x + __y;
    return __accel_direct(__mode, __nearest, __accel_sum_error(__x, __y));
}

/* From here on the error is found at a scale near 1, where it cannot underflow. */
template <class _Real> __ACCEL_DEVICE _Real __accel_mul(__accel_rounding __mode, _Real __x, _Real __y)
{
    __ACCEL_UNFUSED
    if (__mode == __accel_rn)
        return __x * __y;
    int __ex, __ey;
    _Real __mx = frexp(__x, &__ex), __my = frexp(__y, &__ey), __nearest = __x * __y;
    return __accel_direct(__mode, __nearest, fma(__mx, __my, -ldexp(__nearest, -__ex - __ey)));
}

template <class _Real> __ACCEL_DEVICE _Real __accel_div(__accel_rounding __mode, _Real __x, _Real __y)
{
    if (__mode == __accel_rn)
        return __x / __y;
    int __ex, __ey;
    _Real __mx = frexp(__x, &__ex), __my = frexp(__y, &__ey), __nearest = __x / __y;
    return __accel_direct(__mode, __nearest, fma(-ldexp(__nearest, __ey - __ex), __my, __mx) * __my);
}

template <class _Real> __ACCEL_DEVICE _Real __accel_rcp(__accel_rounding __mode, _Real __x)
{
    return __accel_div(__mode, (_Real)1, __x);
}

template <class _Real> __ACCEL_DEVICE _Real __accel_sqrt(__accel_rounding __mode, _Real __x)
{
    _Real __nearest = __builtin_elementwise_sqrt(__x);
    double __scale = __x < 1 ? 0x1p100 : 0x1p-100, __root = __nearest * __scale;
    return __accel_direct(__mode, __nearest, fma(-__root, __root, __x * __scale * __scale));
}

template <class _Real>
__ACCEL_DEVICE _Real __accel_fma(__accel_rounding __mode, _Real __x, _Real __y, _Real __z)
{
    __ACCEL_UNFUSED
    _Real __nearest = __mode == __accel_rd ? -fma(-__x, __y, -__z) : fma(__x, __y, __z);
    if (__mode == __accel_rn || __x == 0 || __y == 0 || !isfinite(__x) || !isfinite(__y) ||
        !isfinite(__z))
        return __nearest;
    int __ex, __ey, __ez;
    double __mx = frexp((double)__x, &__ex), __my = frexp((double)__y, &__ey);
    double __mz = frexp((double)__z, &__ez), __product = __mx * __my;
    int __gap = __ez - __ex - __ey;
    if (isinf(__nearest) || (__z != 0 && __gap > 200))
        return __accel_direct(__mode, __nearest, isinf(__nearest) ? -__nearest : __product);
    /* Boldo and Muller's exact error of a fused multiply-add, to its leading term. */
    double __addend = ldexp(__mz, max(__gap, -200)), __low = fma(__mx, __my, -__product);
    double __small = __addend + __low, __large = __product + __small;
    double __error = __large - ldexp((double)__nearest, -__ex - __ey);
    __error += __accel_sum_error(__product, __small);
    return __accel_direct(__mode, __nearest, __error + __accel_sum_error(__addend, __low));
}

#define __ACCEL_ROUNDED(operation, mode, llvm, letter, ...)                                        \
    __accel_##operation(__accel_##mode, __VA_ARGS__)
#define __ACCEL_CONVERTED(builtin, formula) formula
#else
#define __ACCEL_ROUNDED(operation, mode, llvm, letter, ...)                                        \
    __nvvm_##operation##_##llvm##_##letter(__VA_ARGS__)
#define __ACCEL_CONVERTED(builtin, formula) builtin(__x)
#endif

// clang-format off
#define __ACCEL_ARITHMETIC(mode, llvm, Real, letter, fused)                                        \
    __ACCEL_DEVICE Real __##letter##add_##mode(Real __x, Real __y) { return __ACCEL_ROUNDED(add, mode, llvm, letter, __x, __y); }  \
    __ACCEL_DEVICE Real __##letter##sub_##mode(Real __x, Real __y) { return __ACCEL_ROUNDED(add, mode, llvm, letter, __x, -__y); } \
    __ACCEL_DEVICE Real __##letter##mul_##mode(Real __x, Real __y) { return __ACCEL_ROUNDED(mul, mode, llvm, letter, __x, __y); }  \
    __ACCEL_DEVICE Real __##letter##div_##mode(Real __x, Real __y) { return __ACCEL_ROUNDED(div, mode, llvm, letter, __x, __y); }  \
    __ACCEL_DEVICE Real __##letter##rcp_##mode(Real __x) { return __ACCEL_ROUNDED(rcp, mode, llvm, letter, __x); }                 \
    __ACCEL_DEVICE Real __##letter##sqrt_##mode(Real __x) { return __ACCEL_ROUNDED(sqrt, mode, llvm, letter, __x); }               \
    __ACCEL_DEVICE Real __##fused##_##mode(Real __x, Real __y, Real __z) { return __ACCEL_ROUNDED(fma, mode, llvm, letter, __x, __y, __z); }

__ACCEL_EACH_ROUNDING(__ACCEL_ARITHMETIC, float, f, fmaf)
__ACCEL_EACH_ROUNDING(__ACCEL_ARITHMETIC, double, d, fma)

/* LLVM 19 takes its _rz conversions from integers for plain ones, which round to nearest. */
#define __ACCEL_INTEGER_CONVERSIONS(mode, llvm, Real, letter, Integer, name, short_name)           \
    __ACCEL_DEVICE Integer __##Real##2##name##_##mode(Real __x)                                    \
    {                                                                                              \
        return __ACCEL_CONVERTED(__nvvm_##letter##2##short_name##_##llvm, __accel_to_integer<Integer>(__accel_##mode, __x)); \
    }                                                                                              \
    __ACCEL_DEVICE Real __##name##2##Real##_##mode(Integer __x)                                    \
    {                                                                                              \
        if (__accel_##mode == __accel_rz)                                                          \
            return __accel_from_integer<Real>(__accel_rz, __x);                                    \
        return __ACCEL_CONVERTED(__nvvm_##short_name##2##letter##_##llvm, __accel_from_integer<Real>(__accel_##mode, __x)); \
    }
#define __ACCEL_CONVERSIONS(Real, letter)                                                          \
    __ACCEL_EACH_ROUNDING(__ACCEL_INTEGER_CONVERSIONS, Real, letter, int, int, i)                  \
    __ACCEL_EACH_ROUNDING(__ACCEL_INTEGER_CONVERSIONS, Real, letter, unsigned, uint, ui)           \
    __ACCEL_EACH_ROUNDING(__ACCEL_INTEGER_CONVERSIONS, Real, letter, long long, ll, ll)            \
    __ACCEL_EACH_ROUNDING(__ACCEL_INTEGER_CONVERSIONS, Real, letter, unsigned long long, ull, ull)
#define __ACCEL_NARROWING(mode, llvm, name)                                                        \
    __ACCEL_DEVICE float name##_##mode(double __x)                                                 \
    {                                                                                              \
        return __ACCEL_CONVERTED(__nvvm_d2f_##llvm, __accel_direct(__accel_##mode, (float)__x, __x - (float)__x)); \
    }

__ACCEL_CONVERSIONS(float, f)
__ACCEL_CONVERSIONS(double, d)
__ACCEL_EACH_ROUNDING(__ACCEL_NARROWING, __double2float)

__ACCEL_DEVICE float __frsqrt_rn(float __x) { return 1 / sqrt((double)__x); }
__ACCEL_DEVICE int __float_as_int(float __x) { return __accel_bits<int>(__x); }
__ACCEL_DEVICE unsigned __float_as_uint(float __x) { return __accel_bits<unsigned>(__x); }
__ACCEL_DEVICE float __int_as_float(int __x) { return __accel_bits<float>(__x); }
__ACCEL_DEVICE float __uint_as_float(unsigned __x) { return __accel_bits<float>(__x); }
__ACCEL_DEVICE long long __double_as_longlong(double __x) { return __accel_bits<long long>(__x); }
__ACCEL_DEVICE double __longlong_as_double(long long __x) { return __accel_bits<double>(__x); }
__ACCEL_DEVICE int __double2hiint(double __x) { return __double_as_longlong(__x) >> 32; }
__ACCEL_DEVICE int __double2loint(double __x) { return __double_as_longlong(__x); }
// clang-format on

__ACCEL_DEVICE double __hiloint2double(int __high, int __low)
{
    return __accel_bits<double>((unsigned long)__high << 32 | (unsigned)__low);
}

/* The math functions that CUDA adds to C's. They are libdevice's on a GPU that has it. Otherwise they are
 * written here in double precision, and the float forms round that result. */
#pragma once

#ifndef __ACCEL_LIBDEVICE__

static constexpr double __accel_pi = 3.14159265358979323846;
static constexpr double __accel_root_pi = 1.77245385090551602730;
static constexpr double __accel_root_two = 1.41421356237309504880;

/* These are long, so the optimizer decides whether to inline them. */
#define __ACCEL_LONG static __device__ __attribute__((nodebug))

__ACCEL_LONG double __accel_erfcx(double __x)
{
    if (__x > 25) {
        double __step = -0.5 / __x / __x, __sum = 1;
        for (int __k = 15; __k > 0; __k -= 2)
            __sum = 1 + __k * __step * __sum;
        return __sum / __accel_root_pi / __x;
    }
    /* exp() magnifies the rounding of the square, so put the lost part back. */
    double __square = __dmul_rn(__x, __x), __rough = exp(__square) * erfc(__x);
    return __x < -26.7 ? INFINITY : __rough * (1 + fma(__x, __x, -__square));
}

/* For results above 0.47: Newton's method on log erfc, which is concave and does not underflow. */
__ACCEL_LONG double __accel_erfc_tail_inverse(double __y)
{
    double __target = log(__y), __x = sqrt(-__target);
    for (int __round = 0; __round < 5; __round++) {
        double __scaled = __accel_erfcx(__x);
        __x += (log(__scaled) - fma(__x, __x, __target)) * __scaled * (__accel_root_pi / 2);
    }
    return __y == 0 ? INFINITY : __x;
}

__ACCEL_LONG double __accel_erfinv(double __y)
{
    if (fabs(__y) > 0.5)
        return copysign(__accel_erfc_tail_inverse(1 - fabs(__y)), __y);
    double __x = __y * (__accel_root_pi / 2) * (1 + __y * __y * (__accel_pi / 12));
    for (int __round = 0; __round < 3; __round++)
        __x -= (erf(__x) - __y) * exp(__x * __x) * (__accel_root_pi / 2);
    return copysign(__x, __y);
}

__ACCEL_LONG double __accel_erfcinv(double __y)
{
    return __y < 0.5 ? __accel_erfc_tail_inverse(__y) : __accel_erfinv(1 - __y);
}

__ACCEL_LONG double __accel_normcdf(double __x)
{
    if (!(__x < -1 && __x > -39))
        return erfc(-__x / __accel_root_two) / 2;
    double __square = __dmul_rn(__x, __x);
    return __accel_erfcx(-__x / __accel_root_two) / 2 * (1 - fma(__x, __x, -__square) / 2) *
           exp(-__square / 2);
}

__ACCEL_DEVICE double __accel_normcdfinv(double __y)
{
    return 0 - __accel_root_two * __accel_erfcinv(2 * __y);
}

/* Bessel functions of both kinds, of orders 0 and 1, and of the first kind of one more order. */
struct __accel_bessel {
    double __j[2], __y[2], __jn;
};

/* Hankel's expansion, for arguments above 25. */
__ACCEL_LONG __accel_bessel __accel_bessel_far(double __x)
{
    __accel_bessel __result = {};
    double __cosine = cos(__x) + sin(__x), __sine = sin(__x) - cos(__x);
    for (int __n = 0; __n < 2 && __x != INFINITY; __n++) {
        double __p = 1, __q = 0, __term = 1;
        for (int __k = 1; __k < 24; __k += 2) {
            __q += __term *= (4 * __n - (2 * __k - 1) * (2 * __k - 1)) / (8 * __k * __x);
            __p += __term *= ((2 * __k + 1) * (2 * __k + 1) - 4 * __n) / (8 * (__k + 1) * __x);
        }
        __result.__j[__n] = (__p * __cosine - __q * __sine) / __accel_root_pi / sqrt(__x);
        __result.__y[__n] = (__p * __sine + __q * __cosine) / __accel_root_pi / sqrt(__x);
        double __turned = -__cosine;
        __cosine = __sine;
        __sine = __turned;
    }
    return __result;
}

/* Miller's downward recurrence, with Neumann's series for the second kind. */
__ACCEL_LONG __accel_bessel __accel_bessel_near(int __n, double __x)
{
    double __logarithm = log(__x / 2) + 0.57721566490153286061;
    if (!(__x > 0x1p-30)) {
        double __leading = pow(__x / 2, (double)__n) / tgamma(__n + 1.0);
        return {{1 - __x * __x / 4, __x / 2},
                {2 / __accel_pi * __logarithm, -2 / __accel_pi / __x},
                __leading};
    }
    double __top = fmax(__n, __x), __above = 0, __here = 1;
    double __norm = 0, __even = 0, __odd = 0, __wanted = 0;
    for (long __k = __top + 20 + 12 * cbrt(__top); __k > 0; __k--) {
        double __sign = __k & 2 ? -1 : 1;
        __wanted = __k == __n ? __here : __wanted;
        __norm += __k & 1 ? 0 : 2 * __here;
        __even += __k & 1 ? 0 : __sign * __here / __k;
        __odd += __k & 1 && __k > 1 ? __sign * __here * __k / (__k * __k - 1.0) : 0;
        double __below = 2 * __k / __x * __here - __above;
        double __scale = fabs(__below) > 0x1p500 ? 0x1p-500 : 1;
        __above = __here * __scale;
        __here = __below * __scale;
        __norm *= __scale, __even *= __scale, __odd *= __scale, __wanted *= __scale;
    }
    __norm += __here;
    double __y0 = __logarithm * __here - 4 * __even;
    double __y1 = (__logarithm - 1) * __above - __here / __x - 4 * __odd;
    return {{__here / __norm, __above / __norm},
            {2 / __accel_pi * __y0 / __norm, 2 / __accel_pi * __y1 / __norm},
            __wanted / __norm};
}

/* Upward recurrence: stable for the second kind, and for the first while the order is below x. */
__ACCEL_DEVICE double __accel_bessel_climb(int __n, double __x, double __zeroth, double __first)
{
    for (int __k = 1; __k < __n && !__builtin_isinf(__first); __k++) {
        double __next = 2.0 * __k / __x * __first - __zeroth;
        __zeroth = __first;
        __first = __next;
    }
    return __n < 0 ? NAN : __n == 0 ? __zeroth : __first;
}

__ACCEL_LONG double __accel_jn(int __n, double __x)
{
    double __size = fabs(__x), __sign = __n & 1 ? copysign(1.0, __x) : 1;
    bool __far = __size > 25 && __size > __n;
    __accel_bessel __b = __far ? __accel_bessel_far(__size) : __accel_bessel_near(__n, __size);
    if (__far || __n < 2)
        return __sign * __accel_bessel_climb(__n, __size, __b.__j[0], __b.__j[1]);
    return __sign * __b.__jn;
}

__ACCEL_LONG double __accel_yn(int __n, double __x)
{
    if (__x < 0)
        return NAN;
    __accel_bessel __b = __x > 25 ? __accel_bessel_far(__x) : __accel_bessel_near(0, fabs(__x));
    return __accel_bessel_climb(__n, __x, __b.__y[0], __b.__y[1]);
}

/* The modified Bessel function of order 0 or 1, by its power series or its asymptotic one. */
__ACCEL_LONG double __accel_bessel_i(int __n, double __x)
{
    double __size = fmin(fabs(__x), 800.0), __sum = 1;
    if (!(__size > 20) || __x != __x) {
        for (int __k = 40; __k > 0; __k--)
            __sum = 1 + __sum * (__x / (2 * __k)) * (__x / (2 * (__k + __n)));
        return __n ? __sum * __x / 2 : __sum;
    }
    for (int __k = 30; __k > 0; __k--)
        __sum = 1 + __sum * ((2 * __k - 1) * (2 * __k - 1) - 4 * __n) / (8 * __k * __size);
    double __root = exp(__size / 2);
    return copysign(__root * (__sum / sqrt(2 * __accel_pi * __size)) * __root, __n ? __x : 1);
}

template <class _Real> __ACCEL_DEVICE double __accel_norm(int __count, const _Real *__values)
{
    double __largest = 0, __sum = 0;
    for (int __i = 0; __i < __count; __i++)
        __largest = fmax(__largest, fabs((double)__values[__i]));
    double __scale = __largest > 0x1p400 ? 0x1p-600 : __largest < 0x1p-400 ? 0x1p600 : 1;
    for (int __i = 0; __i < __count; __i++)
        __sum = fma(__values[__i] * __scale, __values[__i] * __scale, __sum);
    return __largest == INFINITY ? INFINITY : sqrt(__sum) / __scale;
}

template <class... _Reals> __ACCEL_DEVICE double __accel_length(_Reals... __parts)
{
    const double __values[] = {__parts...};
    return __accel_norm(sizeof...(__parts), __values);
}

#define __ACCEL_SPECIAL_FORM(Real, name, library, parameters, arguments, formula)                  \
    __ACCEL_DEVICE Real name parameters { return formula; }
#else
#define __ACCEL_SPECIAL_FORM(Real, name, library, parameters, arguments, formula)                  \
    extern "C" __device__ Real __nv_##library parameters;                                          \
    __ACCEL_DEVICE Real name parameters { return __nv_##library arguments; }
#endif

// clang-format off
#define __ACCEL_OF_1(Real) (Real __x), (__x)
#define __ACCEL_OF_2(Real) (Real __x, Real __y), (__x, __y)
#define __ACCEL_OF_3(Real) (Real __x, Real __y, Real __z), (__x, __y, __z)
#define __ACCEL_OF_4(Real) (Real __x, Real __y, Real __z, Real __w), (__x, __y, __z, __w)
#define __ACCEL_OF_ORDER(Real) (int __n, Real __x), (__n, __x)
#define __ACCEL_OF_ARRAY(Real) (int __n, const Real *__p), (__n, __p)
#define __ACCEL_SPECIAL_EXPAND(...) __ACCEL_SPECIAL_FORM(__VA_ARGS__)
#define __ACCEL_SPECIAL(name, of, formula)                                                         \
    __ACCEL_SPECIAL_EXPAND(float, name##f, name##f, of(float), formula)                            \
    __ACCEL_SPECIAL_EXPAND(float, name, name##f, of(float), formula)                               \
    __ACCEL_SPECIAL_EXPAND(double, name, name, of(double), formula)

__ACCEL_SPECIAL(erfcx, __ACCEL_OF_1, __accel_erfcx(__x))
__ACCEL_SPECIAL(erfinv, __ACCEL_OF_1, __accel_erfinv(__x))
__ACCEL_SPECIAL(erfcinv, __ACCEL_OF_1, __accel_erfcinv(__x))
__ACCEL_SPECIAL(normcdf, __ACCEL_OF_1, __accel_normcdf(__x))
__ACCEL_SPECIAL(normcdfinv, __ACCEL_OF_1, __accel_normcdfinv(__x))
__ACCEL_SPECIAL(rcbrt, __ACCEL_OF_1, 1 / cbrt((double)__x))
__ACCEL_SPECIAL(j0, __ACCEL_OF_1, __accel_jn(0, __x))
__ACCEL_SPECIAL(j1, __ACCEL_OF_1, __accel_jn(1, __x))
__ACCEL_SPECIAL(jn, __ACCEL_OF_ORDER, __accel_jn(__n, __x))
__ACCEL_SPECIAL(y0, __ACCEL_OF_1, __accel_yn(0, __x))
__ACCEL_SPECIAL(y1, __ACCEL_OF_1, __accel_yn(1, __x))
__ACCEL_SPECIAL(yn, __ACCEL_OF_ORDER, __accel_yn(__n, __x))
__ACCEL_SPECIAL(cyl_bessel_i0, __ACCEL_OF_1, __accel_bessel_i(0, __x))
__ACCEL_SPECIAL(cyl_bessel_i1, __ACCEL_OF_1, __accel_bessel_i(1, __x))
__ACCEL_SPECIAL(rhypot, __ACCEL_OF_2, 1 / __accel_length(__x, __y))
__ACCEL_SPECIAL(norm3d, __ACCEL_OF_3, __accel_length(__x, __y, __z))
__ACCEL_SPECIAL(rnorm3d, __ACCEL_OF_3, 1 / __accel_length(__x, __y, __z))
__ACCEL_SPECIAL(norm4d, __ACCEL_OF_4, __accel_length(__x, __y, __z, __w))
__ACCEL_SPECIAL(rnorm4d, __ACCEL_OF_4, 1 / __accel_length(__x, __y, __z, __w))
__ACCEL_SPECIAL(norm, __ACCEL_OF_ARRAY, __accel_norm(__n, __p))
__ACCEL_SPECIAL(rnorm, __ACCEL_OF_ARRAY, 1 / __accel_norm(__n, __p))

/* Host code has some of CUDA's additions too. */
#define __ACCEL_FOR_HOST(name)                                                                     \
    extern "C" __host__ float name##f(float) noexcept;                                             \
    extern "C" __host__ double name(double) noexcept;

__ACCEL_FOR_HOST(rsqrt)  __ACCEL_FOR_HOST(rcbrt)   __ACCEL_FOR_HOST(sinpi)
__ACCEL_FOR_HOST(cospi)  __ACCEL_FOR_HOST(erfinv)  __ACCEL_FOR_HOST(erfcinv)
__ACCEL_FOR_HOST(erfcx)  __ACCEL_FOR_HOST(normcdf) __ACCEL_FOR_HOST(normcdfinv)
// clang-format on

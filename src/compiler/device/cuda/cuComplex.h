/* Complex numbers as pairs of floats or doubles. */
#pragma once
#pragma clang system_header

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

// clang-format off
#define __ACCEL_COMPLEX(Complex, Real, f)                                                          \
    __ACCEL_ANYWHERE Complex make_##Complex(Real __x, Real __y) { return {__x, __y}; }             \
    __ACCEL_ANYWHERE Real cuCreal##f(Complex __a) { return __a.x; }                                \
    __ACCEL_ANYWHERE Real cuCimag##f(Complex __a) { return __a.y; }                                \
    __ACCEL_ANYWHERE Real cuCabs##f(Complex __a) { return hypot##f(__a.x, __a.y); }                \
    __ACCEL_ANYWHERE Complex cuConj##f(Complex __a) { return {__a.x, -__a.y}; }                    \
    __ACCEL_ANYWHERE Complex cuCadd##f(Complex __a, Complex __b) { return {__a.x + __b.x, __a.y + __b.y}; } \
    __ACCEL_ANYWHERE Complex cuCsub##f(Complex __a, Complex __b) { return {__a.x - __b.x, __a.y - __b.y}; } \
    __ACCEL_ANYWHERE Complex cuCmul##f(Complex __a, Complex __b)                                   \
    {                                                                                              \
        return {__a.x * __b.x - __a.y * __b.y, __a.x * __b.y + __a.y * __b.x};                     \
    }                                                                                              \
    __ACCEL_ANYWHERE Complex cuCfma##f(Complex __a, Complex __b, Complex __c) { return cuCadd##f(cuCmul##f(__a, __b), __c); } \
    __ACCEL_ANYWHERE Complex cuCdiv##f(Complex __a, Complex __b)                                   \
    {                                                                                              \
        Real __scale = fmax##f(fabs##f(__b.x), fabs##f(__b.y));                                    \
        Complex __unit = {__b.x / __scale, -__b.y / __scale};                                      \
        Complex __top = cuCmul##f({__a.x / __scale, __a.y / __scale}, __unit);                     \
        Real __bottom = __unit.x * __unit.x + __unit.y * __unit.y;                                 \
        return {__top.x / __bottom, __top.y / __bottom};                                           \
    }

__ACCEL_COMPLEX(cuFloatComplex, float, f)
__ACCEL_COMPLEX(cuDoubleComplex, double, )

__ACCEL_ANYWHERE cuComplex make_cuComplex(float __x, float __y) { return {__x, __y}; }
__ACCEL_ANYWHERE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex __a) { return {__a.x, __a.y}; }
__ACCEL_ANYWHERE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex __a) { return {(float)__a.x, (float)__a.y}; }
// clang-format on

/* __half and __half2. */
#pragma once
#pragma clang system_header

#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__

__ACCEL_ANYWHERE unsigned short __accel_half_narrow(float __x)
{
    return __accel_bits<unsigned short>((_Float16)__x);
}

__ACCEL_ANYWHERE float __accel_half_widen(unsigned short __x)
{
    return __accel_bits<_Float16>(__x);
}

#define __ACCEL_SMALL __half
#define __ACCEL_PAIR __half2
#define __ACCEL_NAME(before, after) before##half##after
#define __ACCEL_TYPE(after) __half##after
#define __ACCEL_SPLAT __half2half2
#define __ACCEL_ONE 0x3c00u
#define __ACCEL_PTX "f16"
#define __ACCEL_FMA_SINCE 530
#define __ACCEL_ATOMIC_SINCE 700
#include "accel_cuda/small_float.h"

typedef __half half, __nv_half, nv_half;
typedef __half2 half2, __nv_half2, nv_half2;

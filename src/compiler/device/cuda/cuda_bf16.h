/* __nv_bfloat16 and __nv_bfloat162. */
#pragma once
#pragma clang system_header

#include "cuda_fp16.h"

#define __CUDA_BF16_H__
#define __CUDA_BF16_TYPES_EXIST__

__ACCEL_ANYWHERE unsigned short __accel_bfloat16_narrow(float __x)
{
#if !defined(__ACCEL_CPU__) && __CUDA_ARCH__ >= 800
    unsigned short __result;
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(__result) : "f"(__x));
    return __result;
#else
    unsigned __bits = __accel_bits<unsigned>(__x);
    return __x != __x ? 0x7fff : (__bits + 0x7fff + (__bits >> 16 & 1)) >> 16;
#endif
}

__ACCEL_ANYWHERE float __accel_bfloat16_widen(unsigned short __x)
{
    return __accel_bits<float>((unsigned)__x << 16);
}

#define __ACCEL_SMALL __nv_bfloat16
#define __ACCEL_PAIR __nv_bfloat162
#define __ACCEL_NAME(before, after) before##bfloat16##after
#define __ACCEL_TYPE(after) __nv_bfloat16##after
#define __ACCEL_SPLAT __bfloat162bfloat162
#define __ACCEL_ONE 0x3f80u
#define __ACCEL_PTX "bf16"
#define __ACCEL_FMA_SINCE 800
#define __ACCEL_ATOMIC_SINCE 900
#include "accel_cuda/small_float.h"

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

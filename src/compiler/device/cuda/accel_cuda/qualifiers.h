/* CUDA's keywords and predefined macros, and what the other headers are written with. */
#pragma once

#include <stddef.h>

#define __CUDACC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 0
#define __CUDACC_EXTENDED_LAMBDA__ 1
#define CUDART_VERSION 12000

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
/* `used` keeps a static kernel that only host code would have launched. */
#define __global__ __attribute__((global, used))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device))
#define __grid_constant__
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __inline_hint__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __maxnreg__(count)

/* `nodebug` gives the inlined code the line of its caller. */
#define __ACCEL_INLINE __inline__ __attribute__((always_inline, nodebug))
#define __ACCEL_MEMBER __device__ __ACCEL_INLINE
#define __ACCEL_DEVICE static __device__ __ACCEL_INLINE
#define __ACCEL_ANYWHERE static __host__ __device__ __ACCEL_INLINE
#define __ACCEL_PURE extern "C" __device__ __attribute__((const, nothrow))

/* A call to one of these marks a feature that some device lacks: see cuda/refusals.c. */
extern "C" __device__ void __accel_refuse_texture(void *);
extern "C" __device__ void __accel_refuse_grid_sync();
extern "C" __device__ void __accel_refuse_malloc(void *);

/* Short, since cuda/host_code.c writes them over a host function and over a launch. */
__host__ void __H();
extern "C" __device__ void __L() __asm__("__accel_refuse_launch");

template <bool, class _Type> struct __accel_enable_if {};
template <class _Type> struct __accel_enable_if<true, _Type> {
    typedef _Type __type;
};

template <class _To, class _From> __ACCEL_ANYWHERE constexpr _To __accel_bits(_From __value)
{
    return __builtin_bit_cast(_To, __value);
}

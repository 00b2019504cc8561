/* __half and __nv_bfloat16. */
#include "check.cuh"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define MODES(name, x)                                                                             \
    mix(canonical(name##_rn(x))) + 3 * mix(canonical(name##_rz(x))) +                              \
        5 * mix(canonical(name##_ru(x))) + 7 * mix(canonical(name##_rd(x)))

template <class Small> __device__ unsigned relations(Small x, Small y)
{
    return __heq(x, y) | __hne(x, y) << 1 | __hlt(x, y) << 2 | __hge(x, y) << 3 |
           __hneu(x, y) << 4 | __hleu(x, y) << 5 | (x > y) << 6 | (x != y) << 7 | __hisnan(x) << 8 |
           __hisinf(x) * 512;
}

template <class Pair> __device__ u64 both(Pair pair)
{
    return canonical(pair.x) << 16 | canonical(pair.y);
}

TEST(half_conversions)
{
    CHECK_DIGEST(0x7ae50fb3, float, MODES(__float2half, x));
    CHECK_DIGEST(0x9c945a81, double, __double2half(x));
    CHECK_DIGEST(0xe5b9d985, int, MODES(__int2half, x >> (y & 31)));
    CHECK_DIGEST(0x9caf37d7, half, __half2float(x));
    CHECK_DIGEST(0xd1f1a41b, half, MODES(__half2int, x));
    CHECK_DIGEST(0x2adf1f74, half, MODES(__half2ushort, x));
}

TEST(half_arithmetic)
{
    CHECK_DIGEST(0xfdc9e2da, half, both(half2(x + y, x - z)));
    CHECK_DIGEST(0xe179fd23, half, both(half2(x * y, __hfma(x, y, z))));
    CHECK_DIGEST(0xa0a2a9ed, half, x / y);
    CHECK_DIGEST(0x9ade2bc6, half, both(half2(__hmax(x, y), __hmin_nan(x, y))));
    CHECK_DIGEST(0x6217c5c6, half, both(half2(__hadd_sat(x, y), __hfma_relu(x, y, z))));
    CHECK_DIGEST(0x6c9c3436, half, both(half2(hrint(x), hfloor(y))));
    CHECK_DIGEST(0xa5d29c84, half, relations(x, y));
    CHECK_DIGEST(0xd1025fa4, half2, both(__hfma2(x, y, -z)) + mix(both(x * y)) + 3 * both(x - y));
    CHECK_DIGEST(0x94a205a1, half2, both(__hgt2(x, y)) + __hble2(x, y) + mix(__hlt2_mask(x, z)));
}

TEST(bfloat16_conversions)
{
    CHECK_DIGEST(0x56c900a9, float, MODES(__float2bfloat16, x));
    CHECK_DIGEST(0xd8e80953, double, __double2bfloat16(x));
    CHECK_DIGEST(0x69130bfd, long long, MODES(__ll2bfloat16, x));
    CHECK_DIGEST(0xb2f38e99, nv_bfloat16, __bfloat162float(x));
    CHECK_DIGEST(0x1f48a798, nv_bfloat16, MODES(__bfloat162int, x));
}

TEST(bfloat16_arithmetic)
{
    CHECK_DIGEST(0x506810f8, nv_bfloat16, both(nv_bfloat162(x + y, x - z)));
    CHECK_DIGEST(0x62b6de05, nv_bfloat16, both(nv_bfloat162(x * y, __hfma(x, y, z))));
    CHECK_DIGEST(0xb057b21a, nv_bfloat16, relations(x, y));
    CHECK_DIGEST(0x628cc98d, nv_bfloat162, both(__hfma2(x, y, z)) + mix(both(x + y)));
}

TEST(pairs_shuffles_and_math)
{
    int t = threadIdx.x;
    half2 pair = __floats2half2_rn(t, 0.5f);
    CHECK(__half22float2(__lowhigh2highlow(pair)), make_float2(0.5f, t));
    CHECK(__low2float(__shfl_xor_sync(~0u, pair, 1)), t ^ 1);
    CHECK(__half_as_ushort(half(1)) + __bfloat16_as_ushort(nv_bfloat16(1.0)), 0x3c00 + 0x3f80);
    CHECK_NEAR(__half2float(hexp(__high2half(pair))), 1.6487213, 1e-3);
    CHECK_NEAR(__bfloat162float(hsqrt(__float2bfloat16(2))), 1.4142136, 1e-2);
}

TEST(atomic_sums)
{
    __shared__ half singles[2];
    nv_bfloat162 *pair = (nv_bfloat162 *)&report->words[blockIdx.x];
    singles[threadIdx.x % 2] = 0;
    __syncthreads();
    atomicAdd(&singles[threadIdx.x % 2], half(1 + threadIdx.x % 2));
    atomicAdd(pair, __floats2bfloat162_rn(1, -0.5f));
    __syncthreads();
    CHECK(half2(singles[0], singles[1]), __floats2half2_rn(64, 128));
    CHECK(__bfloat1622float2(*pair), make_float2(128, -64));
}

/* Each kernel here takes a report and checks its own results. It runs as 3 blocks of 128 threads,
 * unless its name ends in _3d (2 x 3 x 2 blocks of 8 x 4 x 2) or _48 (3 blocks of 48). */
#pragma once

#include "report.h"

#include <string.h>

#define TEST(name) extern "C" __global__ void name(struct report *report)

/* Compares bits, after converting `expected` to the type of `actual`. */
#define CHECK(actual, expected) check(report, __LINE__, actual, expected)
#define CHECK_NEAR(actual, expected, tolerance)                                                    \
    check_near(report, __LINE__, actual, expected, tolerance)
/* Compares a hash of `formula` over many inputs with a recorded one, which nvcc's build must
 * give too. */
#define CHECK_DIGEST(expected, Input, formula)                                                     \
    check_digest<Input>(report, __LINE__, expected,                                                \
                        [](Input x, Input y, Input z) { return formula; })

typedef unsigned long long u64;

template <class T> struct same {
    typedef T type;
};

template <class T> __device__ u64 bits_of(T value)
{
    static_assert(sizeof value <= sizeof(u64), "too wide");
    u64 bits = 0;
    memcpy(&bits, &value, sizeof value);
    return bits;
}

__device__ inline void record(report *report, int line, bool passed, u64 actual, u64 expected)
{
    atomicAdd(&report->checks, 1);
    if (passed)
        return;
    unsigned index = atomicAdd(&report->failures, 1);
    if (index < REPORT_FAILURES)
        report->first[index] = {(u64)line, threadIdx.x, actual, expected};
}

template <class T>
__device__ void check(report *report, int line, T actual, typename same<T>::type expected)
{
    record(report, line, bits_of(actual) == bits_of(expected), bits_of(actual), bits_of(expected));
}

__device__ inline void check_near(report *report, int line, double actual, double expected,
                                  double tolerance)
{
    record(report, line, fabs(actual - expected) <= tolerance * fabs(expected), bits_of(actual),
           bits_of(expected));
}

/* The compiler cannot know that this is `value`. */
template <class T> __device__ T opaque(report *report, T value)
{
    return report->words[REPORT_WORDS - 1] ? T() : value;
}

__device__ inline u64 mix(u64 x)
{
    x = (x + 1) * 0x9e3779b97f4a7c15;
    x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9;
    return x ^ x >> 32;
}

/* Random bits, often with long runs of ones or zeros: as floats, those are ties, cancellations,
 * subnormals and infinities. */
template <class T> __device__ T sample(u64 seed)
{
    u64 bits = mix(seed), shape = mix(bits);
    constexpr int width = 8 * sizeof(T);
    u64 low = (1ull << shape % width) - 1, top = 0x3full << (width - 8);
    bits = shape >> 8 & 1 ? bits : shape >> 9 & 1 ? bits | low : bits & ~low;
    if (shape >> 10 & 3) /* near 1 */
        bits = (bits >> (width - 2) & 1) ? bits & ~top : bits | top;
    T value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* A NaN's payload may differ between devices. */
template <class T> __device__ u64 canonical(T value)
{
    return value != value ? 1 : bits_of(value);
}

template <class Input, class Formula>
__device__ void check_digest(report *report, int line, unsigned expected, Formula formula)
{
    __shared__ unsigned digest;
    unsigned sum = 0;
    digest = 0;
    __syncthreads();
#pragma unroll 1
    for (u64 seed = threadIdx.x * 3; seed < 3 * 8192; seed += blockDim.x * 3)
        sum += mix(seed + canonical(formula(sample<Input>(seed), sample<Input>(seed + 1),
                                            sample<Input>(seed + 2))));
    atomicAdd(&digest, sum);
    __syncthreads();
    if (threadIdx.x == 0 && blockIdx.x == 0)
        check(report, line, digest, expected);
    __syncthreads();
}

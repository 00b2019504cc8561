/* Each atomic function, in shared and in global memory. */
#include "check.cuh"

/* All 128 threads apply `change` to a cell that starts as `first`. */
#define CHECK_ATOMIC(Type, first, change, last)                                                    \
    do {                                                                                           \
        __shared__ u64 near;                                                                       \
        for (int far = 0; far < 2; far++) {                                                        \
            Type *cell = (Type *)(far ? &report->words[blockIdx.x] : &near);                       \
            if (t == 0)                                                                            \
                *cell = first;                                                                     \
            __syncthreads();                                                                       \
            change;                                                                                \
            __syncthreads();                                                                       \
            CHECK(*(volatile Type *)cell, last);                                                   \
            __syncthreads();                                                                       \
        }                                                                                          \
    } while (0)

TEST(words)
{
    int t = threadIdx.x;
    CHECK_ATOMIC(int, 5, atomicAdd(cell, -t), 5 - 8128);
    CHECK_ATOMIC(unsigned, 5, atomicSub(cell, t), 5u - 8128);
    CHECK_ATOMIC(int, 0, atomicMin(cell, t - 9), -9);
    CHECK_ATOMIC(unsigned, 7, atomicMax(cell, t - 9), ~0u);
    CHECK_ATOMIC(int, -1, atomicAnd(cell, ~t), ~127);
    CHECK_ATOMIC(int, 256, atomicOr(cell, t), 383);
    CHECK_ATOMIC(unsigned, 1, atomicXor(cell, t == 3 ? 0 : t), 2);
    CHECK_ATOMIC(unsigned, 0, atomicInc(cell, 9), 8);
    CHECK_ATOMIC(unsigned, 50, atomicDec(cell, 9), 2);
    CHECK_ATOMIC(int, 0, atomicExch(cell, 4), 4);
    CHECK_ATOMIC(int, 1000, atomicCAS(cell, t == 70 ? 1000 : -1, t), 70);
}

TEST(other_widths)
{
    int t = threadIdx.x;
    CHECK_ATOMIC(u64, 1, atomicAdd(cell, 1ull << 30), (1ull << 37) + 1);
    CHECK_ATOMIC(long long, 0, atomicMin(cell, -t * (1ll << 40)), -127 * (1ll << 40));
    CHECK_ATOMIC(u64, 0, atomicMax(cell, (u64)t << 57), 127ull << 57);
    CHECK_ATOMIC(u64, 0, atomicOr(cell, 1ull << t % 64), ~0ull);
    CHECK_ATOMIC(unsigned short, 9, atomicCAS(cell, t == 70 ? 9 : 8, t), 70);
    CHECK_ATOMIC(float, 0.5f, atomicAdd(cell, t), 8128.5f);
    CHECK_ATOMIC(double, 0x1p40, atomicAdd(cell, 0.25), 0x1p40 + 32);
    CHECK_ATOMIC(float, 0, atomicExch(cell, 1.5f), 1.5f);
}

TEST(scopes)
{
    int t = threadIdx.x;
    CHECK_ATOMIC(int, 0, atomicAdd_block(cell, 2), 256);
    CHECK_ATOMIC(float, 0, atomicAdd_system(cell, 2), 256);
    CHECK_ATOMIC(unsigned, 7, atomicMin_system(cell, t - 9), 0);
    CHECK_ATOMIC(unsigned, 0, atomicInc_system(cell, 9), 8);
    CHECK_ATOMIC(u64, 1000, atomicCAS_system(cell, t == 70 ? 1000 : 999, t), 70);
}

TEST(each_old_value_is_returned_once)
{
    u64 ticket = atomicAdd(&report->words[0], 1), bit = 1ull << ticket % 64;
    CHECK(ticket < 384, true);
    CHECK(atomicOr(&report->words[1 + ticket / 64 % 6], bit) & bit, 0);
}

/* The lock's holder must get to run while the rest of its warp spins. */
TEST(a_lock_within_a_warp)
{
    __shared__ int lock;
    __shared__ volatile int total;
    if (threadIdx.x == 0)
        lock = total = 0;
    __syncthreads();
    while (atomicCAS(&lock, 0, 1))
        ;
    total = total + 1;
    __threadfence_block();
    atomicExch(&lock, 0);
    __syncthreads();
    CHECK((int)total, 128);
}

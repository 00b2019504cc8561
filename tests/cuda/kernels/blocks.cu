/* Indices, shared memory, barriers, fences and the vector types. */
#include "check.cuh"

static_assert(alignof(char2) == 2 && alignof(char3) == 1 && alignof(short4) == 8, "");
static_assert(alignof(float2) == 8 && alignof(float3) == 4 && alignof(float4) == 16, "");
static_assert(alignof(double2) == 16 && sizeof(double3) == 24 && sizeof(dim3) == 12, "");

__device__ unsigned flatten(uint3 index, dim3 size)
{
    return (index.z * size.y + index.y) * size.x + index.x;
}

TEST(each_thread_has_its_own_indices_3d)
{
    CHECK(blockDim.x * 100 + blockDim.y * 10 + blockDim.z, 842);
    CHECK(gridDim.x * 100 + gridDim.y * 10 + gridDim.z, 232);
    CHECK(warpSize, 32);
    u64 bit = 1ull << flatten(threadIdx, blockDim);
    CHECK(atomicOr(&report->words[flatten(blockIdx, gridDim)], bit) & bit, 0);
}

TEST(fused_indices_keep_their_values_3d)
{
    unsigned x = opaque(report, blockIdx.x) * 8 + threadIdx.x, width = opaque(report, 7);
    unsigned y = opaque(report, blockIdx.y) * 4 + threadIdx.y;
    CHECK(threadIdx.x + blockDim.x * blockIdx.x, x);
    CHECK(5 - blockIdx.y * blockDim.y + width - threadIdx.y, 12 - y);
    CHECK(blockIdx.x * blockDim.x - threadIdx.x, x - 2 * opaque(report, threadIdx.x));
    CHECK(blockIdx.x * blockDim.x * width + width * threadIdx.x, x * 7);
    CHECK(blockIdx.x * blockDim.x * 2 + threadIdx.x, 2 * x - opaque(report, threadIdx.x));
    CHECK(blockIdx.x * blockDim.y + threadIdx.x, x - 4 * opaque(report, blockIdx.x));
    CHECK((size_t)blockIdx.y * blockDim.y + threadIdx.y, y);
    CHECK(__umul24(blockDim.x, blockIdx.x) + threadIdx.x, x);
    CHECK(gridDim.x * gridDim.y * blockDim.x * blockDim.y, 16 * 12);
    CHECK(gridDim.y * blockDim.x, 24);
}

TEST(shared_memory_is_seen_after_a_barrier)
{
    __shared__ int fixed[128];
    __shared__ float4 wide;
    extern __shared__ int dynamic[];
    extern __shared__ unsigned char same_bytes[];
    fixed[threadIdx.x] = threadIdx.x + blockIdx.x;
    dynamic[threadIdx.x] = dynamic[128 + threadIdx.x] = 0x100 + threadIdx.x;
    if (threadIdx.x == 77)
        wide = make_float4(1, 2, 3, blockIdx.x);
    __syncthreads();
    CHECK(fixed[127 - threadIdx.x], 127 - threadIdx.x + blockIdx.x);
    CHECK(dynamic[255 - threadIdx.x], 0x17f - threadIdx.x);
    CHECK(same_bytes[4 * (threadIdx.x ^ 1)], threadIdx.x ^ 1);
    CHECK(wide.y + wide.w, 2 + blockIdx.x);
}

TEST(barriers_count)
{
    for (unsigned round = 1; round < 4; round++)
        CHECK(__syncthreads_count(threadIdx.x % round == 0), (127 + round) / round);
    CHECK(__syncthreads_and(threadIdx.x != 99) != 0, false);
    CHECK(__syncthreads_and(threadIdx.x + 1) != 0, true);
    CHECK(__syncthreads_or(threadIdx.x == 99) != 0, true);
    CHECK(__syncthreads_or(threadIdx.x == 128) != 0, false);
}

TEST(threads_that_returned_are_not_waited_for)
{
    __shared__ int value;
    if (threadIdx.x < 32)
        return;
    if (threadIdx.x == 127)
        value = 5;
    __syncthreads();
    CHECK(value, 5);
    CHECK(__syncthreads_count(threadIdx.x & 1), 48);
}

TEST(the_last_block_sees_the_others_through_a_fence)
{
    volatile u64 *parts = report->words + 1;
    if (threadIdx.x != 0)
        return;
    parts[blockIdx.x] = 10 + blockIdx.x;
    __threadfence_block();
    __threadfence();
    __threadfence_system();
    if (atomicInc((unsigned *)report->words, 100) == gridDim.x - 1)
        CHECK(parts[0] + parts[1] + __ldcg(report->words + 3), 33);
}

__device__ const float4 corners[2] = {{1, 2, 3, 4}, {5, 6, 7, 8}};

TEST(vectors_load_and_pack)
{
    CHECK(make_uchar4(1, 2, 3, threadIdx.x), make_uchar4(1, 2, 3, opaque(report, threadIdx.x)));
    CHECK(bits_of(make_short2(-1, threadIdx.x)), threadIdx.x << 16 | 0xffff);
    CHECK(__ldg(&corners[threadIdx.x % 2]).z, 3 + threadIdx.x % 2 * 4);
    CHECK(__ldg(&corners[1].x + threadIdx.x % 4), 5 + threadIdx.x % 4);
    CHECK(dim3(threadIdx.x).z, 1);
}

extern "C" __global__ void __launch_bounds__(128, 2) time_goes_on(struct report *report)
{
    long long before = clock64();
    __nanosleep(10);
    CHECK(clock64() > before, true);
}

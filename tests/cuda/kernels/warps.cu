/* Shuffles, votes and matches, with all lanes and with some. */
#include "check.cuh"

constexpr unsigned ALL = ~0u;

TEST(shuffles)
{
    int t = threadIdx.x, lane = t % 32;
    CHECK(__shfl_sync(ALL, t, 5), t - lane + 5);
    CHECK(__shfl_sync(ALL, t, lane * 3), t - lane + lane * 3 % 32);
    CHECK(__shfl_sync(ALL, t, -1, 8), t | 7);
    CHECK(__shfl_up_sync(ALL, t, 3), lane < 3 ? t : t - 3);
    CHECK(__shfl_up_sync(ALL, t, 3, 8), t % 8 < 3 ? t : t - 3);
    CHECK(__shfl_down_sync(ALL, t, 5), lane > 26 ? t : t + 5);
    CHECK(__shfl_down_sync(ALL, t, lane % 4, 16), t % 16 + lane % 4 > 15 ? t : t + lane % 4);
    CHECK(__shfl_xor_sync(ALL, t, 9), t ^ 9);
    /* A segment may read an earlier one, but not a later. */
    CHECK(__shfl_xor_sync(ALL, t, 8, 8), t & ~8);
    CHECK(__shfl_xor_sync(ALL, t + 0.5f, 1), (t ^ 1) + 0.5f);
    CHECK(__shfl_xor_sync(ALL, t + 0x1p-40, 2), (t ^ 2) + 0x1p-40);
    CHECK(__shfl_xor_sync(ALL, t * 0x100000001ll, 4), (t ^ 4) * 0x100000001ll);
}

TEST(warps_are_consecutive_threads_3d)
{
    CHECK(__shfl_xor_sync(ALL, threadIdx.y, 8), threadIdx.y ^ 1);
    CHECK(__shfl_sync(ALL, threadIdx.z, 31), threadIdx.z);
    CHECK(__ballot_sync(ALL, threadIdx.x == 1), 0x02020202);
}

TEST(votes_and_matches)
{
    int t = threadIdx.x, lane = t % 32, same;
    CHECK(__ballot_sync(ALL, t & 2), 0xcccccccc);
    CHECK(__any_sync(ALL, t == 40) != 0, t / 32 == 1);
    CHECK(__all_sync(ALL, t != 40) != 0, t / 32 != 1);
    CHECK(__uni_sync(ALL, t < 70) != 0, t / 32 != 2);
    CHECK(__match_any_sync(ALL, t % 4), 0x11111111 << lane % 4);
    CHECK(__match_any_sync(ALL, (u64)(t / 8) << 32 | t % 2), 0x55 << (lane & 0x19));
    CHECK(__match_any_sync(ALL, t / 16 * 0.5f), 0xffff << (lane & 16));
    CHECK(__match_all_sync(ALL, t / 48, &same), t / 32 == 1 ? 0 : ALL);
    CHECK(same != 0, t / 32 != 1);
}

TEST(reductions)
{
    int t = threadIdx.x, lane = t % 32;
    CHECK(__reduce_add_sync(ALL, lane), 496);
    CHECK(__reduce_min_sync(ALL, lane - 3), -3);
    CHECK(__reduce_max_sync(ALL, lane - 3u), ~0u);
    CHECK(__reduce_xor_sync(ALL, 1u << lane), ALL);
    if (lane % 3 == 0)
        CHECK(__reduce_or_sync(0x49249249, 1u << lane), 0x49249249);
}

TEST(masks_under_divergence)
{
    int t = threadIdx.x, lane = t % 32;
    unsigned odd = __ballot_sync(ALL, t & 1);
    if (t & 1) {
        CHECK(__shfl_xor_sync(odd, t, 2), t ^ 2);
        CHECK(__ballot_sync(odd, lane < 8), 0xaa);
    } else {
        CHECK(__shfl_sync(~odd, -t, 4), lane - t - 4);
        CHECK(__match_any_sync(~odd, lane / 16), 0x5555 << (lane & 16));
    }
    unsigned half = 0xffffu << (lane & 16);
    CHECK(__ballot_sync(half, 1), half);
    for (int round = 0; round <= lane / 8; round++)
        CHECK(__ballot_sync(ALL << 8 * round, t & 1), 0xaaaaaaaa << 8 * round);
}

TEST(the_active_mask_follows_branches)
{
    int lane = threadIdx.x % 32;
    unsigned before = __activemask(), inside = 0;
    if (opaque(report, lane) < 5)
        inside = __activemask();
    __syncwarp();
    unsigned after = __activemask();
    CHECK(before, ALL);
    CHECK(inside, lane < 5 ? 31 : 0);
    CHECK(after, ALL);
}

TEST(a_block_may_end_in_part_of_a_warp_48)
{
    unsigned present = __ballot_sync(ALL, 1);
    CHECK(present, threadIdx.x < 32 ? ALL : 0xffff);
    CHECK(__all_sync(ALL, 1) != 0, true);
    CHECK(__shfl_xor_sync(present, threadIdx.x, 15), threadIdx.x ^ 15);
}

TEST(lanes_that_returned_are_not_waited_for)
{
    if (threadIdx.x % 4 == 0)
        return;
    CHECK(__ballot_sync(ALL, 1), 0xeeeeeeee);
}

TEST(a_warp_barrier_orders_shared_memory)
{
    __shared__ int cells[128];
    int t = threadIdx.x;
    cells[t] = t;
    __syncwarp();
    int other = cells[t ^ 31];
    __syncwarp();
    cells[t] = 2 * other;
    __syncwarp();
    CHECK(cells[t ^ 30], 2 * (t ^ 1));
}

TEST(a_warp_keeps_in_step_on_volatile_shared_memory)
{
    __shared__ int cells[128];
    int t = threadIdx.x;
    cells[t] = t;
    __syncthreads();
    if (t < 32) {
        volatile int *sums = cells;
#pragma unroll
        for (int step = 32; step > 0; step /= 2)
            sums[t] += sums[t + step];
    }
    __syncthreads();
    CHECK(cells[0], 63 * 32);
}

/* Cooperative groups. */
#include "check.cuh"

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

__device__ int sum_through_memory(cg::thread_group group, int *cells, int value)
{
    unsigned rank = group.thread_rank();
    for (unsigned step = group.size() / 2; step > 0; step /= 2) {
        cells[rank] = value;
        group.sync();
        value += cells[rank ^ step];
        group.sync();
    }
    return value;
}

TEST(blocks_and_the_grid_3d)
{
    __shared__ int cells[64];
    cg::thread_block block = cg::this_thread_block();
    cg::grid_group grid = cg::this_grid();
    unsigned rank = threadIdx.x + 8 * threadIdx.y + 32 * threadIdx.z;
    CHECK(block.thread_rank(), rank);
    CHECK(block.size(), 64);
    CHECK(block.group_index().y, blockIdx.y);
    CHECK(grid.size(), 768);
    CHECK(grid.thread_rank(), rank + 64 * (blockIdx.x + 2 * blockIdx.y + 6 * blockIdx.z));
    CHECK(sum_through_memory(block, cells, rank), 63 * 32);
}

TEST(tiles)
{
    int t = threadIdx.x;
    cg::thread_block_tile<32> warp = cg::tiled_partition<32>(cg::this_thread_block());
    auto tile = cg::tiled_partition<8>(warp);
    CHECK(warp.meta_group_rank() * 10 + warp.meta_group_size(), t / 32 * 10 + 4);
    CHECK(tile.meta_group_rank() * 10 + tile.thread_rank(), t % 32 / 8 * 10 + t % 8);
    CHECK(tile.shfl(t, 2), t / 8 * 8 + 2);
    CHECK(tile.shfl_down(t, 3), t % 8 < 5 ? t + 3 : t);
    CHECK(tile.shfl_xor(make_float3(0, 1, t), 1).z, t ^ 1);
    CHECK(tile.ballot(t & 1), 0xaa);
    CHECK(tile.any(t == 9) != 0, t / 8 == 1);
    CHECK(tile.match_any(t / 4), 15 << (t & 4));
    CHECK(cg::reduce(warp, t % 32, cg::plus<int>()), 496);
    CHECK(cg::inclusive_scan(tile, 2), 2 * (t % 8 + 1));
    CHECK(cg::exclusive_scan(warp, 1.5f), 1.5f * (t % 32));
    if (t / 8 % 2)
        CHECK(cg::reduce(tile, (double)t, cg::greater<double>()), t | 7);
}

TEST(tiles_of_a_size_chosen_at_run_time)
{
    __shared__ int cells[128];
    cg::thread_group tile = cg::tiled_partition(cg::this_thread_block(), opaque(report, 16));
    CHECK(sum_through_memory(tile, cells + threadIdx.x / 16 * 16, tile.thread_rank()), 120);
    CHECK(cg::tiled_partition(tile, 4).thread_rank(), threadIdx.x % 4);
}

TEST(tiles_of_several_warps)
{
    __shared__ cg::block_tile_memory<128> memory;
    int t = threadIdx.x;
    auto tile = cg::tiled_partition<64>(cg::this_thread_block(memory));
    CHECK(cg::reduce(tile, t, cg::plus<int>()), 63 * 32 + t / 64 * 4096);
    if (tile.meta_group_rank() == 1) {
        CHECK(tile.shfl(t, 40), 104);
        CHECK(cg::inclusive_scan(tile, 2), 2 * (t - 63));
        CHECK(cg::exclusive_scan(tile, 2), 2 * (t - 64));
    }
    __syncthreads();
    CHECK(tile.any(t == 100) != 0, t >= 64);
}

TEST(sets_of_lanes)
{
    int t = threadIdx.x, lane = t % 32;
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    auto third = cg::labeled_partition(warp, lane % 3);
    CHECK(third.thread_rank(), lane / 3);
    CHECK(third.size(), lane % 3 == 2 ? 10 : 11);
    CHECK(third.shfl(lane, 2), 6 + lane % 3);
    CHECK(third.shfl_up(lane, 1), lane < 3 ? lane : lane - 3);
    CHECK(third.ballot(lane < 9), 7);
    CHECK(cg::reduce(third, lane, cg::less<int>()), lane % 3);
    CHECK(cg::binary_partition(warp, lane < 5).size(), lane < 5 ? 5 : 27);
}

/* However the lanes happen to be grouped, each gets a ticket of its own. */
TEST(active_threads_share_one_atomic)
{
    if (threadIdx.x % 3 == 0)
        return;
    cg::coalesced_group active = cg::coalesced_threads();
    u64 first = 0;
    if (active.thread_rank() == 0)
        first = atomicAdd(&report->words[0], active.size());
    u64 ticket = active.shfl(first, 0) + active.thread_rank(), bit = 1ull << ticket % 64;
    CHECK(ticket < 3 * 85, true);
    CHECK(atomicOr(&report->words[1 + ticket / 64 % 4], bit) & bit, 0);
}

__device__ int primes[5] = {2, 3, 5, 7, 11};

TEST(a_block_copies)
{
    __shared__ int copy[5];
    cg::memcpy_async(cg::this_thread_block(), copy, primes, sizeof copy);
    cg::wait(cg::this_thread_block());
    CHECK(copy[4] * copy[1], 33);
}

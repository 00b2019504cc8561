#include "prelude.inc"

constexpr unsigned ALL = ~0u;

KERNEL(exchange_within_a_warp)
{
    __shared__ int slots[64];
    slots[LID] = in[ID]; // bug: data race within a warp|local slots[1]
    FIX(__syncwarp();)
    out[ID] = slots[LID ^ 1]; // other
}

KERNEL(volatile_warp_reduction)
{
    __shared__ volatile int sums[64];
    sums[LID] = in[ID] + 1;
    __syncthreads();
    for (int step = 16; LID < 32 && step > 0; step /= 2) {
        int other = sums[LID + step]; // other
        FIX(__syncwarp();)
        sums[LID] += other; // bug: data race within a warp|local sums[16]
        FIX(__syncwarp();)
    }
    if (LID == 0)
        out[GROUP] = sums[0];
}

KERNEL(syncwarp_does_not_reach_other_warps)
{
    __shared__ int slots[64];
    slots[LID] = in[ID]; // bug: data race within a group
    EITHER(__syncwarp(), __syncthreads());
    out[ID] = slots[LID ^ 32]; // other
}

KERNEL(syncwarp_of_half_a_warp)
{
    __shared__ int slots[64];
    slots[LID] = in[ID]; // other
    __syncwarp(EITHER(LID & 16 ? 0xffff0000 : 0xffff, ALL));
    out[ID] = slots[LID ^ 16]; // bug: data race within a warp
}

KERNEL(mask_leaves_out_the_caller)
{
    out[ID] = __ballot_sync(EITHER(0xffff, ALL), ID % 3); // bug: wrong warp mask|0x0000ffff leaves out lane 16
}

KERNEL(full_mask_in_a_branch)
{
    int votes = 0;
    if (LID % 32 < 8)
        votes = __ballot_sync(EITHER(ALL, 0xff), in[ID] % 2); // bug: wrong warp mask|0xffffffff|work-item 8 of group 0
    out[ID] = votes; // other
}

KERNEL(mask_names_lanes_at_a_barrier)
{
    if (LID % 32 < 16)
        __syncwarp(EITHER(ALL, 0xffff)); // bug: wrong warp mask|waits apart
    __syncthreads(); // other
}

KERNEL(shuffle_from_a_lane_that_returned)
{
    if (LID >= 20)
        return;
    int above = __shfl_down_sync(ALL, in[ID], 4); // other
    out[ID] = EITHER(above, LID < 16 ? above : 0); // bug: uninitialized value|lane 20, which takes no part
}

KERNEL(shuffle_spreads_an_uninitialized_value)
{
    int leader; // other
    if (LID % 32 == EITHER(1, 0))
        leader = n;
    out[ID] = __shfl_sync(ALL, leader, 0); // bug: uninitialized value|'leader'
}

KERNEL(dynamic_shared_memory_too_small)
{
    extern __shared__ double wide[];
    if (LID < EITHER(64, 32))
        wide[LID] = 1; // bug: out of bounds|local wide[32] (size 32)
}

namespace tables {
__device__ int totals[16];
}

KERNEL(device_variable_overflows)
{
    atomicAdd(&tables::totals[ID % EITHER(17, 16)], 1); // bug: out of bounds|global totals[16]
}

__device__ float total;

KERNEL(device_variable_races)
{
    EITHER(total += ID, atomicAdd(&total, ID)); // bug: data race|global total[0]
}

__constant__ int settings[4];

KERNEL(write_to_constant_memory)
{
    int *target = EITHER(settings, out);
    if (ID == 0)
        target[1] = 1; // bug: write to a constant|constant settings[1]
}

KERNEL(threads_return_before_a_barrier)
{
    __shared__ int tile[64];
    if (ID >= 100) {
        out[ID] = -1;
        return;
    }
    tile[LID] = ID;
    __syncthreads();
    out[ID] = tile[0] + __syncthreads_count(ID % 2) + __syncthreads_or(ID == 3);
}

KERNEL(threads_return_from_a_loop_of_barriers)
{
    for (int round = 0;; round++) {
        out[ID] += 1;
        if (round > LID % 3)
            return;
        __syncthreads();
        raw[ID] = round;
    }
}

KERNEL(warps_are_ordered_through_a_third_lane)
{
    __shared__ int slot[2];
    int lane = LID % 32;
    if (lane == 0)
        slot[LID / 32] = n;
    if (lane < 2)
        __syncwarp(3);
    if (lane == 1 || lane == 2)
        __syncwarp(6);
    if (lane == 2)
        out[ID] = slot[LID / 32];
}

KERNEL(lock_within_a_warp)
{
    __shared__ volatile int count;
    count = 0;
    __syncthreads();
    while (atomicCAS(out, 0, 1) != 0)
        continue;
    count += 1;
    __threadfence();
    atomicExch(out, 0);
}

struct flags {
    unsigned low : 3, high : 20;
};

__device__ const char *const words[] = {"one", "three"};

KERNEL(bit_fields_and_tables_of_pointers)
{
    flags f;
    f.low = ID % 2;
    ((flags *)raw)[ID].high = f.low;
    out[ID] = ((flags *)raw)[ID].high + words[f.low][2];
}

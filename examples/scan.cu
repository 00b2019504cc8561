// A prefix sum in one pass, by Merrill and Garland's decoupled look-back: a block publishes its
// tile's total at once, and adds up its predecessors' until it meets one that knows its whole sum.
constexpr unsigned THREADS = 256, QUADS = 8, BLOCKS = 4;
constexpr unsigned WARPS = THREADS / 32, TILE = THREADS * QUADS * 4, ALL = ~0u;
constexpr unsigned PAUSE_NS = 400; // looking sooner only slows the blocks that are waited for
constexpr unsigned AHEAD = 128;    // tiles: 4 MiB

// A tile's state is one of these above a sum, in one word so that both arrive together.
using state = unsigned long long;
constexpr state OWN_TOTAL = 1ull << 32, WHOLE_SUM = 2ull << 32;

__device__ unsigned scan_warp(unsigned value)
{
#pragma unroll
    for (unsigned distance = 1; distance < 32; distance *= 2) {
        unsigned earlier = __shfl_up_sync(ALL, value, distance);
        value += threadIdx.x % 32 >= distance ? earlier : 0;
    }
    return value;
}

// Run by one warp, which reads 32 tiles' states at a time. Returns the sum of the earlier tiles.
__device__ unsigned look_back(volatile state *states, int tile, unsigned total)
{
    int lane = threadIdx.x;
    if (lane == 0)
        states[tile] = OWN_TOTAL | total;
    __nanosleep(PAUSE_NS);
    unsigned before = 0, whole = 0;
    for (int other = tile - 1 - lane; !whole; other -= 32) {
        state seen = other >= 0 ? states[other] : WHOLE_SUM;
        while (__any_sync(ALL, seen == 0)) {
            __nanosleep(PAUSE_NS);
            if (seen == 0)
                seen = states[other];
        }
        whole = __ballot_sync(ALL, seen >= WHOLE_SUM);
        before += !whole || lane < __ffs(whole) ? (unsigned)seen : 0;
    }
    before = __shfl_sync(ALL, scan_warp(before), 31);
    if (lane == 0)
        states[tile] = WHOLE_SUM | (before + total);
    return before;
}

__device__ uint4 load_some(const unsigned *in, unsigned at, unsigned count)
{
    return {at < count ? in[at] : 0, at + 1 < count ? in[at + 1] : 0,
            at + 2 < count ? in[at + 2] : 0, at + 3 < count ? in[at + 3] : 0};
}

__device__ void store_some(unsigned *out, unsigned at, unsigned count, uint4 quad)
{
    const unsigned values[] = {quad.x, quad.y, quad.z, quad.w};
#pragma unroll
    for (unsigned i = 0; i < 4; i++) {
        if (at + i < count)
            out[at + i] = values[i];
    }
}

template <bool FULL>
__device__ void scan_tile(unsigned *out, const unsigned *in, state *states, unsigned count,
                          unsigned tile)
{
    __shared__ unsigned warp_sums[WARPS];
    unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    unsigned first = tile * TILE + warp * QUADS * 128 + lane * 4;
    uint4 quads[QUADS];
#pragma unroll
    for (unsigned i = 0, at = first; i < QUADS; i++, at += 128)
        quads[i] = FULL ? *(const uint4 *)(in + at) : load_some(in, at, count);

    unsigned carry = 0;
#pragma unroll
    for (uint4 &quad : quads) {
        unsigned own = quad.x + quad.y + quad.z + quad.w, sum = scan_warp(own);
        quad.w += quad.z += quad.y += quad.x += carry + sum - own;
        carry += __shfl_sync(ALL, sum, 31);
    }
    if (lane == 0)
        warp_sums[warp] = carry;
    __syncthreads();
    if (warp == 0) {
        unsigned own = lane < WARPS ? warp_sums[lane] : 0, sum = scan_warp(own);
        unsigned before = look_back(states, tile, __shfl_sync(ALL, sum, 31));
        if (lane < WARPS)
            warp_sums[lane] = before + sum - own;
    }
    __syncthreads();

    unsigned before = warp_sums[warp];
#pragma unroll
    for (unsigned i = 0, at = first; i < QUADS; i++, at += 128) {
        uint4 quad = {quads[i].x + before, quads[i].y + before, quads[i].z + before,
                      quads[i].w + before};
        if (FULL)
            *(uint4 *)(out + at) = quad;
        else
            store_some(out, at, count, quad);
    }
}

// `states` holds zeros: a counter, and then a word for each tile.
__global__ void __launch_bounds__(THREADS, BLOCKS)
    single_pass(unsigned *out, const unsigned *in, state *states, unsigned count)
{
    // Tiles go to blocks in the order that they start, so none waits for one that is not running.
    __shared__ unsigned tile;
    if (threadIdx.x == 0)
        tile = atomicAdd(states, 1);
    __syncthreads();
#if __CUDA_ARCH__ >= 900
    // Fetching a later tile into the cache keeps the memory busy while blocks wait for each other.
    if (threadIdx.x == 0 && (tile + AHEAD + 1) * TILE <= count)
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(in + (tile + AHEAD) * TILE),
                     "r"(TILE * 4));
#endif
    if ((tile + 1) * TILE <= count)
        scan_tile<true>(out, in, states + 1, count, tile);
    else
        scan_tile<false>(out, in, states + 1, count, tile);
}

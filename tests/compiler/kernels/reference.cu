#include <assert.h>
#include <new>

/* Work-items that wait for each other with no barrier. */
__global__ void locks(int *lock, volatile int *total)
{
    while (atomicCAS(lock, 0, 1) != 0) {
    }
    *total = *total + threadIdx.x;
    __threadfence();
    atomicExch(lock, 0);
}

__global__ void takes_turns(volatile int *turn, int *order)
{
    while (*turn != blockDim.x - 1 - threadIdx.x) {
    }
    order[threadIdx.x] = *turn;
    *turn = *turn + 1;
}

/* A warp in lockstep, whose lanes leave the loop at different times and then meet again. */
__global__ void lockstep(int *sums, int length)
{
    __shared__ volatile int partial[64];
    int i = threadIdx.x, lane = i % 32;
    partial[i] = 0;
    for (int j = lane; j < length + i / 32; j += 32)
        partial[i] += j;
    for (int step = 1; step < 32; step *= 2)
        if (lane >= step)
            partial[i] += partial[i - step];
    if (lane == 0)
        sums[i / 32] = partial[i + 31];
}

/* Functions that stay calls, and that use every kind of state. */
__shared__ int ring[64];
__device__ int calls;

__device__ int rotate_ring(int depth, int value)
{
    if (depth == 0)
        return value;
    int kept[4] = {value, 1, 2, 3};
    atomicAdd(&calls, 1);
    ring[threadIdx.x] = value;
    __syncthreads();
    value = ring[(threadIdx.x + 1) % blockDim.x];
    __syncthreads();
    return rotate_ring(depth - 1, value) + kept[depth & 3] - (depth & 3 ? depth & 3 : kept[0]);
}

__global__ void recurses(int *out, int depth)
{
    out[threadIdx.x] = rotate_ring(depth, threadIdx.x);
}

__device__ int descend(int depth, int stop)
{
    volatile int frame[64];
    frame[depth & 63] = depth;
    assert(depth != stop);
    return depth == 0 ? 0 : descend(depth - 1, stop) + frame[depth & 63];
}

__global__ void descends(int *out, int depth, int stop)
{
    out[threadIdx.x] = descend(depth, threadIdx.x == 1 ? stop : -1);
    __syncthreads();
}

/* One kernel makes objects, and another calls them. */
struct shape {
    __device__ virtual int size() const = 0;
};
struct square : shape {
    __device__ int size() const override { return threadIdx.x * threadIdx.x; }
};
struct line : shape {
    __device__ int size() const override { return threadIdx.x; }
};

__global__ void makes(void **objects)
{
    void **place = objects + threadIdx.x;
    threadIdx.x & 1 ? (void)new (place) square : (void)new (place) line;
}

__global__ void measures(void **objects, int *out)
{
    out[threadIdx.x] = reinterpret_cast<shape *>(objects + threadIdx.x)->size();
}

/* Variables, one of which holds another's address. */
__device__ int counters[2] = {5, 50};
__device__ int *chosen = &counters[1];

__global__ void counts(int *out)
{
    static int hidden = 500;
    *out = ++counters[0] + ++*chosen + ++hidden;
}

__global__ void swaps_arrays(int *out, int which)
{
    __shared__ int left[32], right[32];
    extern __shared__ int dynamic[];
    int *arrays[] = {left, right};
    left[threadIdx.x] = 1;
    right[threadIdx.x] = 2;
    out[threadIdx.x] = arrays[which][threadIdx.x];
    out[32] = dynamic - (&left[0] < &right[0] ? left : right);
}

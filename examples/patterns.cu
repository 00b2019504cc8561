// The patterns that most kernels are made of. All take the same parameters, for the host's sake.
#define PARAMETERS unsigned *out, const unsigned *in, const unsigned *places, unsigned count

// The last block may have more threads than elements, so each kernel compares this with `count`.
__device__ unsigned thread_index()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

// Map: each thread reads and writes its own element.
__global__ void map(PARAMETERS)
{
    unsigned i = thread_index();
    if (i < count)
        out[i] = in[i] * in[i];
}

// Gather: each thread chooses where to read. Any number of threads may read one place.
__global__ void gather(PARAMETERS)
{
    unsigned i = thread_index();
    if (i < count)
        out[i] = in[places[i]];
}

// Scatter: each thread chooses where to write. That is safe only if no two choose alike.
__global__ void scatter(PARAMETERS)
{
    unsigned i = thread_index();
    if (i < count)
        out[places[i]] = in[i];
}

// Shared memory: the threads of a block pass values to each other, here to reverse the block.
__global__ void reverse(PARAMETERS)
{
    extern __shared__ unsigned block[]; // the launch gives the size
    unsigned i = thread_index(), length = min(blockDim.x, count - blockIdx.x * blockDim.x);
    if (i < count)
        block[threadIdx.x] = in[i];
    // Without this barrier, a thread could read a value that has not been written yet.
    __syncthreads();
    if (i < count)
        out[i] = block[length - 1 - threadIdx.x];
}

// A bug, on purpose: += is a read and then a write, and what others add in between is lost.
__global__ void racy(PARAMETERS)
{
    unsigned i = thread_index();
    if (i < count)
        out[in[i] % 8] += 1;
}

// The fix: an atomic addition cannot be split.
__global__ void atomic(PARAMETERS)
{
    unsigned i = thread_index();
    if (i < count)
        atomicAdd(&out[in[i] % 8], 1);
}

// 256 bins counted per group in a grid-stride loop, then merged.
#define BINS 256

extern "C" __global__ void histogram_local(const unsigned char *data, unsigned *bins, int n)
{
    __shared__ unsigned counts[BINS];
    int lid = threadIdx.x;
    for (int b = lid; b < BINS; b += blockDim.x)
        counts[b] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&counts[data[i]], 1);
    __syncthreads();
    for (int b = lid; b < BINS; b += blockDim.x)
        atomicAdd(&bins[b], counts[b]);
}

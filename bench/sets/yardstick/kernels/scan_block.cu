// Inclusive prefix sum within each group, and the group's total.
extern "C" __global__ void scan_block(const int *in, int *out, int *totals)
{
    extern __shared__ int scratch[];
    int gid = blockIdx.x * blockDim.x + threadIdx.x;
    int lid = threadIdx.x;
    int size = blockDim.x;
    scratch[lid] = in[gid];
    __syncthreads();
    for (int offset = 1; offset < size; offset <<= 1) {
        int left = lid >= offset ? scratch[lid - offset] : 0;
        __syncthreads();
        scratch[lid] += left;
        __syncthreads();
    }
    out[gid] = scratch[lid];
    if (lid == size - 1)
        totals[blockIdx.x] = scratch[lid];
}

// One partial sum per group, by halving in shared memory.
extern "C" __global__ void reduce_tree(const float *in, float *partial, int n)
{
    extern __shared__ float scratch[];
    int gid = blockIdx.x * blockDim.x + threadIdx.x;
    int lid = threadIdx.x;
    scratch[lid] = gid < n ? in[gid] : 0.0f;
    __syncthreads();
    for (int stride = blockDim.x / 2; stride > 0; stride >>= 1) {
        if (lid < stride)
            scratch[lid] += scratch[lid + stride];
        __syncthreads();
    }
    if (lid == 0)
        partial[blockIdx.x] = scratch[0];
}

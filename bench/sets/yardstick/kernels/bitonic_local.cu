// Sorts each group's keys in shared memory; the group size is a power of two.
extern "C" __global__ void bitonic_local(const unsigned *in, unsigned *out)
{
    extern __shared__ unsigned keys[];
    unsigned lid = threadIdx.x;
    unsigned size = blockDim.x;
    keys[lid] = in[blockIdx.x * blockDim.x + threadIdx.x];
    __syncthreads();
    for (unsigned k = 2; k <= size; k <<= 1) {
        for (unsigned j = k >> 1; j > 0; j >>= 1) {
            unsigned partner = lid ^ j;
            if (partner > lid) {
                unsigned a = keys[lid], b = keys[partner];
                bool ascending = (lid & k) == 0;
                if ((a > b) == ascending) {
                    keys[lid] = b;
                    keys[partner] = a;
                }
            }
            __syncthreads();
        }
    }
    out[blockIdx.x * blockDim.x + threadIdx.x] = keys[lid];
}

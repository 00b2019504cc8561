// All-pairs gravity with the bodies staged in shared memory; the group size divides n.
extern "C" __global__ void nbody_tiled(const float4 *pos, float4 *acc, float softening, int n)
{
    extern __shared__ float4 tile[];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int lid = threadIdx.x;
    int size = blockDim.x;
    float4 p = pos[i];
    float4 a = {};
    for (int base = 0; base < n; base += size) {
        tile[lid] = pos[base + lid];
        __syncthreads();
        for (int j = 0; j < size; j++) {
            float4 q = tile[j];
            float dx = q.x - p.x, dy = q.y - p.y, dz = q.z - p.z;
            float inv = rsqrtf(dx * dx + dy * dy + dz * dz + softening);
            float s = q.w * inv * inv * inv;
            a.x += s * dx;
            a.y += s * dy;
            a.z += s * dz;
        }
        __syncthreads();
    }
    acc[i] = a;
}

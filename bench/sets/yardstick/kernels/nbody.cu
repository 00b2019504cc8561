// All-pairs gravity; the mass is in w.
extern "C" __global__ void nbody(const float4 *pos, float4 *acc, float softening, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float4 p = pos[i];
    float4 a = {};
    for (int j = 0; j < n; j++) {
        float4 q = pos[j];
        float dx = q.x - p.x, dy = q.y - p.y, dz = q.z - p.z;
        float inv = rsqrtf(dx * dx + dy * dy + dz * dz + softening);
        float s = q.w * inv * inv * inv;
        a.x += s * dx;
        a.y += s * dy;
        a.z += s * dz;
    }
    acc[i] = a;
}

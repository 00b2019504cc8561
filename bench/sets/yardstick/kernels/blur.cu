// 5x5 weighted blur of an RGBA image with clamped edges.
__device__ unsigned char to_byte(float value)
{
    return fminf(fmaxf(value + 0.5f, 0.0f), 255.0f);
}

extern "C" __global__ void blur(const uchar4 *in, uchar4 *out, const float *weights, int width,
                                int height)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    float4 sum = {};
    for (int dy = -2; dy <= 2; dy++) {
        for (int dx = -2; dx <= 2; dx++) {
            int sx = min(max(x + dx, 0), width - 1);
            int sy = min(max(y + dy, 0), height - 1);
            float weight = weights[(dy + 2) * 5 + dx + 2];
            uchar4 pixel = in[sy * width + sx];
            sum.x += weight * pixel.x;
            sum.y += weight * pixel.y;
            sum.z += weight * pixel.z;
            sum.w += weight * pixel.w;
        }
    }
    out[y * width + x] =
        make_uchar4(to_byte(sum.x), to_byte(sum.y), to_byte(sum.z), to_byte(sum.w));
}

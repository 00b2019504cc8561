// Star-shaped divergence stencil of radius 2, added to the output.
extern "C" __global__ void stencil_star2(const double *in, double *out, int n)
{
    int j = blockIdx.x * blockDim.x + threadIdx.x;
    int i = blockIdx.y * blockDim.y + threadIdx.y;
    if (i >= 2 && i < n - 2 && j >= 2 && j < n - 2) {
        out[i * n + j] += 0.125 * (in[(i + 2) * n + j] - in[(i - 2) * n + j]) +
                          0.25 * (in[(i + 1) * n + j] - in[(i - 1) * n + j]) +
                          0.125 * (in[i * n + j + 2] - in[i * n + j - 2]) +
                          0.25 * (in[i * n + j + 1] - in[i * n + j - 1]);
    }
}

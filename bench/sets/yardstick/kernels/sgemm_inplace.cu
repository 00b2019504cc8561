// C = alpha A B + beta C, accumulated in global memory.
extern "C" __global__ void sgemm_inplace(float *a, float *b, float *c, float alpha, float beta,
                                         int n)
{
    int j = blockIdx.x * blockDim.x + threadIdx.x;
    int i = blockIdx.y * blockDim.y + threadIdx.y;
    if (i < n && j < n) {
        c[i * n + j] *= beta;
        for (int k = 0; k < n; k++)
            c[i * n + j] += alpha * a[i * n + k] * b[k * n + j];
    }
}

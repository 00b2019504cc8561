// tmp += A x: each item walks along one row.
extern "C" __global__ void atax_rows(float *a, float *x, float *tmp, int rows, int cols)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < rows) {
        for (int j = 0; j < cols; j++)
            tmp[i] += a[i * cols + j] * x[j];
    }
}

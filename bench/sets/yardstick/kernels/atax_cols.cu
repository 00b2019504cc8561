// y += transpose(A) tmp: each item walks down one column.
extern "C" __global__ void atax_cols(float *a, float *tmp, float *y, int rows, int cols)
{
    int j = blockIdx.x * blockDim.x + threadIdx.x;
    if (j < cols) {
        for (int i = 0; i < rows; i++)
            y[j] += a[i * cols + j] * tmp[i];
    }
}

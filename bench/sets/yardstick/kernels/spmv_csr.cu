// y = A x for a matrix in compressed sparse rows, one row per item.
extern "C" __global__ void spmv_csr(const int *row_start, const int *column, const float *value,
                                    const float *x, float *y, int rows)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows) {
        float sum = 0.0f;
        for (int k = row_start[row]; k < row_start[row + 1]; k++)
            sum += value[k] * x[column[k]];
        y[row] = sum;
    }
}

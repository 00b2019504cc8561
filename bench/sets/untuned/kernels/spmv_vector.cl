// y = A x for long compressed rows: 32 items share a row and reduce in local memory.
#define LANES 32
#define GROUP 128

__kernel void spmv_vector(__global const int *row_start, __global const int *column,
                          __global const float *value, __global const float *x,
                          __global float *y, int rows)
{
    __local float partial[GROUP];
    int t = get_local_id(0);
    int lane = t & (LANES - 1);
    int row = get_group_id(0) * (GROUP / LANES) + t / LANES;
    float sum = 0.0f;
    if (row < rows) {
        for (int k = row_start[row] + lane; k < row_start[row + 1]; k += LANES)
            sum += value[k] * x[column[k]];
    }
    partial[t] = sum;
    for (int span = LANES / 2; span > 0; span >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < span)
            partial[t] += partial[t + span];
    }
    if (lane == 0 && row < rows)
        y[row] = partial[t];
}

// y = A x in doubles for a matrix in column-major ELLPACK form; a negative column is padding.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void spmv_ell(__global const int *column, __global const double *value,
                       __global const double *x, __global double *y, long rows, int width)
{
    long row = get_global_id(0);
    if (row >= rows)
        return;
    double sum = 0.0;
    for (int k = 0; k < width; k++) {
        int c = column[k * rows + row];
        if (c >= 0)
            sum += value[k * rows + row] * x[c];
    }
    y[row] = sum;
}

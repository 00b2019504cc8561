/* The solve's kernels, built once with -Dreal=double and once with -Dreal=float. layout.h describes
 * the matrices. A product's range is SLICE wide, with a row of work-items for each slice. */
#include "form.h"

#define MATRIX global const int *starts, global const int *indices, global const real *values
#define OPERANDS                                                                                   \
    int form, global real *y, global const real *x, global const real *b, global const real *w

static real sum_row(MATRIX, global const real *x, int slice, int lane, int first, int step)
{
    real sum = 0;
    for (int k = starts[slice] + first; k < starts[slice + 1]; k += step)
        sum += values[k * SLICE + lane] * x[indices[k * SLICE + lane]];
    return sum;
}

kernel void multiply_slices(MATRIX, OPERANDS)
{
    int lane = get_global_id(0), slice = get_global_id(1), row = slice * SLICE + lane;
    real sum = sum_row(starts, indices, values, x, slice, lane, 0, 1);
    y[row] = FORM_OF_OWNED(form, sum, row, y, x, b, w);
}

/* For a matrix with too few rows to fill a GPU: a group takes one slice, and splits its rows. */
kernel void multiply_in_teams(MATRIX, OPERANDS)
{
    local real parts[TEAM][SLICE];
    int lane = get_local_id(0), member = get_local_id(1), slice = get_group_id(1);
    parts[member][lane] = sum_row(starts, indices, values, x, slice, lane, member, TEAM);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (member == 0) {
        int row = slice * SLICE + lane;
        real sum = 0;
        for (int i = 0; i < TEAM; i++)
            sum += parts[i][lane];
        y[row] = FORM_OF_OWNED(form, sum, row, y, x, b, w);
    }
}

/* Where a diagonal leaves the matrix its values are zeros, so any element of x will do. */
kernel void multiply_diagonals(int count, int last_column, global const int *offsets,
                               global const real *values, OPERANDS)
{
    int lane = get_global_id(0), slice = get_global_id(1), row = slice * SLICE + lane;
    real sum = 0;
    for (int k = 0; k < count; k++)
        sum +=
            values[(slice * count + k) * SLICE + lane] * x[clamp(row + offsets[k], 0, last_column)];
    y[row] = FORM_OF_OWNED(form, sum, row, y, x, b, w);
}

kernel void add_ghosts(MATRIX, global const int *rows, int row_count, int form, global real *y,
                       global const real *ghosts, global const real *w)
{
    int lane = get_global_id(0), slice = get_global_id(1), i = slice * SLICE + lane;
    real sum = sum_row(starts, indices, values, ghosts, slice, lane, 0, 1);
    if (i < row_count)
        y[rows[i]] += FORM_OF_GHOSTS(form, sum, rows[i], w);
}

kernel void pack(global real *packed, global const real *x, global const int *sent)
{
    size_t i = get_global_id(0);
    packed[i] = x[sent[i]];
}

kernel void scale(global real *y, global const real *w, global const real *b)
{
    size_t i = get_global_id(0);
    y[i] = w[i] * b[i];
}

kernel void redirect(global double *p, global const real *z, double beta)
{
    size_t i = get_global_id(0);
    p[i] = z[i] + beta * p[i];
}

/* The host adds up the groups' sums, in order, so that a solve always gives the same bits. */
static void sum_group(global double *sums, local double *parts, double own)
{
    int id = get_local_id(0);
    parts[id] = own;
    for (int step = SUM_GROUP / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < step)
            parts[id] += parts[id + step];
    }
    if (id == 0)
        sums[get_group_id(0)] = parts[0];
}

kernel void sum_products(global double *sums, int size, global const double *r,
                         global const real *z)
{
    local double parts[SUM_GROUP];
    double sum = 0;
    for (int k = 0; k < SUM_BLOCK; k += SUM_GROUP) {
        int i = get_group_id(0) * SUM_BLOCK + k + get_local_id(0);
        if (i < size)
            sum += r[i] * z[i];
    }
    sum_group(sums, parts, sum);
}

kernel void advance(global double *sums, int size, global double *x, global double *r,
                    global real *copy, global const double *p, global const double *q, double alpha)
{
    local double parts[SUM_GROUP];
    double sum = 0;
    for (int k = 0; k < SUM_BLOCK; k += SUM_GROUP) {
        int i = get_group_id(0) * SUM_BLOCK + k + get_local_id(0);
        if (i < size) {
            double residual = r[i] - alpha * q[i];
            x[i] += alpha * p[i];
            r[i] = residual;
            copy[i] = residual;
            sum += residual * residual;
        }
    }
    sum_group(sums, parts, sum);
}

// Products of a matrix, stored by rows, and vectors, for atax and bicg.
// The host defines GROUP, a multiple of 16, and EACH, the columns that one work-item holds.

// Gives every work-item the sum of all their values.
double group_sum(local double *sums, double value)
{
    size_t id = get_local_id(0);
    sums[id] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < 16) {
        for (size_t i = 16; i < GROUP; i += 16)
            value += sums[id + i];
        sums[GROUP + id] = value;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    double sum = 0;
    for (size_t i = 0; i < 16; i++)
        sum += sums[GROUP + i];
    return sum;
}

// q = A p, with a group for each row.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
times(global double *q, global const double *a, global const double *p, uint columns)
{
    local double sums[GROUP + 16];
    size_t row = get_group_id(0);
    double dot = 0;
    for (size_t column = get_local_id(0); column < columns; column += GROUP)
        dot += a[row * columns + column] * p[column];
    dot = group_sum(sums, dot);
    if (get_local_id(0) == 0)
        q[row] = dot;
}

// A part of transpose(A) r for each `share` rows.
kernel void transposed_times(global double *parts, global const double *a, global const double *r,
                             uint rows, uint columns, uint share)
{
    size_t column = get_global_id(0), part = get_global_id(1);
    if (column >= columns)
        return;
    double sum = 0;
    for (size_t row = part * share; row < min((part + 1) * share, (size_t)rows); row++)
        sum += a[row * columns + column] * r[row];
    parts[part * columns + column] = sum;
}

kernel void add_parts(global double *out, global const double *parts, uint length, uint count)
{
    size_t i = get_global_id(0);
    if (i >= length)
        return;
    double sum = 0;
#pragma unroll 16
    for (size_t part = 0; part < count; part++)
        sum += parts[part * length + i];
    out[i] = sum;
}

void load_row(double *to, global const double *row, uint left, uint columns)
{
#pragma unroll
    for (uint i = 0; i < EACH; i++)
        to[i] = left + i * GROUP < columns ? (row + left)[i * GROUP] : 0;
}

// Both products from one reading of A. A group takes `share` rows of a panel of GROUP * EACH
// columns, and holds each row in registers from its first use to its second. It makes the panel's
// part of A p, and the rows' part of transpose(A) r. With no r, A p takes its place.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
fused(global double *q_parts, global double *s_parts, global const double *a,
      global const double *p, global const double *r, uint rows, uint columns, uint share)
{
    local double sums[GROUP + 16];
    size_t panel = get_group_id(0), part = get_group_id(1);
    uint left = panel * GROUP * EACH + get_local_id(0);
    size_t first = part * share, end = min(first + share, (size_t)rows);
    double s[EACH] = {0}, next[EACH];
    load_row(next, a + first * columns, left, columns);

    for (size_t row = first; row < end; row++) {
        double held[EACH], dot = 0;
        load_row(held, p, left, columns);
#pragma unroll
        for (uint i = 0; i < EACH; i++) {
            dot += held[i] * next[i];
            held[i] = next[i];
        }
        // The next row arrives while the group adds up this one.
        if (row + 1 < end)
            load_row(next, a + (row + 1) * columns, left, columns);
        dot = group_sum(sums, dot);
        if (q_parts && get_local_id(0) == 0)
            q_parts[panel * rows + row] = dot;
        double weight = r ? r[row] : dot;
#pragma unroll
        for (uint i = 0; i < EACH; i++)
            s[i] += held[i] * weight;
    }
#pragma unroll
    for (uint i = 0; i < EACH; i++) {
        if (left + i * GROUP < columns)
            s_parts[part * columns + left + i * GROUP] = s[i];
    }
}

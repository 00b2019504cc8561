// y = A x, for a sparse matrix in compressed rows.

// A work-item for each row. On a GPU, neighbours read entries that are a row's length apart.
kernel void by_row(global double *y, global const uint *starts, global const uint *indices,
                   global const double *values, global const double *x, uint rows)
{
    size_t row = get_global_id(0);
    if (row >= rows)
        return;
    double sum = 0;
    for (uint i = starts[row]; i < starts[row + 1]; i++)
        sum += values[i] * x[indices[i]];
    y[row] = sum;
}

enum { GROUP = 128, EACH = 12, BLOCK = GROUP * EACH };

// Greathouse and Daga's CSR-Adaptive. A group takes a block: rows that have at most BLOCK entries
// in all, or one longer row. It multiplies the entries in their order in memory, and then adds up
// each row. `blocks` has the first row and the first entry of each.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
by_block(global double *y, global const uint *starts, global const uint *indices,
         global const double *values, global const double *x, global const uint2 *blocks)
{
    local double products[BLOCK];
    uint id = get_local_id(0);
    uint2 first = blocks[get_group_id(0)], end = blocks[get_group_id(0) + 1];
    uint rows = end.x - first.x, entries = end.y - first.y;
    indices += first.y;
    values += first.y;

    uint columns[EACH];
    double own[EACH];
    for (uint i = 0, at = id; i < EACH; i++, at += GROUP) {
        columns[i] = at < entries ? indices[at] : 0;
        own[i] = at < entries ? values[at] : 0;
    }
    for (uint i = 0, at = id; i < EACH; i++, at += GROUP)
        own[i] *= at < entries ? x[columns[i]] : 0;
    for (uint at = BLOCK + id; at < entries; at += GROUP)
        own[0] += values[at] * x[indices[at]];
    for (uint i = 0; i < EACH; i++)
        products[i * GROUP + id] = own[i];
    barrier(CLK_LOCAL_MEM_FENCE);

    // The fewer the rows, the larger the team of work-items for each.
    uint shift = clz(rows - 1) - clz(GROUP - 1u), team = 1 << shift;
    uint row = id >> shift, member = id & (team - 1);
    double sum = 0;
    if (row < rows) {
        uint stop = min(starts[first.x + row + 1] - first.y, (uint)BLOCK);
        for (uint at = starts[first.x + row] - first.y + member; at < stop; at += team)
            sum += products[at];
    }
    for (uint width = team / 2; width > 0; width /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        products[id] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (member < width)
            sum += products[id + width];
    }
    if (row < rows && member == 0)
        y[first.x + row] = sum;
}

// B += transpose(A), then A += 1.

// Neighbouring work-items are a whole row apart in B.
kernel void naive(global double *a, global double *b, uint order)
{
    size_t column = get_global_id(0), row = get_global_id(1);
    if (column < order && row < order) {
        b[column * order + row] += a[row * order + column];
        a[row * order + column] += 1;
    }
}

enum { TILE = 32, ROWS = 8, EACH = TILE / ROWS };

// A group turns a tile round in local memory, so that both matrices are used along their rows.
kernel __attribute__((reqd_work_group_size(TILE, ROWS, 1))) void
tiled(global double *a, global double *b, uint order)
{
    local double tile[TILE][TILE + 1]; // the padding spreads a column over all memory banks
    size_t x = get_local_id(0), y = get_local_id(1);
    size_t left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;

    // Every load comes before any store, so that they all wait for memory together.
    double from_a[EACH], from_b[EACH];
    for (size_t i = 0, row = y; i < EACH; i++, row += ROWS) {
        from_a[i] = top + row < order && left + x < order ? a[(top + row) * order + left + x] : 0;
        from_b[i] = left + row < order && top + x < order ? b[(left + row) * order + top + x] : 0;
    }
    for (size_t i = 0, row = y; i < EACH; i++, row += ROWS) {
        tile[row][x] = from_a[i];
        if (top + row < order && left + x < order)
            a[(top + row) * order + left + x] = from_a[i] + 1;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (size_t i = 0, row = y; i < EACH; i++, row += ROWS) {
        if (left + row < order && top + x < order)
            b[(left + row) * order + top + x] = from_b[i] + tile[x][row];
    }
}

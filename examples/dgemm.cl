// C = A B for square matrices of doubles, stored by rows.

kernel void naive(global double *c, global const double *a, global const double *b, uint order)
{
    size_t column = get_global_id(0), row = get_global_id(1);
    if (column >= order || row >= order)
        return;
    double sum = 0;
    for (size_t k = 0; k < order; k++)
        sum += a[row * order + k] * b[k * order + column];
    c[row * order + column] = sum;
}

enum { TILE = 16 };

// A group keeps a tile of A and one of B in local memory, and uses each element TILE times.
kernel __attribute__((reqd_work_group_size(TILE, TILE, 1))) void
tiled(global double *c, global const double *a, global const double *b, uint order)
{
    local double tile_a[TILE][TILE], tile_b[TILE][TILE];
    size_t x = get_local_id(0), y = get_local_id(1);
    size_t column = get_global_id(0), row = get_global_id(1);
    double sum = 0;
    for (size_t first = 0; first < order; first += TILE) {
        tile_a[y][x] = row < order && first + x < order ? a[row * order + first + x] : 0;
        tile_b[y][x] = first + y < order && column < order ? b[(first + y) * order + column] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (size_t k = 0; k < TILE; k++)
            sum += tile_a[y][k] * tile_b[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (column < order && row < order)
        c[row * order + column] = sum;
}

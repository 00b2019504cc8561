#include "problem.h"

#include <stdlib.h>

struct box {
    const int *size, *grid;
    int place[3]; /* among the ranks */
};

/* Of a point at most one step outside the box; -1 if it is outside the whole grid. */
static int64_t global_number(const struct box *box, const int *point)
{
    int64_t rank = 0, within = 0, volume = 1;
    for (int axis = 2; axis >= 0; axis--) {
        int side = box->size[axis], step = (point[axis] >= side) - (point[axis] < 0);
        int place = box->place[axis] + step;
        if (place < 0 || place >= box->grid[axis])
            return -1;
        rank = rank * box->grid[axis] + place;
        within = within * side + point[axis] - step * side;
        volume *= side;
    }
    return rank * volume + within;
}

static void add_row(struct matrix *a, const struct box *box, int points, int x, int y, int z)
{
    matrix_begin_row(a, points);
    for (int i = 0; i < 27; i++) {
        int dx = i % 3 - 1, dy = i / 3 % 3 - 1, dz = i / 9 - 1;
        int distance = abs(dx) + abs(dy) + abs(dz);
        int64_t column = global_number(box, (int[]){x + dx, y + dy, z + dz});
        if (column >= 0 && (points == 27 || distance <= 1))
            matrix_add(a, numbering_local(&a->columns, column), distance ? -1 : points - 1);
    }
}

struct matrix laplacian_create(const struct settings *settings)
{
    const int *size = settings->size, *grid = settings->grid;
    const int self = ranks_self(), rows = size[0] * size[1] * size[2];
    struct box box = {
        size, grid, {self % grid[0], self / grid[0] % grid[1], self / grid[0] / grid[1]}};
    struct matrix a = matrix_create(rows, numbering_create(rows));
    for (int z = 0; z < size[2]; z++) {
        for (int y = 0; y < size[1]; y++) {
            for (int x = 0; x < size[0]; x++)
                add_row(&a, &box, settings->points, x, y, z);
        }
    }
    matrix_finish(&a);
    return a;
}

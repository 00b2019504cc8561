#include "grid.h"

#include "harness/harness.h"
#include "harness/random.h"

#include <stdlib.h>

enum { RADIUS = 2, STAR = 4 * RADIUS + 1 };

static uint32_t reverse_bits(size_t value, size_t bits)
{
    uint32_t reversed = 0;
    for (size_t i = 0; i < bits; i++)
        reversed = reversed << 1 | (value >> i & 1);
    return reversed;
}

/* Puts a column in its place among the `count` before it, unless it is there. */
static size_t insert(uint32_t *columns, size_t count, uint32_t column)
{
    for (size_t i = 0; i < count; i++) {
        if (columns[i] == column)
            return count;
    }
    size_t at = count;
    for (; at > 0 && columns[at - 1] > column; at--)
        columns[at] = columns[at - 1];
    columns[at] = column;
    return count + 1;
}

struct sparse_matrix sparse_grid(size_t level)
{
    const size_t side = (size_t)1 << level, rows = side * side;
    struct sparse_matrix matrix = {rows,
                                   rows,
                                   0,
                                   allocate(rows + 1, sizeof(uint32_t)),
                                   allocate(rows * STAR, sizeof(uint32_t)),
                                   random_doubles(rows * STAR)};
    uint32_t *reversed = allocate(side, sizeof *reversed);
    for (size_t i = 0; i < side; i++)
        reversed[i] = reverse_bits(i, level);
    for (size_t row = 0; row < rows; row++) {
        size_t x = row % side, y = row / side, count = 0;
        uint32_t *columns = matrix.indices + matrix.entries;
        for (size_t step = side - RADIUS; step <= side + RADIUS; step++) {
            count = insert(columns, count, reversed[(x + step) % side] << level | reversed[y]);
            count = insert(columns, count, reversed[x] << level | reversed[(y + step) % side]);
        }
        matrix.entries += count;
        matrix.starts[row + 1] = (uint32_t)matrix.entries;
    }
    free(reversed);
    return matrix;
}

/* A sparse matrix times a vector: that of the Parallel Research Kernels, or one from a file. */
#include "harness/problem.h"
#include "harness/random.h"
#include "sparse/sparse.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { GROUP = 256, EACH = 8, BLOCK = GROUP * EACH }; /* as in spmv.cl */
enum { RADIUS = 2, STAR = 4 * RADIUS + 1 };

static size_t level = 10;
static const char *path;

static const struct example_option options[] = {
    {"level", "the grid has 2^N points on a side", .count = &level, .limit = 13},
    {"matrix", "a Matrix Market file to use instead", .text = &path},
    {0},
};

static struct sparse_matrix matrix;
static double *host_x;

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

/* A star on a grid that wraps round, with each column's bits reversed to scatter the reads of x. */
static void make_grid_matrix(void)
{
    const size_t side = (size_t)1 << level, rows = side * side;
    matrix = (struct sparse_matrix){rows,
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
}

static void make_inputs(void)
{
    if (path)
        matrix = sparse_load(path);
    else
        make_grid_matrix();
    host_x = random_doubles(matrix.columns);
    for (size_t i = 0; path && i < matrix.columns; i++)
        host_x[i] = (double)(1 + i % 7);
}

/* Allows each row the most that rounding can do, in any order of addition. */
static bool is_product(const void *values, const void *context)
{
    (void)context;
    const double *y = values;
    long double sum = 0, squares = 0;
    bool right = true;
    for (size_t row = 0; row < matrix.rows; row++) {
        double expected = 0, error = 0;
        for (size_t i = matrix.starts[row]; i < matrix.starts[row + 1]; i++) {
            double term = matrix.values[i] * host_x[matrix.indices[i]];
            expected += term;
            error += fabs(term) * DBL_EPSILON + DBL_TRUE_MIN;
        }
        right &= fabs(y[row] - expected) <= error * (matrix.starts[row + 1] - matrix.starts[row]);
        sum += y[row];
        squares += (long double)y[row] * y[row];
    }
    example_figure("sum_y", (double)sum);
    example_figure("norm2_y", (double)sqrtl(squares));
    return right;
}

/* Cuts the rows into blocks for by_block, and gives their number. */
static accel_buffer *make_blocks(struct problem *problem, size_t *count)
{
    uint32_t(*blocks)[2] = allocate(matrix.rows + 1, sizeof *blocks);
    *count = 0;
    for (uint32_t first = 0, end = 1; first < matrix.rows; first = end++) {
        while (end < matrix.rows && end - first < GROUP &&
               matrix.starts[end + 1] - matrix.starts[first] <= BLOCK)
            end++;
        blocks[++*count][0] = end;
        blocks[*count][1] = matrix.starts[end];
    }
    accel_buffer *buffer = problem_input(problem, ACCEL_TYPE_U32, 2 * (*count + 1), blocks);
    free(blocks);
    return buffer;
}

static void run(accel_device *device)
{
    if (!host_x)
        make_inputs();
    const size_t rows = matrix.rows, entries = matrix.entries;
    struct problem problem = {"spmv",
                              device,
                              {rows, matrix.columns, entries},
                              .flops = 2.0 * (double)entries,
                              .bytes = (double)(12 * entries + 12 * rows + 8 * matrix.columns)};
    accel_buffer *starts = problem_input(&problem, ACCEL_TYPE_U32, rows + 1, matrix.starts);
    accel_buffer *indices = problem_input(&problem, ACCEL_TYPE_U32, entries, matrix.indices);
    accel_buffer *values = problem_input(&problem, ACCEL_TYPE_F64, entries, matrix.values);
    accel_buffer *x = problem_input(&problem, ACCEL_TYPE_F64, matrix.columns, host_x);
    accel_buffer *y = problem_output(
        &problem, &(struct problem_output){ACCEL_TYPE_F64, rows, .is_right = is_product});

    accel_range range = example_range(1, &rows);
    while (problem_trial(&problem, "rows"))
        check(accel_kernel_launch(problem_kernel(&problem, "spmv.cl", "by_row"), NULL, &range,
                                  ACCEL_ARGS(y, starts, indices, values, x, rows)));

    range = (accel_range){.group = {GROUP}};
    accel_buffer *blocks = make_blocks(&problem, &range.groups[0]);
    while (problem_trial(&problem, "blocks"))
        check(accel_kernel_launch(problem_kernel(&problem, "spmv.cl", "by_block"), NULL, &range,
                                  ACCEL_ARGS(y, starts, indices, values, x, blocks)));
    problem_finish(&problem);
}

int main(int argc, char **argv)
{
    static const struct example example = {
        .name = "spmv",
        .summary = "Multiply a sparse matrix of doubles by a vector.",
        .options = options,
        .run = run,
    };
    return problem_main(&example, "rows,blocks", argc, argv);
}

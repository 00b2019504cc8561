/* A sparse matrix times a vector: that of the Parallel Research Kernels, or one from a file. */
#include "harness/problem.h"
#include "harness/random.h"
#include "sparse/grid.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { GROUP = 128, EACH = 12, BLOCK = GROUP * EACH }; /* as in spmv.cl */

static size_t level = 10;
static const char *path;

static const struct example_option options[] = {
    {"level", "the grid has 2^N points on a side", .count = &level, .limit = 13, .small = 4},
    {"matrix", "a Matrix Market file to use instead", .text = &path},
    {0},
};

static struct sparse_matrix matrix;
static double *host_x;

static void make_inputs(void)
{
    static size_t made_level;
    if (host_x && (path || level == made_level))
        return;
    made_level = level;
    sparse_free(&matrix);
    free(host_x);
    matrix = path ? sparse_load(path) : sparse_grid(level);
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
        .needs = ACCEL_FEATURE_DOUBLE,
    };
    return problem_main(&example, "rows,blocks", argc, argv);
}

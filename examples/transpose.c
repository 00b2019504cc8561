/* The transpose of the Parallel Research Kernels: B += transpose(A), then A += 1. */
#include "harness/problem.h"
#include "harness/random.h"

#include <stdlib.h>

enum { TILE = 32, ROWS = 8 }; /* as in transpose.cl */

static size_t order = 2048;

static const struct example_option options[] = {
    {"size", "rows and columns of each matrix", .count = &order, .limit = 1 << 16, .small = 70},
    {0},
};

static void run(accel_device *device)
{
    const size_t count = order * order, tiles = divide_up(order, TILE);
    double *old_a = random_doubles(count), *new_a = allocate(count, sizeof *new_a);
    double *old_b = random_doubles(count), *new_b = allocate(count, sizeof *new_b);
    for (size_t row = 0; row < order; row++) {
        for (size_t column = 0, i = row * order; column < order; column++, i++) {
            new_b[i] = old_b[i] + old_a[column * order + row];
            new_a[i] = old_a[i] + 1;
        }
    }

    /* Each matrix is read and written. */
    struct problem problem = {"transpose", device, {order}, .bytes = 4.0 * 8 * (double)count};
    accel_buffer *a =
        problem_output(&problem, &(struct problem_output){ACCEL_TYPE_F64, count, .initial = old_a,
                                                          .expected = new_a});
    accel_buffer *b =
        problem_output(&problem, &(struct problem_output){ACCEL_TYPE_F64, count, .initial = old_b,
                                                          .expected = new_b});

    accel_kernel *naive = problem_kernel(&problem, "transpose.cl", "naive");
    accel_range range = example_range(2, (size_t[]){order, order});
    while (problem_trial(&problem, "naive"))
        check(accel_kernel_launch(naive, NULL, &range, ACCEL_ARGS(a, b, order)));

    accel_kernel *tiled = problem_kernel(&problem, "transpose.cl", "tiled");
    range = (accel_range){.dims = 2, .groups = {tiles, tiles}, .group = {TILE, ROWS}};
    while (problem_trial(&problem, "tiled"))
        check(accel_kernel_launch(tiled, NULL, &range, ACCEL_ARGS(a, b, order)));

    problem_finish(&problem);
    free(old_a);
    free(new_a);
    free(old_b);
    free(new_b);
}

int main(int argc, char **argv)
{
    static const struct example example = {
        .name = "transpose",
        .summary = "Add the transpose of one matrix of doubles to another.",
        .options = options,
        .run = run,
        .needs = ACCEL_FEATURE_DOUBLE,
    };
    return problem_main(&example, "naive,tiled", argc, argv);
}

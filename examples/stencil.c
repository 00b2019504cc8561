/* The stencil of the Parallel Research Kernels, out += star(in) then in += 1, and a 1D stencil. */
#include "stencil.h"

#include "harness/problem.h"
#include "harness/random.h"

#include <stdlib.h>

static size_t order = 2048;

static const struct example_option options[] = {
    {"size", "points on a side of the grid; the line has as many as the grid", .count = &order,
     .limit = 1 << 16, .small = 45},
    {0},
};

static accel_buffer *output(struct problem *problem, const double *initial, const double *expected)
{
    return problem_output(problem, &(struct problem_output){ACCEL_TYPE_F64, order * order, initial,
                                                            expected, .tolerance = 1e-14});
}

static void try_star(accel_device *device, const double *old_in, double *new_out)
{
    const size_t count = order * order, inner = order > 4 ? (order - 4) * (order - 4) : 0;
    double *old_out = random_doubles(count), *new_in = allocate(count, sizeof *new_in);
    for (size_t i = 0; i < count; i++) {
        new_out[i] = old_out[i] + star_on_host(old_in, order, i);
        new_in[i] = old_in[i] + 1;
    }

    /* The PRK count 19 operations a point. Both grids are read and written, and `in` read again. */
    struct problem problem = {
        "star", device, {order}, .flops = 19 * (double)inner, .bytes = 5 * 8 * (double)count};
    accel_buffer *out = output(&problem, old_out, new_out), *in = output(&problem, old_in, new_in);
    accel_kernel *star = problem_kernel(&problem, "stencil.cl", "star");
    accel_kernel *add_one = problem_kernel(&problem, "stencil.cl", "add_one");
    accel_range grid = example_range(2, (size_t[]){order, order}), line = {.items = {count}};
    while (problem_trial(&problem, "star")) {
        check(accel_kernel_launch(star, NULL, &grid, ACCEL_ARGS(out, in, order)));
        check(accel_kernel_launch(add_one, NULL, &line, ACCEL_ARGS(in, count)));
    }
    problem_finish(&problem);
    free(old_out);
    free(new_in);
}

static void try_three_point(accel_device *device, const double *host_in, double *expected)
{
    const size_t count = order * order;
    for (size_t i = 0; i < count; i++)
        expected[i] = three_point_on_host(host_in, count, i);

    struct problem problem = {
        "three-point", device, {count}, .flops = 4 * (double)count, .bytes = 2 * 8 * (double)count};
    accel_buffer *out = output(&problem, NULL, expected);
    accel_buffer *in = problem_input(&problem, ACCEL_TYPE_F64, count, host_in);
    accel_kernel *kernel = problem_kernel(&problem, "stencil.cl", "three_point");
    /* The line takes only the first side of --group. */
    accel_range rows = example_range(2, (size_t[]){count, 1});
    accel_range line = {.items = {rows.items[0]}, .group = {rows.group[0]}};
    while (problem_trial(&problem, "three-point"))
        check(accel_kernel_launch(kernel, NULL, &line, ACCEL_ARGS(out, in, count)));
    problem_finish(&problem);
}

static void run(accel_device *device)
{
    double *in = random_doubles(order * order), *expected = allocate(order * order, sizeof(double));
    try_star(device, in, expected);
    try_three_point(device, in, expected);
    free(in);
    free(expected);
}

int main(int argc, char **argv)
{
    static const struct example example = {
        .name = "stencil",
        .summary = "Apply a radius-2 star to a grid of doubles, and three points to a line.",
        .options = options,
        .run = run,
        .needs = ACCEL_FEATURE_DOUBLE,
    };
    return problem_main(&example, "star,three-point", argc, argv);
}

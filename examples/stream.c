/* McCalpin's STREAM: four loops that do so little that they measure the memory. */
#include "harness/problem.h"
#include "harness/random.h"

#include <stdlib.h>

static const double q = 3;
static size_t count = 1 << 24;

static const struct example_option options[] = {
    {"size", "doubles in each array", .count = &count, .limit = (size_t)1 << 33, .small = 5000},
    {0},
};

/* out = x_factor * x + y_factor * y */
struct operation {
    const char *name;
    double x_factor, y_factor;
    double flops, arrays; /* for each element */
};

static void measure(accel_device *device, const struct operation *operation, const double *host_x,
                    const double *host_y, double *expected)
{
    for (size_t i = 0; i < count; i++)
        expected[i] = operation->x_factor * host_x[i] + operation->y_factor * host_y[i];

    struct problem problem = {operation->name, device, .sizes = {count},
                              .flops = operation->flops * (double)count,
                              .bytes = operation->arrays * (double)(count * sizeof(double))};
    accel_buffer *x = problem_input(&problem, ACCEL_TYPE_F64, count, host_x);
    accel_buffer *y = problem_input(&problem, ACCEL_TYPE_F64, count, host_y);
    accel_buffer *out = problem_output(
        &problem,
        &(struct problem_output){ACCEL_TYPE_F64, count, .expected = expected, .tolerance = 1e-15});

    accel_kernel *kernel = problem_kernel(&problem, "stream.cl", operation->name);
    accel_range range = example_range(1, &count);
    while (problem_trial(&problem, operation->name))
        check(accel_kernel_launch(kernel, NULL, &range, ACCEL_ARGS(out, x, y, q, count)));
    problem_finish(&problem);
}

static void run(accel_device *device)
{
    const struct operation operations[] = {
        {"copy", 1, 0, 0, 2}, {"scale", q, 0, 1, 2}, {"add", 1, 1, 1, 3}, {"triad", 1, q, 2, 3}};
    double *x = random_doubles(count), *y = random_doubles(count);
    double *expected = allocate(count, sizeof *expected);
    for (size_t i = 0; i < sizeof operations / sizeof *operations; i++)
        measure(device, &operations[i], x, y, expected);
    free(x);
    free(y);
    free(expected);
}

int main(int argc, char **argv)
{
    static const struct example example = {
        .name = "stream",
        .summary = "Measure memory bandwidth with copy, scale, add and triad.",
        .options = options,
        .run = run,
        .needs = ACCEL_FEATURE_DOUBLE,
    };
    return problem_main(&example, "copy,scale,add,triad", argc, argv);
}

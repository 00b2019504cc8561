/* PolyBench's atax, y = transpose(A) (A x): as two products, and fused to read A once. */
#include "harness/problem.h"
#include "harness/random.h"
#include "matvec.h"

#include <stdlib.h>

static size_t rows = 4096, columns = 4096;

static const struct example_option options[] = {
    {"rows", "of the matrix", .count = &rows, .limit = 1 << 24, .small = 48},
    {"columns", "of the matrix", .count = &columns, .limit = 1 << 15, .small = 40},
    {0},
};

static void run(accel_device *device)
{
    const double count = (double)(rows * columns);
    struct problem problem = {
        "atax", device, {rows, columns}, .flops = 4 * count, .bytes = 8 * count};
    struct matvec m = {.problem = &problem, .rows = rows, .columns = columns};
    double *host_a = random_doubles(rows * columns), *host_x = random_doubles(columns);
    double *host_ax = matvec_on_host(&m, host_a, host_x, false);
    double *host_y = matvec_on_host(&m, host_a, host_ax, true);

    m.a = problem_input(&problem, ACCEL_TYPE_F64, rows * columns, host_a);
    accel_buffer *x = problem_input(&problem, ACCEL_TYPE_F64, columns, host_x);
    accel_buffer *y = problem_output(
        &problem, &(struct problem_output){ACCEL_TYPE_F64, columns, .expected = host_y,
                                           .tolerance = 1e-12 * (double)(rows + columns)});
    accel_buffer *ax = problem_scratch(&problem, ACCEL_TYPE_F64, rows);
    matvec_prepare(&m, columns); /* one panel: a row's weight is its whole product with x */

    while (problem_trial(&problem, "plain")) {
        matvec_times(&m, ax, x);
        matvec_transposed_times(&m, y, ax);
    }
    while (problem_trial_if(&problem, "fused", columns <= MATVEC_WIDEST))
        matvec_fused(&m, NULL, y, x, NULL);

    problem_finish(&problem);
    free(host_a);
    free(host_x);
    free(host_ax);
    free(host_y);
}

int main(int argc, char **argv)
{
    static const struct example example = {
        .name = "atax",
        .summary = "Compute y = transpose(A) (A x) for a matrix of doubles.",
        .options = options,
        .run = run,
        .needs = ACCEL_FEATURE_DOUBLE,
    };
    return problem_main(&example, "plain,fused", argc, argv);
}

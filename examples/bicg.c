/* PolyBench's bicg, q = A p and s = transpose(A) r: as two products, and fused to read A once. */
#include "harness/problem.h"
#include "harness/random.h"
#include "matvec.h"

#include <stdlib.h>

static size_t rows = 4096, columns = 4096;

static const struct example_option options[] = {
    {"rows", "of the matrix", .count = &rows, .limit = 1 << 24, .small = 48},
    {"columns", "of the matrix", .count = &columns, .limit = 1 << 24, .small = 40},
    {0},
};

static accel_buffer *vector_output(struct problem *problem, size_t length, const double *expected)
{
    return problem_output(problem,
                          &(struct problem_output){ACCEL_TYPE_F64, length, .expected = expected,
                                                   .tolerance = 1e-14 * (double)(rows + columns)});
}

static void run(accel_device *device)
{
    const double count = (double)(rows * columns);
    struct problem problem = {
        "bicg", device, {rows, columns}, .flops = 4 * count, .bytes = 8 * count};
    struct matvec m = {.problem = &problem, .rows = rows, .columns = columns};
    double *host_a = random_doubles(rows * columns);
    double *host_p = random_doubles(columns), *host_q = matvec_on_host(&m, host_a, host_p, false);
    double *host_r = random_doubles(rows), *host_s = matvec_on_host(&m, host_a, host_r, true);

    m.a = problem_input(&problem, ACCEL_TYPE_F64, rows * columns, host_a);
    accel_buffer *p = problem_input(&problem, ACCEL_TYPE_F64, columns, host_p);
    accel_buffer *r = problem_input(&problem, ACCEL_TYPE_F64, rows, host_r);
    accel_buffer *q = vector_output(&problem, rows, host_q);
    accel_buffer *s = vector_output(&problem, columns, host_s);
    matvec_prepare(&m, MATVEC_WIDEST);
    accel_buffer *q_parts =
        m.panels > 1 ? problem_scratch(&problem, ACCEL_TYPE_F64, m.panels * rows) : q;

    while (problem_trial(&problem, "plain")) {
        matvec_times(&m, q, p);
        matvec_transposed_times(&m, s, r);
    }
    while (problem_trial(&problem, "fused")) {
        matvec_fused(&m, q_parts, s, p, r);
        if (q_parts != q)
            matvec_add_parts(&m, q, q_parts, m.panels);
    }

    problem_finish(&problem);
    free(host_a);
    free(host_p);
    free(host_q);
    free(host_r);
    free(host_s);
}

int main(int argc, char **argv)
{
    static const struct example example = {
        .name = "bicg",
        .summary = "Compute q = A p and s = transpose(A) r for a matrix of doubles.",
        .options = options,
        .run = run,
        .needs = ACCEL_FEATURE_DOUBLE,
    };
    return problem_main(&example, "plain,fused", argc, argv);
}

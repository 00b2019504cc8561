/* The product of two square matrices of doubles, from three loops to a rival for the BLAS. */
#include "harness/problem.h"
#include "harness/random.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t order = 1024;

static const struct example_option options[] = {
    {"size", "rows and columns of each matrix", .count = &order, .limit = 1 << 16, .small = 40},
    {0},
};

struct matrices {
    accel_buffer *a, *b, *c;
};

/* Freivalds' check: for a random v, C v must be A (B v). It sees every element, in n^2 steps. */
struct probe {
    double *v, *expected;
};

static double *times_vector(const double *matrix, const double *vector)
{
    double *product = allocate(order, sizeof *product);
    for (size_t row = 0; row < order; row++) {
        for (size_t k = 0; k < order; k++)
            product[row] += matrix[row * order + k] * vector[k];
    }
    return product;
}

static bool is_product(const void *c, const void *context)
{
    const struct probe *probe = context;
    double *got = times_vector(c, probe->v);
    bool right = true;
    for (size_t i = 0; i < order; i++)
        right &= fabs(got[i] - probe->expected[i]) <= 1e-12 * (double)order;
    free(got);
    return right;
}

static void try_simple(struct problem *problem, const struct matrices *m)
{
    enum { TILE = 16 }; /* as in dgemm.cl */
    const char *names[] = {"naive", "tiled"};
    size_t tiles = divide_up(order, TILE);
    accel_range ranges[] = {
        example_range(2, (size_t[]){order, order}),
        {.dims = 2, .groups = {tiles, tiles}, .group = {TILE, TILE}},
    };
    for (size_t i = 0; i < 2; i++) {
        while (problem_trial(problem, names[i]))
            check(accel_kernel_launch(problem_kernel(problem, "dgemm.cl", names[i]), NULL,
                                      &ranges[i], ACCEL_ARGS(m->c, m->a, m->b, order)));
    }
}

static void try_tensor(struct problem *problem, const struct matrices *m)
{
    enum { ROWS = 128, COLUMNS = 64, DEPTH = 16, STAGES = 3, THREADS = 128 }; /* as in the kernel */
    accel_range range = {
        .groups = {divide_up(order, ROWS) * divide_up(order, COLUMNS)},
        .group = {THREADS},
        .shared_bytes = sizeof(double) * STAGES * (ROWS * (DEPTH + 4) + DEPTH * (COLUMNS + 4)),
    };
    const char *name = order % 2 ? "tensor_odd" : "tensor_even";
    bool suits = !strcmp(accel_device_get_info(problem->device)->architecture, "sm_90");
    while (problem_trial_if(problem, "tensor", suits))
        check(accel_kernel_launch(problem_kernel(problem, "dgemm_tensor.cu", name), NULL, &range,
                                  ACCEL_ARGS(m->c, m->a, m->b, order)));
}

static void try_packed(struct problem *problem, const struct matrices *m)
{
    enum { VECTORS = 3, TILE_ROWS = 256, TILE_COLUMNS = 192 };
    const accel_device_info *info = accel_device_get_info(problem->device);
    /* The sums take three quarters of the registers: AVX-512 has 32, and the others 16. */
    size_t lanes = info->lanes >= 16 ? 8 : info->lanes >= 8 ? 4 : 2, rows = lanes == 8 ? 8 : 4;
    size_t panels = divide_up(order, rows), columns = VECTORS * lanes;
    static char defines[128];
    snprintf(defines, sizeof defines,
             "-DLANES=%zu -DROWS=%zu -DVECTORS=%d -DTILE_ROWS=%d -DTILE_COLUMNS=%d", lanes, rows,
             VECTORS, TILE_ROWS, TILE_COLUMNS);
    problem->kernel_options = defines;

    accel_buffer *a = problem_scratch(problem, ACCEL_TYPE_F64, panels * rows * order);
    accel_buffer *b =
        problem_scratch(problem, ACCEL_TYPE_F64, divide_up(order, columns) * columns * order);
    accel_range packing = {.groups = {panels}, .group = {1}};
    accel_range tiles = {.dims = 2,
                         .groups = {divide_up(order, TILE_COLUMNS), divide_up(order, TILE_ROWS)},
                         .group = {1, 1}};
    const char *file = "dgemm_packed.cl";
    while (problem_trial_if(problem, "packed", info->kind == ACCEL_DEVICE_CPU)) {
        check(accel_kernel_launch(problem_kernel(problem, file, "pack_a"), NULL, &packing,
                                  ACCEL_ARGS(a, m->a, order)));
        check(accel_kernel_launch(problem_kernel(problem, file, "pack_b"), NULL, &packing,
                                  ACCEL_ARGS(b, m->b, order)));
        check(accel_kernel_launch(problem_kernel(problem, file, "multiply"), NULL, &tiles,
                                  ACCEL_ARGS(m->c, a, b, order)));
    }
}

static void run(accel_device *device)
{
    const size_t count = order * order;
    double *a = random_doubles(count), *b = random_doubles(count);
    double *v = random_doubles(order), *bv = times_vector(b, v);
    struct probe probe = {v, times_vector(a, bv)};

    struct problem problem = {"dgemm", device, {order}, .flops = 2.0 * (double)(count * order)};
    struct matrices m;
    m.a = problem_input(&problem, ACCEL_TYPE_F64, count, a);
    m.b = problem_input(&problem, ACCEL_TYPE_F64, count, b);
    m.c = problem_output(
        &problem,
        &(struct problem_output){ACCEL_TYPE_F64, count, .is_right = is_product, .context = &probe});
    try_simple(&problem, &m);
    try_tensor(&problem, &m);
    try_packed(&problem, &m);
    problem_finish(&problem);
    free(a);
    free(b);
    free(v);
    free(bv);
    free(probe.expected);
}

int main(int argc, char **argv)
{
    static const struct example example = {
        .name = "dgemm",
        .summary = "Multiply two square matrices of doubles.",
        .options = options,
        .run = run,
        .needs = ACCEL_FEATURE_DOUBLE,
    };
    return problem_main(&example, "naive,tiled,tensor,packed", argc, argv);
}

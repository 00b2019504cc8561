/* Adds, subtracts and multiplies two matrices of small integers, and prints them if they fit. */
#include "harness/problem.h"
#include "harness/random.h"

#include <stdio.h>
#include <stdlib.h>

enum { LARGEST_PRINTED = 10 };

static size_t order = 5;

static const struct example_option options[] = {
    {"size", "rows and columns of each matrix; up to 10 are printed", .count = &order,
     .limit = 1 << 16},
    {0},
};

static int32_t *host_a, *host_b;

static int32_t *random_digits(size_t count)
{
    int32_t *digits = random_bytes(count * sizeof *digits);
    for (size_t i = 0; i < count; i++)
        digits[i] %= 10;
    return digits;
}

static void print(const char *title, const int32_t *matrix)
{
    if (order > LARGEST_PRINTED)
        return;
    printf("%s:\n", title);
    for (size_t i = 0; i < order * order; i++)
        printf("%6d%s", matrix[i], (i + 1) % order ? "" : "\n");
}

static bool is_combination(const int32_t *c, int sign)
{
    bool right = true;
    for (size_t i = 0; i < order * order; i++)
        right &= c[i] == host_a[i] + sign * host_b[i];
    return right;
}

static bool is_sum(const void *c, const void *title)
{
    print(title, c);
    return is_combination(c, 1);
}

static bool is_difference(const void *c, const void *title)
{
    print(title, c);
    return is_combination(c, -1);
}

/* The arithmetic wraps, which keeps it exact. */
static uint64_t *times_vector(const int32_t *matrix, const uint64_t *vector)
{
    uint64_t *product = allocate(order, sizeof *product);
    for (size_t i = 0; i < order * order; i++)
        product[i / order] += (uint64_t)matrix[i] * vector[i % order];
    return product;
}

/* For a random v, C v must be A (B v), which takes the host far fewer steps than A B would. */
static bool is_product(const void *c, const void *title)
{
    print(title, c);
    uint64_t *v = random_bytes(order * sizeof *v), *cv = times_vector(c, v);
    uint64_t *bv = times_vector(host_b, v), *abv = times_vector(host_a, bv);
    bool right = true;
    for (size_t i = 0; i < order; i++)
        right &= cv[i] == abv[i];
    free(v);
    free(cv);
    free(bv);
    free(abv);
    return right;
}

static void run(accel_device *device)
{
    const size_t count = order * order;
    const struct {
        const char *name, *title;
        bool (*is_right)(const void *c, const void *title);
        double operations, bytes;
    } kernels[] = {
        {"add", "A + B", is_sum, (double)count, 12.0 * (double)count},
        {"subtract", "A - B", is_difference, (double)count, 12.0 * (double)count},
        {"multiply", "A B", is_product, 2.0 * (double)(count * order), 0},
    };
    host_a = random_digits(count);
    host_b = random_digits(count);
    print("A", host_a);
    print("B", host_b);

    accel_range range = example_range(2, (size_t[]){order, order});
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        struct problem problem = {
            "matrix_math", device, {order}, kernels[i].operations, .bytes = kernels[i].bytes};
        accel_buffer *a = problem_input(&problem, ACCEL_TYPE_I32, count, host_a);
        accel_buffer *b = problem_input(&problem, ACCEL_TYPE_I32, count, host_b);
        accel_buffer *c = problem_output(
            &problem, &(struct problem_output){ACCEL_TYPE_I32, count, .context = kernels[i].title,
                                               .is_right = kernels[i].is_right});
        accel_kernel *kernel = problem_kernel(&problem, "matrix_math.cl", kernels[i].name);
        while (problem_trial(&problem, kernels[i].name))
            check(accel_kernel_launch(kernel, NULL, &range, ACCEL_ARGS(c, a, b, order)));
        problem_finish(&problem);
    }
    free(host_a);
    free(host_b);
}

int main(int argc, char **argv)
{
    static const struct example example = {
        .name = "matrix_math",
        .summary = "Add, subtract and multiply two square matrices of integers.",
        .options = options,
        .run = run,
    };
    return problem_main(&example, "add,subtract,multiply", argc, argv);
}

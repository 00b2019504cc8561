/* The sum of an array of 32-bit integers, modulo 2^32, from the textbook's way to the fast one. */
#include "harness/problem.h"
#include "harness/random.h"

#include <stdlib.h>

enum { GROUP = 256, QUADS = 16 }; /* as in reduce.cl */

static size_t count = 1 << 24;

static const struct example_option options[] = {
    {"size", "numbers to add", .count = &count, .limit = INT32_MAX, .small = 5000},
    {0},
};

/* A launch for each level of the tree. */
static void try_global(struct problem *problem, accel_buffer *sum, accel_buffer *in)
{
    accel_kernel *fold = problem_kernel(problem, "reduce.cl", "fold");
    accel_buffer *partial = problem_scratch(problem, ACCEL_TYPE_U32, divide_up(count, 2));
    while (problem_trial(problem, "global")) {
        accel_buffer *from = in;
        for (size_t left = count; from != sum; left = divide_up(left, 2)) {
            accel_buffer *to = left <= 2 ? sum : partial;
            accel_range range = example_range(1, (size_t[]){divide_up(left, 2)});
            check(accel_kernel_launch(fold, NULL, &range, ACCEL_ARGS(to, from, left)));
            from = to;
        }
    }
}

static void run(accel_device *device)
{
    uint32_t *values = random_bytes(count * sizeof *values), expected = 0;
    for (size_t i = 0; i < count; i++)
        expected += values[i];

    struct problem problem = {"reduce", device, {count}, .bytes = 4.0 * (double)count};
    accel_buffer *in = problem_input(&problem, ACCEL_TYPE_U32, count, values);
    accel_buffer *sum = problem_output(
        &problem, &(struct problem_output){ACCEL_TYPE_U32, 1, .expected = &expected});
    try_global(&problem, sum, in);

    const struct {
        const char *name, *kernel;
        accel_range range;
    } variants[] = {
        {"atomic", "atomic", example_range(1, &count)},
        {"local", "in_local", {.groups = {divide_up(count, GROUP)}, .group = {GROUP}}},
        {"tuned", "tuned", {.groups = {divide_up(count, GROUP * QUADS * 4)}, .group = {GROUP}}},
    };
    for (size_t i = 0; i < sizeof variants / sizeof *variants; i++) {
        accel_kernel *kernel = problem_kernel(&problem, "reduce.cl", variants[i].kernel);
        while (problem_trial(&problem, variants[i].name)) {
            check(accel_buffer_fill(sum, NULL, 0, sizeof expected, &(uint32_t){0}, 4));
            check(
                accel_kernel_launch(kernel, NULL, &variants[i].range, ACCEL_ARGS(sum, in, count)));
        }
    }
    problem_finish(&problem);
    free(values);
}

int main(int argc, char **argv)
{
    static const struct example example = {
        .name = "reduce",
        .summary = "Add up an array of integers.",
        .options = options,
        .run = run,
    };
    return problem_main(&example, "global,atomic,local,tuned", argc, argv);
}

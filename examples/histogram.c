/* How often each value occurs in an array of bytes, from the textbook's way to the fast one. */
#include "harness/problem.h"
#include "harness/random.h"

#include <stdlib.h>

enum { BINS = 256, GROUP = 256, QUADS = 4 }; /* as in histogram.cl */
enum { STEP = GROUP * QUADS * 16, GROUPS_PER_UNIT = 6 };

static size_t count = 1 << 25, values = BINS;

static const struct example_option options[] = {
    {"size", "bytes to count", .count = &count, .limit = INT32_MAX, .small = 5000},
    {"values", "that occur: fewer make the atomics collide", .count = &values, .limit = BINS},
    {0},
};

static void try_kernel(struct problem *problem, const char *variant, const char *name,
                       const accel_range *range, size_t arg_count, const accel_arg *args)
{
    accel_kernel *kernel = problem_kernel(problem, "histogram.cl", name);
    accel_buffer *bins = args[0].value.buffer;
    while (problem_trial(problem, variant)) {
        check(accel_buffer_fill(bins, NULL, 0, accel_buffer_size(bins), &(uint32_t){0}, 4));
        check(accel_kernel_launch(kernel, NULL, range, arg_count, args));
    }
}

static void run(accel_device *device)
{
    uint8_t *bytes = random_bytes(count);
    uint32_t expected[BINS] = {0};
    for (size_t i = 0; i < count; i++) {
        bytes[i] = (uint8_t)(bytes[i] * values / BINS);
        expected[bytes[i]]++;
    }

    struct problem problem = {"histogram", device, {count}, .bytes = (double)count};
    accel_buffer *in = problem_input(&problem, ACCEL_TYPE_U8, count, bytes);
    accel_buffer *bins = problem_output(
        &problem, &(struct problem_output){ACCEL_TYPE_U32, BINS, .expected = expected});

    accel_range range = example_range(1, &count);
    try_kernel(&problem, "global", "in_global", &range, ACCEL_ARGS(bins, in, count));

    size_t most_groups = (size_t)accel_device_get_info(device)->compute_units * GROUPS_PER_UNIT;
    size_t share = divide_up(count, most_groups * STEP) * STEP;
    range = (accel_range){.groups = {divide_up(count, share)}, .group = {BINS}};
    try_kernel(&problem, "local", "in_local", &range, ACCEL_ARGS(bins, in, count, share));
    range.group[0] = GROUP;
    try_kernel(&problem, "tuned", "tuned", &range, ACCEL_ARGS(bins, in, count, share));

    problem_finish(&problem);
    free(bytes);
}

int main(int argc, char **argv)
{
    static const struct example example = {
        .name = "histogram",
        .summary = "Count the values in an array of bytes.",
        .options = options,
        .run = run,
    };
    return problem_main(&example, "global,local,tuned", argc, argv);
}

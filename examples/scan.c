/* Inclusive prefix sums of 32-bit integers, modulo 2^32, from the textbook's way to the fast one.
 */
#include "harness/problem.h"
#include "harness/random.h"

#include <stdlib.h>

enum { GROUP = 256, EACH = 8, TILE = GROUP * EACH }; /* as in scan.cl */
enum { THREADS = 256, QUADS = 8 };                   /* as in scan.cu */
enum { MOST_LEVELS = 3 };                            /* TILE cubed exceeds any size */

static size_t count = 1 << 22;

static const struct example_option options[] = {
    {"size", "numbers to scan", .count = &count, .limit = INT32_MAX, .small = 5000},
    {0},
};

/* A pass over the whole array for each power of two. */
static void try_global(struct problem *problem, accel_buffer *out, accel_buffer *in)
{
    accel_kernel *kernel = problem_kernel(problem, "scan.cl", "add_earlier");
    accel_buffer *sides[] = {out, problem_scratch(problem, ACCEL_TYPE_U32, count)};
    accel_range range = example_range(1, &count);
    size_t passes = 1;
    while ((size_t)1 << passes < count)
        passes++;
    while (problem_trial(problem, "global")) {
        for (size_t pass = 0; pass < passes; pass++) {
            accel_buffer *to = sides[(passes - 1 - pass) % 2];
            accel_buffer *from = pass ? sides[(passes - pass) % 2] : in;
            check(
                accel_kernel_launch(kernel, NULL, &range, ACCEL_ARGS(to, from, count, 1 << pass)));
        }
    }
}

/* Scans each tile, then the tiles' totals in the same way, and adds those in. */
static void scan_levels(struct problem *problem, accel_buffer *out, accel_buffer *in, size_t length,
                        accel_buffer **totals)
{
    size_t tiles = divide_up(length, TILE);
    check(accel_kernel_launch(problem_kernel(problem, "scan.cl", "scan_tiles"), NULL,
                              &(accel_range){.groups = {tiles}, .group = {GROUP}},
                              ACCEL_ARGS(out, in, *totals, length)));
    if (tiles == 1)
        return;
    scan_levels(problem, *totals, *totals, tiles, totals + 1);
    accel_range range = example_range(1, &length);
    check(accel_kernel_launch(problem_kernel(problem, "scan.cl", "add_totals"), NULL, &range,
                              ACCEL_ARGS(out, *totals, length)));
}

static void try_local(struct problem *problem, accel_buffer *out, accel_buffer *in)
{
    accel_buffer *totals[MOST_LEVELS];
    for (size_t level = 0, length = count; level < MOST_LEVELS; level++) {
        length = divide_up(length, TILE);
        totals[level] = problem_scratch(problem, ACCEL_TYPE_U32, length);
    }
    while (problem_trial(problem, "local"))
        scan_levels(problem, out, in, count, totals);
}

static void try_single_pass(struct problem *problem, accel_buffer *out, accel_buffer *in)
{
    const accel_device_info *info = accel_device_get_info(problem->device);
    bool suits = info->kind == ACCEL_DEVICE_GPU && info->features & ACCEL_FEATURE_CUDA;
    accel_range range = {.groups = {divide_up(count, THREADS * QUADS * 4)}, .group = {THREADS}};
    accel_buffer *states = problem_scratch(problem, ACCEL_TYPE_U64, 1 + range.groups[0]);
    while (problem_trial_if(problem, "single-pass", suits)) {
        check(accel_buffer_fill(states, NULL, 0, accel_buffer_size(states), &(uint32_t){0}, 4));
        check(accel_kernel_launch(problem_kernel(problem, "scan.cu", "single_pass"), NULL, &range,
                                  ACCEL_ARGS(out, in, states, count)));
    }
}

static void run(accel_device *device)
{
    struct problem problem = {"scan", device, {count}, .bytes = 2 * 4.0 * (double)count};
    uint32_t *values = random_bytes(count * sizeof *values);
    accel_buffer *in = problem_input(&problem, ACCEL_TYPE_U32, count, values);
    for (size_t i = 1; i < count; i++)
        values[i] += values[i - 1];
    accel_buffer *out = problem_output(
        &problem, &(struct problem_output){ACCEL_TYPE_U32, count, .expected = values});

    try_global(&problem, out, in);
    try_local(&problem, out, in);
    try_single_pass(&problem, out, in);
    problem_finish(&problem);
    free(values);
}

int main(int argc, char **argv)
{
    static const struct example example = {
        .name = "scan",
        .summary = "Compute the prefix sums of an array of integers.",
        .options = options,
        .run = run,
    };
    return problem_main(&example, "global,local,single-pass", argc, argv);
}

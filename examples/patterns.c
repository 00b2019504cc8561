/* The second step of the CUDA C tutorial. Read patterns.cu; this file runs and checks it. */
#include "harness/problem.h"
#include "harness/random.h"

#include <stdio.h>
#include <stdlib.h>

enum { COUNTERS = 8 }; /* as in patterns.cu */

static size_t count = 1 << 20;

static const struct example_option options[] = {
    {"size", "elements in each array", .count = &count, .limit = 1 << 30, .small = 1000},
    {0},
};

static uint32_t *in, *places;
static accel_range range;

static uint32_t *shuffled_places(void)
{
    uint32_t *shuffled = random_bytes(count * sizeof *shuffled);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = shuffled[i] % (i + 1);
        shuffled[i] = shuffled[other];
        shuffled[other] = i;
    }
    return shuffled;
}

static void try_pattern(accel_device *device, const char *name, size_t length,
                        const uint32_t *initial, const uint32_t *expected)
{
    struct problem problem = {name, device, .sizes = {count}};
    accel_buffer *out = problem_output(
        &problem, &(struct problem_output){ACCEL_TYPE_U32, length, initial, .expected = expected});
    accel_buffer *values = problem_input(&problem, ACCEL_TYPE_U32, count, in);
    accel_buffer *indices = problem_input(&problem, ACCEL_TYPE_U32, count, places);
    while (problem_trial(&problem, name))
        check(accel_kernel_launch(problem_kernel(&problem, "patterns.cu", name), NULL, &range,
                                  ACCEL_ARGS(out, values, indices, count)));
    problem_finish(&problem);
}

/* A race has no right result to check, so this only shows what happens. */
static void show_race(accel_device *device)
{
    const char *name = accel_device_get_info(device)->name;
    accel_kernel *racy = example_kernel(device, "patterns.cu", "racy");
    accel_buffer *out = example_buffer(device, ACCEL_TYPE_U32, COUNTERS, NULL);
    accel_buffer *values = example_buffer(device, ACCEL_TYPE_U32, count, in);
    check(accel_kernel_launch(racy, NULL, &range, ACCEL_ARGS(out, values, NULL, count)));
    accel_status status = accel_device_wait(device);
    if (status == ACCEL_ERROR_CHECK) /* try --device check */
        printf("%s\n", accel_last_error());
    else
        check(status);

    uint32_t counters[COUNTERS], sum = 0;
    check(accel_buffer_read(out, NULL, 0, sizeof counters, counters));
    for (size_t i = 0; i < COUNTERS; i++)
        sum += counters[i];
    printf("racy lost %zu of %zu increments on %s\n", count - sum, count, name);
    accel_buffer_release(out);
    accel_buffer_release(values);
    accel_kernel_release(racy);
}

static void run(accel_device *device)
{
    in = random_bytes(count * sizeof *in);
    places = shuffled_places();
    range = example_grouped_range(count, 256);
    const size_t block = range.group[0];
    range.shared_bytes = block * sizeof *in;
    uint32_t *expected = allocate(count, sizeof *expected);

    for (size_t i = 0; i < count; i++)
        expected[i] = in[i] * in[i];
    try_pattern(device, "map", count, NULL, expected);

    for (size_t i = 0; i < count; i++)
        expected[i] = in[places[i]];
    try_pattern(device, "gather", count, NULL, expected);

    for (size_t i = 0; i < count; i++)
        expected[places[i]] = in[i];
    try_pattern(device, "scatter", count, NULL, expected);

    for (size_t i = 0; i < count; i++) {
        size_t first = i - i % block, end = first + block < count ? first + block : count;
        expected[i] = in[end - 1 - i % block];
    }
    try_pattern(device, "reverse", count, NULL, expected);

    uint32_t zeros[COUNTERS] = {0}, counters[COUNTERS] = {0};
    for (size_t i = 0; i < count; i++)
        counters[in[i] % COUNTERS]++;
    if (problem_wants("racy"))
        show_race(device);
    try_pattern(device, "atomic", COUNTERS, zeros, counters);

    free(in);
    free(places);
    free(expected);
}

int main(int argc, char **argv)
{
    static const struct example example = {
        .name = "patterns",
        .summary = "Run map, gather, scatter, shared memory, a race and its fix, in CUDA C.",
        .options = options,
        .run = run,
        .needs = ACCEL_FEATURE_CUDA,
    };
    return problem_main(&example, "map,gather,scatter,reverse,racy,atomic", argc, argv);
}

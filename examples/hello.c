/* The first step of the CUDA C tutorial: a grid of blocks of threads, each of which says hello. */
#include "harness/harness.h"

#include <stdlib.h>

static size_t blocks = 2, threads = 4;

static const struct example_option options[] = {
    {"blocks", "in the grid", .count = &blocks, .limit = 16},
    {"threads", "in each block", .count = &threads, .limit = 64},
    {0},
};

static void run(accel_device *device)
{
    const size_t count = blocks * threads;
    accel_kernel *hello = example_kernel(device, "hello.cu", "hello");
    accel_buffer *buffer = example_buffer(device, ACCEL_TYPE_U32, count, NULL);

    /* CUDA C++ would write hello<<<blocks, threads>>>(buffer). */
    accel_range range = {.groups = {blocks}, .group = {threads}};
    accel_event *start = example_start_timer(device);
    check(accel_kernel_launch(hello, NULL, &range, ACCEL_ARGS(buffer)));
    struct example_result result = {"hello", example_stop_timer(device, start), .correct = true};

    /* The read waits for the kernel, by which time its lines have been printed, in any order. */
    unsigned *places = allocate(count, sizeof *places);
    check(accel_buffer_read(buffer, NULL, 0, count * sizeof *places, places));
    for (size_t i = 0; i < count; i++)
        result.correct &= places[i] == i + 1;
    example_report(device, &result);

    free(places);
    accel_buffer_release(buffer);
    accel_kernel_release(hello);
}

int main(int argc, char **argv)
{
    static const struct example example = {
        .name = "hello",
        .summary = "Print a line from each thread of a CUDA C kernel.",
        .options = options,
        .run = run,
        .needs = ACCEL_FEATURE_CUDA,
    };
    return example_main(&example, argc, argv);
}

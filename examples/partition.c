/* Takes an array to a device and back in slices. On several streams, or several devices, one
 * slice's copies overlap another's kernel. */
#include "harness/harness.h"
#include "harness/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static size_t count = 1 << 23, slices = 16, streams = 4;

static const struct example_option options[] = {
    {"size", "floats in the array", .count = &count, .limit = (size_t)1 << 33, .small = 3000},
    {"slices", "into which it is cut", .count = &slices, .limit = 4096},
    {"streams", "on each device", .count = &streams, .limit = 64},
    {0},
};

/* A stream, with room on its device for one slice. */
struct lane {
    accel_stream *stream;
    accel_kernel *kernel;
    accel_buffer *buffer;
};

static struct lane lane_create(accel_device *device, size_t length)
{
    struct lane lane = {.kernel = example_kernel(device, "partition.cl", "partition"),
                        .buffer = example_buffer(device, ACCEL_TYPE_F32, length, NULL)};
    check(accel_stream_create(device, &lane.stream));
    return lane;
}

static void lane_destroy(const struct lane *lane)
{
    accel_stream_release(lane->stream);
    accel_kernel_release(lane->kernel);
    accel_buffer_release(lane->buffer);
}

static void launch(const struct lane *lane, size_t length)
{
    accel_range range = example_range(1, &length);
    check(
        accel_kernel_launch(lane->kernel, lane->stream, &range, ACCEL_ARGS(lane->buffer, length)));
}

/* Blocking copies are the quickest way for ordinary memory. */
static void process_whole(const struct lane *lanes, size_t lane_count, float *x)
{
    (void)lane_count;
    check(accel_buffer_write(lanes->buffer, lanes->stream, 0, count * sizeof *x, x));
    launch(lanes, count);
    check(accel_buffer_read(lanes->buffer, lanes->stream, 0, count * sizeof *x, x));
}

/* Deals the slices to the lanes in turn. Only the end waits. */
static void process_slices(const struct lane *lanes, size_t lane_count, float *x)
{
    const size_t longest = divide_up(count, slices);
    for (size_t slice = 0, first = 0; first < count; slice++, first += longest) {
        const struct lane *lane = &lanes[slice % lane_count];
        size_t length = count - first < longest ? count - first : longest;
        size_t bytes = length * sizeof *x;
        check(accel_buffer_write_async(lane->buffer, lane->stream, 0, bytes, x + first));
        launch(lane, length);
        check(accel_buffer_read_async(lane->buffer, lane->stream, 0, bytes, x + first));
    }
    for (size_t i = 0; i < lane_count; i++)
        check(accel_stream_wait(lanes[i].stream));
}

/* The time is the wall clock's, from the host's memory back to the host's memory. */
static void measure(accel_device *device, const char *variant, const struct lane *lanes,
                    size_t lane_count, float *x,
                    void (*process)(const struct lane *, size_t, float *))
{
    float *start = random_floats(count);
    memcpy(x, start, count * sizeof *x);
    struct example_timer timer = {0};
    while (example_timing(&timer))
        process(lanes, lane_count, x);

    memcpy(x, start, count * sizeof *x);
    process(lanes, lane_count, x);
    bool correct = true;
    for (size_t i = 0; i < count; i++)
        correct &= fabsf(x[i] - (start[i] + 1)) <= 1e-5f;
    example_report(device, &(struct example_result){variant, timer.best, .correct = correct,
                                                    .bytes = 2.0 * (double)(count * sizeof *x)});
    free(start);
}

static void run_together(accel_device *const *devices, size_t device_count)
{
    size_t lane_count = streams * device_count;
    struct lane *lanes = allocate(lane_count, sizeof *lanes);
    for (size_t i = 0; i < lane_count; i++)
        lanes[i] = lane_create(devices[i % device_count], divide_up(count, slices));
    accel_pinned *pinned;
    check(accel_pinned_create(devices[0], count * sizeof(float), &pinned));
    float *x = accel_pinned_data(pinned);

    if (device_count == 1)
        measure(devices[0], "one-stream", lanes, 1, x, process_slices);
    measure(device_count == 1 ? devices[0] : NULL, "streams", lanes, lane_count, x, process_slices);

    accel_pinned_release(pinned);
    for (size_t i = 0; i < lane_count; i++)
        lane_destroy(&lanes[i]);
    free(lanes);
}

static void run(accel_device *device)
{
    struct lane lane = lane_create(device, count);
    float *x = allocate(count, sizeof *x);
    measure(device, "pageable", &lane, 1, x, process_whole);
    free(x);
    lane_destroy(&lane);
    run_together(&device, 1);
}

int main(int argc, char **argv)
{
    static const struct example example = {
        .name = "partition",
        .summary = "Send an array through a kernel whole, then in slices that overlap.",
        .options = options,
        .run = run,
        .run_together = run_together,
    };
    return example_main(&example, argc, argv);
}

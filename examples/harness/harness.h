/* What the examples share: the command line, the choice of devices, timing and the report. */
#ifndef EXAMPLES_HARNESS_H
#define EXAMPLES_HARNESS_H

#include <accel.h>

/* One `--name`. Set one of the pointers; what it points to is the default. */
struct example_option {
    const char *name;
    const char *help;
    size_t *count; /* from 1 to `limit` */
    size_t limit;
    size_t small; /* if set, the default under --quick and on a simulated device */
    double *real;
    const char **text;
    bool *flag;
};

struct example {
    const char *name;
    const char *summary;
    const struct example_option *options; /* ends with {0} */
    void (*run)(accel_device *device);    /* once for each device, to call example_report() */
    /* Optional: once more after those, if there are several devices. */
    void (*run_together)(accel_device *const *devices, size_t count);
    uint32_t needs; /* features; `--device all` skips a device that lacks one */
};

/* Parses the command line, runs the example, prints the report, and returns the exit status. */
int example_main(const struct example *example, int argc, char **argv);

/* These two end the program on failure, saying why. */
void check(accel_status status);
void *allocate(size_t count, size_t size);

accel_buffer *example_buffer(accel_device *device, accel_type type, size_t count, const void *data);

/* Builds a kernel from a file of the examples folder. */
accel_kernel *example_kernel(accel_device *device, const char *file, const char *name);
accel_kernel *example_kernel_with(accel_device *device, const char *file, const char *name,
                                  const char *options);

/* A range over the items; with --group, rounded up to whole groups, so kernels must check bounds.
 */
accel_range example_range(unsigned dims, const size_t *items);
/* The same along a line, for a kernel that needs a group: without --group, of `usual` items. */
accel_range example_grouped_range(size_t items, size_t usual);

/* Events on the device's default stream. The second releases `start`, and returns seconds. */
accel_event *example_start_timer(accel_device *device);
double example_stop_timer(accel_device *device, accel_event *start);

/* The value of --repeat. */
size_t example_repeat(void);

/* Runs a loop's body once to warm up and then --repeat times, and keeps the best time:
 *
 *     struct example_timer timer = {device};
 *     while (example_timing(&timer))
 *         check(accel_kernel_launch(...));
 */
struct example_timer {
    accel_device *device; /* NULL for the wall clock; the body must then wait for its work */
    double best;
    size_t runs;
    accel_event *start;
    uint64_t wall_start;
};
bool example_timing(struct example_timer *timer);

struct example_result {
    const char *variant;
    double seconds;
    double flops, bytes; /* the work done in `seconds`; 0 where it has no meaning */
    bool correct;
};

/* With no device, the result is that of all the devices together. */
void example_report(accel_device *device, const struct example_result *result);
/* Adds a named text, such as a file written, to the end of the report, or replaces it. */
void example_note(const char *name, const char *text);
/* The same for a number. */
void example_figure(const char *name, double value);

static inline size_t divide_up(size_t count, size_t size)
{
    return (count + size - 1) / size;
}

#endif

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
    double *real;
    const char **text;
    bool *flag;
};

struct example {
    const char *name;
    const char *summary;
    const struct example_option *options; /* ends with {0} */
    void (*run)(accel_device *device);    /* once for each device, to call example_report() */
};

/* Parses the command line, runs the example, prints the report, and returns the exit status. */
int example_main(const struct example *example, int argc, char **argv);

/* These two end the program on failure, saying why. */
void check(accel_status status);
void *allocate(size_t count, size_t size);

/* Builds a kernel from a file of the examples folder. */
accel_kernel *example_kernel(accel_device *device, const char *file, const char *name);
accel_kernel *example_kernel_with(accel_device *device, const char *file, const char *name,
                                  const char *options);

/* A range over the items; with --group, rounded up to whole groups, so kernels must check bounds.
 */
accel_range example_range(unsigned dims, const size_t *items);

/* Events on the device's default stream. The second releases `start`, and returns seconds. */
accel_event *example_start_timer(accel_device *device);
double example_stop_timer(accel_device *device, accel_event *start);

/* The value of --repeat. */
size_t example_repeat(void);

/* Launches once to warm up, then --repeat times, and returns the best time in seconds. */
double example_time_kernel(accel_device *device, accel_kernel *kernel, const accel_range *range,
                           size_t count, const accel_arg *args);

struct example_result {
    const char *variant;
    double seconds;      /* of the kernels */
    double copy_seconds; /* of the transfers; 0 if not measured */
    double flops, bytes; /* the work done in `seconds`; 0 where it has no meaning */
    bool correct;
};

void example_report(accel_device *device, const struct example_result *result);
/* Adds a named text, such as a file written, to the end of the report. */
void example_note(const char *name, const char *text);
/* Adds a named number in the same way, or replaces the one of that name. */
void example_figure(const char *name, double value);

#endif

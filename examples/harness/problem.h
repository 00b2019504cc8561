/* For an example that solves one problem in several ways, each timed and checked alike:
 *
 *     while (problem_trial(&problem, "naive"))
 *         check(accel_kernel_launch(...));
 */
#ifndef EXAMPLES_HARNESS_PROBLEM_H
#define EXAMPLES_HARNESS_PROBLEM_H

#include "harness.h"
#include "library.h"

struct problem_output {
    accel_type type;
    size_t count;
    const void *initial; /* default: bytes that no right answer has */
    /* Set `expected` or `is_right`. */
    const void *expected;
    double tolerance; /* absolute, for doubles */
    bool (*is_right)(const void *values, const void *context);
    const void *context;
};

struct problem {
    const char *name;
    accel_device *device;
    size_t sizes[PROBLEM_SIZES];
    double flops, bytes;        /* the least that a solution needs */
    const char *kernel_options; /* such as "-DN=4" */
    struct problem_state *state;
};

/* These buffers and kernels belong to the problem. A scratch buffer starts as zeros. */
accel_buffer *problem_input(struct problem *problem, accel_type type, size_t count,
                            const void *data);
accel_buffer *problem_output(struct problem *problem, const struct problem_output *output);
accel_buffer *problem_scratch(struct problem *problem, accel_type type, size_t count);
/* Builds the kernel on first use. */
accel_kernel *problem_kernel(struct problem *problem, const char *file, const char *name);

/* True for a run to warm up, --repeat timed ones, and one from fresh outputs, which is checked. */
bool problem_trial(struct problem *problem, const char *variant);
/* The same, but where `suits` is false, only if --variant names it. */
bool problem_trial_if(struct problem *problem, const char *variant, bool suits);

/* Whether --variant allows one that the example times and checks by itself. */
bool problem_wants(const char *variant);

/* Gives --library its trial, and releases everything. */
void problem_finish(struct problem *problem);

/* Runs the example, with --variant and --library. `variants` has commas between the names. */
int problem_main(const struct example *example, const char *variants, int argc, char **argv);

#endif

/* The fastest that a device can multiply and add: with stream, the two roofs of its roofline. */
#include "harness/problem.h"
#include "harness/random.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHAINS = 12 }; /* as in peak.cl */

static const double factor = 1 - 0x1p-10;
static size_t size = 8192, steps = 2048;

static const struct example_option options[] = {
    {"size", "elements for each compute unit", .count = &size, .limit = 1 << 20, .small = 32},
    {"steps", "of each chain", .count = &steps, .limit = 8192, .small = 16},
    {0},
};

struct input {
    accel_type type;
    size_t count;
    const void *values;
};

static double element(accel_type type, const void *values, size_t i)
{
    return type == ACCEL_TYPE_F32 ? ((const float *)values)[i] : ((const double *)values)[i];
}

/* Each chain is a geometric series. */
static bool is_right(const void *values, const void *context)
{
    const struct input *in = context;
    const double power = pow(factor, (double)steps), series = (1 - power) / (1 - factor);
    const double tolerance = (in->type == ACCEL_TYPE_F32 ? 1e-3 : 1e-11) * (series + CHAINS);
    bool right = true;
    for (size_t i = 0; i < in->count; i++) {
        double b = element(in->type, in->values, i);
        double expected = CHAINS * (power * (b + (CHAINS - 1) / 2.0) + series * b);
        right &= fabs(element(in->type, values, i) - expected) <= tolerance;
    }
    return right;
}

static void measure(accel_device *device, accel_type type)
{
    /* A CPU's OpenCL driver may not vectorize across work-items, so it is given vectors. */
    const accel_device_info *info = accel_device_get_info(device);
    const bool vectors = info->kind == ACCEL_DEVICE_CPU && !strcmp(info->backend, "opencl");
    const size_t lanes = vectors ? 64 / accel_type_size(type) : 1;
    const size_t items = divide_up(size, lanes) * info->compute_units, count = items * lanes;
    const char *name = accel_type_name(type);
    char defines[32];
    snprintf(defines, sizeof defines, "-DREAL=%s%.0zu", name, vectors ? lanes : 0);

    void *values = type == ACCEL_TYPE_F32 ? (void *)random_floats(count) : random_doubles(count);
    struct problem problem = {
        "peak", device, {count}, 2.0 * CHAINS * (double)(count * steps), .kernel_options = defines};
    accel_buffer *in = problem_input(&problem, type, count, values);
    accel_buffer *out = problem_output(
        &problem, &(struct problem_output){type, count, .is_right = is_right,
                                           .context = &(struct input){type, count, values}});
    accel_range range = example_range(1, &items);
    while (problem_trial(&problem, name))
        check(accel_kernel_launch(problem_kernel(&problem, "peak.cl", "peak"), NULL, &range,
                                  ACCEL_ARGS(out, in, factor, steps, items)));
    problem_finish(&problem);
    free(values);
}

static void run(accel_device *device)
{
    measure(device, ACCEL_TYPE_F32);
    if (accel_device_get_info(device)->features & ACCEL_FEATURE_DOUBLE)
        measure(device, ACCEL_TYPE_F64);
}

int main(int argc, char **argv)
{
    static const struct example example = {
        .name = "peak",
        .summary = "Measure the peak rate of multiply-adds, in floats and in doubles.",
        .options = options,
        .run = run,
    };
    return problem_main(&example, "float,double", argc, argv);
}

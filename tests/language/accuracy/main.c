/* Measures the worst error of each math function on $ACCEL_DEVICE, against long double, and fails
 * if one passes OpenCL C's bound. A wrong NaN, infinity or sign of zero is an infinite error. */
#include "operands.h"

#include <accel.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_SKIPPED = 77 };

/* How far the long double values may themselves be off, in a double's ulps. */
static const double slack = 0.002;

/* The buffers hold doubles for both types. */
static const char kernel_format[] =
    "kernel void %s_%s(global const double *xs, global const double *ys, global double *out) {\n"
    "    size_t i = get_global_id(0);\n"
    "    int n = ys[i], whole;\n"
    "    %s x = xs[i], y = ys[i], real;\n"
    "    out[i] = %s;\n"
    "}\n";
static const char *const type_names[] = {"float", "double"};

struct measurement {
    accel_device *device;
    accel_program *program;
    char **names; /* of the functions to measure; all, if there are none */
    size_t count;
    double *x, *y, *out;
};

static void check(accel_status status)
{
    if (status == ACCEL_OK)
        return;
    (void)fprintf(stderr, "%s\n", accel_last_error());
    exit(EXIT_FAILURE);
}

static bool is_wanted(const struct measurement *measurement, const struct function *function)
{
    bool wanted = !measurement->names[0];
    for (char **name = measurement->names; *name; name++)
        wanted |= strcmp(*name, function->name) == 0;
    return wanted;
}

static void build(struct measurement *measurement)
{
    char *source;
    size_t size;
    FILE *text = open_memstream(&source, &size);
    for (const struct function *f = functions; f < functions + function_count; f++)
        for (int type = 0; type < 2; type++)
            if (is_wanted(measurement, f) && f->bounds[type] >= 0)
                (void)fprintf(text, kernel_format, f->name, type_names[type], type_names[type],
                              f->call);
    (void)fclose(text);
    check(accel_program_build(measurement->device, &(accel_program_desc){.source = source},
                              &measurement->program));
    free(source);
}

static void evaluate(struct measurement *measurement, const struct function *function, int type)
{
    char name[64];
    (void)snprintf(name, sizeof name, "%s_%s", function->name, type_names[type]);
    accel_kernel *kernel;
    check(accel_kernel_create(measurement->program, name, &kernel));
    size_t bytes = measurement->count * sizeof(double);
    const double *contents[] = {measurement->x, measurement->y, NULL};
    accel_buffer *buffers[3];
    for (int i = 0; i < 3; i++)
        check(accel_buffer_create(measurement->device,
                                  &(accel_buffer_desc){.size = bytes, .data = contents[i]},
                                  &buffers[i]));
    check(accel_kernel_launch(kernel, NULL, &(accel_range){.items = {measurement->count}},
                              ACCEL_ARGS(buffers[0], buffers[1], buffers[2])));
    check(accel_buffer_read(buffers[2], NULL, 0, bytes, measurement->out));
    for (int i = 0; i < 3; i++)
        accel_buffer_release(buffers[i]);
    accel_kernel_release(kernel);
}

static double error_in_ulps(long double actual, long double exact, bool is_float)
{
    if (isnan(actual) || isnan(exact))
        return isnan(actual) && isnan(exact) ? 0 : INFINITY;
    if (actual == exact)
        return !signbit(actual) == !signbit(exact) ? 0 : INFINITY;
    if (isinf(exact) && fabsl(actual) < (is_float ? FLT_MAX : DBL_MAX))
        return INFINITY;

    /* Infinity counts as the number after the largest. */
    int most = is_float ? FLT_MAX_EXP : DBL_MAX_EXP, least = is_float ? FLT_MIN_EXP : DBL_MIN_EXP;
    long double limit = ldexpl(1, most);
    actual = fmaxl(fminl(actual, limit), -limit);
    exact = fmaxl(fminl(exact, limit), -limit);
    int exponent = (int)fmaxl(fminl(logbl(exact) + 1, most), least);
    return (double)ldexpl(fabsl(actual - exact),
                          (is_float ? FLT_MANT_DIG : DBL_MANT_DIG) - exponent);
}

/* Prints two columns of the table. */
static bool measure(struct measurement *measurement, const struct function *function, int type)
{
    double *x = measurement->x, *y = measurement->y, bound = function->bounds[type], worst = 0;
    if (bound < 0) {
        printf(" | |");
        return true;
    }
    operands_fill(function->operands, type == 0, measurement->count, x, y);
    evaluate(measurement, function, type);
    size_t at = 0;
    for (size_t i = 0; i < measurement->count; i++) {
        double error = error_in_ulps(measurement->out[i], function->exact(x[i], y[i]), type == 0);
        if (error > worst) {
            worst = error;
            at = i;
        }
    }
    printf(" %g | %.2f |", bound, worst);
    if (worst <= bound + slack && isfinite(worst))
        return true;
    (void)fprintf(stderr, "FAIL %s %s with x = %a, y = %a gives %a, not %a\n", type_names[type],
                  function->call, x[at], y[at], measurement->out[at],
                  (double)function->exact(x[at], y[at]));
    return false;
}

int main(int argc, char **argv)
{
    struct measurement measurement = {.count = argc > 1 ? strtoul(argv[1], NULL, 10) : 0};
    if (measurement.count == 0) {
        (void)fprintf(stderr, "usage: %s SAMPLES [FUNCTION...]\n", argv[0]);
        return EXIT_FAILURE;
    }
    measurement.names = argv + 2;
    accel_status status = accel_device_open(NULL, &measurement.device);
    if (status == ACCEL_ERROR_NOT_FOUND) {
        printf("skipped: %s\n", accel_last_error());
        return EXIT_SKIPPED;
    }
    check(status);
    build(&measurement);
    measurement.x = calloc(measurement.count, 3 * sizeof(double));
    check(measurement.x ? ACCEL_OK : ACCEL_ERROR_OUT_OF_MEMORY);
    measurement.y = measurement.x + measurement.count;
    measurement.out = measurement.y + measurement.count;

    bool passed = true;
    printf("| function | float bound | worst | double bound | worst |\n|---|---|---|---|---|\n");
    for (const struct function *f = functions; f < functions + function_count; f++) {
        if (!is_wanted(&measurement, f))
            continue;
        printf("| %s |", f->name);
        passed &= measure(&measurement, f, 0);
        passed &= measure(&measurement, f, 1);
        printf("\n");
    }
    free(measurement.x);
    accel_program_release(measurement.program);
    accel_device_release(measurement.device);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

#include "problem.h"

#include "common/clock.h"
#include "options.h"

#include <dlfcn.h>
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_KERNELS = 8, MOST_SCRATCH = 16, MOST_OPTIONS = 16 };

struct problem_state {
    accel_buffer *arrays[PROBLEM_ARRAYS], *scratch[MOST_SCRATCH];
    struct problem_output outputs[PROBLEM_ARRAYS]; /* of unknown type for an input */
    accel_kernel *kernels[MOST_KERNELS];
    size_t array_count, scratch_count, kernel_count;

    /* The trial in progress. */
    size_t runs;
    bool is_on_host; /* its work is done outside the stream, where events cannot time it */
    accel_event *start;
    uint64_t host_start;
    double best;
};

static const char *known_variants, *chosen_variants, *library_path;

static struct problem_state *state_of(struct problem *problem)
{
    if (!problem->state)
        problem->state = allocate(1, sizeof *problem->state);
    return problem->state;
}

static size_t next_slot(size_t *count, size_t limit)
{
    if (*count == limit)
        errx(EXIT_FAILURE, "a problem may have only %zu buffers or kernels of a kind", limit);
    return (*count)++;
}

accel_buffer *problem_input(struct problem *problem, accel_type type, size_t count,
                            const void *data)
{
    struct problem_state *state = state_of(problem);
    size_t slot = next_slot(&state->array_count, PROBLEM_ARRAYS);
    return state->arrays[slot] = example_buffer(problem->device, type, count, data);
}

accel_buffer *problem_output(struct problem *problem, const struct problem_output *output)
{
    accel_buffer *buffer = problem_input(problem, output->type, output->count, NULL);
    problem->state->outputs[problem->state->array_count - 1] = *output;
    return buffer;
}

accel_buffer *problem_scratch(struct problem *problem, accel_type type, size_t count)
{
    struct problem_state *state = state_of(problem);
    size_t slot = next_slot(&state->scratch_count, MOST_SCRATCH);
    return state->scratch[slot] = example_buffer(problem->device, type, count, NULL);
}

accel_kernel *problem_kernel(struct problem *problem, const char *file, const char *name)
{
    struct problem_state *state = state_of(problem);
    for (size_t i = 0; i < state->kernel_count; i++) {
        if (!strcmp(accel_kernel_get_info(state->kernels[i])->name, name))
            return state->kernels[i];
    }
    size_t slot = next_slot(&state->kernel_count, MOST_KERNELS);
    state->kernels[slot] =
        example_kernel_with(problem->device, file, name, problem->kernel_options);
    return state->kernels[slot];
}

static void reset_outputs(const struct problem_state *state)
{
    static const uint32_t poison = UINT32_MAX; /* as a double, NaN */
    for (size_t i = 0; i < state->array_count; i++) {
        const struct problem_output *output = &state->outputs[i];
        size_t bytes = accel_buffer_size(state->arrays[i]);
        if (output->initial)
            check(accel_buffer_write(state->arrays[i], NULL, 0, bytes, output->initial));
        else if (output->type)
            check(accel_buffer_fill(state->arrays[i], NULL, 0, bytes, &poison, sizeof poison));
    }
}

static bool is_right(const struct problem_output *output, const void *values)
{
    if (output->is_right)
        return output->is_right(values, output->context);
    if (output->type != ACCEL_TYPE_F64)
        return !memcmp(values, output->expected, output->count * accel_type_size(output->type));
    const double *got = values, *expected = output->expected;
    for (size_t i = 0; i < output->count; i++) {
        if (!(fabs(got[i] - expected[i]) <= output->tolerance))
            return false;
    }
    return true;
}

static bool outputs_are_right(const struct problem_state *state)
{
    bool right = true;
    for (size_t i = 0; i < state->array_count; i++) {
        if (!state->outputs[i].type)
            continue;
        accel_buffer *buffer = state->arrays[i];
        void *values;
        check(
            accel_buffer_map(buffer, NULL, 0, accel_buffer_size(buffer), ACCEL_MAP_READ, &values));
        right &= is_right(&state->outputs[i], values);
        check(accel_buffer_unmap(buffer, NULL, values));
    }
    return right;
}

static void start_timer(struct problem *problem)
{
    if (problem->state->is_on_host)
        problem->state->host_start = clock_now();
    else
        problem->state->start = example_start_timer(problem->device);
}

static double stop_timer(struct problem *problem)
{
    if (problem->state->is_on_host)
        return (double)(clock_now() - problem->state->host_start) / SECOND;
    return example_stop_timer(problem->device, problem->state->start);
}

/* The last run is the one checked, because by then the library may have specialized a kernel. */
static bool next_run(struct problem *problem, const char *variant)
{
    struct problem_state *state = state_of(problem);
    size_t run = state->runs++, last = example_repeat() + 1;
    if (run > 1 && run <= last)
        state->best = fmin(state->best, stop_timer(problem));
    if (run == 0)
        state->best = INFINITY;
    if (run == 0 || run == last)
        reset_outputs(state);
    check(accel_device_wait(problem->device));
    if (run > 0 && run < last)
        start_timer(problem);
    if (run <= last)
        return true;

    example_report(problem->device, &(struct example_result){
                                        .variant = variant,
                                        .seconds = state->best,
                                        .flops = problem->flops,
                                        .bytes = problem->bytes,
                                        .correct = outputs_are_right(state),
                                    });
    state->runs = 0;
    return false;
}

static bool list_has(const char *list, const char *name)
{
    for (char *rest = strdupa(list); rest;) {
        if (!strcmp(strsep(&rest, ","), name))
            return true;
    }
    return false;
}

bool problem_wants(const char *variant)
{
    return !chosen_variants || list_has(chosen_variants, variant);
}

bool problem_trial_if(struct problem *problem, const char *variant, bool suits)
{
    return (chosen_variants || suits) && problem_wants(variant) && next_run(problem, variant);
}

bool problem_trial(struct problem *problem, const char *variant)
{
    return problem_trial_if(problem, variant, true);
}

static void *as_pointer(uintptr_t native)
{
    return (void *)native;
}

static void try_routine(struct problem *problem, const struct library_routine *routine)
{
    struct library_call call = {.is_first = true};
    uintptr_t native;
    memcpy(call.sizes, problem->sizes, sizeof call.sizes);
    for (size_t i = 0; i < problem->state->array_count; i++) {
        check(accel_buffer_native(problem->state->arrays[i], &native));
        call.arrays[i] = as_pointer(native);
    }
    uint32_t features = accel_device_get_info(problem->device)->features;
    problem->state->is_on_host = !(features & ACCEL_FEATURE_NATIVE_STREAMS);
    if (!problem->state->is_on_host) {
        check(accel_stream_native(accel_device_stream(problem->device), &native));
        call.stream = as_pointer(native);
    }
    for (; next_run(problem, routine->name); call.is_first = false)
        routine->run(&call);
}

static void try_library(struct problem *problem)
{
    void *module = dlopen(library_path, RTLD_NOW);
    const struct library *library = module ? dlsym(module, "library") : NULL;
    if (!library)
        errx(EXIT_FAILURE, "cannot use --library: %s", dlerror());
    if (strcmp(library->backend, accel_device_get_info(problem->device)->backend) != 0)
        return;
    for (const struct library_routine *routine = library->routines; routine->name; routine++) {
        if (!strcmp(routine->problem, problem->name))
            try_routine(problem, routine);
    }
}

void problem_finish(struct problem *problem)
{
    struct problem_state *state = state_of(problem);
    if (library_path)
        try_library(problem);
    for (size_t i = 0; i < state->array_count; i++)
        accel_buffer_release(state->arrays[i]);
    for (size_t i = 0; i < state->scratch_count; i++)
        accel_buffer_release(state->scratch[i]);
    for (size_t i = 0; i < state->kernel_count; i++)
        accel_kernel_release(state->kernels[i]);
    free(state);
    problem->state = NULL;
}

static void (*run_example)(accel_device *device);

static void check_variants_and_run(accel_device *device)
{
    for (char *rest = chosen_variants ? strdupa(chosen_variants) : NULL; rest;) {
        const char *name = strsep(&rest, ",");
        if (!list_has(known_variants, name))
            errx(EXIT_USAGE, "--variant takes some of %s, not '%s'", known_variants, name);
    }
    run_example(device);
}

int problem_main(const struct example *example, const char *variants, int argc, char **argv)
{
    char help[200];
    snprintf(help, sizeof help, "some of %s (default each that suits the device)", variants);
    struct example_option options[MOST_OPTIONS + 1] = {
        {"variant", help, .text = &chosen_variants},
        {"library", "a module from bench/libraries, to time as well", .text = &library_path},
    };
    size_t count = 2;
    for (const struct example_option *option = example->options; option->name; option++)
        options[next_slot(&count, MOST_OPTIONS)] = *option;

    struct example extended = *example;
    extended.options = options;
    extended.run = check_variants_and_run;
    known_variants = variants;
    run_example = example->run;
    return example_main(&extended, argc, argv);
}

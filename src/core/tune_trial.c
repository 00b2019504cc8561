#include "core/tune_trial.h"

#include "common/compare.h"
#include "common/number.h"
#include "common/options.h"
#include "core/program.h"

#include <stdlib.h>
#include <string.h>

/* A device races a kernel's candidates over its first launches, so the best of many counts. */
enum { FEWEST_LAUNCHES = 3, MOST_LAUNCHES = 40, TIMING_BUDGET = 250 * MILLISECOND };

static accel_status build(const struct search *search, const accel_tune_trial *trial,
                          accel_kernel **out)
{
    accel_program_desc desc = search->program;
    char *options = NULL;
    bool joined = !desc.options || options_append(&options, desc.options);
    for (size_t i = 0; joined && trial->definitions[i]; i++)
        joined = options_define(&options, trial->definitions[i]);
    desc.options = options;
    accel_program *program = NULL;
    accel_status status =
        joined ? accel_program_build(search->device, &desc, &program) : error_no_memory();
    if (status == ACCEL_OK)
        status = accel_kernel_create(program, search->desc.kernel, out);
    /* What is worth tuning runs long enough to be specialized, so that is the code to time. */
    if (status == ACCEL_OK && program->builder == &compiled_builder)
        compiled_specialize_at_once((*out)->description);
    accel_program_release(program);
    free(options);
    return status;
}

static accel_status copy_whole(accel_buffer *to, accel_buffer *from)
{
    return accel_buffer_copy(to, NULL, 0, accel_buffer_size(to), from, 0);
}

static accel_status keep_inputs(struct search *search, const accel_tune_launch *launch)
{
    search->has_inputs = true;
    accel_status status = accel_device_wait(search->device);
    for (size_t i = 0; i < launch->arg_count && status == ACCEL_OK; i++) {
        struct kept_buffer *kept = &search->kept[i];
        accel_buffer *buffer = launch->args[i].value.buffer;
        if (launch->args[i].kind != ACCEL_ARG_BUFFER || !buffer)
            continue;
        const accel_buffer_desc desc = {.size = accel_buffer_size(buffer), .uninitialized = true};
        status = accel_buffer_create(search->device, &desc, &kept->input);
        if (status == ACCEL_OK)
            status = copy_whole(kept->input, buffer);
        if (status == ACCEL_OK)
            kept->buffer = buffer;
    }
    return status;
}

/* Restores every buffer, or only those that `writer` may have changed. */
static accel_status restore_inputs(const struct search *search, const accel_kernel *writer)
{
    accel_status status = ACCEL_OK;
    for (size_t i = 0; i < ACCEL_MAX_PARAMETERS && status == ACCEL_OK; i++) {
        const struct kept_buffer *kept = &search->kept[i];
        if (kept->buffer && (!writer || accel_kernel_parameter(writer, i)->written))
            status = copy_whole(kept->buffer, kept->input);
    }
    return status;
}

static accel_status launch_once(const accel_tune_launch *launch, double *seconds)
{
    return accel_kernel_time(launch->kernel, NULL, launch->range, launch->arg_count, launch->args,
                             seconds);
}

/* Returns false with the reason as this thread's error. */
static bool output_matches(const struct search *search, const accel_parameter_info *parameter,
                           const struct kept_buffer *kept, const char *found)
{
    accel_type type = parameter->type ? parameter->type : ACCEL_TYPE_U8;
    size_t size = number_type_size(type), count = accel_buffer_size(kept->buffer) / size;
    const struct differences differences =
        compare_arrays(type, kept->expected, found, count, search->desc.tolerance);
    if (!differences.count)
        return true;
    size_t at = differences.first[0];
    int digits = number_type_digits(type);
    error_set(ACCEL_ERROR_KERNEL, "%zu of %zu in '%s' differ: [%zu] is %.*Lg, not %.*Lg",
              differences.count, count, parameter->name, at, digits,
              number_read(type, found + at * size), digits,
              number_read(type, (const char *)kept->expected + at * size));
    if (differences.largest < 0.01)
        error_set(ACCEL_ERROR_KERNEL, "%s (a tolerance of %.2g would pass)", accel_last_error(),
                  differences.largest * 1.06);
    return false;
}

/* The first combination to get here is the reference for the rest. */
static accel_status check_output(struct search *search, const accel_kernel *kernel,
                                 accel_tune_trial *trial)
{
    accel_status status = ACCEL_OK;
    for (size_t i = 0; i < ACCEL_MAX_PARAMETERS && status == ACCEL_OK; i++) {
        struct kept_buffer *kept = &search->kept[i];
        if (!kept->buffer)
            continue;
        size_t size = accel_buffer_size(kept->buffer);
        char *found = malloc(size + 1);
        status = found ? accel_buffer_read(kept->buffer, NULL, 0, size, found) : error_no_memory();
        if (!search->has_reference) {
            free(kept->expected);
            kept->expected = found;
            continue;
        }
        if (status == ACCEL_OK &&
            !output_matches(search, accel_kernel_parameter(kernel, i), kept, found)) {
            trial->outcome = ACCEL_TUNE_DIFFERS;
            status = ACCEL_ERROR_KERNEL;
        }
        free(found);
    }
    trial->is_reference = status == ACCEL_OK && !search->has_reference;
    search->has_reference |= trial->is_reference;
    return status;
}

static accel_status measure(struct search *search, const accel_tune_launch *launch,
                            accel_tune_trial *trial)
{
    double seconds = 0;
    accel_status status = restore_inputs(search, NULL);
    if (status == ACCEL_OK)
        status = launch_once(launch, &seconds);
    if (status == ACCEL_OK)
        status = check_output(search, launch->kernel, trial);
    unsigned most = search->desc.repeat ? search->desc.repeat : MOST_LAUNCHES;
    uint64_t deadline = search->desc.repeat ? UINT64_MAX : clock_now() + TIMING_BUDGET;
    for (unsigned i = 0;
         status == ACCEL_OK && i < most && (i < FEWEST_LAUNCHES || clock_now() < deadline); i++) {
        status = restore_inputs(search, launch->kernel);
        if (status == ACCEL_OK)
            status = launch_once(launch, &seconds);
        if (i == 0 || seconds < trial->seconds)
            trial->seconds = seconds;
    }
    return status;
}

accel_status trial_run(struct search *search, accel_tune_trial *trial)
{
    const accel_tune_desc *desc = &search->desc;
    accel_range range = search->range;
    accel_arg args[ACCEL_MAX_PARAMETERS] = {0};
    accel_tune_launch launch = {.range = &range, .arg_count = desc->arg_count, .args = args};
    memcpy(range.group, trial->group, sizeof range.group);
    for (size_t i = 0; i < desc->arg_count; i++)
        args[i] = desc->args[i];

    trial->outcome = ACCEL_TUNE_FAILED;
    accel_status status = build(search, trial, &launch.kernel), fatal = ACCEL_OK;
    const char *reason = "";
    if (status == ACCEL_OK && desc->before && !desc->before(trial, &launch, desc->data)) {
        reason = trial->reason ? trial->reason : "left out";
    } else if (status == ACCEL_OK) {
        memcpy(trial->group, range.group, sizeof range.group);
        fatal = search->has_inputs ? ACCEL_OK : keep_inputs(search, &launch);
        status = fatal == ACCEL_OK ? measure(search, &launch, trial) : fatal;
        if (status == ACCEL_OK)
            trial->outcome = ACCEL_TUNE_PASSED;
    }
    if (trial->outcome != ACCEL_TUNE_PASSED)
        trial->seconds = 0;
    trial->reason = strdup(status == ACCEL_OK ? reason : accel_last_error());
    accel_kernel_release(launch.kernel);
    return trial->reason ? fatal : error_no_memory();
}

accel_status search_finish(struct search *search, accel_status status)
{
    struct failure first = {NULL};
    failure_keep(&first, status);
    failure_keep(&first, restore_inputs(search, NULL));
    failure_keep(&first, accel_stream_wait(accel_device_stream(search->device)));
    for (size_t i = 0; i < ACCEL_MAX_PARAMETERS; i++) {
        accel_buffer_release(search->kept[i].input);
        free(search->kept[i].expected);
    }
    return failure_take(&first);
}

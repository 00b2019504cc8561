#include "run.h"

#include "argument.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ARGUMENTS = ACCEL_MAX_PARAMETERS };

struct test_case {
    accel_device *device;
    const char *path;
    const struct section *config, *own;
    struct argument inputs[MAX_ARGUMENTS], outputs[MAX_ARGUMENTS];
    accel_buffer *buffers[MAX_ARGUMENTS];
    accel_arg args[MAX_ARGUMENTS];
    size_t count;
    bool device_failed;
    char why[2000];
};

static enum outcome explain(struct test_case *test, enum outcome outcome, const char *why)
{
    (void)snprintf(test->why, sizeof test->why, "%s", why);
    return outcome;
}

static const char *setting(const struct test_case *test, const char *key, const char *fallback)
{
    return section_get(test->own, key, section_get(test->config, key, fallback));
}

static bool is_true(const struct section *section, const char *key)
{
    return strchr("tT1", *section_get(section, key, "false")) != NULL;
}

static long version(const struct section *config, const char *key, const char *fallback)
{
    return strtol(section_get(config, key, fallback), NULL, 10);
}

static void read_sizes(const char *text, unsigned dims, size_t sizes[3])
{
    for (unsigned i = 0; i < dims && i < 3; i++) {
        char *end;
        sizes[i] = strtoull(text, &end, 0);
        text = end;
    }
}

static accel_range read_range(const struct test_case *test)
{
    accel_range range = {.dims = (unsigned)strtoul(setting(test, "dimensions", "1"), NULL, 10)};
    read_sizes(setting(test, "global_size", "1 1 1"), range.dims, range.items);
    read_sizes(setting(test, "local_size", "1 1 1"), range.dims, range.group); /* NULL reads as 0 */
    read_sizes(setting(test, "global_offset", "0 0 0"), range.dims, range.offset);
    return range;
}

static bool group_fits(const accel_device_info *device, const accel_range *range)
{
    double items = 1;
    for (unsigned i = 0; i < range->dims && i < 3; i++) {
        if (range->group[i] > device->max_group[i])
            return false;
        items *= (double)range->group[i];
    }
    return items <= (double)device->max_group_items;
}

static enum outcome read_arguments(struct test_case *test)
{
    for (size_t i = 0; i < test->own->count; i++) {
        const struct entry *entry = &test->own->entries[i];
        bool is_input = strcmp(entry->key, "arg_in") == 0;
        if (!is_input && strcmp(entry->key, "arg_out") != 0)
            continue;
        struct argument argument;
        if (!argument_parse(entry->value, &argument) || argument.index >= MAX_ARGUMENTS) {
            free(argument.data);
            return explain(test, FAILED, "an argument cannot be read");
        }
        (is_input ? test->inputs : test->outputs)[argument.index] = argument;
        if (argument.index >= test->count)
            test->count = argument.index + 1;
    }
    return PASSED;
}

static accel_status make_argument(struct test_case *test, size_t i)
{
    const struct argument *input = &test->inputs[i];
    if (input->bytes && (!input->is_buffer || !input->data)) {
        test->args[i] = input->data ? accel_arg_bytes(input->data, input->bytes)
                                    : accel_arg_local(input->bytes);
        return ACCEL_OK;
    }
    size_t bytes = input->bytes > test->outputs[i].bytes ? input->bytes : test->outputs[i].bytes;
    accel_status status =
        accel_buffer_create(test->device, &(accel_buffer_desc){.size = bytes}, &test->buffers[i]);
    test->args[i] = accel_arg_buffer(test->buffers[i]);
    /* Many outputs should be zero, so an unwritten one must not be. */
    if (!status)
        status = accel_buffer_fill(test->buffers[i], NULL, 0, bytes, "\x5a", 1);
    if (!status && input->data)
        status = accel_buffer_write(test->buffers[i], NULL, 0, input->bytes, input->data);
    return status;
}

static enum outcome check_output(struct test_case *test, size_t i)
{
    const struct argument *output = &test->outputs[i];
    unsigned char *actual = malloc(output->bytes);
    enum outcome outcome = PASSED;
    if (accel_buffer_read(test->buffers[i], NULL, 0, output->bytes, actual) != ACCEL_OK)
        outcome = explain(test, FAILED, accel_last_error());
    else if (!argument_matches(output, test->path, actual, test->why, sizeof test->why))
        outcome = FAILED;
    free(actual);
    return outcome;
}

static enum outcome run_case(struct test_case *test, accel_program *program)
{
    accel_range range = read_range(test);
    if (!group_fits(accel_device_get_info(test->device), &range))
        return explain(test, SKIPPED, "the group is larger than the device allows");
    if (read_arguments(test) != PASSED)
        return FAILED;

    accel_kernel *kernel;
    accel_status status = accel_kernel_create(program, setting(test, "kernel_name", ""), &kernel);
    for (size_t i = 0; i < test->count && !status; i++)
        status = make_argument(test, i);
    if (!status)
        status = accel_kernel_launch(kernel, NULL, &range, test->count, test->args);
    if (!status)
        status = accel_device_wait(test->device);
    test->device_failed = status == ACCEL_ERROR_KERNEL || status == ACCEL_ERROR_DEVICE;
    enum outcome outcome = status ? explain(test, FAILED, accel_last_error()) : PASSED;
    accel_kernel_release(kernel);

    for (size_t i = 0; i < test->count && outcome == PASSED; i++)
        if (test->outputs[i].data)
            outcome = check_output(test, i);
    return outcome;
}

static accel_status build(accel_device *device, const char *path, const struct section *config,
                          accel_program **program)
{
    char source[PATH_MAX], standard[40] = "", options[1000];
    const char *named = section_get(config, "program_source_file", NULL);
    int kept = (int)(named ? (size_t)(strrchr(path, '/') + 1 - path) : strlen(path));
    (void)snprintf(source, sizeof source, "%.*s%s", kept, path, named ? named : "");

    const char *own = section_get(config, "build_options", "");
    long newest = version(config, "clc_version_max", "12");
    if (newest > 10 && !strstr(own, "-cl-std"))
        (void)snprintf(standard, sizeof standard, " -cl-std=CL1.%d", newest == 11 ? 1 : 2);
    (void)snprintf(options, sizeof options, "%s%s", own, standard);
    accel_program_desc desc = {
        .path = source, .language = ACCEL_LANGUAGE_OPENCL_C, .options = options};
    return accel_program_build(device, &desc, program);
}

bool file_is_in_scope(const struct description *description)
{
    const struct section *config = &description->config;
    return !is_true(config, "need_image_support") && !section_get(config, "device_regex", NULL) &&
           !strstr(section_get(config, "require_device_extensions", ""), "cl_khr_fp16") &&
           version(config, "clc_version_min", "10") <= 12;
}

bool file_run(accel_device *device, const char *path, const struct description *description,
              unsigned counts[OUTCOME_COUNT])
{
    accel_program *program;
    accel_status status = build(device, path, &description->config, &program);
    bool must_fail = is_true(&description->config, "expect_build_fail");
    if (status || must_fail || description->case_count == 0) {
        bool passed = must_fail
                          ? status == ACCEL_ERROR_BUILD || status == ACCEL_ERROR_UNSUPPORTED ||
                                status == ACCEL_ERROR_INVALID_ARGUMENT
                          : !status;
        counts[passed ? PASSED : FAILED] += description->case_count ? description->case_count : 1;
        if (!passed)
            printf("FAIL %s: %.2000s\n", path, status ? accel_last_error() : "it must not build");
        accel_program_release(program);
        return true;
    }

    bool usable = true;
    for (size_t i = 0; i < description->case_count; i++) {
        struct test_case test = {device, path, &description->config, .own = &description->cases[i]};
        enum outcome outcome = run_case(&test, program);
        counts[outcome]++;
        usable &= !test.device_failed;
        if (outcome != PASSED)
            printf("%s %s, \"%s\": %s\n", outcome == FAILED ? "FAIL" : "SKIP", path,
                   setting(&test, "name", ""), test.why);
        for (size_t j = 0; j < test.count; j++) {
            accel_buffer_release(test.buffers[j]);
            free(test.inputs[j].data);
            free(test.outputs[j].data);
        }
    }
    accel_program_release(program);
    return usable;
}

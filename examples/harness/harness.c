#include "harness.h"

#include "options.h"
#include "report.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *device_names, *group_text;
static size_t repeat = 3;
static bool as_json;

static const struct example_option shared_options[] = {
    {"device", "names with commas between, or 'all' (default $ACCEL_DEVICE, or the fastest)",
     .text = &device_names},
    {"group", "the group's shape, as 256 or 16x16 (default chosen for you)", .text = &group_text},
    {"repeat", "timed launches, of which the best counts", .count = &repeat, .limit = 1000000},
    {"json", "print JSON", .flag = &as_json},
    {0},
};

void check(accel_status status)
{
    if (status != ACCEL_OK)
        errx(EXIT_FAILURE, "%s", accel_last_error());
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        err(EXIT_FAILURE, "cannot allocate %zu items of %zu bytes", count, size);
    return memory;
}

accel_kernel *example_kernel(accel_device *device, const char *file, const char *name)
{
    return example_kernel_with(device, file, name, NULL);
}

accel_kernel *example_kernel_with(accel_device *device, const char *file, const char *name,
                                  const char *options)
{
    char *path = allocate(sizeof EXAMPLES_FOLDER + strlen(file), 1);
    stpcpy(stpcpy(path, EXAMPLES_FOLDER), file);
    accel_program *program;
    accel_kernel *kernel;
    check(accel_program_build(device, &(accel_program_desc){.path = path, .options = options},
                              &program));
    check(accel_kernel_create(program, name, &kernel));
    accel_program_release(program);
    free(path);
    return kernel;
}

accel_range example_range(unsigned dims, const size_t *items)
{
    accel_range range = {.dims = dims};
    memcpy(range.items, items, dims * sizeof *items);
    if (!group_text)
        return range;
    const char *at = group_text;
    for (unsigned d = 0; at && d < dims; d++) {
        size_t *side = &range.group[d];
        *side = 1;
        if (d == 0 || *at == 'x')
            at = options_read_count(d ? at + 1 : at, UINT32_MAX, side);
        if (at)
            range.items[d] = (items[d] + *side - 1) / *side * *side;
    }
    if (!at || *at)
        errx(EXIT_USAGE, "--group takes up to %u sizes joined by x, not '%s'", dims, group_text);
    return range;
}

accel_event *example_start_timer(accel_device *device)
{
    accel_event *event;
    check(accel_event_record(accel_device_stream(device), &event));
    return event;
}

double example_stop_timer(accel_device *device, accel_event *start)
{
    accel_event *end = example_start_timer(device);
    double seconds;
    check(accel_event_elapsed(start, end, &seconds));
    accel_event_release(start);
    accel_event_release(end);
    return seconds;
}

size_t example_repeat(void)
{
    return repeat;
}

double example_time_kernel(accel_device *device, accel_kernel *kernel, const accel_range *range,
                           size_t count, const accel_arg *args)
{
    check(accel_kernel_launch(kernel, NULL, range, count, args));
    double best = INFINITY;
    for (size_t i = 0; i < repeat; i++) {
        accel_event *start = example_start_timer(device);
        check(accel_kernel_launch(kernel, NULL, range, count, args));
        best = fmin(best, example_stop_timer(device, start));
    }
    check(accel_device_wait(device));
    return best;
}

static void run_on(const struct example *example, const char *name)
{
    accel_device *device;
    check(accel_device_open(name, &device));
    example->run(device);
    accel_device_release(device);
}

int example_main(const struct example *example, int argc, char **argv)
{
    options_parse(example, shared_options, argc, argv);
    if (!device_names) {
        run_on(example, NULL);
    } else if (!strcmp(device_names, "all")) {
        const accel_device_info *info;
        if (!accel_device_at(ACCEL_SCOPE_ALL, 0))
            errx(EXIT_FAILURE, "there is no device; 'accel devices' says why");
        for (size_t i = 0; (info = accel_device_at(ACCEL_SCOPE_ALL, i)); i++)
            run_on(example, info->name);
    } else {
        for (char *rest = strdupa(device_names); rest;)
            run_on(example, strsep(&rest, ","));
    }
    return report_finish(example->name, as_json) ? EXIT_SUCCESS : EXIT_FAILURE;
}

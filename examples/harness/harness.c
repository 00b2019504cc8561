#include "harness.h"

#include "common/clock.h"
#include "options.h"
#include "report.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *device_names, *group_text;
static size_t repeat = 3;
static bool as_json, quick;

enum { MOST_DEVICES = 256 };
static accel_device *devices[MOST_DEVICES];
static size_t device_count;

static const struct example_option shared_options[] = {
    {"device", "names with commas between, or 'all' (default $ACCEL_DEVICE, or the fastest)",
     .text = &device_names},
    {"group", "the group's shape, as 256 or 16x16 (default chosen for you)", .text = &group_text},
    {"repeat", "timed runs, of which the best counts", .count = &repeat, .limit = 1000000,
     .small = 1},
    {"quick", "use small default sizes, as on a simulated device", .flag = &quick},
    {"json", "print JSON", .flag = &as_json},
    {0},
};

void check(accel_status status)
{
    if (status != ACCEL_OK)
        errx(EXIT_FAILURE, "%s", accel_last_error());
}

accel_buffer *example_buffer(accel_device *device, accel_type type, size_t count, const void *data)
{
    accel_buffer_desc desc = {.size = count * accel_type_size(type), .data = data, .type = type};
    accel_buffer *buffer;
    check(accel_buffer_create(device, &desc, &buffer));
    return buffer;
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
            range.items[d] = divide_up(items[d], *side) * *side;
    }
    if (!at || *at)
        errx(EXIT_USAGE, "--group takes up to %u sizes joined by x, not '%s'", dims, group_text);
    return range;
}

accel_range example_grouped_range(size_t items, size_t usual)
{
    if (group_text)
        return example_range(1, &items);
    return (accel_range){.items = {divide_up(items, usual) * usual}, .group = {usual}};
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

bool example_timing(struct example_timer *timer)
{
    size_t run = timer->runs++;
    if (run <= 1)
        timer->best = INFINITY;
    else if (timer->device)
        timer->best = fmin(timer->best, example_stop_timer(timer->device, timer->start));
    else
        timer->best = fmin(timer->best, (double)(clock_now() - timer->wall_start) / SECOND);
    if (timer->device)
        check(accel_device_wait(timer->device));
    if (run > repeat) {
        timer->runs = 0;
        return false;
    }
    if (run > 0 && timer->device)
        timer->start = example_start_timer(timer->device);
    timer->wall_start = clock_now();
    return true;
}

void example_report(accel_device *device, const struct example_result *result)
{
    if (device) {
        const accel_device_info *info = accel_device_get_info(device);
        report_add(info->name, info->model, result);
    } else {
        char model[32];
        snprintf(model, sizeof model, "%zu devices", device_count);
        report_add("together", model, result);
    }
}

static void open_device(const char *name)
{
    if (device_count == MOST_DEVICES)
        errx(EXIT_USAGE, "more than %d devices", MOST_DEVICES);
    check(accel_device_open(name, &devices[device_count++]));
}

static void open_devices(const struct example *example)
{
    if (!device_names) {
        open_device(NULL);
    } else if (!strcmp(device_names, "all")) {
        const accel_device_info *info;
        if (!accel_device_at(ACCEL_SCOPE_ALL, 0))
            errx(EXIT_FAILURE, "there is no device; 'accel devices' says why");
        for (size_t i = 0; (info = accel_device_at(ACCEL_SCOPE_ALL, i)); i++) {
            /* It is for finding bugs, and would hold back work that the devices share. */
            if (!strcmp(info->backend, "check"))
                continue;
            uint32_t lacks = example->needs & ~info->features;
            if (!lacks)
                open_device(info->name);
            else
                warnx("skipping %s, which has no %s", info->name,
                      lacks & ACCEL_FEATURE_CUDA ? "CUDA C++" : "doubles");
        }
    } else {
        for (char *rest = strdupa(device_names); rest;)
            open_device(strsep(&rest, ","));
    }
}

static void run_example(const struct example *example)
{
    bool any_small = false;
    for (size_t i = 0; i < device_count; i++) {
        bool small = quick || accel_device_get_info(devices[i])->kind == ACCEL_DEVICE_SIMULATED;
        any_small |= small;
        options_use_small_defaults(small);
        example->run(devices[i]);
    }
    options_use_small_defaults(any_small);
    if (example->run_together && device_count > 1)
        example->run_together(devices, device_count);
}

static void send_output_to(int descriptor)
{
    if (fflush(stdout) != 0 || dup2(descriptor, STDOUT_FILENO) < 0)
        err(EXIT_FAILURE, "cannot write to standard output");
}

int example_main(const struct example *example, int argc, char **argv)
{
    options_parse(example, shared_options, argc, argv);
    /* What an example or its kernels print must not get into the JSON. */
    int output = dup(STDOUT_FILENO);
    send_output_to(as_json ? STDERR_FILENO : output);
    open_devices(example);
    run_example(example);
    for (size_t i = 0; i < device_count; i++)
        accel_device_release(devices[i]);
    send_output_to(output);
    close(output);
    return report_finish(example->name, as_json) ? EXIT_SUCCESS : EXIT_FAILURE;
}

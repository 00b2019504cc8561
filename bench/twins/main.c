/* Seven of the examples with no libaccel: the same kernel files on a vendor's own API. */
#include "twin.h"

#include "common/clock.h"
#include "harness/options.h"
#include "harness/report.h"

#include <err.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct twin {
    const char *name;
    void (*run)(size_t size);
    size_t size, limit;
} twins[] = {
    {"stream", twin_stream, 1 << 24, (size_t)1 << 33},
    {"dgemm", twin_dgemm, 1024, 1 << 16},
    {"transpose", twin_transpose, 2048, 1 << 16},
    {"stencil", twin_stencil, 2048, 1 << 16},
    {"spmv", twin_spmv, 10, 13},
    {"partition", twin_partition, 1 << 23, (size_t)1 << 33},
    {"mandelbrot", twin_mandelbrot, 1024, 16384},
};

static const char *example_name = "stream", *model;
static size_t size, repeat = 3;
static bool as_json;

static const struct example_option options[] = {
    {"example", "stream, dgemm, transpose, stencil, spmv, partition or mandelbrot",
     .text = &example_name},
    {"size", "the example's --size, or spmv's --level, or mandelbrot's --width and --height",
     .count = &size, .limit = (size_t)1 << 33},
    {"model", "of the device, as 'accel devices' has it (default the first)", .text = &model},
    {"repeat", "timed runs, of which the best counts", .count = &repeat, .limit = 1000000},
    {"json", "print JSON", .flag = &as_json},
    {0},
};

void *twin_kernel(const char *file, const char *name)
{
    char path[sizeof EXAMPLES_FOLDER + 32], *source = NULL;
    snprintf(path, sizeof path, "%s%s", EXAMPLES_FOLDER, file);
    FILE *text = fopen(path, "r");
    if (!text || getdelim(&source, &(size_t){0}, '\0', text) < 0)
        err(EXIT_FAILURE, "cannot read %s", path);
    fclose(text);
    void *kernel = native_kernel(source, name);
    free(source);
    return kernel;
}

uintptr_t twin_buffer(size_t bytes, const void *data)
{
    uintptr_t buffer = native_buffer(bytes);
    native_write(0, buffer, bytes, data);
    native_wait(0);
    return buffer;
}

const void *twin_fetch(uintptr_t buffer, size_t bytes)
{
    static void *copy;
    free(copy);
    copy = allocate(bytes, 1);
    native_read(0, buffer, bytes, copy);
    native_wait(0);
    return copy;
}

struct native_range twin_line(size_t count)
{
    return (struct native_range){{divide_up(count, 256), 1}, {256, 1}};
}

struct native_range twin_square(size_t side)
{
    return (struct native_range){{divide_up(side, 32), divide_up(side, 8)}, {32, 8}};
}

static struct {
    size_t runs, checks, misses;
    uint64_t wall_start;
    double best;
} trial;

bool twin_trial(const char *variant, enum twin_clock clock)
{
    size_t run = trial.runs++;
    if (run <= 1)
        trial.best = INFINITY;
    else if (clock == WALL)
        trial.best = fmin(trial.best, (double)(clock_now() - trial.wall_start) / SECOND);
    else
        trial.best = fmin(trial.best, native_stop_timer());
    native_wait(0);
    if (run > repeat) {
        bool correct = trial.checks && !trial.misses;
        report_add(native_name, model,
                   &(struct example_result){variant, trial.best, .correct = correct});
        memset(&trial, 0, sizeof trial);
        return false;
    }
    if (run > 0 && clock == EVENTS)
        native_start_timer();
    trial.wall_start = clock_now();
    return true;
}

bool twin_is_first(void)
{
    return trial.runs == 1;
}

void twin_check(bool right)
{
    trial.checks++;
    trial.misses += !right;
}

int main(int argc, char **argv)
{
    const struct example self = {program_invocation_short_name,
                                 "Run an example's kernels with no libaccel.", .options = options};
    options_parse(&self, &(struct example_option){0}, argc, argv);
    for (const struct twin *twin = twins; twin < twins + sizeof twins / sizeof *twins; twin++) {
        if (strcmp(twin->name, example_name) != 0)
            continue;
        if (size > twin->limit)
            errx(EXIT_USAGE, "%s takes a --size of at most %zu", twin->name, twin->limit);
        model = native_open(model);
        twin->run(size ? size : twin->size);
        return report_finish(twin->name, as_json) ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    errx(EXIT_USAGE, "there is no twin of '%s'; try --help", example_name);
}

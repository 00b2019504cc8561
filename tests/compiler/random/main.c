#include "driver.h"
#include "random.h"

#include "common/arithmetic.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { PROGRAM_KERNELS = 8, SAMPLED_VARIANT_PERIOD = 4, EXIT_USAGE = 2 };

static const char usage[] =
    "usage: random-kernels [OPTION]... FIRST COUNT\n"
    "Compares the vector path with the reference path on the kernels with these seeds, at each\n"
    "SIMD width that this CPU has, specialized and not.\n\n"
    "  --jobs N      processes to use (default: 1)\n"
    "  --sample      one width for each kernel, and variants for every fourth\n"
    "  --variants N  after --sample: variants for every Nth kernel instead\n"
    "  --seconds N   begin no more kernels after this long\n"
    "  --reduce N    shrink the first N kernels that fail (default: 3)\n"
    "  --reasons     say why kernels left the vector path\n"
    "  --print       only print the kernels\n";

static const char *const level_names[] = {"host", "sse2", "avx2", "avx512"};

struct settings {
    uint64_t first, count;
    unsigned jobs, reduced;
    time_t deadline;
    unsigned variant_period;
    bool sample, reasons, print;
    enum cpu_level levels[ARRAY_LEN(level_names)];
    unsigned level_count;
};

/* Shared by the jobs. */
struct totals {
    atomic_ullong claimed, kernels, builds, vector_builds, runs, failures;
};

static void report(const struct settings *settings, struct totals *totals,
                   const struct random_kernel *original, struct trial trial, struct outcome outcome)
{
    struct random_kernel kernel = *original;
    kernel.source = strdup(original->source);
    if (totals->failures++ < settings->reduced && outcome.verdict != INVALID_SOURCE)
        reduce_kernel(&kernel, trial, &outcome);
    printf("FAILED seed %" PRIu64 " at %s: %s: %s\nitems %u,%u,%u; w=%u h=%u\n%s\n", kernel.seed,
           level_names[trial.level], outcome.doing, outcome.detail, kernel.items[0],
           kernel.items[1], kernel.items[2], kernel.size[0], kernel.size[1], kernel.source);
    free(kernel.source);
}

/* False if any failed. A program that fails is tried again kernel by kernel. */
static bool check_program(const struct settings *settings, struct totals *totals,
                          const struct random_kernel *kernels, size_t count, struct trial trial)
{
    struct outcome outcome = compare_paths(kernels, count, trial);
    if (outcome.verdict == AGREED) {
        totals->builds += count;
        totals->vector_builds += outcome.vector_kernels;
        totals->runs += outcome.runs;
        if (settings->reasons)
            fputs(outcome.detail, stdout);
        return true;
    }
    bool each_agrees = true;
    for (size_t i = 0; count > 1 && i < count; i++)
        each_agrees &= check_program(settings, totals, &kernels[i], 1, trial);
    if (count == 1) {
        report(settings, totals, kernels, trial, outcome);
    } else if (each_agrees) {
        totals->failures++;
        printf("FAILED only together, from seed %" PRIu64 ": %s: %s\n", kernels->seed,
               outcome.doing, outcome.detail);
    }
    fflush(stdout);
    return false;
}

static void run_job(const struct settings *settings, struct totals *totals)
{
    while (!settings->deadline || time(NULL) < settings->deadline) {
        uint64_t start = atomic_fetch_add(&totals->claimed, PROGRAM_KERNELS);
        if (start >= settings->count)
            break;
        struct random_kernel kernels[PROGRAM_KERNELS];
        size_t count = smaller(PROGRAM_KERNELS, settings->count - start);
        for (size_t i = 0; i < count; i++)
            kernels[i] = random_kernel_create(settings->first + start + i);
        for (unsigned i = 0; i < settings->level_count; i++) {
            struct trial trial = {settings->levels[i],
                                  settings->variant_period ? settings->variant_period : 1};
            if ((!settings->sample || i == start / PROGRAM_KERNELS % settings->level_count) &&
                !check_program(settings, totals, kernels, count, trial))
                break;
        }
        totals->kernels += count;
        for (size_t i = 0; i < count; i++)
            free(kernels[i].source);
    }
    fflush(stdout);
}

static bool parse(int count, char **arguments, struct settings *settings)
{
    static const struct option options[] = {
        {"jobs", required_argument, NULL, 'j'},     {"sample", no_argument, NULL, 's'},
        {"variants", required_argument, NULL, 'v'}, {"seconds", required_argument, NULL, 't'},
        {"reduce", required_argument, NULL, 'r'},   {"reasons", no_argument, NULL, 'w'},
        {"print", no_argument, NULL, 'p'},          {0},
    };
    for (int option; (option = getopt_long(count, arguments, "", options, NULL)) != -1;) {
        switch (option) {
        case 'j': settings->jobs = strtoul(optarg, NULL, 10); break;
        case 's':
            settings->sample = true;
            settings->variant_period = SAMPLED_VARIANT_PERIOD;
            break;
        case 'v': settings->variant_period = strtoul(optarg, NULL, 10); break;
        case 't': settings->deadline = time(NULL) + strtol(optarg, NULL, 10); break;
        case 'r': settings->reduced = strtoul(optarg, NULL, 10); break;
        case 'w': settings->reasons = true; break;
        case 'p': settings->print = true; break;
        default: return false;
        }
    }
    if (optind != count - 2)
        return false;
    settings->first = strtoull(arguments[optind], NULL, 10);
    settings->count = strtoull(arguments[optind + 1], NULL, 10);
    for (enum cpu_level level = CPU_LEVEL_SSE2; level <= CPU_LEVEL_AVX512; level++)
        if (level_runs_here(level))
            settings->levels[settings->level_count++] = level;
    settings->level_count += settings->level_count == 0; /* then the host's own */
    return settings->count && settings->jobs;
}

static void print_kernels(const struct settings *settings)
{
    fputs(random_prelude, stdout);
    for (uint64_t i = 0; i < settings->count; i++) {
        struct random_kernel kernel = random_kernel_create(settings->first + i);
        fputs(kernel.source, stdout);
        free(kernel.source);
    }
}

int main(int count, char **arguments)
{
    struct settings settings = {.jobs = 1, .reduced = 3};
    if (!parse(count, arguments, &settings)) {
        fputs(usage, stderr);
        return EXIT_USAGE;
    }
    if (settings.print) {
        print_kernels(&settings);
        return EXIT_SUCCESS;
    }

    struct totals *totals =
        mmap(NULL, sizeof *totals, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (totals == MAP_FAILED)
        return EXIT_FAILURE;
    for (unsigned i = 0; i < settings.jobs; i++) {
        if (fork() == 0) {
            run_job(&settings, totals);
            _exit(EXIT_SUCCESS);
        }
    }
    for (int status; wait(&status) > 0;)
        totals->failures += status != 0;
    printf("%llu kernels, %llu of %llu builds on the vector path, %llu runs, %llu failed\n",
           totals->kernels, totals->vector_builds, totals->builds, totals->runs, totals->failures);
    /* A kernel on the reference path is only compared with itself. */
    bool compared = 2 * totals->vector_builds > totals->builds;
    return totals->failures == 0 && compared ? EXIT_SUCCESS : EXIT_FAILURE;
}

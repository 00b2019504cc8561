/* Runs piglit's OpenCL C tests on $ACCEL_DEVICE.
 *
 * Worker processes take files from a shared list, so a crash or a hang costs only its own file. */
#include "run.h"

#include <fnmatch.h>
#include <ftw.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_FILES = 4096, SECONDS_PER_FILE = 300, NO_DEVICE = 2 };

struct file {
    char *path;
    struct description description;
    unsigned counts[OUTCOME_COUNT];
};

static struct suite {
    struct file files[MAX_FILES];
    size_t count;
    atomic_size_t next;
    char **filters;
    unsigned out_of_scope;
} *suite;

static bool is_wanted(const char *path)
{
    bool wanted = !suite->filters[0];
    for (char **filter = suite->filters; *filter; filter++)
        wanted |= strstr(path, *filter) != NULL;
    return wanted && (fnmatch("*.cl", path, 0) == 0 || fnmatch("*.program_test", path, 0) == 0);
}

static int add_file(const char *path, const struct stat *status, int kind)
{
    (void)status;
    struct file *file = &suite->files[suite->count];
    /* A .cl file with no description is the program of a .program_test. */
    if (kind != FTW_F || !is_wanted(path) || !description_read(path, &file->description))
        return 0;
    if (!file_is_in_scope(&file->description)) {
        suite->out_of_scope++;
        return 0;
    }
    file->path = strdup(path);
    return ++suite->count == MAX_FILES;
}

static int work(void)
{
    accel_device *device;
    if (accel_device_open(NULL, &device) != ACCEL_OK) {
        (void)fprintf(stderr, "%s\n", accel_last_error());
        return NO_DEVICE;
    }
    for (size_t i; (i = suite->next++) < suite->count;) {
        struct file *file = &suite->files[i];
        alarm(SECONDS_PER_FILE);
        if (!file_run(device, file->path, &file->description, file->counts))
            break;
    }
    return EXIT_SUCCESS;
}

/* False if the device cannot be used at all. */
static bool run_workers(void)
{
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    bool usable = true;
    for (int running = 0;; running--) {
        size_t taken = suite->next;
        for (; usable && running < CPU_COUNT(&cpus) && taken < suite->count; running++)
            if (fork() == 0)
                _exit(work());
        int status;
        if (wait(&status) < 0)
            return usable;
        usable &= WIFEXITED(status) ? WEXITSTATUS(status) != NO_DEVICE : suite->next > 0;
    }
}

static int report(void)
{
    unsigned totals[OUTCOME_COUNT] = {0};
    for (const struct file *file = suite->files; file < suite->files + suite->count; file++) {
        size_t unfinished = file->description.case_count ? file->description.case_count : 1;
        for (int outcome = 0; outcome < OUTCOME_COUNT; outcome++) {
            totals[outcome] += file->counts[outcome];
            unfinished -= file->counts[outcome];
        }
        if (unfinished)
            printf("FAIL %s: crashed, or ran for over %d s\n", file->path, SECONDS_PER_FILE);
        totals[FAILED] += unfinished;
    }
    printf("%zu files run; %u left out for images, fp16, OpenCL 2.0 or AMD devices\n", suite->count,
           suite->out_of_scope);
    printf("%u passed, %u failed, %u skipped\n", totals[PASSED], totals[FAILED], totals[SKIPPED]);
    return totals[FAILED] || !totals[PASSED] ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* One test includes a header that Debian's package leaves out. */
static bool supply_header(void)
{
    FILE *header = fopen("tests/cl/program/build/include_test.h", "w");
    if (!header)
        return false;
    (void)fputs("#define BUILD_OPT 1\n", header);
    return fclose(header) == 0;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        (void)fprintf(stderr, "usage: %s PIGLIT_FOLDER [PART_OF_A_PATH...]\n", argv[0]);
        return EXIT_FAILURE;
    }
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    suite = mmap(NULL, sizeof *suite, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (suite == MAP_FAILED)
        abort();
    suite->filters = argv + 2;
    if (chdir(argv[1]) != 0 || !supply_header() || ftw("tests/cl/program", add_file, 8) != 0 ||
        ftw("generated_tests/cl", add_file, 8) != 0) {
        (void)fprintf(stderr, "%s is not an unpacked, writable copy of piglit's tests\n", argv[1]);
        return EXIT_FAILURE;
    }
    return run_workers() ? report() : EXIT_FAILURE;
}

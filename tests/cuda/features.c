/* Runs the self-checking kernels of kernels/, as we build them and, on a GPU, as nvcc does. */
#include "harness.h"
#include "kernels/report.h"

#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static accel_range range_for(const char *name)
{
    const char *ending = name + strlen(name) - strlen("_3d");
    if (strcmp(ending, "_3d") == 0)
        return (accel_range){.dims = 3, .groups = {2, 3, 2}, .group = {8, 4, 2}};
    return (accel_range){.groups = {3},
                         .group = {strcmp(ending, "_48") == 0 ? 48 : 128},
                         .shared_bytes = DYNAMIC_SHARED_BYTES};
}

static unsigned count_failures(const struct fixture *f, accel_program *program, const char *name)
{
    accel_kernel *kernel;
    accel_buffer *buffer;
    struct report report;
    accel_range range = range_for(name);
    assert_ok(accel_kernel_create(program, name, &kernel));
    buffer = make_buffer(f, sizeof report, NULL);
    assert_ok(accel_kernel_launch(kernel, NULL, &range, ACCEL_ARGS(buffer)));
    assert_ok(accel_buffer_read(buffer, NULL, 0, sizeof report, &report));
    accel_buffer_release(buffer);
    accel_kernel_release(kernel);

    for (unsigned i = 0; i < report.failures && i < REPORT_FAILURES; i++) {
        const struct failure *failure = &report.first[i];
        if (i == 0 || failure->line != failure[-1].line)
            print_error("%s, line %llu, thread %llu: %#llx, not %#llx\n", name, failure->line,
                        failure->thread, failure->actual, failure->expected);
    }
    assert_true(report.checks > 0);
    return report.failures;
}

static void check_program(const struct fixture *f, const accel_program_desc *desc)
{
    accel_program *program;
    assert_ok(accel_program_build(f->device, desc, &program));
    assert_non_null(accel_program_kernel_name(program, 0));
    unsigned failures = 0;
    const char *name;
    for (size_t i = 0; (name = accel_program_kernel_name(program, i)); i++)
        failures += count_failures(f, program, name);
    accel_program_release(program);
    assert_int_equal(failures, 0);
}

static void check_nvcc_build(const struct fixture *f, const char *path)
{
    if (!*NVCC || !(f->info->features & ACCEL_FEATURE_PTX))
        skip();
    int output = memfd_create("cubin", 0);
    char cubin[64];
    snprintf(cubin, sizeof cubin, "/proc/%d/fd/%d", getpid(), output);
    const char *command[] = {NVCC, "-std=c++17", "-cubin", "-arch", f->info->architecture,
                             "-o", cubin,        path,     NULL};
    pid_t child;
    int status = -1;
    assert_int_equal(posix_spawn(&child, NVCC, NULL, NULL, (char *const *)command, environ), 0);
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    check_program(f, &(accel_program_desc){.path = cubin, .language = ACCEL_LANGUAGE_CUBIN});
    close(output);
}

#define FILES(X) X(atomics) X(blocks) X(cxx) X(groups) X(halves) X(intrinsics) X(math) X(warps)

#define DEFINE_TESTS(file)                                                                         \
    static void file##_are_right(void **state)                                                     \
    {                                                                                              \
        check_program(*state, &(accel_program_desc){.path = KERNELS "/" #file ".cu"});             \
    }                                                                                              \
    static void nvcc_agrees_on_##file(void **state)                                                \
    {                                                                                              \
        check_nvcc_build(*state, KERNELS "/" #file ".cu");                                         \
    }
FILES(DEFINE_TESTS)

#define LIST_TESTS(file)                                                                           \
    cmocka_unit_test(file##_are_right), cmocka_unit_test(nvcc_agrees_on_##file),

/* An argument is a pattern for the tests to run, so that the files can be run side by side. */
int main(int count, char **arguments)
{
    if (count > 1)
        cmocka_set_test_filter(arguments[1]);
    const struct CMUnitTest tests[] = {FILES(LIST_TESTS)};
    return run_on_backends("cpu cuda", tests, ARRAY_LEN(tests));
}

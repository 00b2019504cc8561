/* The cache and the variants as a program sees them, with the real compiler. This process never
 * opens a device: each run of a program is a child. */
#include "harness.h"
#include "sandbox.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define ENTRIES "accel/*.1"

static accel_device *device;
static accel_program *program;
static bool abandoned;

static void release_all(void)
{
    if (abandoned)
        return;
    accel_program_release(program);
    accel_device_release(device);
}

static accel_status build(const accel_program_desc *desc)
{
    if (!device) {
        assert_ok(accel_device_open("cpu", &device));
        atexit(release_all);
    }
    accel_program_release(program);
    return accel_program_build(device, desc, &program);
}

/* Runs `kernel void NAME(global int *out, int n)`. */
static int result_of(const char *name, int n)
{
    accel_kernel *kernel;
    accel_buffer *out;
    int result;
    assert_ok(accel_kernel_create(program, name, &kernel));
    assert_ok(accel_buffer_create(device, &(accel_buffer_desc){.size = sizeof result}, &out));
    assert_ok(accel_kernel_launch(kernel, NULL, &(accel_range){.items = {1}}, ACCEL_ARGS(out, n)));
    assert_ok(accel_buffer_read(out, NULL, 0, sizeof result, &result));
    accel_buffer_release(out);
    accel_kernel_release(kernel);
    return result;
}

static void run(void (*body)(void))
{
    assert_true(child_passes(child_start(body)));
}

/* A process that has compiled nothing has had no children. */
static bool has_run_compiler(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return usage.ru_minflt > 0;
}

static void build_fifty_kernels(void)
{
    char source[4096], name[16];
    int length = 0;
    for (int i = 0; i < 50; i++)
        length += sprintf(source + length, "kernel void k%d(global int *o, int n) {*o = n + %d;}\n",
                          i, i);
    setenv("ACCEL_CPU_PATH", "reference", 1);
    assert_ok(build(&(accel_program_desc){.source = source}));
    for (int i = 0; i < 50; i++) {
        sprintf(name, "k%d", i);
        assert_int_equal(result_of(name, 100), 100 + i);
    }
}

static void build_fifty_from_the_cache(void)
{
    build_fifty_kernels();
    assert_false(has_run_compiler());
}

static void cut_in_half(const char *path)
{
    struct stat status;
    assert_true(stat(path, &status) == 0 && truncate(path, status.st_size / 2) == 0);
}

static void eight_processes_share_an_empty_cache_and_damage_is_repaired(void **state)
{
    (void)state;
    pid_t children[8];
    for (size_t i = 0; i < ARRAY_LEN(children); i++)
        children[i] = child_start(build_fifty_kernels);
    for (size_t i = 0; i < ARRAY_LEN(children); i++)
        assert_true(child_passes(children[i]));
    assert_int_equal(sandbox_count(ENTRIES), 1);
    sandbox_for_each("accel/*.so", cut_in_half);
    run(build_fifty_from_the_cache);
    sandbox_for_each("accel/*", cut_in_half);
    run(build_fifty_kernels);
    run(build_fifty_from_the_cache);
}

static const char includer[] = "#include \"a.h\"\n"
                               "kernel void k(global int *o, int n) { *o = VALUE; }\n";
static const accel_program_desc with_headers = {
    .source = includer, .include_paths = (const char *const[]){"first", "second", NULL}};
static int expected;

static void build_includer(void)
{
    assert_ok(build(&with_headers));
    assert_int_equal(result_of("k", 0), expected);
}

static void build_includer_from_the_cache(void)
{
    build_includer();
    assert_false(has_run_compiler());
}

static void miss_a_header(void)
{
    assert_fails(build(&with_headers), ACCEL_ERROR_BUILD, "b.h");
}

static void a_changed_or_deleted_header_is_noticed(void **state)
{
    (void)state;
    sandbox_write("second/a.h", "#include \"b.h\"\n");
    sandbox_write("second/b.h", "#define VALUE 1\n");
    expected = 1;
    run(build_includer);
    run(build_includer_from_the_cache);

    struct stat before;
    assert_int_equal(stat("second/b.h", &before), 0);
    sandbox_write("second/b.h", "#define VALUE 2\n");
    const struct timespec times[] = {before.st_atim, before.st_mtim};
    assert_int_equal(utimensat(AT_FDCWD, "second/b.h", times, 0), 0);
    expected = 2;
    run(build_includer);

    assert_int_equal(unlink("second/b.h"), 0);
    run(miss_a_header);
}

static void a_header_that_appears_earlier_in_the_path_is_noticed(void **state)
{
    (void)state;
    sandbox_write("second/a.h", "#define VALUE 1\n");
    expected = 1;
    run(build_includer);
    sandbox_write("first/a.h", "#define VALUE 2\n");
    expected = 2;
    run(build_includer);
}

static void build_with_two_options(void)
{
    const char *source = "kernel void k(global int *o, int n) { *o = VALUE; }";
    assert_ok(build(&(accel_program_desc){.source = source, .options = "-DVALUE=1"}));
    assert_int_equal(result_of("k", 0), 1);
    accel_program *first = accel_program_retain(program);
    assert_ok(build(&(accel_program_desc){.source = source, .options = "-DVALUE=2"}));
    assert_int_equal(result_of("k", 0), 2);
    accel_program_release(first);
}

static void options_are_part_of_the_key(void **state)
{
    (void)state;
    run(build_with_two_options);
    assert_int_equal(sandbox_count(ENTRIES), 2);
}

static void programs_run_without_a_cache(void **state)
{
    (void)state;
    sandbox_write("accel", "a file where the folder should be");
    run(build_with_two_options);
}

static void build_on_a_full_disk(void)
{
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, 100}), 0);
    accel_status status = build(&(accel_program_desc){.source = "kernel void k() {}"});
    bool explained =
        strcasestr(accel_last_error(), "file size") || strcasestr(accel_last_error(), "too large");
    _exit(status == ACCEL_OK || !explained);
}

static void no_room_for_any_file_is_a_clear_error(void **state)
{
    (void)state;
#ifdef __SANITIZE_THREAD__
    skip(); /* the sanitizer writes a file as each process starts, and crashes if it cannot */
#endif
    run(build_on_a_full_disk);
}

static void shift_onto_itself(void)
{
    const char *source = "kernel void k(global int *to, global const int *from) {\n"
                         "    for (int i = 0; i < 4; i++) to[i + 1] = from[i] + 1;\n"
                         "}\n";
    accel_kernel *kernel;
    accel_buffer *buffer, *other;
    int values[5];
    assert_ok(build(&(accel_program_desc){.source = source}));
    assert_ok(accel_kernel_create(program, "k", &kernel));
    assert_ok(accel_buffer_create(device, &(accel_buffer_desc){.size = sizeof values}, &buffer));
    assert_ok(accel_buffer_create(device, &(accel_buffer_desc){.size = sizeof values}, &other));
    const accel_range one = {.items = {1}};
    assert_ok(accel_kernel_launch(kernel, NULL, &one, ACCEL_ARGS(buffer, other)));
    assert_int_equal(sandbox_count(ENTRIES), 1);
    assert_ok(accel_kernel_launch(kernel, NULL, &one, ACCEL_ARGS(buffer, buffer)));
    assert_int_equal(sandbox_count(ENTRIES), 2);
    assert_ok(accel_buffer_read(buffer, NULL, 0, sizeof values, values));
    assert_memory_equal(values, ((int[]){0, 1, 2, 3, 4}), sizeof values);
    accel_buffer_release(buffer);
    accel_buffer_release(other);
    accel_kernel_release(kernel);
}

static void overlapping_buffers_get_a_variant_on_demand(void **state)
{
    (void)state;
    run(shift_onto_itself);
}

static const accel_program_desc busy = {.source = "kernel void k(global int *o, int n) {\n"
                                                  "    uint x = 1;\n"
                                                  "    for (int i = 0; i < n; i++) x = x * x + i;\n"
                                                  "    *o = x;\n"
                                                  "}\n"};

static void assert_busy_is_right(int n)
{
    uint32_t x = 1;
    for (uint32_t i = 0; (int)i < n; i++)
        x = x * x + i;
    assert_int_equal(result_of("k", n), (int)x);
}

static size_t loaded_modules(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    size_t count = 0;
    for (char line[1024]; fgets(line, sizeof line, maps);)
        count += strstr(line, " r-xp ") && strstr(line, getenv("XDG_CACHE_HOME"));
    fclose(maps);
    return count;
}

static void launch_until_specialized(void)
{
    assert_ok(build(&busy));
    accel_kernel *kernel;
    assert_ok(accel_kernel_create(program, "k", &kernel));
    bool is_vector = accel_kernel_get_info(kernel)->path == ACCEL_PATH_VECTOR;
    accel_kernel_release(kernel);
    assert_true(is_vector);
    for (; loaded_modules() < 2; usleep(2000))
        assert_busy_is_right(1000000);
    assert_busy_is_right(1000000);
    assert_busy_is_right(999);
}

static void launch_once_and_wait_for_the_variant(void)
{
    assert_ok(build(&busy));
    assert_busy_is_right(1000000);
    while (loaded_modules() < 2)
        usleep(1000);
    assert_busy_is_right(1000000);
    assert_false(has_run_compiler());
}

static void a_busy_kernel_is_specialized_and_the_next_process_starts_with_that(void **state)
{
    (void)state;
    run(launch_until_specialized);
    assert_int_equal(sandbox_count(ENTRIES), 2);
    run(launch_once_and_wait_for_the_variant);
}

static void do_nothing(void)
{
}

static bool has_child(void)
{
    return waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0;
}

static void fork_and_exit_during_a_compile(void)
{
    assert_ok(build(&busy));
    while (!has_child() && loaded_modules() < 2)
        assert_busy_is_right(1000000);
    abandoned = true; /* so that it is left to exit() to stop the compile */
    child_passes(child_start(do_nothing));
    assert_busy_is_right(1000000);
}

static void a_background_compile_holds_up_neither_fork_nor_exit(void **state)
{
    (void)state;
    run(fork_and_exit_during_a_compile);
}

static void specialize_at_once(void)
{
    setenv("ACCEL_SPECIALIZE", "now", 1);
    assert_ok(build(&busy));
    assert_busy_is_right(5);
    assert_busy_is_right(-5);
    assert_busy_is_right(5);
    assert_int_equal(loaded_modules(), 3);
}

static void specializing_can_be_forced(void **state)
{
    (void)state;
    run(specialize_at_once);
}

static const char *other_llvm;

static void use_other_llvm(void)
{
    void *library = dlopen(other_llvm, RTLD_LAZY | RTLD_GLOBAL);
    assert_non_null(library);
    void (*parse_options)(int, const char *const *, const char *) =
        dlsym(library, "LLVMParseCommandLineOptions");
    void *(*global_context)(void) = dlsym(library, "LLVMGetGlobalContext");
    parse_options(2, (const char *const[]){"host", "-inline-threshold=1"}, "");
    assert_non_null(global_context());
}

static void use_llvm_first(void)
{
    use_other_llvm();
    assert_ok(build(&busy));
    assert_busy_is_right(10);
    _exit(EXIT_SUCCESS);
}

static void use_llvm_in_between(void)
{
    setenv("ACCEL_CACHE_MB", "0", 1);
    assert_ok(build(&busy));
    assert_null(dlopen("libLLVM.so.19.1", RTLD_LAZY | RTLD_NOLOAD));
    use_llvm_first();
}

static void find_other_llvm(void)
{
    _exit(dlopen(other_llvm, RTLD_LAZY) ? EXIT_SUCCESS : EXIT_FAILURE);
}

static void another_llvm_in_the_process_does_no_harm(void **state)
{
    (void)state;
    static const char *const names[] = {"libLLVM-15.so.1", "libLLVM-14.so.1", "libLLVM-16.so.1"};
    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        other_llvm = names[i];
        if (child_passes(child_start(find_other_llvm))) {
            run(use_llvm_first);
            run(use_llvm_in_between);
            return;
        }
    }
    skip();
}

int main(void)
{
    unsetenv("ACCEL_CPU_PATH");
    const struct CMUnitTest tests[] = {
        SANDBOXED(eight_processes_share_an_empty_cache_and_damage_is_repaired),
        SANDBOXED(a_changed_or_deleted_header_is_noticed),
        SANDBOXED(a_header_that_appears_earlier_in_the_path_is_noticed),
        SANDBOXED(options_are_part_of_the_key),
        SANDBOXED(programs_run_without_a_cache),
        SANDBOXED(no_room_for_any_file_is_a_clear_error),
        SANDBOXED(overlapping_buffers_get_a_variant_on_demand),
        SANDBOXED(a_busy_kernel_is_specialized_and_the_next_process_starts_with_that),
        SANDBOXED(a_background_compile_holds_up_neither_fork_nor_exit),
        SANDBOXED(specializing_can_be_forced),
        SANDBOXED(another_llvm_in_the_process_does_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

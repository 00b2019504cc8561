/* Barriers on both CPU paths, with and without optimization. */
#include "checks.h"

#include <pthread.h>

enum { GROUPS = 3, MAX_ITEMS = GROUPS * 64 };

static const uint64_t group_sizes[] = {1, 3, 64};
static struct built programs[4];

static int build_programs(void **state)
{
    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(programs); i++)
        programs[i] = build_file("barriers.cl", i & 1, i & 2 ? "-cl-opt-disable" : NULL);
    return 0;
}

static int free_programs(void **state)
{
    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(programs); i++)
        built_free(&programs[i]);
    return 0;
}

/* Calls `check` for each program and each group size. */
static void each_case(void (*check)(const struct built *built, int size))
{
    for (size_t i = 0; i < ARRAY_LEN(programs); i++)
        for (size_t j = 0; j < ARRAY_LEN(group_sizes); j++)
            check(&programs[i], (int)group_sizes[j]);
}

static void launch_groups(const struct built *built, const char *name, int size, int *out,
                          int tests)
{
    uint64_t ring_bytes = 2 * sizeof(int) * size;
    launch(built, name,
           (struct run){.items = {(uint64_t)GROUPS * size},
                        .group = {size},
                        .arguments = ARGUMENTS(BUFFER(out), &ring_bytes, &(int){tests & 1},
                                               &(int){tests & 2})});
}

static void check_nested(const struct built *built, int size)
{
    for (int tests = 0; tests < 4; tests++) {
        int counts[MAX_ITEMS][6] = {{0}};
        launch_groups(built, "nested", size, counts[0], tests);
        int passes = tests & 1 ? 6 : 0;
        for (int i = 0; i < GROUPS * size; i++)
            assert_memory_equal(counts[i], ((int[]){3, 6, passes, 6, 3, (i + passes) % size}),
                                sizeof counts[i]);
    }
}

static void statements_around_guarded_barriers_run_as_often_as_written(void **state)
{
    (void)state;
    each_case(check_nested);
}

static void check_uneven(const struct built *built, int size)
{
    int out[MAX_ITEMS];
    launch_groups(built, "uneven", size, out, 0);
    for (int i = 0; i < GROUPS * size; i++)
        assert_int_equal(out[i], 60 + 4 * (size - 1 - i % size) + 1000 * (4 + i % size % 5));
}

static void a_loop_may_outlast_its_barriers_by_uneven_counts(void **state)
{
    (void)state;
    each_case(check_uneven);
}

static void check_returns_early(const struct built *built, int size)
{
    int out[MAX_ITEMS];
    memset(out, -1, sizeof out);
    launch_groups(built, "returns_early", size, out, 0);
    for (int i = 0; i < GROUPS * size; i++)
        assert_int_equal(out[i], i % size % 3 ? size - 1 - i % size : -1);
}

static void work_items_that_returned_count_as_arrived(void **state)
{
    (void)state;
    each_case(check_returns_early);
}

enum { STEP = 512 };
static uint32_t kept[CPU_MAX_GROUP_ITEMS];

static void *run_with_large_arrays(void *built)
{
    return (void *)built_run(built, built_kernel(built, "keeps_64_kib"),
                             &(struct run){.items = {CPU_MAX_GROUP_ITEMS},
                                           .group = {CPU_MAX_GROUP_ITEMS},
                                           .arguments = ARGUMENTS(BUFFER(kept), &(int){STEP})});
}

static void large_private_arrays_are_not_on_the_callers_stack(void **state)
{
    (void)state;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 * 1024);
    FOR_EACH_PATH (reference) {
        pthread_t thread;
        void *fault;
        memset(kept, 0, sizeof kept);
        assert_int_equal(kernel_named(&programs[reference], "keeps_64_kib")->private_bytes, 65536);
        assert_int_equal(
            pthread_create(&thread, &attributes, run_with_large_arrays, &programs[reference]), 0);
        pthread_join(thread, &fault);
        assert_null(fault);
        for (uint32_t i = 0; i < CPU_MAX_GROUP_ITEMS; i++)
            assert_int_equal(kept[i], i * (i % (16384 / STEP) * STEP + 16384 - STEP));
    }
    pthread_attr_destroy(&attributes);
}

static void too_much_private_memory_is_refused_with_its_size(void **state)
{
    (void)state;
    assert_refused(
        (struct compile_request){
            .source = text_bytes("kernel void k(global int *x) {\n"
                                 "    int a[1 << 20]; a[x[0]] = 1; x[1] = a[x[2]]; }")},
        COMPILE_UNSUPPORTED, "needs 4194304 bytes of private memory, and the limit is 524288");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(statements_around_guarded_barriers_run_as_often_as_written),
        cmocka_unit_test(a_loop_may_outlast_its_barriers_by_uneven_counts),
        cmocka_unit_test(work_items_that_returned_count_as_arrived),
        cmocka_unit_test(large_private_arrays_are_not_on_the_callers_stack),
        cmocka_unit_test(too_much_private_memory_is_refused_with_its_size),
    };
    return cmocka_run_group_tests(tests, build_programs, free_programs);
}

/* Kernels that need the reference path's fibers, or the cpu stages before it. They are built as a
 * user's would be, so the vector path must either get them right or leave them. */
#include "checks.h"

static struct built programs[2];

static struct run one_group(uint64_t size, const void *const *arguments)
{
    return (struct run){.items = {size}, .group = {size}, .arguments = arguments};
}

static void a_lock_can_be_spun_on_within_a_warp(void **state)
{
    (void)state;
    FOR_EACH_PATH (reference) {
        int lock = 0;
        int total = 0;
        launch(&programs[reference], "locks",
               one_group(100, ARGUMENTS(BUFFER(&lock), BUFFER(&total))));
        assert_int_equal(total, 99 * 100 / 2);
    }
}

static void a_work_item_can_wait_for_a_later_one(void **state)
{
    (void)state;
    FOR_EACH_PATH (reference) {
        int turn = 0;
        int order[70];
        launch(&programs[reference], "takes_turns",
               one_group(70, ARGUMENTS(BUFFER(&turn), BUFFER(order))));
        for (int i = 0; i < 70; i++)
            assert_int_equal(order[i], 69 - i);
    }
}

static void volatile_accesses_keep_a_warp_in_lockstep(void **state)
{
    (void)state;
    FOR_EACH_PATH (reference) {
        for (int length = 5; length < 20000; length *= 15) {
            int sums[2];
            launch(&programs[reference], "lockstep",
                   one_group(64, ARGUMENTS(BUFFER(sums), &length)));
            assert_int_equal(sums[0], length * (length - 1) / 2);
            assert_int_equal(sums[1], length * (length + 1) / 2);
        }
    }
}

static int *variable(const struct built *built, const char *name)
{
    for (size_t i = 0; i < built->reply.variable_count; i++)
        if (strcmp(built->reply.variables[i].name, name) == 0)
            return (int *)((char *)built->variables + built->reply.variables[i].offset);
    fail_msg("no variable '%s'", name);
    return NULL;
}

static void a_recursive_function_may_have_barriers(void **state)
{
    (void)state;
    int out[40];
    launch(programs, "recurses", one_group(40, ARGUMENTS(BUFFER(out), &(int){9})));
    for (int i = 0; i < 40; i++)
        assert_int_equal(out[i], (i + 9) % 40);
    assert_int_equal(*variable(programs, "calls"), 40 * 9);
    assert_int_equal(kernel_named(programs, "recurses")->path, PATH_REFERENCE);
    assert_contains(kernel_named(programs, "recurses")->path_reason, "recursive");
}

static const char *descend(int *out, int depth, int stop)
{
    struct run run = one_group(3, ARGUMENTS(BUFFER(out), &depth, &stop));
    return built_run(programs, kernel_named(programs, "descends"), &run);
}

static void a_fault_deep_in_calls_ends_only_its_work_item(void **state)
{
    (void)state;
    int out[3] = {0};
    const char *fault = descend(out, 100, 7);
    assert_contains(fault, "reference.cu:");
    assert_contains(fault, "assertion failed: depth != stop");
    assert_memory_equal(out, ((int[]){5050, 0, 5050}), sizeof out);

    assert_contains(descend(out, 1 << 30, -1), "recursion is too deep");
    assert_null(descend(out, 1000, -1));
    assert_int_equal(out[1], 500500);
}

static void virtual_functions_work_across_kernels(void **state)
{
    (void)state;
    void *objects[6];
    int out[6];
    launch(programs, "makes", one_group(6, ARGUMENTS(BUFFER(objects))));
    launch(programs, "measures", one_group(6, ARGUMENTS(BUFFER(objects), BUFFER(out))));
    assert_memory_equal(out, ((int[]){0, 1, 2, 9, 4, 25}), sizeof out);
}

static int count_with(const struct built *code, void *variables)
{
    struct built borrowed = *code;
    borrowed.variables = variables;
    int out;
    launch(&borrowed, "counts", one_group(1, ARGUMENTS(BUFFER(&out))));
    return out;
}

static void variables_belong_to_the_program_and_not_to_its_code(void **state)
{
    (void)state;
    struct built variant = build((struct compile_request){
        .ir = programs[0].reply.ir, .facts.kernel = kernel_named(programs, "counts")->symbol});
    assert_int_equal(count_with(programs, programs[0].variables), 558);
    assert_int_equal(count_with(&variant, programs[0].variables), 561);
    assert_int_equal(count_with(programs, variant.variables), 558);
    assert_int_equal(variable(programs, "counters")[1], 52);
    built_free(&variant);
}

static void local_arrays_can_be_chosen_from_a_table(void **state)
{
    (void)state;
    FOR_EACH_PATH (reference) {
        int out[33];
        launch(&programs[reference], "swaps_arrays",
               one_group(32, ARGUMENTS(BUFFER(out), &(int){1})));
        assert_int_equal(out[0] + out[31], 4);
        assert_int_equal(out[32] * sizeof(int),
                         kernel_named(&programs[reference], "swaps_arrays")->local_bytes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lock_can_be_spun_on_within_a_warp),
        cmocka_unit_test(a_work_item_can_wait_for_a_later_one),
        cmocka_unit_test(volatile_accesses_keep_a_warp_in_lockstep),
        cmocka_unit_test(a_recursive_function_may_have_barriers),
        cmocka_unit_test(a_fault_deep_in_calls_ends_only_its_work_item),
        cmocka_unit_test(virtual_functions_work_across_kernels),
        cmocka_unit_test(variables_belong_to_the_program_and_not_to_its_code),
        cmocka_unit_test(local_arrays_can_be_chosen_from_a_table),
    };
    return run_with_programs("reference.cu", programs, tests, ARRAY_LEN(tests));
}

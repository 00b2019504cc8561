/* accel_tune(), from C. */
#include "harness.h"

#include <string.h>

enum { COUNT = 256 };

/* It adds in place, so a launch on stale inputs gives another output. MODE 2 is slightly off. */
static const accel_program_desc program = {
    .source = "kernel void add(global float *x, float a) {\n"
              "#if MODE == 3\n#error no such mode\n#endif\n"
              "    x[get_global_id(0)] += MODE == 2 ? a + 1e-3f : a;\n"
              "}\n"};

static accel_tuning *tune(const struct fixture *f, accel_tune_desc desc)
{
    float host[COUNT];
    for (int i = 0; i < COUNT; i++)
        host[i] = (float)i;
    accel_buffer *x = make_buffer(f, sizeof host, host);
    const accel_arg args[] = {ACCEL_ARG(x), ACCEL_ARG(2.0)};
    desc.arg_count = ARRAY_LEN(args);
    desc.args = args;
    desc.repeat = 2;
    accel_tuning *tuning;
    assert_ok(accel_tune(f->device, &program, &(accel_range){.items = {COUNT}}, &desc, &tuning));
    assert_buffer_equal(f, x, host);
    accel_buffer_release(x);
    return tuning;
}

static void count_trial(const accel_tune_trial *trial, void *count)
{
    assert_int_equal(trial->index, (*(size_t *)count)++);
    assert_int_equal(trial->total, 8);
}

static void combinations_are_ranked_and_bad_ones_dropped(void **state)
{
    size_t seen = 0;
    accel_tuning *tuning =
        tune(*state, (accel_tune_desc){.group_count = 2,
                                       .groups = (const size_t[][3]){{100}, {32}},
                                       .defines = (const char *[]){"MODE=0,2,3,1", NULL},
                                       .after = count_trial,
                                       .data = &seen});
    assert_int_equal(seen, 8);
    const accel_tune_trial *ranked[8];
    for (size_t i = 0; i < ARRAY_LEN(ranked); i++)
        ranked[i] = accel_tuning_trial(tuning, i);
    assert_null(accel_tuning_trial(tuning, 8));
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(ranked[i]->outcome, ACCEL_TUNE_PASSED);
        assert_int_equal(ranked[i]->group[0], 32);
        assert_int_equal(ranked[i]->is_reference, strcmp(ranked[i]->definitions[0], "MODE=0") == 0);
    }
    assert_true(ranked[0]->seconds <= ranked[1]->seconds);
    assert_int_equal(ranked[2]->outcome, ACCEL_TUNE_DIFFERS);
    assert_string_equal(ranked[2]->definitions[0], "MODE=2");
    assert_non_null(strstr(ranked[2]->reason, "256 of 256 in 'x' differ"));
    assert_int_equal(ranked[3]->outcome, ACCEL_TUNE_FAILED);
    assert_non_null(strstr(ranked[3]->reason, "multiple"));
    assert_non_null(strstr(ranked[5]->reason, "no such mode"));
    accel_tuning_release(tuning);
}

static bool halve_or_skip(accel_tune_trial *trial, accel_tune_launch *launch, void *data)
{
    (void)data;
    if (trial->index == 2)
        launch->range->items[0] /= 2;
    return trial->index != 3;
}

static void a_tolerance_and_a_callback_change_what_passes(void **state)
{
    static const accel_tune_outcome expected[] = {ACCEL_TUNE_PASSED, ACCEL_TUNE_PASSED,
                                                  ACCEL_TUNE_DIFFERS, ACCEL_TUNE_FAILED};
    accel_tuning *tuning =
        tune(*state, (accel_tune_desc){.defines = (const char *[]){"MODE=0,2,0,0", NULL},
                                       .tolerance = 1e-4,
                                       .before = halve_or_skip});
    const accel_tune_trial *trial;
    for (size_t i = 0; (trial = accel_tuning_trial(tuning, i)); i++)
        assert_int_equal(trial->outcome, expected[trial->index]);
    assert_string_equal(accel_tuning_trial(tuning, 3)->reason, "left out");
    accel_tuning_release(tuning);
}

static void a_bad_or_huge_search_is_refused(void **state)
{
    const struct fixture *f = *state;
    const accel_range range = {.items = {1}};
    const char *ten = "A=0,1,2,3,4,5,6,7,8,9";
    accel_tuning *tuning;
    accel_tune_desc desc = {.defines = (const char *[]){"MODE", NULL}};
    assert_fails(accel_tune(f->device, &program, &range, &desc, &tuning),
                 ACCEL_ERROR_INVALID_ARGUMENT, "'MODE'");
    desc.defines = (const char *[]){ten, ten, ten, ten, NULL};
    assert_fails(accel_tune(f->device, &program, &range, &desc, &tuning), ACCEL_ERROR_OUT_OF_RANGE,
                 "4096");
    assert_null(tuning);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(combinations_are_ranked_and_bad_ones_dropped),
        cmocka_unit_test(a_tolerance_and_a_callback_change_what_passes),
        cmocka_unit_test(a_bad_or_huge_search_is_refused),
    };
    return run_on_backends("cpu cuda opencl", tests, ARRAY_LEN(tests));
}

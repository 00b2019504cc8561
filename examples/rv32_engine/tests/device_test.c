/* What libaccel's own suites leave out: rv32's errors, its clock and its firmware. */
#include <accel.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <tgmath.h>

#include <cmocka.h>

static accel_device *device;
static accel_program *program;

static void check(accel_status status)
{
    if (status != ACCEL_OK)
        fail_msg("%s", accel_last_error());
}

static accel_buffer *make_buffer(size_t size, const void *data)
{
    accel_buffer *buffer;
    check(accel_buffer_create(device, &(accel_buffer_desc){.size = size, .data = data}, &buffer));
    return buffer;
}

static void take_buffer(accel_buffer *buffer, void *data)
{
    check(accel_buffer_read(buffer, NULL, 0, accel_buffer_size(buffer), data));
    accel_buffer_release(buffer);
}

static accel_status run(const char *name, size_t items, size_t count, const accel_arg *arguments)
{
    accel_kernel *kernel;
    check(accel_kernel_create(program, name, &kernel));
    check(accel_kernel_launch(kernel, NULL, &(accel_range){.items = {items}}, count, arguments));
    accel_kernel_release(kernel);
    return accel_device_wait(device);
}

static void each_fault_is_an_error_and_the_device_goes_on(void **state)
{
    (void)state;
    static const struct {
        const char *kernel;
        size_t items;
        int argument;
        const char *words;
    } cases[] = {
        {"store_at", 1, 1 << 28, "outside memory"},
        {"store_misaligned", 1, 2, "misaligned access"},
        {"spin", 32, -1, "limit of 500000 cycles"},
        {"spin", 256, 80, "kernels.cl:9: the kernel trapped"},
        {"recurse", 1, 1 << 20, "stack overflowed"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        int word;
        accel_buffer *x = make_buffer(sizeof word, NULL);
        assert_int_equal(run(cases[i].kernel, cases[i].items, ACCEL_ARGS(x, cases[i].argument)),
                         ACCEL_ERROR_KERNEL);
        const char *message = accel_last_error();
        if (!strstr(message, cases[i].kernel) || !strstr(message, cases[i].words))
            fail_msg("'%s' is not in: %s", cases[i].words, message);
        check(run("recurse", 1, ACCEL_ARGS(x, 100)));
        take_buffer(x, &word);
        assert_int_equal(word, 5050);
    }
}

static void a_failure_is_seen_by_events_and_reported_once(void **state)
{
    (void)state;
    accel_kernel *kernel;
    accel_event *event;
    check(accel_kernel_create(program, "store_at", &kernel));
    check(accel_kernel_launch(kernel, NULL, &(accel_range){.items = {1}}, ACCEL_ARGS(NULL, 3)));
    check(accel_event_record(accel_device_stream(device), &event));
    assert_int_equal(accel_event_wait(event), ACCEL_ERROR_KERNEL);
    assert_int_equal(accel_device_wait(device), ACCEL_ERROR_KERNEL);
    assert_non_null(strstr(accel_last_error(), "0x0000000c"));
    check(accel_device_wait(device));
    accel_event_release(event);
    accel_kernel_release(kernel);
}

static void atomics_lose_nothing_among_all_the_cores(void **state)
{
    (void)state;
    int words[11] = {[6] = -1};
    int64_t wide[2];
    accel_buffer *x = make_buffer(sizeof words, words), *y = make_buffer(sizeof wide, NULL);
    check(run("contend", 256, ACCEL_ARGS(x, y)));
    take_buffer(x, words);
    take_buffer(y, wide);
    const int wanted[] = {255 * 128, -512, 255, -255, INT32_MAX, 256, -(1 << 30), 255, 1, 768, 256};
    assert_memory_equal(words, wanted, sizeof wanted);
    assert_memory_equal(wide, ((int64_t[]){256 * 0xffffffffL, 255L << 33}), sizeof wide);
}

static void pointers_in_memory_keep_their_64_bit_layout(void **state)
{
    (void)state;
    int words[3];
    accel_buffer *x = make_buffer(sizeof words, NULL);
    check(run("follow", 1, ACCEL_ARGS(x, 1)));
    take_buffer(x, words);
    assert_memory_equal(words, ((int[]){44, 40, 21}), sizeof words);
}

static double cycles_of(size_t items)
{
    accel_event *start, *end;
    double seconds;
    accel_buffer *x = make_buffer(items * 12 * sizeof(float), NULL);
    check(accel_event_record(accel_device_stream(device), &start));
    check(run("exact_float", items, ACCEL_ARGS(x)));
    check(accel_event_record(accel_device_stream(device), &end));
    check(accel_event_elapsed(start, end, &seconds));
    accel_event_release(start);
    accel_event_release(end);
    accel_buffer_release(x);
    return round(seconds * accel_device_get_info(device)->clock_mhz * 1e6);
}

static void times_are_cycles_and_cores_share_the_groups(void **state)
{
    (void)state;
    cycles_of(1); /* loads the program */
    double half = cycles_of(8), one = cycles_of(16), four = cycles_of(64);
    assert_true(cycles_of(64) == four);
    assert_true(one > 1.8 * half && one < 2 * half);
    assert_true(four < 1.1 * one);
}

/* Each row has three operands, and then the results. `digits` is the type's precision. */
// NOLINTBEGIN(bugprone-macro-parentheses): `real` is a type
#define CHECK_EXACT(real, digits, smallest)                                                        \
    static void exact_math_matches_libm_for_##real(void **state)                                   \
    {                                                                                              \
        (void)state;                                                                               \
        const real unit = ldexp((real)1, 1 - (digits));                                            \
        const real edges[] = {-0.0,           0.5,      -0.5,      2.5, -1.5,                      \
                              smallest,       INFINITY, -INFINITY, NAN, 0.5 - unit / 4,            \
                              1 / unit - 0.5, 4};                                                  \
        unsigned short seed[3] = {digits};                                                         \
        real rows[96][12];                                                                         \
        for (int i = 0; i < 96; i++) {                                                             \
            real *x = rows[i];                                                                     \
            x[0] = i < 12 ? edges[i] : ldexp(erand48(seed) - 0.3, i % 40 - 10) / 3;                \
            x[1] = erand48(seed) / 3;                                                              \
            x[2] = i % 2 ? -x[0] * x[1] : erand48(seed);                                           \
        }                                                                                          \
        /* The product is a tie, which an addend far too small for any wider type decides. */      \
        for (int i = 12; i < 20; i++)                                                              \
            memcpy(rows[i],                                                                        \
                   (real[]){i & 1 ? 1.5 : -1.5, 1 + (1 + (i & 2)) * unit,                          \
                            i & 4 ? (smallest) : -(smallest)},                                     \
                   3 * sizeof(real));                                                              \
        accel_buffer *buffer = make_buffer(sizeof rows, rows);                                     \
        check(run("exact_" #real, 96, ACCEL_ARGS(buffer)));                                        \
        take_buffer(buffer, rows);                                                                 \
        for (int i = 0; i < 96; i++) {                                                             \
            real *x = rows[i], a = x[0], b = x[1];                                                 \
            const real wanted[] = {fma(a, b, x[2]), sqrt(a),        rint(a),                       \
                                   floor(a),        ceil(a),        trunc(a),                      \
                                   round(a),        fmin(a, b) + 0, fmax(a, b) + 0};               \
            for (int k = 0; k < 9; k++)                                                            \
                assert_same(x[3 + k], wanted[k], i, k);                                            \
        }                                                                                          \
    }
// NOLINTEND(bugprone-macro-parentheses)

static void assert_same(double got, double wanted, int row, int column)
{
    if (isnan(wanted) ? !isnan(got) : got != wanted || !signbit(got) != !signbit(wanted))
        fail_msg("result %d of row %d is %a, not %a", column, row, got, wanted);
}

CHECK_EXACT(float, 24, 0x1p-148)
CHECK_EXACT(double, 53, 0x1p-1073)

static int open_device(void **state)
{
    (void)state;
    const accel_program_desc desc = {.path = KERNELS,
                                     .options = "-cl-fp32-correctly-rounded-divide-sqrt"};
    setenv("ACCEL_RV32_CYCLE_LIMIT", "500000", true);
    check(accel_device_open("rv32", &device));
    check(accel_program_build(device, &desc, &program));
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_fault_is_an_error_and_the_device_goes_on),
        cmocka_unit_test(a_failure_is_seen_by_events_and_reported_once),
        cmocka_unit_test(atomics_lose_nothing_among_all_the_cores),
        cmocka_unit_test(pointers_in_memory_keep_their_64_bit_layout),
        cmocka_unit_test(times_are_cycles_and_cores_share_the_groups),
        cmocka_unit_test(exact_math_matches_libm_for_float),
        cmocka_unit_test(exact_math_matches_libm_for_double),
    };
    return cmocka_run_group_tests(tests, open_device, NULL);
}

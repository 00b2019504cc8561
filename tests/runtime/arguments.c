#include "support.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

static const char source[] =
    "typedef struct { char c; long l; } pair;\n"
    "kernel void scale(global float *x, float a, int n) { x[0] = a * n; }\n"
    "kernel void integers(global long *out, char a, uchar b, short c, ushort d, int e, uint f,\n"
    "                     long g, ulong h) {\n"
    "    out[0] = a; out[1] = b; out[2] = c; out[3] = d;\n"
    "    out[4] = e; out[5] = f; out[6] = g; out[7] = h;\n"
    "}\n"
    "kernel void others(global long *out, char first, pair p, int4 v, global int *maybe,\n"
    "                   local char *a, local long *b) {\n"
    "    local int fixed[3];\n"
    "    fixed[first] = 100; a[first] = 20; b[0] = 3;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    out[0] = p.c; out[1] = p.l; out[2] = v.w; out[3] = maybe == 0;\n"
    "    out[4] = fixed[2] + a[2] + b[0];\n"
    "}\n"
    "kernel void twice(global int *a, global int *b) { a[0] = 1; b[0] = 2; a[1] = a[0]; }\n";

#define launch_one(kernel, ...)                                                                    \
    accel_kernel_launch(kernel, f->stream, ITEMS(1), ACCEL_ARGS(__VA_ARGS__))

static const accel_status invalid = ACCEL_ERROR_INVALID_ARGUMENT, range = ACCEL_ERROR_OUT_OF_RANGE;

static void numbers_convert_when_they_fit(void **state)
{
    const struct fixture *f = *state;
    accel_kernel *scale = build_kernel(f, source, "scale");
    accel_buffer *x = make_buffer(f, 4, NULL);
    assert_ok(launch_one(scale, x, 0.1, (size_t)2));
    assert_buffer_equal(f, x, &(float){0.2f});
    assert_ok(launch_one(scale, x, 3, -4.0));
    assert_buffer_equal(f, x, &(float){-12});
    assert_ok(launch_one(scale, x, -INFINITY, accel_arg_bytes(&(int){-1}, 4)));
    assert_buffer_equal(f, x, &(float){INFINITY});
    assert_ok(launch_one(scale, x, (double)FLT_MAX, true));
    assert_buffer_equal(f, x, &(float){FLT_MAX});
    accel_buffer_release(x);
    accel_kernel_release(scale);
}

static void a_mismatch_names_the_parameter_and_both_types(void **state)
{
    const struct fixture *f = *state;
    accel_kernel *scale = build_kernel(f, source, "scale");
    accel_buffer *x, *doubles;
    accel_buffer_desc desc = {.size = 8, .type = ACCEL_TYPE_F32};
    assert_ok(accel_buffer_create(f->device, &desc, &x));
    desc.type = ACCEL_TYPE_F64;
    assert_ok(accel_buffer_create(f->device, &desc, &doubles));
    assert_fails(launch_one(scale, x, 1, 2.5), invalid, "scale", "'n' (int)", "double 2.5");
    assert_fails(launch_one(scale, x, 1, 1LL << 40), range, "'n' (int)", "integer 1099511627776");
    assert_fails(launch_one(scale, x, 1, NAN), range, "'n'", "nan");
    assert_fails(launch_one(scale, x, 1e39, 1), range, "'a' (float)", "double");
    assert_fails(launch_one(scale, 0, 1, 1), invalid, "'x' (float*)", "integer 0", "a buffer");
    assert_fails(launch_one(scale, doubles, 1, 1), invalid, "'x' (float*)", "buffer of double");
    assert_fails(launch_one(scale, (void *)&desc, 1, 1), invalid, "'x'", "host pointer");
    assert_fails(launch_one(scale, x, x, 1), invalid, "'a'", "buffer", "a number");
    assert_fails(launch_one(scale, x, accel_arg_local(4), 1), invalid, "'a'", "local");
    assert_fails(launch_one(scale, x, 1), invalid, "3 arguments", "given 2", "'n' (int)");
    assert_fails(launch_one(scale, x, 1, 1, 1), invalid, "3 arguments", "given 4");
    assert_fails(accel_kernel_launch(scale, NULL, ITEMS(0), ACCEL_ARGS(x, 1, 0.5)), invalid, "'n'");
    assert_words_equal(f, x, 0);
    assert_ok(launch_one(scale, x, 2, 2));
    assert_buffer_equal(f, x, (float[]){4, 0});
    accel_buffer_release(x);
    accel_buffer_release(doubles);
    accel_kernel_release(scale);
}

static void each_integer_type_takes_its_whole_range_and_no_more(void **state)
{
    const struct fixture *f = *state;
    static const int64_t least[] = {INT8_MIN, 0, INT16_MIN, 0, INT32_MIN, 0, INT64_MIN, 0};
    static const uint64_t most[] = {INT8_MAX,  UINT8_MAX,  INT16_MAX, UINT16_MAX,
                                    INT32_MAX, UINT32_MAX, INT64_MAX, UINT64_MAX};
    accel_kernel *kernel = build_kernel(f, source, "integers");
    accel_buffer *out = make_buffer(f, sizeof least, NULL);
    accel_arg args[9] = {accel_arg_buffer(out)};
    for (int high = 0; high < 2; high++) {
        for (size_t i = 0; i < 8; i++)
            args[i + 1] = high ? accel_arg_uint(most[i]) : accel_arg_int(least[i]);
        assert_ok(accel_kernel_launch(kernel, f->stream, ITEMS(1), 9, args));
        assert_buffer_equal(f, out, high ? (const void *)most : least);
    }
    for (size_t i = 0; i < 8; i++) {
        const accel_arg beyond[] = {
            most[i] < UINT64_MAX ? accel_arg_uint(most[i] + 1) : accel_arg_real(0x1p64),
            least[i] > INT64_MIN ? accel_arg_int(least[i] - 1) : accel_arg_real(-0x1.1p63)};
        for (size_t side = 0; side < 2; side++) {
            args[i + 1] = beyond[side];
            assert_fails(accel_kernel_launch(kernel, NULL, ITEMS(1), 9, args), range,
                         (char[]){'\'', 'a' + i, '\'', 0});
        }
        args[i + 1] = accel_arg_int(0);
    }
    accel_buffer_release(out);
    accel_kernel_release(kernel);
}

static void structs_vectors_null_and_local_memory_arrive(void **state)
{
    const struct fixture *f = *state;
    const struct {
        char c;
        int64_t l;
    } pair = {7, 1LL << 50};
    accel_kernel *kernel = build_kernel(f, source, "others");
    accel_buffer *out = make_buffer(f, 40, NULL);
    accel_arg p = accel_arg_bytes(&pair, sizeof pair), v = accel_arg_bytes((int[]){1, 2, 3, 4}, 16);
    accel_arg a = accel_arg_local(3), b = accel_arg_local(8);
    assert_ok(launch_one(kernel, out, 2, p, v, NULL, a, b));
    assert_buffer_equal(f, out, (int64_t[]){7, 1LL << 50, 4, 1, 123});

    assert_fails(launch_one(kernel, out, 2, accel_arg_bytes(&pair, 9), v, NULL, a, b), invalid,
                 "'p'", "16 bytes, not 9");
    assert_fails(launch_one(kernel, out, 2, p, 1, NULL, a, b), invalid, "'v'", "accel_arg_bytes");
    assert_fails(launch_one(kernel, out, 2, p, v, NULL, out, b), invalid, "'a'", "accel_arg_local");
    assert_fails(launch_one(kernel, out, 2, p, v, NULL, a, accel_arg_local(SIZE_MAX)), range,
                 "'b'");
    assert_fails(
        launch_one(kernel, out, 2, p, v, NULL, a, accel_arg_local(f->info->max_local_bytes)), range,
        "local memory", "limit");
    accel_buffer_release(out);
    accel_kernel_release(kernel);
}

static void arguments_may_overlap(void **state)
{
    const struct fixture *f = *state;
    accel_kernel *kernel = build_kernel(f, source, "twice");
    accel_buffer *a = make_buffer(f, 8, NULL), *b = make_buffer(f, 8, NULL), *view;
    assert_ok(launch_one(kernel, a, b));
    assert_buffer_equal(f, a, (int[]){1, 1});
    assert_ok(launch_one(kernel, a, a));
    assert_buffer_equal(f, a, (int[]){2, 2});
    assert_ok(accel_buffer_view(b, 0, 4, &view));
    assert_ok(launch_one(kernel, b, view));
    assert_buffer_equal(f, b, (int[]){2, 2});
    accel_buffer_release(a);
    accel_buffer_release(b);
    accel_buffer_release(view);
    accel_kernel_release(kernel);
}

static void too_many_parameters_are_refused(void **state)
{
    const struct fixture *f = *state;
    char text[4096];
    int length = sprintf(text, "typedef struct { char bytes[4001]; } large;\n"
                               "kernel void wide(large a) {}\nkernel void many(char p");
    for (int i = 0; i < ACCEL_MAX_PARAMETERS; i++)
        length += sprintf(text + length, ", char p%d", i);
    sprintf(text + length, ") {}");
    accel_program *program;
    accel_kernel *kernel;
    assert_ok(accel_program_build(f->device, &(accel_program_desc){.source = text}, &program));
    assert_fails(accel_kernel_create(program, "many", &kernel), range, "129", "limit");
    assert_fails(accel_kernel_create(program, "wide", &kernel), range, "wide", "limit");
    accel_program_release(program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_convert_when_they_fit),
        cmocka_unit_test(a_mismatch_names_the_parameter_and_both_types),
        cmocka_unit_test(each_integer_type_takes_its_whole_range_and_no_more),
        cmocka_unit_test(structs_vectors_null_and_local_memory_arrive),
        cmocka_unit_test(arguments_may_overlap),
        cmocka_unit_test(too_many_parameters_are_refused),
    };
    return run_on_every_device(tests, ARRAY_LEN(tests));
}

/* What piglit leaves out of OpenCL C. Most of it is in kernels/, whose kernels check themselves. */
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void run_self_check(const struct fixture *fixture, accel_program *program, const char *name)
{
    enum { MEMORY_BYTES = 64 << 10 };
    if (fixture->info->lanes == 1 && strstr(name, "in_any_lane")) {
        print_message("[  SKIPPED ] %s: %s has one lane\n", name, fixture->info->name);
        return;
    }
    accel_kernel *kernel;
    assert_ok(accel_kernel_create(program, name, &kernel));
    accel_buffer *result = make_buffer(fixture, sizeof(int), NULL);
    accel_buffer *zeros = make_buffer(fixture, MEMORY_BYTES, NULL);
    accel_buffer *memory = make_buffer(fixture, MEMORY_BYTES, NULL);
    accel_range range = {.dims = 2, .items = {64, 2}, .group = {16, 2}};
    assert_ok(accel_kernel_launch(kernel, NULL, &range, ACCEL_ARGS(result, zeros, memory)));
    int failed_line;
    assert_ok(accel_buffer_read(result, NULL, 0, sizeof failed_line, &failed_line));
    accel_buffer_release(result);
    accel_buffer_release(zeros);
    accel_buffer_release(memory);
    accel_kernel_release(kernel);
    if (failed_line)
        fail_msg("%s fails at line %d", name, failed_line);
}

static void run_self_checks(const struct fixture *fixture, const char *path)
{
    accel_program *program;
    assert_ok(accel_program_build(fixture->device, &(accel_program_desc){.path = path}, &program));
    assert_non_null(accel_program_kernel_name(program, 0));
    for (size_t i = 0; accel_program_kernel_name(program, i); i++)
        run_self_check(fixture, program, accel_program_kernel_name(program, i));
    accel_program_release(program);
}

static void the_language_works(void **state)
{
    run_self_checks(*state, KERNEL_FOLDER "/language.cl");
}

static void the_builtins_work(void **state)
{
    run_self_checks(*state, KERNEL_FOLDER "/builtins.cl");
}

static void structs_and_unions_are_passed_by_value(void **state)
{
    const struct fixture *fixture = *state;
    const char *source =
        "typedef struct { char tag; int3 at; union { float f; uint u; }; } record;\n"
        "kernel void sum(char before, record r, global uint *out) {\n"
        "    r.at.z += get_global_id(0);\n"
        "    out[get_global_id(0)] = before + r.tag + r.at.x + r.at.z + r.u;\n"
        "}";
    struct {
        char tag;
        _Alignas(16) int at[4];
        float real;
    } record = {2, {10, 20, 30, 40}, 1.0F};
    uint32_t out[20];
    accel_kernel *kernel = build_kernel(fixture, source, "sum");
    accel_buffer *buffer = make_buffer(fixture, sizeof out, NULL);
    assert_ok(accel_kernel_launch(kernel, NULL, &(accel_range){.items = {ARRAY_LEN(out)}},
                                  ACCEL_ARGS(1, accel_arg_bytes(&record, sizeof record), buffer)));
    assert_ok(accel_buffer_read(buffer, NULL, 0, sizeof out, out));
    for (size_t i = 0; i < ARRAY_LEN(out); i++)
        assert_int_equal(out[i], 0x3f800000 + 43 + i);
    accel_buffer_release(buffer);
    accel_kernel_release(kernel);
}

/* Runs `body` in three work-items, of which the one with `i` = 1 is to print. */
static void assert_prints(const struct fixture *fixture, const char *body, const char *expected)
{
    char source[1000], printed[1000] = "";
    (void)snprintf(source, sizeof source,
                   "kernel void k() { int i = get_global_id(0); if (i == 1) { %s } }", body);
    accel_kernel *kernel = build_kernel(fixture, source, "k");
    FILE *capture = tmpfile();
    assert_non_null(capture);
    (void)fflush(stdout);
    int saved = dup(STDOUT_FILENO);
    dup2(fileno(capture), STDOUT_FILENO);
    accel_status status = accel_kernel_launch(kernel, NULL, &(accel_range){.items = {3}}, 0, NULL);
    if (!status)
        status = accel_device_wait(fixture->device);
    (void)fflush(stdout);
    dup2(saved, STDOUT_FILENO);
    close(saved);
    assert_ok(status);
    assert_true(pread(fileno(capture), printed, sizeof printed - 1, 0) >= 0);
    (void)fclose(capture);
    accel_kernel_release(kernel);
    assert_string_equal(printed, expected);
}

static void printf_formats_scalars(void **state)
{
    assert_prints(
        *state,
        "printf(\"100%% plain\\n\");"
        "printf(\"%d %u %#x %ld %hhd %c|\", -i, -i, 255, -(1L << 40), 255, 'a' + i);"
        "printf(\"%5.2f %e %g|%-4s|%.2s|\", i / 4.0f, 1e10, 0.5, \"ab\", i ? \"yes\" : \"no\");"
        "printf(\"%d\\n\", printf(\"%03d \", 7));",
        "100% plain\n-1 4294967295 0xff -1099511627776 -1 b|"
        " 0.25 1.000000e+10 0.5|ab  |ye|007 0\n");
}

static void printf_formats_vectors(void **state)
{
    assert_prints(
        *state,
        "printf(\"%.1v4hlf %#v3hhx %v2hd %v2lu %v2lg\\n\", (float4)(1, 2, 3, 4) * i,"
        "       (uchar3)(250, 251, 252), (short2)(-1, 2), (ulong2)(-1, 0), (double2)0.5);"
        "printf(\"%v16hhd;%v16hld;%v8hu\\n\", (char16)1, (int16)2, (ushort8)3);",
        "1.0,2.0,3.0,4.0 0xfa,0xfb,0xfc -1,2 18446744073709551615,0 0.5,0.5\n"
        "1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1;2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2;3,3,3,3,3,3,3,3\n");
}

static void printf_takes_a_format_chosen_at_run_time(void **state)
{
    assert_prints(*state,
                  "constant char *formats[] = {\"no\", \"%d %*d %.1f %s\\n\"};"
                  "printf(formats[get_local_size(1) & i], i, 3, 2, 2.5f, \"end\");",
                  "1   2 2.5 end\n");
}

static void what_is_absent_is_refused_by_name(void **state)
{
    static const struct {
        const char *source, *options, *named;
    } cases[] = {
        {"kernel void k(read_only image2d_t picture) {}", "", "image"},
        {"kernel void k(global float4 *p, image2d_t m) { *p = read_imagef(m, (int2)0); }", "",
         "image"},
        {"kernel void k(global half *p) { p[0] = p[1] + p[2]; }", "", "half"},
        {"#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k() { half h; }", "",
         "cl_khr_fp16"},
        {"kernel void k() {}", "-cl-std=CL2.0", "2.0"},
        {"kernel void k(global int *p) { *p = work_group_reduce_add(1); }", "",
         "work_group_reduce_add"},
        {"kernel void k() { printf(\"%v4hld\", (int2)1); }", "", "%v4hld"},
        {"kernel void k() { printf(\"%s\", 1); }", "", "%s"},
        {"kernel void k() { printf(\"%d %d\", 1); }", "", "printf"},
    };
    const struct fixture *fixture = *state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        accel_program *program;
        accel_program_desc desc = {.source = cases[i].source, .options = cases[i].options};
        assert_int_not_equal(accel_program_build(fixture->device, &desc, &program), ACCEL_OK);
        if (!strstr(accel_last_error(), cases[i].named))
            fail_msg("'%s' is not named in: %s", cases[i].named, accel_last_error());
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_language_works),
        cmocka_unit_test(the_builtins_work),
        cmocka_unit_test(structs_and_unions_are_passed_by_value),
        cmocka_unit_test(printf_formats_scalars),
        cmocka_unit_test(printf_formats_vectors),
        cmocka_unit_test(printf_takes_a_format_chosen_at_run_time),
        cmocka_unit_test(what_is_absent_is_refused_by_name),
    };
    return run_on_backends(getenv("ACCEL_BACKEND_PATH") ? NULL : "cpu cuda", tests,
                           ARRAY_LEN(tests));
}

/* What the opencl back end adds to a driver. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>

static const accel_range one = {.items = {1}};

/* The second build comes from the cache, where the driver knows no types. */
static void typedefs_and_structs_are_resolved(void **state)
{
    const struct fixture *f = *state;
    static const char source[] =
        "typedef float real; typedef unsigned short count; typedef real scalar;\n"
        "typedef struct { char a; long b; } pair; typedef int3 triple;\n"
        "kernel void k(global real *out, scalar x, count n, pair p, triple t) {\n"
        "    *out = x * n + p.b + t.z; }";
    const struct {
        char a;
        int64_t b;
    } pair = {1, 100};
    const int32_t triple[4] = {0, 0, 1000};
    for (int build = 0; build < 2; build++) {
        accel_kernel *kernel = build_kernel(f, source, "k");
        assert_int_equal(accel_kernel_parameter(kernel, 0)->type, ACCEL_TYPE_F32);
        assert_int_equal(accel_kernel_parameter(kernel, 2)->type, ACCEL_TYPE_U16);
        assert_int_equal(accel_kernel_parameter(kernel, 4)->lanes, 3);
        accel_buffer *out = make_buffer(f, 4, NULL);
        assert_ok(accel_kernel_launch(kernel, f->stream, &one,
                                      ACCEL_ARGS(out, 2, 3, accel_arg_bytes(&pair, sizeof pair),
                                                 accel_arg_bytes(triple, sizeof triple))));
        assert_buffer_equal(f, out, &(float){1106});
        accel_buffer_release(out);
        accel_kernel_release(kernel);
    }
}

static void tails_cover_a_prime_range_exactly_once(void **state)
{
    const struct fixture *f = *state;
    enum { WIDTH = 263, HEIGHT = 37, PITCH = 300, ROWS = 50 };
    static int counts[ROWS][PITCH];
    accel_kernel *kernel = build_kernel(
        f, "kernel void k(global int *x) { x[get_global_id(1) * 300 + get_global_id(0)]++; }", "k");
    assert_false(accel_kernel_get_info(kernel)->observes_groups);
    accel_buffer *buffer = make_buffer(f, sizeof counts, NULL);
    const accel_range range = {.dims = 2, .items = {WIDTH, HEIGHT}, .offset = {2, 1}};
    assert_ok(accel_kernel_launch(kernel, f->stream, &range, ACCEL_ARGS(buffer)));
    read_buffer(f, buffer, counts);
    for (int y = 0; y < ROWS; y++) {
        for (int x = 0; x < PITCH; x++)
            assert_int_equal(counts[y][x], x >= 2 && x < WIDTH + 2 && y >= 1 && y < HEIGHT + 1);
    }
    accel_buffer_release(buffer);
    accel_kernel_release(kernel);
}

static void a_kernel_that_could_see_a_tail_gets_none(void **state)
{
    static const struct {
        const char *source, *options;
        bool observes;
    } cases[] = {
        {"kernel void k(global int *x) { /* barrier */ *x = 1; }\n"
         "kernel void other(global int *x) { *x = get_local_id(0); }",
         "", false},
        {"kernel void k(global int *x) { *x = get_global_\\\nsize(0); }", "", true},
        {"int id(void) { return get_group_id(0); } kernel void k(global int *x) { *x = id(); }", "",
         true},
        {"kernel void other(global int *x) { *x = get_local_id(0); }\n"
         "kernel void k(global int *x) { other(x); }",
         "", true},
        {"#define GET(a, b) get_##a##b(0)\nkernel void k(global int *x) { *x = GET(lo, cal_id); }",
         "", true},
        {"kernel void k(global int *x) { *x = ID(0); }", "-DID=get_num_groups", true},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        const accel_program_desc desc = {.source = cases[i].source, .options = cases[i].options};
        accel_kernel *kernel = build_kernel_from(*state, &desc, "k");
        assert_int_equal(accel_kernel_get_info(kernel)->observes_groups, cases[i].observes);
        accel_kernel_release(kernel);
    }
}

static void a_changed_header_is_seen_in_a_folder_with_a_space(void **state)
{
    const struct fixture *f = *state;
    static const char source[] =
        "#include \"outer.h\"\nkernel void k(global int *x) { *x = VALUE; }";
    static const char outer[] = "#include \"inner.h\"";
    const char *path = write_file("my kernels/k.cl", source, strlen(source));
    write_file("my kernels/outer.h", outer, strlen(outer));
    for (int value = 1; value <= 2; value++) {
        const char *inner = value == 1 ? "#define VALUE 1" : "#define VALUE 2";
        write_file("my kernels/inner.h", inner, strlen(inner));
        accel_kernel *kernel = build_kernel_from(f, &(accel_program_desc){.path = path}, "k");
        accel_buffer *buffer = make_buffer(f, 4, NULL);
        assert_ok(accel_kernel_launch(kernel, f->stream, &one, ACCEL_ARGS(buffer)));
        assert_buffer_equal(f, buffer, &value);
        accel_buffer_release(buffer);
        accel_kernel_release(kernel);
    }
}

static void names_and_empty_signatures_are_the_sources(void **state)
{
    const struct fixture *f = *state;
    static const char source[] =
        "kernel void nothing(void) {} __kernel void less() {} kernel void step(int mix) {}";
    static const char *const names[] = {"nothing", "less"};
    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        accel_kernel *kernel = build_kernel(f, source, names[i]);
        assert_ok(accel_kernel_launch(kernel, f->stream, &one, 0, NULL));
        assert_ok(accel_stream_wait(f->stream));
        accel_kernel_release(kernel);
    }
    accel_kernel *kernel = build_kernel(f, source, "step");
    assert_string_equal(accel_kernel_parameter(kernel, 0)->name, "mix");
    accel_kernel_release(kernel);
}

static void an_image_parameter_is_refused_by_name(void **state)
{
    const struct fixture *f = *state;
    accel_program *program;
    accel_kernel *kernel;
    const accel_program_desc desc = {.source = "kernel void k(read_only image2d_t picture) {}"};
    assert_ok(accel_program_build(f->device, &desc, &program));
    assert_fails(accel_kernel_create(program, "k", &kernel), ACCEL_ERROR_UNSUPPORTED, "picture",
                 "image2d_t");
    accel_program_release(program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(typedefs_and_structs_are_resolved),
        cmocka_unit_test(tails_cover_a_prime_range_exactly_once),
        cmocka_unit_test(a_kernel_that_could_see_a_tail_gets_none),
        cmocka_unit_test(a_changed_header_is_seen_in_a_folder_with_a_space),
        cmocka_unit_test(names_and_empty_signatures_are_the_sources),
        cmocka_unit_test(an_image_parameter_is_refused_by_name),
    };
    return run_on_backends("opencl", tests, ARRAY_LEN(tests));
}

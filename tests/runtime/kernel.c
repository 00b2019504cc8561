/* Building programs, and running their kernels. */
#include "support.h"

#include <stdio.h>

#define STORE_SOURCE(value) "kernel void store(global int *x) { *x = " value "; }"

static const char *write_text(const char *name, const char *text)
{
    return write_file(name, text, strlen(text));
}

static void assert_stores(const struct fixture *f, const accel_program_desc *desc, uint32_t wanted)
{
    accel_kernel *kernel = build_kernel_from(f, desc, "store");
    accel_buffer *buffer = make_buffer(f, 4, NULL);
    assert_ok(accel_kernel_launch(kernel, f->stream, ITEMS(1), ACCEL_ARGS(buffer)));
    accel_kernel_release(kernel);
    assert_words_equal(f, buffer, wanted);
    accel_buffer_release(buffer);
}

static accel_status try_build(const struct fixture *f, accel_program_desc desc)
{
    accel_program *program = (accel_program *)&program;
    accel_status status = accel_program_build(f->device, &desc, &program);
    assert_int_equal(status == ACCEL_OK, program != NULL);
    accel_program_release(program);
    return status;
}

#define assert_build_fails(f, fields, status, ...)                                                 \
    assert_fails(try_build(f, (accel_program_desc)fields), status, __VA_ARGS__)

static void hello_world(void **state)
{
    const struct fixture *f = *state;
    accel_kernel *kernel = build_kernel(f,
                                        "/* not __global__ */\n"
                                        "constant char text[] = \"Hello, __global__ world\";\n"
                                        "kernel void hello(global char *out) {\n"
                                        "    out[get_global_id(0)] = text[get_global_id(0)];\n"
                                        "}\n",
                                        "hello");
    accel_buffer *buffer = make_buffer(f, 23, NULL);
    assert_ok(accel_kernel_launch(kernel, f->stream, ITEMS(23), ACCEL_ARGS(buffer)));
    assert_buffer_equal(f, buffer, "Hello, __global__ world");
    accel_buffer_release(buffer);
    accel_kernel_release(kernel);
}

static void options_change_the_program(void **state)
{
    accel_program_desc desc = {.source = STORE_SOURCE("A + B"), .options = "-DA=40 -D B=2"};
    assert_stores(*state, &desc, 42);
    desc.options = "-DA=40 -D B=3";
    assert_stores(*state, &desc, 43);
}

static void a_file_as_windows_saves_it_finds_its_includes(void **state)
{
    write_text("my kernels/near.h", "#define NEAR 5");
    char *far = strdup(write_text("far away/far.h", "#define FAR 70\r\n"));
    *strrchr(far, '/') = '\0';
    accel_program_desc desc = {
        .path = write_text("my kernels/k.cl", "\xef\xbb\xbf#include \"near.h\"\r\n"
                                              "#include <far.h>\r\n" STORE_SOURCE("NEAR + FAR")),
        .include_paths = (const char *[]){far, NULL}};
    assert_stores(*state, &desc, 75);
    free(far);
}

static void a_source_with_a_size_needs_no_nul(void **state)
{
    static const char text[] = STORE_SOURCE("8") "garbage";
    assert_stores(*state, &(accel_program_desc){.source = text, .size = sizeof text - 8}, 8);
}

static void an_invalid_file_is_named(void **state)
{
    const struct fixture *f = *state;
    assert_build_fails(f, {.path = "no/such.cl"}, ACCEL_ERROR_NOT_FOUND, "no/such.cl");
    assert_build_fails(f, {.path = ""}, ACCEL_ERROR_NOT_FOUND, "''");
    assert_build_fails(f, {.path = "/"}, ACCEL_ERROR_IO, "'/'");
    assert_build_fails(f, {.path = "/dev/zero"}, ACCEL_ERROR_OUT_OF_RANGE, "/dev/zero", "limit");
    assert_build_fails(f, {.path = write_file("wide.cl", "\xff\xfek\0", 4)}, ACCEL_ERROR_BUILD,
                       "wide.cl", "UTF-16");
    assert_build_fails(f, {.path = write_file("nul.cl", "ab\0c", 4)}, ACCEL_ERROR_BUILD, "byte 2");
    assert_build_fails(f, {0}, ACCEL_ERROR_INVALID_ARGUMENT, "exactly one");
}

static void errors_in_the_source_are_reported(void **state)
{
    const struct fixture *f = *state;
    assert_build_fails(f, {.path = write_text("broken.cl", "\n\n" STORE_SOURCE("undeclared"))},
                       ACCEL_ERROR_BUILD, "broken.cl:3", "undeclared");
    assert_build_fails(f, {.source = "#include \"absent.h\""}, ACCEL_ERROR_BUILD, "absent.h");
    accel_program_desc desc = {.source = STORE_SOURCE("8"), .options = "-no-such-option"};
    assert_int_not_equal(try_build(f, desc), ACCEL_OK);
    assert_non_null(strstr(accel_last_error(), desc.options));
    desc.options = NULL;
    assert_stores(f, &desc, 8);
}

static void the_log_holds_warnings_even_from_the_cache(void **state)
{
    const struct fixture *f = *state;
    accel_program_desc desc = {.source = "#warning mind the gap\n" STORE_SOURCE("1")};
    for (int round = 0; round < 2; round++) {
        accel_program *program;
        assert_ok(accel_program_build(f->device, &desc, &program));
        assert_non_null(strstr(accel_program_log(program), "mind the gap"));
        accel_program_release(program);
    }
}

static void an_unknown_kernel_lists_those_that_exist(void **state)
{
    const struct fixture *f = *state;
    accel_program *program;
    accel_kernel *kernel;
    accel_buffer *variable;
    accel_program_desc desc = {.source = "kernel void one(void) {} kernel void two(void) {}"};
    assert_ok(accel_program_build(f->device, &desc, &program));
    assert_fails(accel_kernel_create(program, "three", &kernel), ACCEL_ERROR_NOT_FOUND, "'three'",
                 "one", "two");
    assert_fails(accel_program_variable(program, "v", &variable), ACCEL_ERROR_NOT_FOUND, "'v'");
    assert_ok(accel_kernel_create(program, "two", &kernel));
    assert_ok(accel_kernel_launch(kernel, f->stream, ITEMS(1), 0, NULL));
    assert_ok(accel_stream_wait(f->stream));
    accel_kernel_release(kernel);
    accel_program_release(program);
}

static void a_binary_loads_again_unless_it_is_damaged(void **state)
{
    const struct fixture *f = *state;
    accel_program *program;
    accel_program_desc desc = {0};
    assert_ok(accel_program_build(f->device, &(accel_program_desc){.source = STORE_SOURCE("8")},
                                  &program));
    assert_ok(accel_program_binary(program, &desc.binary, &desc.size));
    char *copy = malloc(desc.size);
    assert_non_null(copy);
    desc.binary = memcpy(copy, desc.binary, desc.size);
    accel_program_release(program);
    assert_stores(f, &desc, 8);
    assert_stores(f, &(accel_program_desc){.path = write_file("k.bin", copy, desc.size)}, 8);

    struct fixture other = open_fixture("mock");
    assert_fails(try_build(&other, desc), ACCEL_ERROR_UNSUPPORTED, f->info->backend, "mock:0");
    accel_device_release(other.device);
    for (size_t i = 0; i < desc.size; i += 1 + i / 8) {
        copy[i] ^= 0x10;
        assert_fails(try_build(f, desc), ACCEL_ERROR_BUILD, "<binary>");
        copy[i] ^= 0x10;
        accel_program_desc cut = {.binary = copy, .size = i ? i : 1};
        assert_fails(try_build(f, cut), ACCEL_ERROR_BUILD, "<binary>");
    }
    free(copy);
}

static void the_language_is_detected_or_refused_by_name(void **state)
{
    const struct fixture *f = *state;
    accel_program_desc cuda = {.source = "__global__ void store(int *x) { *x = 6; }"};
    if (f->info->features & ACCEL_FEATURE_CUDA)
        assert_stores(f, &cuda, 6);
    else
        assert_fails(try_build(f, cuda), ACCEL_ERROR_UNSUPPORTED, "CUDA", f->info->name);

    struct fixture other = open_fixture("mock");
    const accel_status refused = ACCEL_ERROR_UNSUPPORTED;
    assert_build_fails(&other, {.source = "// made by hand\n.version 8.0"}, refused, "is PTX");
    assert_build_fails(&other, {.source = "\177ELF"}, refused, "is a cubin");
    assert_build_fails(&other, {.path = write_text("k.CU", "")}, refused, "is CUDA");
    assert_ok(try_build(&other, (accel_program_desc){.path = write_text("k.cl", cuda.source)}));
    assert_ok(try_build(&other, (accel_program_desc){.source = "int a__global__; // __global__"}));
    cuda.language = ACCEL_LANGUAGE_OPENCL_C;
    assert_ok(try_build(&other, cuda));
    accel_device_release(other.device);
}

static void a_variable_is_a_buffer_that_keeps_its_program(void **state)
{
    const struct fixture *f = *state;
    if (!(f->info->features & ACCEL_FEATURE_CUDA))
        skip();
    accel_program_desc desc = {.source = "__device__ int total = 5;\n"
                                         "__global__ void add(int n) { total += n; }"};
    accel_program *program;
    accel_kernel *add;
    accel_buffer *total;
    assert_ok(accel_program_build(f->device, &desc, &program));
    assert_ok(accel_kernel_create(program, "add", &add));
    assert_ok(accel_program_variable(program, "total", &total));
    accel_program_release(program);
    assert_words_equal(f, total, 5);
    assert_ok(accel_buffer_write(total, f->stream, 0, 4, &(int){30}));
    assert_ok(accel_kernel_launch(add, f->stream, ITEMS(1), ACCEL_ARGS(2)));
    assert_fails(
        accel_kernel_launch(add, NULL, &(accel_range){.items = {1}, .offset = {1}}, ACCEL_ARGS(2)),
        ACCEL_ERROR_INVALID_ARGUMENT, "offset");
    accel_kernel_release(add);
    assert_words_equal(f, total, 32);
    accel_buffer_release(total);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hello_world),
        cmocka_unit_test(options_change_the_program),
        cmocka_unit_test(a_file_as_windows_saves_it_finds_its_includes),
        cmocka_unit_test(a_source_with_a_size_needs_no_nul),
        cmocka_unit_test(an_invalid_file_is_named),
        cmocka_unit_test(errors_in_the_source_are_reported),
        cmocka_unit_test(the_log_holds_warnings_even_from_the_cache),
        cmocka_unit_test(an_unknown_kernel_lists_those_that_exist),
        cmocka_unit_test(a_binary_loads_again_unless_it_is_damaged),
        cmocka_unit_test(the_language_is_detected_or_refused_by_name),
        cmocka_unit_test(a_variable_is_a_buffer_that_keeps_its_program),
    };
    mock_enable();
    /* The mock compiles nothing, but a device that is asked for may be anyone's. */
    const char *asked = getenv("ACCEL_DEVICE");
    return run_on_backends(asked && *asked ? NULL : "check cpu cuda opencl", tests,
                           ARRAY_LEN(tests));
}

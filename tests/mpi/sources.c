/* Sources travel with their includes. Every path here is relative or goes through /proc/self/cwd,
 * and the server is in another directory, so it can find none of the files by itself. */
#include "support.h"

#include <libgen.h>
#include <stdio.h>
#include <unistd.h>

#define HERE "/proc/self/cwd/"
#define STORE "\nkernel void store(global int *x) { *x = VALUE; }"

static void write_text(const char *name, const char *text)
{
    write_file(name, text, strlen(text));
}

static void assert_kernel_stores(const struct fixture *f, accel_kernel *kernel, uint32_t wanted)
{
    accel_buffer *buffer = make_buffer(f, 4, NULL);
    assert_ok(accel_kernel_launch(kernel, f->stream, ITEMS(1), ACCEL_ARGS(buffer)));
    assert_words_equal(f, buffer, wanted);
    accel_buffer_release(buffer);
    accel_kernel_release(kernel);
}

static void assert_stores(const struct fixture *f, accel_program_desc desc, uint32_t wanted)
{
    assert_kernel_stores(f, build_kernel_from(f, &desc, "store"), wanted);
}

static void nested_and_circular_includes_arrive_and_follow_edits(void **state)
{
    write_text("my kernels/parts/a.h", "\xef\xbb\xbf#pragma once\r\n#include \"../b.h\"\r\n"
                                       "#define VALUE (B + FAR)");
    write_text("my kernels/b.h", "#pragma once\n # include \"parts/a.h\"\n#include<far.h>\n"
                                 "#if 0\n#include \"absent.h\"\n#endif\n#define B 5\n");
    accel_program_desc desc = {.source = "#include \"parts/a.h\"" STORE,
                               .name = HERE "my kernels/k.cl",
                               .include_paths = (const char *[]){"nowhere", "far away", NULL}};
    write_text("far away/far.h", "#define FAR 70");
    assert_stores(*state, desc, 75);
    write_text("far away/far.h", "#define FAR 80");
    assert_stores(*state, desc, 85);
}

static void options_name_folders_and_files_in_their_order(void **state)
{
    write_text("first one/value.h", "#define VALUE (1 + EARLY + sizeof TEXT)");
    write_text("second/value.h", "#define VALUE 2");
    write_text("early.h", "#define EARLY 20");
    assert_stores(*state,
                  (accel_program_desc){
                      .source = "#include <value.h>" STORE,
                      .options = "-I \"first one\" -DTEXT='\"a -I b\"' -include early.h -Isecond",
                      .include_paths = (const char *[]){"second", NULL}},
                  28);
}

static void a_macro_or_an_absolute_path_may_name_the_file(void **state)
{
    write_text("by option.h", "#define NEXT(name) #name\n#include NEXT(by-macro.h)\n");
    write_text("by-macro.h", "#if __has_include(\"asked.h\")\n#define A 3\n#endif\n");
    write_text("asked.h", "");
    write_text("absolute.h", "#define VALUE (A + 40)");
    assert_stores(*state,
                  (accel_program_desc){.source = "#include FIRST\n"
                                                 "#include \"" HERE "absolute.h\"" STORE,
                                       .options = "-DFIRST='\"by option.h\"'"},
                  43);
}

static void a_template_is_instantiated_after_its_file_is_gone(void **state)
{
    const struct fixture *f = *state;
    write_text("put.cuh", "template <int N> __global__ void put(int *x) { *x = N; }");
    accel_program *program;
    accel_kernel *kernel;
    accel_program_desc desc = {.source = "#include \"put.cuh\"", .language = ACCEL_LANGUAGE_CUDA};
    assert_ok(accel_program_build(f->device, &desc, &program));
    assert_int_equal(unlink("put.cuh"), 0);
    assert_ok(accel_kernel_create(program, "put<17>", &kernel));
    accel_program_release(program);
    assert_kernel_stores(f, kernel, 17);
}

static void messages_name_files_as_the_client_knows_them(void **state)
{
    const struct fixture *f = *state;
    write_text("sub/bad.h", "\n#error not this one\n");
    accel_program *program;
    accel_program_desc desc = {.source = "#include \"bad.h\"", .name = "sub/k.cl"};
    assert_fails(accel_program_build(f->device, &desc, &program), ACCEL_ERROR_BUILD, " sub/k.cl:1",
                 "\nsub/bad.h:2", "not this one");
}

static void includes_past_the_limit_are_refused(void **state)
{
    const struct fixture *f = *state;
    assert_int_equal(truncate(write_file("huge.h", "", 0), ACCEL_MAX_SOURCE_BYTES + 1), 0);
    accel_program *program;
    accel_program_desc desc = {.source = "#include \"huge.h\""};
    assert_fails(accel_program_build(f->device, &desc, &program), ACCEL_ERROR_OUT_OF_RANGE,
                 "huge.h", "limit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nested_and_circular_includes_arrive_and_follow_edits),
        cmocka_unit_test(options_name_folders_and_files_in_their_order),
        cmocka_unit_test(a_macro_or_an_absolute_path_may_name_the_file),
        cmocka_unit_test(a_template_is_instantiated_after_its_file_is_gone),
        cmocka_unit_test(messages_name_files_as_the_client_knows_them),
        cmocka_unit_test(includes_past_the_limit_are_refused),
    };
    char *marker = strdup(write_file("marker", "", 0));
    bool moved = marker && chdir(dirname(marker)) == 0;
    free(marker);
    return moved ? run_on_every_device(tests, ARRAY_LEN(tests)) : EXIT_FAILURE;
}

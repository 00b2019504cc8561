#include "checks.h"

#include <ftw.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

static int value_stored_by(struct compile_request request)
{
    struct built built = build(request);
    int value = 0;
    launch(&built, "k", (struct run){.arguments = ARGUMENTS(BUFFER(&value))});
    built_free(&built);
    return value;
}

static void assert_parameter(const struct parameter_info *actual, struct parameter_info expected)
{
    assert_string_equal(actual->name, expected.name);
    assert_string_equal(actual->type_name, expected.type_name);
    assert_int_equal(actual->kind, expected.kind);
    assert_int_equal(actual->scalar, expected.scalar);
    assert_int_equal(actual->lanes, expected.lanes);
    assert_int_equal(actual->size, expected.size);
    assert_int_equal(actual->offset, expected.offset);
}

#define PARAMETER(name_, type_, kind_, scalar_, lanes_, size_, offset_)                            \
    ((struct parameter_info){.name = (name_),                                                      \
                             .type_name = (type_),                                                 \
                             .kind = PARAMETER_##kind_,                                            \
                             .scalar = SCALAR_##scalar_,                                           \
                             .lanes = (lanes_),                                                    \
                             .size = (size_),                                                      \
                             .offset = (offset_)})

static void signatures_resolve_typedefs(void **state)
{
    (void)state;
    struct built built = build((struct compile_request){
        .source =
            text_bytes("typedef double real; typedef real number; typedef ushort4 pixel;\n"
                       "typedef struct { char c; long l; } pair; enum mode { ON = -1 };\n"
                       "kernel __attribute__((reqd_work_group_size(4, 2, 1)))\n"
                       "void k(char c, const number r, global const pixel *restrict p, float3 v,\n"
                       "       pair s, local uint *l, constant half *h, global void *any,\n"
                       "       enum mode m) {}")});
    const struct kernel_info *kernel = kernel_named(&built, "k");
    const struct parameter_info expected[] = {
        PARAMETER("c", "char", VALUE, INT8, 1, 1, 0),
        PARAMETER("r", "number", VALUE, DOUBLE, 1, 8, 8),
        PARAMETER("p", "pixel*", BUFFER, UINT16, 4, 8, 16),
        PARAMETER("v", "float3", VALUE, FLOAT, 3, 16, 32),
        PARAMETER("s", "pair", VALUE, UNKNOWN, 1, 16, 48),
        PARAMETER("l", "uint*", LOCAL, UINT32, 1, 8, 64),
        PARAMETER("h", "half*", BUFFER, HALF, 1, 8, 72),
        PARAMETER("any", "void*", BUFFER, UNKNOWN, 1, 8, 80),
        PARAMETER("m", "mode", VALUE, INT32, 1, 4, 88),
    };
    assert_int_equal(kernel->parameter_count, ARRAY_LEN(expected));
    for (size_t i = 0; i < ARRAY_LEN(expected); i++)
        assert_parameter(&kernel->parameters[i], expected[i]);
    assert_int_equal(kernel->argument_bytes, 92);
    assert_memory_equal(kernel->required_group, ((uint32_t[]){4, 2, 1}), sizeof(uint32_t[3]));
    built_free(&built);
}

static void cuda_signatures_are_read_alike(void **state)
{
    (void)state;
    struct built built = build((struct compile_request){
        .language = LANGUAGE_CUDA,
        .source = text_bytes("struct alignas(32) wide { int i; };\n"
                             "__global__ void __launch_bounds__(128)\n"
                             "k(bool on, float4 *p, size_t, wide w, int (*rows)[4]) {\n"
                             "    if (on) rows[1][2] = w.i; }")});
    const struct kernel_info *kernel = kernel_named(&built, "k");
    assert_parameter(&kernel->parameters[0], PARAMETER("on", "bool", VALUE, BOOL, 1, 1, 0));
    assert_parameter(&kernel->parameters[1], PARAMETER("p", "float4*", BUFFER, FLOAT, 4, 8, 8));
    assert_parameter(&kernel->parameters[2],
                     PARAMETER("parameter3", "size_t", VALUE, UINT64, 1, 8, 16));
    assert_parameter(&kernel->parameters[3], PARAMETER("w", "wide", VALUE, UNKNOWN, 1, 32, 32));
    assert_int_equal(kernel->parameters[4].scalar, SCALAR_INT32);
    assert_int_equal(kernel->max_group_items, 128);

    int rows[8] = {0};
    launch(&built, "k",
           (struct run){.arguments = ARGUMENTS(&(bool){true}, BUFFER(NULL), &(size_t){0},
                                               (int[8]){42}, BUFFER(rows))});
    assert_int_equal(rows[6], 42);
    built_free(&built);
}

static void options_are_split_as_a_shell_would(void **state)
{
    (void)state;
    struct compile_request request = {
        .source = text_bytes("kernel void k(global int *x) { *x = A + B + C + sizeof(TEXT); }"),
        .options = " -DA=1\t-D B=20 -D 'C=(100 + 200)' \"-DTEXT=\\\"a b;$c\\\"\" -cl-mad-enable\n",
    };
    assert_int_equal(value_stored_by(request), 321 + sizeof "a b;$c");
}

static void bad_options_are_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"-cl-fast-math", "'-cl-fast-math' is not a build option for OpenCL C"},
        {"-load plugin.so", "'-load' is not"},
        {"@options.txt", "'@options.txt' is not"},
        {"--use_fast_math", "'--use_fast_math' is not"},
        {"-DA -I", "-I needs a value"},
        {"-D'A", "never closed"},
        {"-cl-std=CL2.0", "CL2.0 is not supported: use one of CL1.0, CL1.1, CL1.2"},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        assert_refused((struct compile_request){.options = cases[i][0]}, COMPILE_BAD_OPTIONS,
                       cases[i][1]);
}

static void errors_name_the_file_and_line(void **state)
{
    (void)state;
    struct compile_request request = {
        .name = "-my \"dir\"\\/k;1.cl",
        .source = text_bytes("kernel void k(global int *x) {\n\n    *x = missing;\n}"),
    };
    assert_refused(request, COMPILE_ERROR, "-my \"dir\"\\/k;1.cl:3:10: error: use of undeclared");

    /* This one is in libc, which a kernel must not reach by accident. */
    request.name = "k.cl";
    request.source =
        text_bytes("int getpid(void);\nkernel void k(global int *x) {\n*x = getpid(); }");
    assert_refused(request, COMPILE_ERROR, "k.cl:3: error: function 'getpid' is used but never");
    request.source = (struct bytes){"\xff\xfe"
                                    "k\0e\0",
                                    6};
    assert_refused(request, COMPILE_ERROR, "k.cl is UTF-16");
}

static void warnings_reach_the_log_of_a_good_build(void **state)
{
    (void)state;
    struct compile_request request = {.source = text_bytes("#warning look\nkernel void k() {}")};
    struct built built = build(request);
    assert_contains(built.reply.log, "<source>:1:2: warning: look");
    built_free(&built);
    request.options = "-Werror";
    assert_refused(request, COMPILE_ERROR, "error: look");
}

static void source_builds_as_editors_save_it(void **state)
{
    (void)state;
    const char *text = "\xef\xbb\xbf#define N \\\r\n 40\r\nkernel void k(global int *x)\r\n"
                       "{ *x = N + __LINE__; } // caf\xe9, and no last newline";
    assert_int_equal(value_stored_by((struct compile_request){.source = text_bytes(text)}), 44);

    struct built empty = build((struct compile_request){0});
    assert_int_equal(empty.reply.kernel_count, 0);
    built_free(&empty);
}

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static bool is_stale(const struct compile_reply *reply)
{
    for (size_t i = 0; i < reply->include_count; i++)
        if (included_file_hash(reply->includes[i].path) != reply->includes[i].hash)
            return true;
    return false;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void includes_show_when_a_build_is_stale(void **state)
{
    (void)state;
    char directory[] = "/tmp/accel-includes-XXXXXX";
    assert_non_null(mkdtemp(directory));
    assert_int_equal(chdir(directory) | mkdir("own dir", 0700) | mkdir("first", 0700) |
                         mkdir("se\"cond", 0700),
                     0);
    write_file("own dir/a.h", "#include \"b.h\"\n#if __has_include(<c.h>)\n#endif\n");
    write_file("se\"cond/b.h", "#define N 1\n");
    write_file("a.h", "#error the working directory is not searched\n");
    struct compile_request request = {
        .name = "own dir/k.cl",
        .source = text_bytes("#include \"a.h\"\nkernel void k(global int *x) { *x = N; }"),
        .options = "-I first",
        .include_paths = (const char *[]){"se\"cond/"},
        .include_path_count = 1,
    };
    struct built built = build(request);
    assert_false(is_stale(&built.reply));
    write_file("se\"cond/b.h", "#define N 2\n");
    assert_true(is_stale(&built.reply));
    write_file("se\"cond/b.h", "#define N 1\n");
    assert_false(is_stale(&built.reply));

    write_file("first/c.h", "");
    assert_true(is_stale(&built.reply));
    assert_int_equal(remove("first/c.h"), 0);

    /* A new file that hides the old one changes no file that was read. */
    write_file("first/b.h", "#define N 3\n");
    assert_true(is_stale(&built.reply));
    assert_int_equal(value_stored_by(request), 3);
    built_free(&built);
    assert_int_equal(chdir("/") | nftw(directory, remove_entry, 4, FTW_DEPTH | FTW_PHYS), 0);
}

static void a_host_may_ignore_sigchld(void **state)
{
    (void)state;
    signal(SIGCHLD, SIG_IGN);
    struct compile_request request = {.source =
                                          text_bytes("kernel void k(global int *x) { *x = 5; }")};
    assert_int_equal(value_stored_by(request), 5);
    signal(SIGCHLD, SIG_DFL);
}

static void equal_requests_give_equal_code(void **state)
{
    (void)state;
    struct compile_request request = {
        .source = text_bytes("kernel void k(global float *x, local float *l) {\n"
                             "    size_t i = get_local_id(0); l[i] = exp(x[i]); barrier(1);\n"
                             "    for (int j = 0; j < x[i]; j++) x[i] += l[j]; }"),
    };
    struct built first = build(request);
    struct built second = build(request);
    assert_int_equal(first.reply.code.size, second.reply.code.size);
    assert_memory_equal(first.reply.code.data, second.reply.code.data, first.reply.code.size);
    built_free(&first);
    built_free(&second);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signatures_resolve_typedefs),
        cmocka_unit_test(cuda_signatures_are_read_alike),
        cmocka_unit_test(options_are_split_as_a_shell_would),
        cmocka_unit_test(bad_options_are_named),
        cmocka_unit_test(errors_name_the_file_and_line),
        cmocka_unit_test(warnings_reach_the_log_of_a_good_build),
        cmocka_unit_test(source_builds_as_editors_save_it),
        cmocka_unit_test(includes_show_when_a_build_is_stale),
        cmocka_unit_test(a_host_may_ignore_sigchld),
        cmocka_unit_test(equal_requests_give_equal_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

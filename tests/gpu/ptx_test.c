/* What the compiler's PTX holds. This needs no GPU; with the toolkit, ptxas checks each text too.
 */
#include "child.h"

#include "common/toolkit.h"

#include <string.h>

/* The caller frees the result. The shell expands the paths, so that any will do. */
static char *compile(const char *path, const char *options)
{
    char *command, *text = NULL, ptxas[PATH_MAX];
    size_t capacity = 0;
    setenv("SOURCE", path, true);
    assert_true(asprintf(&command,
                         "ACCEL_VERIFY=1 \"$COMPILER\" --target ptx %s \"$SOURCE\" 2>/dev/null",
                         options) > 0);
    FILE *output = popen(command, "r"); // NOLINT(cert-env33-c)
    assert_true(getdelim(&text, &capacity, '\0', output) > 0);
    assert_int_equal(pclose(output), 0);
    free(command);

    if (toolkit_find("bin/ptxas", ptxas))
        assert_command_passes((const char *[]){
            ptxas, "-O0", "-arch", "sm_90", "-o", write_file("checked.cubin", "", 0),
            write_file("checked.ptx", text, strlen(text)), NULL});
    return text;
}

/* Whether the PTX of `source` has `part`. */
static bool yields(const char *name, const char *source, const char *options, const char *part)
{
    char *text = compile(write_file(name, source, strlen(source)), options);
    bool found = strstr(text, part);
    free(text);
    return found;
}

static void each_technique_applies_only_where_it_is_legal(void **state)
{
    static const char *const wanted[] = {
        " jam_guarded$jam",       " jam_branches_on_data$jam",
        " jam_product$jam",       " jam_box$jam",
        " jam_tickets$jam",       " jam_tree$jam",
        " jam_tiles$jam",         " jam_sometimes_written$jam",
        " unroll_column$unroll",  " combine_counts$combine",
        " combine_least$combine",
    };
    static const char *const refused[] = {
        " refused_uneven_loop$jam", " refused_barrier_of_some_groups$",
        " refused_volatile$",       " jam_guarded$unroll",
        " jam_tickets$combine",     " uncombined_two_operations$combine",
        " uncombined_fence$",
    };
    char *text = compile(TECHNIQUES_PATH, "--explore");
    for (size_t i = 0; i < ARRAY_LEN(wanted); i++) {
        if (!strstr(text, wanted[i]))
            fail_msg("there is no entry%s", wanted[i]);
    }
    for (size_t i = 0; i < ARRAY_LEN(refused); i++) {
        if (strstr(text, refused[i]))
            fail_msg("there is an entry%s", refused[i]);
    }
    free(text);
}

static void atomics_are_not_combined_where_another_pointer_could_see_them(void **state)
{
    static const char plain[] = "kernel void k(global uint *bins, global uint *in) {"
                                "  atomic_inc(&bins[in[get_global_id(0)]]); }";
    static const char chased[] = "kernel void k(global uint *bins, global ulong *in) {"
                                 "  atomic_inc(&bins[*(global uint *)in[get_global_id(0)]]); }";
    assert_true(yields("k.cl", plain, "", "k$combine"));
    assert_true(yields("k.cl", plain, "--large", "k$combine"));
    assert_false(yields("k.cl", plain, "--overlap", "k$combine"));
    assert_false(yields("k.cl", chased, "", "k$combine"));
}

static void only_an_unwritten_buffer_takes_the_read_only_path(void **state)
{
    static const char copy[] =
        "kernel void k(global int *a, constant int *b) { a[get_global_id(0)] = *b; }";
    static const char update[] = "kernel void k(global int *a) { a[get_global_id(0)]++; }";
    static const char fenced[] = "kernel void k(global int *a, global int *b) {"
                                 "  mem_fence(CLK_GLOBAL_MEM_FENCE); a[get_global_id(0)] = *b; }";
    assert_true(yields("k.cl", copy, "", "ld.global.nc"));
    assert_false(yields("k.cl", copy, "--overlap", "ld.global.nc"));
    assert_false(yields("k.cl", update, "", "ld.global.nc"));
    assert_false(yields("k.cl", fenced, "", "ld.global.nc"));
}

static void a_struct_that_is_only_read_is_not_copied(void **state)
{
    static const char source[] = "struct table { int at[64]; };"
                                 "kernel void k(global int *a, struct table t) { *a = t.at[*a]; }";
    assert_false(yields("k.cl", source, "", ".local"));
}

static void a_later_module_reaches_variables_through_pointers(void **state)
{
    static const char source[] =
        "__constant__ int scale[4]; __device__ int total;"
        "template <int N> __global__ void k(int i) { total += N * scale[i]; }"
        "template __global__ void k<1>(int);";
    assert_true(yields("k.cu", source, "", "ld.const"));
    assert_false(yields("k.cu", source, "", "$address"));
    assert_true(yields("k.cu", source, "--instantiate 'k<2>'", "[scale$address]"));
    assert_true(yields("k.cu", source, "--instantiate 'k<2>'", "[total$address]"));
}

static void math_does_not_tie_a_kernel_to_its_groups(void **state)
{
    static const char source[] = "kernel void k(global float *a, global float *b) {"
                                 "  a[get_global_id(0)] = sin(*b) + erf(*b); }";
    assert_true(yields("k.cl", source, "", "accel-candidate k k 1 1 1 256"));
    static const char assembly[] =
        "__global__ void k(int *a) { asm(\"mov.u32 %0, %%tid.x;\" : \"=r\"(*a)); }";
    assert_false(yields("k.cu", assembly, "", " 1 1 1 256"));
}

static void llvms_faults_are_repaired(void **state)
{
    static const char table[] = "constant char3 t[] = {(char3)(1, 2, 3), (char3)(4, 5, 6)};"
                                "kernel void k(global char3 *a) { *a = t[a->x]; }";
    static const char bytes[] =
        "kernel void k(global char16 *a, global char *b) { *a = vload16(0, b); }";
    assert_true(yields("k.cl", table, "", "{1, 2, 3, 0, 4, 5, 6"));
    assert_false(yields("k.cl", bytes, "", "ld.global.nc.v4"));
}

static void assert_left_to_the_gpu(const char *source)
{
    assert_false(yields("k.cl", source, "", "accel$zero"));
    assert_true(yields("k.cl", source, "--kernel k --argument 1=3", "accel$zero"));
}

static void an_approximation_of_a_constant_is_left_to_the_gpu(void **state)
{
    char libdevice[PATH_MAX];
    assert_left_to_the_gpu(
        "kernel void k(global float *a, int n) { *a = __nvvm_sin_approx_f((float)n); }");
    /* Without libdevice, native_sin is a polynomial, which folds to the same bits. */
    if (toolkit_find("nvvm/libdevice/libdevice.10.bc", libdevice))
        assert_left_to_the_gpu(
            "kernel void k(global float *a, int n) { *a = native_sin((float)n); }");
}

static void a_sum_after_a_loop_adds_no_work_to_the_loop(void **state)
{
    static const char source[] = "kernel void k(global float *x, int limit) {"
                                 "  int steps = 0; float v = x[get_global_id(0)];"
                                 "  while (steps < limit && v <= 256) { v *= v; steps++; }"
                                 "  x[get_global_id(0)] = steps + 1000; }";
    assert_true(yields("k.cl", source, "", ", 1000;"));
    assert_false(yields("k.cl", source, "", ", -999;"));
}

static void a_newer_gpu_gets_the_newest_known_target(void **state)
{
    assert_true(
        yields("k.cl", "kernel void k() {}", "--sm 120 --ptx 90", ".version 8.5\n.target sm_90"));
    assert_true(
        yields("k.cl", "kernel void k() {}", "--sm 89 --ptx 77", ".version 7.7\n.target sm_87"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_technique_applies_only_where_it_is_legal),
        cmocka_unit_test(atomics_are_not_combined_where_another_pointer_could_see_them),
        cmocka_unit_test(only_an_unwritten_buffer_takes_the_read_only_path),
        cmocka_unit_test(a_struct_that_is_only_read_is_not_copied),
        cmocka_unit_test(a_later_module_reaches_variables_through_pointers),
        cmocka_unit_test(math_does_not_tie_a_kernel_to_its_groups),
        cmocka_unit_test(llvms_faults_are_repaired),
        cmocka_unit_test(an_approximation_of_a_constant_is_left_to_the_gpu),
        cmocka_unit_test(a_sum_after_a_loop_adds_no_work_to_the_loop),
        cmocka_unit_test(a_newer_gpu_gets_the_newest_known_target),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

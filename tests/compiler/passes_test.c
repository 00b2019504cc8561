#include "checks.h"

#include <limits.h>

/* kernels/passes.cl, built once for each path. */
static struct built programs[2];

static struct built build_variant(uint32_t reference, struct compile_facts facts)
{
    return build((struct compile_request){
        .ir = programs[reference].reply.ir, .target.reference = reference, .facts = facts});
}

/* Runs the general kernel, or the one that is specialized on its last argument, `n`. */
static void launch_with(uint32_t reference, bool specialized, const char *name, int n,
                        struct run run)
{
    if (!specialized) {
        launch(&programs[reference], name, run);
        return;
    }
    struct known_argument known = {kernel_named(programs, name)->parameter_count - 1, n};
    struct built variant = build_variant(
        reference,
        (struct compile_facts){.kernel = name, .arguments = &known, .argument_count = 1});
    assert_int_equal(variant.reply.kernel_count, 1);
    launch(&variant, name, run);
    built_free(&variant);
}

/* Each buffer's use is a letter: r, w, b for both, or - for neither. */
static void assert_usage(const char *name, const char *uses, bool observes_groups)
{
    const struct kernel_info *kernel = kernel_named(programs, name);
    for (size_t i = 0; uses[i]; i++)
        assert_int_equal(
            "-rwb"[kernel->parameters[i].is_read + 2 * kernel->parameters[i].is_written], uses[i]);
    assert_int_equal(kernel->observes_groups, observes_groups);
}

static void usage_is_exact_where_it_can_be_and_safe_elsewhere(void **state)
{
    (void)state;
    assert_usage("copies", "rw-", false);
    assert_usage("picks", "wwr", true);
    assert_usage("follows", "bb", false);
    assert_usage("uses_local", "w", true);
    assert_usage("restricted", "b", true);
    assert_int_equal(kernel_named(programs, "uses_local")->local_bytes, CPU_ALIGNMENT);
    assert_int_equal(kernel_named(programs, "copies")->local_bytes, 0);
}

static void restrict_does_not_carry_a_value_across_a_barrier(void **state)
{
    (void)state;
    FOR_EACH_PATH (reference) {
        int x[2] = {1, 2};
        launch(&programs[reference], "restricted",
               (struct run){.items = {2}, .group = {2}, .arguments = ARGUMENTS(BUFFER(x))});
        assert_memory_equal(x, ((int[]){1102, 1101}), sizeof x);
    }
}

static void memory_may_be_reached_in_two_ways(void **state)
{
    (void)state;
    FOR_EACH_PATH (reference) {
        int target = 0;
        uint64_t addresses[2] = {(uintptr_t)&target};
        launch(&programs[reference], "follows",
               (struct run){.arguments = ARGUMENTS(BUFFER(addresses), BUFFER(&target))});
        assert_int_equal(addresses[1], 7);

        float x[2] = {0};
        launch(&programs[reference], "puns", (struct run){.arguments = ARGUMENTS(BUFFER(x))});
        assert_true(x[1] == 2);

        struct built overlapping =
            build_variant(reference, (struct compile_facts){.kernel = "aliased", .overlap = true});
        launch(&overlapping, "aliased",
               (struct run){.arguments = ARGUMENTS(BUFFER(&target), BUFFER(&target))});
        assert_int_equal(target, 12);
        built_free(&overlapping);
    }
}

static void every_variant_contracts_alike(void **state)
{
    (void)state;
    float results[4][4];
    for (unsigned i = 0; i < 4; i++) {
        memcpy(results[i], (float[]){-1, 1 + 0x1p-12F, 0, 1 + 0x1p-11F}, sizeof results[i]);
        launch_with(i & 1, i & 2, "contracts", 3,
                    (struct run){.arguments = ARGUMENTS(BUFFER(results[i]), &(int){3})});
        assert_memory_equal(results[i], results[0], sizeof results[i]);
    }
    /* OpenCL fuses within an expression, if the CPU can, and never across statements. */
    if (level_runs_here(CPU_LEVEL_AVX2))
        assert_true(results[0][0] == 0x1p-25F);
    assert_true(results[0][2] == 0);
}

static void out_of_range_operations_have_one_value(void **state)
{
    (void)state;
    for (unsigned i = 0; i < 4; i++) {
        int64_t out[4];
        launch_with(i & 1, i & 2, "converts", 1,
                    (struct run){.arguments = ARGUMENTS(BUFFER(out), &(int){1})});
        assert_memory_equal(out, ((int64_t[]){INT_MAX, 0, 0, 2}), sizeof out);

        int x[3] = {0, -1, 2};
        int quotients[12];
        launch_with(i & 1, i & 2, "divides", 1,
                    (struct run){.items = {3},
                                 .group = {3},
                                 .arguments = ARGUMENTS(BUFFER(x), BUFFER(quotients), &(int){1})});
        assert_memory_equal(quotients,
                            ((int[]){INT_MIN, 0, 9, 0, INT_MIN, 0, 0, -1, INT_MIN / 2, 0, 4, 2}),
                            sizeof quotients);
    }
}

static void cuda_shifts_move_every_bit_out(void **state)
{
    (void)state;
    struct built built = build((struct compile_request){
        .language = LANGUAGE_CUDA,
        .source = text_bytes("__device__ unsigned mask(int n) { return (1u << n) - 1; }\n"
                             "__global__ void k(int *x) {\n"
                             "    x[1] = mask(32); x[2] = mask(x[0]); x[3] = -8 >> x[0]; }")});
    int x[4] = {32};
    launch(&built, "k", (struct run){.arguments = ARGUMENTS(BUFFER(x))});
    assert_memory_equal(x, ((int[]){32, -1, -1, -1}), sizeof x);
    built_free(&built);
}

static void queries_have_no_gpu_limits_and_take_any_dimension(void **state)
{
    (void)state;
    FOR_EACH_PATH (reference) {
        int reached[2] = {0};
        launch(
            &programs[reference], "far_groups",
            (struct run){.dims = 2, .items = {1, 65537}, .arguments = ARGUMENTS(BUFFER(reached))});
        assert_memory_equal(reached, ((int[]){1, 1}), sizeof reached);

        static const uint64_t expected[4][3] = {{6, 2, 5}, {12, 3, 7}, {0, 1, 0}, {0, 1, 0}};
        for (uint32_t d = 0; d < 4; d++) {
            uint64_t out[3];
            launch(
                &programs[reference], "any_dimension",
                (struct run){{2, 6}, {2, 3}, {5, 7}, 2, .arguments = ARGUMENTS(BUFFER(out), &d)});
            assert_memory_equal(out, expected[d], sizeof out);
        }
    }
}

static void each_work_item_has_its_own_struct_argument(void **state)
{
    (void)state;
    FOR_EACH_PATH (reference) {
        int out[20];
        launch(
            &programs[reference], "changes_its_struct",
            (struct run){.items = {20},
                         .group = {20},
                         .arguments = ARGUMENTS(BUFFER(out), ((int[]){0, 1, 2, 3, 4, 5, 6, 7}))});
        for (int i = 0; i < 20; i++)
            assert_int_equal(out[i], 100 + i % 8 + (i + 1) % 8);
    }
}

static void code_may_call_llvms_run_time_routines(void **state)
{
    (void)state;
    FOR_EACH_PATH (reference) {
        uint16_t half = 0;
        launch(&programs[reference], "halves",
               (struct run){.arguments = ARGUMENTS(BUFFER(&half), BUFFER(&(double){1.5}))});
        assert_int_equal(half, 0x3e00);

        int rows[100][8] = {[98][7] = 1, [99][0] = 2};
        launch(&programs[reference], "memset",
               (struct run){.arguments = ARGUMENTS(BUFFER(rows), &(int){99})});
        assert_int_equal(rows[98][7] + rows[99][0], 2);
    }
}

static size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static struct built build_ptx(const char *source, bool overlap)
{
    return build((struct compile_request){.source = text_bytes(source),
                                          .target = {TARGET_PTX, .sm = 90, .ptx_version = 80},
                                          .facts.overlap = overlap});
}

/* ld.const cannot reach a buffer. */
static void constant_pointers_are_global_on_a_gpu(void **state)
{
    (void)state;
    struct built built = build_ptx("constant char text[] = \"addrspace(4)\";\n"
                                   "kernel void k(constant char *p, global char *out, int n) {\n"
                                   "    *out = (n & 1 ? p : text)[n]; }",
                                   false);
    assert_int_equal(count_of(built.reply.code.data, ".const"), 0);
    assert_contains(built.reply.code.data, "ld.global");
    assert_contains(built.reply.code.data, "40, 52, 41"); /* the text is as it was */
    built_free(&built);
}

static void separate_buffers_keep_their_values_in_registers(void **state)
{
    (void)state;
    for (int overlap = 0; overlap < 2; overlap++) {
        struct built built = build_ptx("kernel void k(global int *sum, global short *x) {\n"
                                       "    *sum += x[0]; *sum += x[9]; *sum += x[18];\n"
                                       "    barrier(CLK_GLOBAL_MEM_FENCE); *sum += 1; }",
                                       overlap);
        assert_int_equal(count_of(built.reply.code.data, "st.global.u32"), overlap ? 4 : 2);
        assert_int_equal(count_of(built.reply.code.data, "ld.global.u32"), 2);
        built_free(&built);
    }
}

/* Inlined, this would be 2^40 additions. */
static void a_call_tree_that_doubles_still_builds(void **state)
{
    (void)state;
    char source[4096];
    char *end = source + sprintf(source, "int f0(int x, int n) { return x + 1; }\n");
    for (int i = 1; i <= 40; i++)
        end += sprintf(end,
                       "int f%d(int x, int n) { x = f%d(x, n); return n < %d ? x : f%d(x, n); }\n",
                       i, i - 1, i, i - 1);
    strcpy(end, "kernel void k(global int *x) { *x = f40(0, *x); }");
    struct built built = build((struct compile_request){.source = text_bytes(source)});
    int x = 16;
    launch(&built, "k", (struct run){.arguments = ARGUMENTS(BUFFER(&x))});
    assert_int_equal(x, 1 << 16);
    assert_contains(kernel_named(&built, "k")->path_reason, "too large to inline");
    built_free(&built);
}

/* Large and huge functions are compiled with fewer passes, and with other register allocators. */
static void long_kernels_are_right(void **state)
{
    (void)state;
    enum { ITEMS = 37, TAIL_LINES = 600 }; /* the tail is one long block */
    for (uint32_t lines = 600; lines <= 2400; lines *= 4) {
        char *source;
        size_t size;
        FILE *out = open_memstream(&source, &size);
        fputs("kernel void k(global uint *x) { uint v = get_global_id(0);\n", out);
        for (uint32_t i = 0; i < lines; i++)
            fprintf(out, "v = v * 5 + %u; if (v & 64) v ^= x[get_global_id(0)]++;\n", i);
        for (uint32_t i = 0; i < TAIL_LINES; i++)
            fputs("v += v >> 3;\n", out);
        fputs("x[get_global_id(0)] += v; }", out);
        fclose(out);
        struct built built = build((struct compile_request){.source = {source, size}});
        uint32_t x[ITEMS] = {0};
        launch(&built, "k",
               (struct run){.items = {ITEMS}, .group = {ITEMS}, .arguments = ARGUMENTS(BUFFER(x))});
        for (uint32_t item = 0; item < ITEMS; item++) {
            uint32_t v = item;
            uint32_t taken = 0;
            for (uint32_t i = 0; i < lines; i++)
                if ((v = v * 5 + i) & 64)
                    v ^= taken++;
            for (uint32_t i = 0; i < TAIL_LINES; i++)
                v += v >> 3;
            assert_int_equal(x[item], taken + v);
        }
        built_free(&built);
        free(source);
    }
}

static void literals_that_clang_cannot_evaluate_are_zero(void **state)
{
    (void)state;
    FOR_EACH_PATH (reference) {
        int out[2] = {-1, 4};
        launch(&programs[reference], "divides_literals",
               (struct run){.arguments = ARGUMENTS(BUFFER(out))});
        assert_int_equal(out[0], 0);
        assert_int_equal(out[1], 4);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(usage_is_exact_where_it_can_be_and_safe_elsewhere),
        cmocka_unit_test(restrict_does_not_carry_a_value_across_a_barrier),
        cmocka_unit_test(memory_may_be_reached_in_two_ways),
        cmocka_unit_test(every_variant_contracts_alike),
        cmocka_unit_test(out_of_range_operations_have_one_value),
        cmocka_unit_test(literals_that_clang_cannot_evaluate_are_zero),
        cmocka_unit_test(cuda_shifts_move_every_bit_out),
        cmocka_unit_test(queries_have_no_gpu_limits_and_take_any_dimension),
        cmocka_unit_test(each_work_item_has_its_own_struct_argument),
        cmocka_unit_test(code_may_call_llvms_run_time_routines),
        cmocka_unit_test(constant_pointers_are_global_on_a_gpu),
        cmocka_unit_test(separate_buffers_keep_their_values_in_registers),
        cmocka_unit_test(a_call_tree_that_doubles_still_builds),
        cmocka_unit_test(long_kernels_are_right),
    };
    return run_with_programs("passes.cl", programs, tests, ARRAY_LEN(tests));
}

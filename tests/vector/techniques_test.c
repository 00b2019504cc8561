/* Each technique is used where it should be and not where it must not, as the kernel's notes tell.
 * Either way every candidate, at every width, agrees with the reference path. */
#include "checks.h"

enum { WIDTH = 203, HEIGHT = 37, GROUP = 128, WORDS = 1 << 14 };
enum shape { LINE, PLANE, GROUPS, ONE_GROUP };

static const struct technique_case {
    const char *kernel;
    enum shape shape;
    const char *noted, *not_noted;
} cases[] = {
    {"guard_first", LINE, "no mask where all lanes agree", "under masks"},
    {"guard_after_store", LINE, "under masks", "no mask"},
    {"clamp_first", LINE, "taken as linear", "gather"},
    {"clamp_after_store", LINE, "tested at run time", "taken as linear"},
    {"flat_id_taken_apart", LINE, "rows are cut", "gather"},
    {"period_too_short", LINE, "rows are cut", NULL},
    {"negative_dividend", LINE, "rows are cut", NULL},
    {"dividend_wraps", LINE, "rows are cut", NULL},
    {"skewed_rows", PLANE, "tested at run time", "rows are cut"},
    {"wrapped_first_lane", LINE, "under masks", "gather"},
    {"index_wraps_in_a_byte", LINE, "contiguous", NULL},
    {"partner_by_xor", LINE, "tested at run time", NULL},
    {"partner_unaligned", LINE, "tested at run time", NULL},
    {"fields", LINE, "strided", "gather"},
    {"shared_rows", PLANE, " x 4 work-items", "gather"},
    {"idle_row", PLANE, NULL, "gather"},
    {"walks_its_row", LINE, "a short vector for each lane", NULL},
    {"walks_and_writes", LINE, "scatter", "store to 'out': a short vector"},
    {"transposes", PLANE, "across rows of lanes", "scatter"},
    {"transposes_some", PLANE, "scatter", "across rows of lanes"},
    {"row_from_dimension_0", PLANE, "lanes run along dimension 1", "gather"},
    {"first_few_work", GROUPS, "vectorized", NULL},
    {"all_carry_something", GROUPS, "vectorized", NULL},
    {"counts", LINE, "its own copy of 'out'", NULL},
    {"counts_and_reads", LINE, NULL, "its own copy"},
    {"one_counter", LINE, "vectorized", "its own copy"},
    {"private_table", LINE, "a private array: contiguous", NULL},
    {"private_table_escapes", LINE, "a private array: a gather", NULL},
    {"writes_only", LINE, "contiguous", NULL},
    {"writes_unaligned", LINE, "contiguous", NULL},
    {"strides_by_the_grid", LINE, "until its last lane leaves", "gather"},
    {"looks_back", ONE_GROUP, NULL, "vectorized"},
    {"takes_a_lock", ONE_GROUP, "take a lock", "vectorized"},
    {"waits_for_a_later_item", GROUPS, NULL, "vectorized"},
};

static struct built build_techniques(enum cpu_level level, bool reference)
{
    return build((struct compile_request){
        .source = text_bytes("#include \"techniques.cl\""),
        .name = KERNEL_DIRECTORY "/main",
        .target = {.cpu_level = level, .reference = reference},
    });
}

static bool has_note(const struct kernel_info *kernel, const char *part)
{
    for (size_t i = 0; i < kernel->note_count; i++)
        if (strstr(kernel->notes[i].text, part))
            return true;
    return false;
}

static struct guarded scrambled_words(uint32_t seed)
{
    struct guarded memory = guarded_create(WORDS * sizeof(uint32_t), true);
    for (uint32_t i = 0, *words = memory.data; i < WORDS; i++)
        words[i] = (i + seed) * 2654435761U >> 7;
    return memory;
}

static struct guarded run_case(const struct built *built, const struct technique_case *test,
                               unsigned candidate, bool with_options)
{
    static const struct run shapes[] = {
        [LINE] = {.dims = 1, .items = {WIDTH}, .group = {150}},
        [PLANE] = {.dims = 2, .items = {WIDTH, HEIGHT}, .group = {150, 32}},
        [GROUPS] = {.dims = 1, .items = {3 * GROUP}, .group = {GROUP}},
        [ONE_GROUP] = {.dims = 1, .items = {GROUP}, .group = {GROUP}},
    };
    struct guarded in = scrambled_words(1), out = scrambled_words(2);
    struct run run = shapes[test->shape];
    run.arguments = ARGUMENTS(&in.data, &out.data, &(int){WIDTH}, &(int){HEIGHT});
    run.candidate = candidate;
    run.streaming = run.private_reductions = with_options;
    launch(built, test->kernel, run);
    guarded_free(in);
    return out;
}

static void compare_with_reference(const struct built *built, const struct built *reference,
                                   const struct technique_case *test)
{
    struct guarded expected = run_case(reference, test, 0, false);
    unsigned count = built_code(built, kernel_named(built, test->kernel))->candidate_count;
    for (unsigned i = 0; i < 2 * count; i++) {
        struct guarded actual = run_case(built, test, i / 2, i % 2);
        if (memcmp(actual.data, expected.data, WORDS * sizeof(uint32_t)) != 0)
            fail_msg("%s: candidate %u differs from the reference path", test->kernel, i / 2);
        guarded_free(actual);
    }
    guarded_free(expected);
}

static void results_match_the_reference_path(void **state)
{
    enum cpu_level level = *(const enum cpu_level *)*state;
    if (!level_runs_here(level))
        skip();
    struct built built = build_techniques(level, false), reference = build_techniques(level, true);
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        compare_with_reference(&built, &reference, &cases[i]);
    built_free(&built);
    built_free(&reference);
}

static void techniques_apply_only_where_legal(void **state)
{
    (void)state;
    struct built built = build_techniques(CPU_LEVEL_HOST, false);
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        const struct kernel_info *kernel = kernel_named(&built, cases[i].kernel);
        if (cases[i].noted && !has_note(kernel, cases[i].noted))
            fail_msg("%s has no note with \"%s\"", kernel->name, cases[i].noted);
        if (cases[i].not_noted && has_note(kernel, cases[i].not_noted))
            fail_msg("%s has a note with \"%s\"", kernel->name, cases[i].not_noted);
    }
    const struct kernel_info *waiting = kernel_named(&built, "waits_for_a_later_item");
    assert_int_equal(waiting->path, PATH_REFERENCE);
    assert_contains(waiting->path_reason, "waits for another work-item");
    built_free(&built);
}

static void lanes_that_meet_across_a_branch_take_the_reference_path(void **state)
{
    (void)state;
    struct built built = build((struct compile_request){
        .source = text_bytes("extern \"C\" __global__ void meet(int *out) {\n"
                             "    int lane = threadIdx.x;\n"
                             "    if (lane & 1) out[lane] = __shfl_xor_sync(~0u, lane * 2, 1);\n"
                             "    else atomicAdd(&out[lane], __shfl_xor_sync(~0u, lane * 3, 1));\n"
                             "}\n"),
        .name = "meet.cu",
        .language = LANGUAGE_CUDA,
    });
    assert_contains(kernel_named(&built, "meet")->path_reason, "both sides of a branch");
    int out[32] = {0};
    launch(&built, "meet",
           (struct run){.items = {32}, .group = {32}, .arguments = ARGUMENTS(BUFFER(out))});
    for (int lane = 0; lane < 32; lane++)
        assert_int_equal(out[lane], (lane ^ 1) * (lane & 1 ? 3 : 2));
    built_free(&built);
}

int main(void)
{
    static enum cpu_level levels[] = {CPU_LEVEL_HOST, CPU_LEVEL_SSE2, CPU_LEVEL_AVX2};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(techniques_apply_only_where_legal),
        cmocka_unit_test(lanes_that_meet_across_a_branch_take_the_reference_path),
        cmocka_unit_test_prestate(results_match_the_reference_path, &levels[0]),
        cmocka_unit_test_prestate(results_match_the_reference_path, &levels[1]),
        cmocka_unit_test_prestate(results_match_the_reference_path, &levels[2]),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

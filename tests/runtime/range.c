#include "support.h"

/* Each work-item adds to its own cell, so one that runs twice or past the end shows. */
#define MARK                                                                                       \
    "size_t i = 0;\n"                                                                              \
    "for (int d = 2; d >= 0; d--)\n"                                                               \
    "    i = i * get_global_size(d) + get_global_id(d) - get_global_offset(d);\n"                  \
    "atomic_add(&cells[i], 1 + get_global_id(0) + 1000 * get_global_id(1) + get_work_dim());\n"

static const char source[] =
    "kernel void mark(global int *cells) {" MARK "}\n"
    "kernel void mark_grouped(global int *cells) {" MARK "barrier(CLK_GLOBAL_MEM_FENCE);\n"
    "    for (int d = 0; d < 3; d++)\n"
    "        if (get_local_size(d) * get_num_groups(d) != get_global_size(d)) cells[i] = -1;\n"
    "}\n"
    "kernel __attribute__((reqd_work_group_size(4, 2, 1))) void shape(global int *out) {\n"
    "    if (get_global_id(0) + get_global_id(1) == 0)\n"
    "        *out = get_local_size(0) * 1000 + get_local_size(1) * 100 +\n"
    "               get_num_groups(0) * 10 + get_num_groups(1);\n"
    "}\n";

static const accel_status invalid = ACCEL_ERROR_INVALID_ARGUMENT;

static void assert_marks(const struct fixture *f, accel_kernel *kernel, const accel_range *range)
{
    enum { SPARE = 2048 };
    unsigned dims = range->dims ? range->dims : 1;
    size_t width = range->items[0], height = dims > 1 ? range->items[1] : 1;
    size_t count = width * height * (dims > 2 ? range->items[2] : 1);
    int *wanted = calloc(count + SPARE, sizeof *wanted);
    assert_non_null(wanted);
    for (size_t i = 0; i < count; i++)
        wanted[i] = 1 + range->offset[0] + i % width + dims +
                    1000 * (range->offset[1] + i / width % height);
    accel_buffer *cells = make_buffer(f, (count + SPARE) * sizeof *wanted, NULL);
    assert_ok(accel_kernel_launch(kernel, f->stream, range, ACCEL_ARGS(cells)));
    assert_buffer_equal(f, cells, wanted);
    accel_buffer_release(cells);
    free(wanted);
}

static void exactly_the_items_run(void **state)
{
    static const accel_range ranges[] = {
        {.items = {10007}, .offset = {5}},
        {.dims = 2, .items = {67, 131}, .offset = {0, 3}},
        {.dims = 3, .items = {3, 10, 37}},
        {.items = {2 * 509}},
        {.dims = 2, .items = {15, 14}, .group = {3, 7}, .offset = {2, 1}},
    };
    static const char *const names[] = {"mark", "mark_grouped"};
    for (size_t k = 0; k < ARRAY_LEN(names); k++) {
        accel_kernel *kernel = build_kernel(*state, source, names[k]);
        for (size_t i = 0; i < ARRAY_LEN(ranges); i++)
            assert_marks(*state, kernel, &ranges[i]);
        accel_kernel_release(kernel);
    }
}

static void a_prime_count_runs_in_full_groups_where_the_kernel_cannot_tell(void **state)
{
    const struct fixture *f = *state;
    accel_kernel *kernel = advance_kernel(f);
    assert_false(accel_kernel_get_info(kernel)->observes_groups);
    accel_buffer *buffer = make_buffer(f, 4 * 1010, NULL);
    assert_ok(accel_kernel_launch(kernel, f->stream, ITEMS(1009), ACCEL_ARGS(buffer, 1)));
    uint32_t wanted[1010] = {0};
    for (size_t i = 0; i < 1009; i++)
        wanted[i] = 1;
    assert_buffer_equal(f, buffer, wanted);
    accel_buffer_release(buffer);
    accel_kernel_release(kernel);
}

static void a_required_group_is_used_and_enforced(void **state)
{
    const struct fixture *f = *state;
    accel_kernel *kernel = build_kernel(f, source, "shape");
    accel_buffer *out = make_buffer(f, 4, NULL);
    accel_range range = {.dims = 2, .items = {12, 10}};
    assert_ok(accel_kernel_launch(kernel, f->stream, &range, ACCEL_ARGS(out)));
    assert_words_equal(f, out, 4235);
    range = (accel_range){.dims = 2, .groups = {7, 6}, .group = {4, 2}};
    assert_ok(accel_kernel_launch(kernel, f->stream, &range, ACCEL_ARGS(out)));
    assert_words_equal(f, out, 4276);
    range.group[1] = 1;
    assert_fails(accel_kernel_launch(kernel, NULL, &range, ACCEL_ARGS(out)), invalid, "4 x 2 x 1");
    accel_buffer_release(out);
    accel_kernel_release(kernel);
}

static void an_empty_range_does_nothing(void **state)
{
    const struct fixture *f = *state;
    accel_kernel *kernel = build_kernel(f, source, "mark_grouped");
    accel_buffer *cells = make_buffer(f, BYTES, NULL);
    for (int d = 0; d < 3; d++) {
        accel_range items = {.dims = 3, .items = {2, 2, 2}};
        accel_range groups = {.dims = 3, .groups = {2, 2, 2}, .group = {2, 1, 1}};
        items.items[d] = groups.groups[d] = 0;
        assert_ok(accel_kernel_launch(kernel, f->stream, &items, ACCEL_ARGS(cells)));
        assert_ok(accel_kernel_launch(kernel, f->stream, &groups, ACCEL_ARGS(cells)));
    }
    assert_ok(accel_kernel_launch(kernel, NULL, &(accel_range){.group = {8}}, ACCEL_ARGS(cells)));
    accel_event *event;
    assert_ok(accel_event_record(f->stream, &event));
    assert_ok(accel_event_wait(event));
    assert_words_equal(f, cells, 0);
    accel_event_release(event);
    accel_buffer_release(cells);
    accel_kernel_release(kernel);
}

static void a_malformed_range_is_refused(void **state)
{
    const struct fixture *f = *state;
    const accel_status beyond = ACCEL_ERROR_OUT_OF_RANGE;
    const size_t limit = f->info->max_group_items;
    const struct {
        accel_range range;
        accel_status status;
        const char *words;
    } cases[] = {
        {{.items = {4, 4}}, invalid, "items[1] is set, but dims is 1"},
        {{.dims = 2, .items = {4, 4}, .group = {1, 1, 1}}, invalid, "group[2] is set"},
        {{.dims = 4, .items = {4}}, invalid, "dims is 4"},
        {{.items = {10}, .group = {4}}, invalid, "no multiple"},
        {{.dims = 2, .items = {4, 4}, .group = {4}}, invalid, "group[1] is 0"},
        {{.groups = {4}}, invalid, "no group size"},
        {{.items = {4}, .groups = {1}, .group = {4}}, invalid, "both"},
        {{.groups = {1}, .group = {limit + 1}}, beyond, "limit"},
        {{.dims = 2, .groups = {1, 1}, .group = {limit, 2}}, beyond, "limit"},
        {{.groups = {SIZE_MAX / 2}, .group = {4}}, beyond, "2^63"},
        {{.dims = 2, .items = {1UL << 32, 1UL << 32}}, beyond, "2^63"},
        {{.items = {2}, .offset = {SIZE_MAX}}, beyond, "2^63"},
        {{.items = {1}, .shared_bytes = SIZE_MAX}, beyond, "local memory"},
    };
    accel_kernel *kernel = build_kernel(f, source, "mark");
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        assert_fails(accel_kernel_launch(kernel, NULL, &cases[i].range, ACCEL_ARGS(NULL)),
                     cases[i].status, "mark", cases[i].words);
    accel_kernel_release(kernel);
}

static void a_small_kernel_runs_in_the_largest_group(void **state)
{
    const struct fixture *f = *state;
    const size_t size = f->info->max_group_items < f->info->max_group[0] ? f->info->max_group_items
                                                                         : f->info->max_group[0];
    accel_kernel *kernel = build_kernel(f, source, "mark");
    assert_marks(f, kernel, &(accel_range){.items = {size}, .group = {size}});
    accel_kernel_release(kernel);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exactly_the_items_run),
        cmocka_unit_test(a_prime_count_runs_in_full_groups_where_the_kernel_cannot_tell),
        cmocka_unit_test(a_required_group_is_used_and_enforced),
        cmocka_unit_test(a_small_kernel_runs_in_the_largest_group),
        cmocka_unit_test(an_empty_range_does_nothing),
        cmocka_unit_test(a_malformed_range_is_refused),
    };
    return run_on_every_device(tests, ARRAY_LEN(tests));
}

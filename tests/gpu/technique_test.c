/* Every candidate of a kernel gives the cpu device's result. The back end tries each in turn on a
 * kernel's first launches, so checking all of those checks all candidates. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>

enum { INPUTS = 65536, LAUNCHES = 2 * 16 + 2 };

/* No size is a multiple of a thread's copies, so that the edges are tested too. */
static const struct trial {
    const char *name;
    accel_range range;
    bool has_locals;
} trials[] = {
    {"jam_guarded", {.items = {100003}}, false},
    {"jam_guarded", {.items = {9973}, .offset = {7}}, false},
    {"jam_guarded", {.dims = 1, .items = {9000}, .group = {3}}, false},
    {"jam_branches_on_data", {.items = {20011}}, false},
    {"jam_product", {.dims = 2, .items = {301, 67}}, false},
    {"jam_box", {.dims = 3, .items = {45, 19, 23}}, false},
    {"jam_tickets", {.items = {10007}}, false},
    {"jam_tree", {.groups = {131}, .group = {64}}, false},
    {"jam_tiles", {.dims = 2, .groups = {19, 13}, .group = {8, 8}}, false},
    {"jam_sometimes_written", {.groups = {101}, .group = {64}}, true},
    {"refused_uneven_loop", {.items = {5003}}, false},
    {"refused_barrier_of_some_groups", {.groups = {101}, .group = {64}}, false},
    {"unroll_column", {.items = {4099}}, false},
    {"combine_counts", {.items = {1500007}}, false},
    {"combine_counts", {.dims = 3, .items = {301, 203, 11}}, false},
    {"combine_least", {.items = {70001}}, false},
    {"combine_least", {.dims = 2, .items = {7001, 5}}, false},
    {"uncombined_two_operations", {.items = {70001}}, false},
};

static size_t extent(const accel_range *range, unsigned d)
{
    return range->groups[d]  ? range->groups[d] * range->group[d]
           : range->items[d] ? range->items[d]
                             : 1;
}

/* Returns the output, after checking that each launch gives `wanted` if that is not NULL. */
static uint32_t *run(const struct fixture *f, const struct trial *trial, const uint32_t *wanted)
{
    static uint32_t inputs[INPUTS];
    uint64_t seed = 1;
    for (size_t i = 0; i < INPUTS; i++)
        inputs[i] = (uint32_t)random_next(&seed);
    const accel_range *range = &trial->range;
    size_t bytes = 4 * extent(range, 0) * extent(range, 1) * extent(range, 2) * sizeof(uint32_t);
    uint32_t *got = malloc(bytes);

    accel_kernel *kernel =
        build_kernel_from(f, &(accel_program_desc){.path = TECHNIQUES_PATH}, trial->name);
    accel_buffer *in = make_buffer(f, sizeof inputs, inputs), *out = make_buffer(f, bytes, NULL);
    const accel_arg arguments[] = {accel_arg_buffer(in),
                                   accel_arg_buffer(out),
                                   accel_arg_uint(extent(range, 0)),
                                   accel_arg_uint(extent(range, 1)),
                                   accel_arg_local(256),
                                   accel_arg_local(260)};
    for (unsigned launch = 0; launch < (wanted ? LAUNCHES : 1); launch++) {
        assert_ok(accel_buffer_fill(out, f->stream, 0, bytes, "", 1));
        assert_ok(
            accel_kernel_launch(kernel, f->stream, range, trial->has_locals ? 6 : 4, arguments));
        read_buffer(f, out, got);
        if (wanted && memcmp(got, wanted, bytes) != 0)
            fail_msg("launch %u of %s differs from the cpu's", launch, trial->name);
    }
    accel_buffer_release(in);
    accel_buffer_release(out);
    accel_kernel_release(kernel);
    return got;
}

static void each_candidate_gives_the_same_result(void **state)
{
    struct fixture cpu;
    assert_ok(accel_device_open("cpu", &cpu.device));
    cpu.stream = accel_device_stream(cpu.device);
    cpu.info = accel_device_get_info(cpu.device);
    for (size_t i = 0; i < ARRAY_LEN(trials); i++) {
        setenv("ACCEL_SPECIALIZE", "0", true);
        uint32_t *wanted = run(&cpu, &trials[i], NULL);
        free(run(*state, &trials[i], wanted));
        setenv("ACCEL_SPECIALIZE", "now", true);
        free(run(*state, &trials[i], wanted));
        free(wanted);
    }
    accel_device_release(cpu.device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_candidate_gives_the_same_result)};
    return run_on_backends("cuda", tests, ARRAY_LEN(tests));
}

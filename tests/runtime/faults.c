/* Faults that users of similar libraries have met. */
#include "support.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static void assert_child_succeeds(pid_t child)
{
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void a_forked_child_is_refused_and_the_parent_goes_on(void **state)
{
    const struct fixture *f = *state;
    accel_kernel *kernel = advance_kernel(f);
    accel_buffer *buffer = make_buffer(f, BYTES, NULL);
    assert_ok(accel_kernel_launch(kernel, f->stream, ITEMS(WORDS), ACCEL_ARGS(buffer, 1)));
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        alarm(20);
        accel_device *device;
        const accel_status forked = ACCEL_ERROR_FORKED;
        bool refused =
            accel_kernel_launch(kernel, NULL, ITEMS(WORDS), ACCEL_ARGS(buffer, 1)) == forked &&
            accel_buffer_read(buffer, NULL, 0, 1, &device) == forked &&
            accel_device_wait(f->device) == forked && accel_device_open(NULL, &device) == forked &&
            strstr(accel_last_error(), "fork");
        accel_buffer_release(buffer);
        accel_kernel_release(kernel);
        accel_stream_release(f->stream);
        accel_device_release(f->device);
        _exit(!refused);
    }
    assert_child_succeeds(child);
    if ((child = fork()) == 0) {
        alarm(20);
        exit(EXIT_SUCCESS);
    }
    assert_child_succeeds(child);
    assert_ok(accel_kernel_launch(kernel, f->stream, ITEMS(WORDS), ACCEL_ARGS(buffer, 2)));
    assert_words_equal(f, buffer, 5);
    accel_buffer_release(buffer);
    accel_kernel_release(kernel);
}

static void ids_past_2_to_the_31_do_not_wrap(void **state)
{
    const struct fixture *f = *state;
    const uint64_t edge = 1UL << 31;
    accel_kernel *kernel =
        build_kernel(f,
                     "kernel void last(volatile global ulong *out, ulong first) {\n"
                     "    size_t i = get_global_id(0);\n"
                     "    if (i >= first) out[i - first] = i;\n"
                     "}\n",
                     "last");
    accel_buffer *out = make_buffer(f, 6 * sizeof edge, NULL);
    accel_status status =
        accel_kernel_launch(kernel, f->stream, ITEMS(edge + 5), ACCEL_ARGS(out, edge));
    if (status != ACCEL_OK &&
        (strcmp(f->info->backend, "opencl") == 0 || strcmp(f->info->backend, "check") == 0 ||
         f->info->kind == ACCEL_DEVICE_SIMULATED)) {
        assert_fails(status, ACCEL_ERROR_OUT_OF_RANGE, "limit of 2^31");
        accel_buffer_release(out);
        accel_kernel_release(kernel);
        return;
    }
    assert_ok(status);
    assert_buffer_equal(f, out, (uint64_t[]){edge, edge + 1, edge + 2, edge + 3, edge + 4, 0});
    const uint64_t far = 1UL << 40;
    accel_range range = {.items = {5}, .offset = {far}};
    assert_ok(accel_kernel_launch(kernel, f->stream, &range, ACCEL_ARGS(out, far)));
    assert_buffer_equal(f, out, (uint64_t[]){far, far + 1, far + 2, far + 3, far + 4, 0});
    accel_buffer_release(out);
    accel_kernel_release(kernel);
}

static void bytes_past_4_gibibytes_are_reached(void **state)
{
    const struct fixture *f = *state;
    const size_t mark = 1UL << 32;
    accel_buffer *buffer;
    accel_buffer_desc desc = {.size = mark + 16, .uninitialized = true};
    if (desc.size > f->info->max_buffer_bytes) {
        assert_fails(accel_buffer_create(f->device, &desc, &buffer), ACCEL_ERROR_OUT_OF_MEMORY,
                     "limit");
        return;
    }
    accel_kernel *kernel = build_kernel(
        f,
        "kernel void next(global char *x, ulong i) { i += get_global_id(0); x[i + 1] = x[i] + 1; }",
        "next");
    char low[3] = "", high[3] = "";
    assert_ok(accel_buffer_create(f->device, &desc, &buffer));
    assert_ok(accel_buffer_write(buffer, f->stream, 5, 2, "--"));
    assert_ok(accel_buffer_write(buffer, f->stream, mark + 5, 1, "a"));
    assert_ok(accel_kernel_launch(kernel, f->stream, ITEMS(1), ACCEL_ARGS(buffer, mark + 5)));
    assert_ok(accel_buffer_read(buffer, f->stream, 5, 2, low));
    assert_ok(accel_buffer_read(buffer, f->stream, mark + 5, 2, high));
    assert_string_equal(low, "--");
    assert_string_equal(high, "ab");
    accel_buffer_release(buffer);
    accel_kernel_release(kernel);
}

static const char barrier_source[] =
    "kernel void nested(global int4 *out, int first, int second) {\n"
    "    int4 runs = 0;\n"
    "    for (int i = 0; i < 3; i++) {\n"
    "        for (int j = 0; j < 4; j++) {\n"
    "            runs.x++;\n"
    "            if (first) barrier(CLK_LOCAL_MEM_FENCE);\n"
    "            runs.y++;\n"
    "            if (second > j) { barrier(CLK_LOCAL_MEM_FENCE); runs.z++; }\n"
    "        }\n"
    "        runs.w++;\n"
    "    }\n"
    "    out[get_global_id(0)] = runs;\n"
    "}\n"
    "kernel void uneven(global int *out, int rounds) {\n"
    "    local int seen[2][64];\n"
    "    int id = get_local_id(0), sum = 0;\n"
    "    for (int i = 0; i < rounds + id; i++) {\n"
    "        if (i < rounds) {\n"
    "            seen[i % 2][id] = id * i;\n"
    "            barrier(CLK_LOCAL_MEM_FENCE);\n"
    "            sum += seen[i % 2][(id + 1) % get_local_size(0)];\n"
    "        }\n"
    "        sum += 1000;\n"
    "    }\n"
    "    out[get_global_id(0)] = sum;\n"
    "}\n";

static void check_barriers(const struct fixture *f, accel_kernel *nested, accel_kernel *uneven,
                           size_t size)
{
    accel_range range = {.groups = {2}, .group = {size}};
    int got[2 * 64][4];
    accel_buffer *out = make_buffer(f, sizeof got, NULL);
    for (int flags = 0; flags < 4; flags++) {
        int second = flags & 2;
        assert_ok(
            accel_kernel_launch(nested, f->stream, &range, ACCEL_ARGS(out, flags & 1, second)));
        read_buffer(f, out, got);
        for (size_t i = 0; i < 2 * size; i++)
            assert_memory_equal(got[i], ((int[]){12, 12, 3 * second, 3}), sizeof got[i]);
    }
    assert_ok(accel_kernel_launch(uneven, f->stream, &range, ACCEL_ARGS(out, 4)));
    read_buffer(f, out, got);
    for (size_t i = 0; i < 2 * size; i++)
        assert_int_equal(got[i / 4][i % 4], 1000 * (4 + i % size) + 6 * ((i + 1) % size));
    accel_buffer_release(out);
}

static void barriers_in_conditions_and_loops_keep_the_counts(void **state)
{
    const struct fixture *f = *state;
    /* There the driver compiles, and PoCL 3.1 turns these kernels into endless loops. */
    if (f->info->kind == ACCEL_DEVICE_CPU && strcmp(f->info->backend, "opencl") == 0)
        skip();
    static const char *const options[] = {"", "-cl-opt-disable"};
    for (size_t i = 0; i < ARRAY_LEN(options); i++) {
        accel_program_desc desc = {.source = barrier_source, .options = options[i]};
        accel_kernel *nested = build_kernel_from(f, &desc, "nested");
        accel_kernel *uneven = build_kernel_from(f, &desc, "uneven");
        check_barriers(f, nested, uneven, 1);
        check_barriers(f, nested, uneven, 3);
        check_barriers(f, nested, uneven, 64);
        accel_kernel_release(nested);
        accel_kernel_release(uneven);
    }
}

struct hoarder {
    const struct fixture *f;
    accel_kernel *kernel;
    accel_buffer *out;
    accel_status status;
    char message[256];
};

static void *launch_hoarder(void *argument)
{
    struct hoarder *h = argument;
    accel_range range = {.groups = {1}, .group = {accel_buffer_size(h->out) / 4}};
    h->status = accel_kernel_launch(h->kernel, h->f->stream, &range, ACCEL_ARGS(h->out, 16384));
    if (h->status == ACCEL_OK)
        h->status = accel_stream_wait(h->f->stream);
    snprintf(h->message, sizeof h->message, "%s", accel_last_error());
    return NULL;
}

static void large_private_arrays_overflow_no_stack(void **state)
{
    const struct fixture *f = *state;
    struct hoarder h = {.f = f};
    h.kernel = build_kernel(f,
                            "kernel void hoard(global int *out, int n) {\n"
                            "    int own[16384], id = get_local_id(0);\n"
                            "    for (int i = 0; i < n; i++) own[i] = i + id;\n"
                            "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                            "    out[id] = own[n - 1 - id];\n"
                            "}\n",
                            "hoard");
    h.out = make_buffer(f, 4 * accel_kernel_get_info(h.kernel)->max_group_items, NULL);
    pthread_attr_t small;
    pthread_t thread;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 256 << 10);
    assert_int_equal(pthread_create(&thread, &small, launch_hoarder, &h), 0);
    pthread_join(thread, NULL);
    if (h.status == ACCEL_OK)
        assert_words_equal(f, h.out, 16383);
    else
        assert_non_null(strstr(h.message, "bytes"));
    accel_buffer_release(h.out);
    accel_kernel_release(h.kernel);
}

static void keep_status(accel_status status, void *data)
{
    *(accel_status *)data = status;
}

static void a_failure_in_queued_work_is_reported_once_on_its_stream(void **state)
{
    const struct fixture *f = *state;
    /* A GPU does not survive a failed assertion, and a driver may not report one. */
    if (f->info->kind == ACCEL_DEVICE_GPU || f->info->remote ||
        strcmp(f->info->backend, "opencl") == 0)
        skip();
    bool has_assert = f->info->features & ACCEL_FEATURE_CUDA;
    accel_kernel *kernel =
        build_kernel(f,
                     has_assert ? "__global__ void doubt(int n) { assert(n > 0); }"
                                : "kernel void doubt(int n) { if (!n) __builtin_trap(); }",
                     "doubt");
    accel_status seen = ACCEL_OK;
    accel_event *event;
    assert_ok(accel_kernel_launch(kernel, f->stream, ITEMS(1), ACCEL_ARGS(0)));
    accel_kernel_release(kernel);
    assert_ok(accel_event_record(f->stream, &event));
    assert_ok(accel_stream_callback(f->stream, keep_status, &seen));
    assert_fails(accel_event_wait(event), ACCEL_ERROR_KERNEL, "doubt");
    accel_event_release(event);
    accel_device_pool_trim(f->device);
    assert_ok(accel_stream_wait(accel_device_stream(f->device)));
    assert_fails(accel_stream_wait(f->stream), ACCEL_ERROR_KERNEL, "doubt",
                 has_assert ? "n > 0" : "trapped");
    assert_int_equal(seen, ACCEL_ERROR_KERNEL);
    assert_ok(accel_device_wait(f->device));
    accel_kernel_release(advance_kernel(f));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_forked_child_is_refused_and_the_parent_goes_on),
        cmocka_unit_test(ids_past_2_to_the_31_do_not_wrap),
        cmocka_unit_test(bytes_past_4_gibibytes_are_reached),
        cmocka_unit_test(barriers_in_conditions_and_loops_keep_the_counts),
        cmocka_unit_test(large_private_arrays_overflow_no_stack),
        cmocka_unit_test(a_failure_in_queued_work_is_reported_once_on_its_stream),
    };
    return run_on_every_device(tests, ARRAY_LEN(tests));
}

/* What the check device does between launches: streams, buffers' contents, and reports. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>

enum { COUNT = 256, BYTES = COUNT * sizeof(int) };

static const char source[] =
    "kernel void put(global int *to, int first, int step) {\n"
    "    to[first + get_global_id(0) * step] = 1;\n"
    "}\n"
    "kernel void move(global int *to, global const int *from) {\n"
    "    to[get_global_id(0)] = from[get_global_id(0)] + 1;\n"
    "}\n"
    "kernel void count(global int *to) { atomic_inc(to); }\n"
    "kernel void follow(global const ulong *table, int i) { ((global int *)*table)[i] = 1; }\n"
    "kernel void rows(global int *to) { to[get_global_id(0)] = get_global_id(1); }\n";

/* Two streams, two zeroed buffers and a kernel. */
struct scene {
    accel_stream *first, *second;
    accel_buffer *a, *b;
    accel_kernel *kernel;
};

static struct scene scene_create(const struct fixture *f, const char *kernel)
{
    struct scene s = {.a = make_buffer(f, BYTES, NULL),
                      .b = make_buffer(f, BYTES, NULL),
                      .kernel = build_kernel(f, source, kernel)};
    assert_ok(accel_stream_create(f->device, &s.first));
    assert_ok(accel_stream_create(f->device, &s.second));
    return s;
}

/* Nothing else may have been found. */
static void scene_finish(const struct scene *s)
{
    assert_ok(accel_stream_wait(s->first));
    assert_ok(accel_stream_wait(s->second));
    accel_stream_release(s->first);
    accel_stream_release(s->second);
    accel_buffer_release(s->a);
    accel_buffer_release(s->b);
    accel_kernel_release(s->kernel);
}

static void move(const struct scene *s, accel_stream *stream, accel_buffer *to, accel_buffer *from)
{
    accel_range range = {.items = {accel_buffer_size(to) / sizeof(int)}};
    assert_ok(accel_kernel_launch(s->kernel, stream, &range, ACCEL_ARGS(to, from)));
}

static void put(const struct scene *s, accel_stream *stream, size_t items, int first, int step)
{
    assert_ok(accel_kernel_launch(s->kernel, stream, &(accel_range){.items = {items}},
                                  ACCEL_ARGS(s->a, first, step)));
}

static void two_streams_with_no_event_race(void **state)
{
    struct scene s = scene_create(*state, "move");
    move(&s, s.first, s.a, s.b);
    move(&s, s.second, s.b, s.a);
    /* Waiting afterwards is too late. */
    assert_ok(accel_stream_wait(s.first));
    assert_fails(accel_stream_wait(s.second), ACCEL_ERROR_CHECK, "data race between streams",
                 "byte 0", "kernel 'move' reads it through 'from'", "writes it through 'to'", ":5");
    scene_finish(&s);
}

static void events_and_waits_order_streams(void **state)
{
    const struct fixture *f = *state;
    struct scene s = scene_create(f, "move");
    accel_event *events[3];
    move(&s, s.first, s.a, s.b);
    assert_ok(accel_event_record(s.first, &events[0]));
    assert_ok(accel_stream_wait_event(f->stream, events[0]));
    assert_ok(accel_event_record(f->stream, &events[1]));
    assert_ok(accel_stream_wait_event(s.second, events[1]));
    move(&s, s.second, s.b, s.a);
    assert_ok(accel_stream_wait(s.second));
    move(&s, s.first, s.a, s.b);
    assert_ok(accel_event_record(s.first, &events[2]));
    for (bool done = false; !done;)
        assert_ok(accel_event_query(events[2], &done));
    move(&s, s.second, s.b, s.a);
    for (size_t i = 0; i < ARRAY_LEN(events); i++)
        accel_event_release(events[i]);
    scene_finish(&s);
}

static void an_event_orders_only_what_came_before_it(void **state)
{
    struct scene s = scene_create(*state, "put");
    accel_event *event;
    put(&s, s.first, 8, 0, 1);
    assert_ok(accel_event_record(s.first, &event));
    put(&s, s.first, 8, 8, 1);
    assert_ok(accel_stream_wait_event(s.second, event));
    put(&s, s.second, 8, 0, 1);
    assert_ok(accel_stream_wait(s.second));
    put(&s, s.second, 16, 0, 1);
    assert_fails(accel_stream_wait(s.second), ACCEL_ERROR_CHECK, "byte 32 ");
    accel_event_release(event);
    scene_finish(&s);
}

static void another_device_can_order_two_streams(void **state)
{
    struct scene s = scene_create(*state, "put");
    accel_device *cpu;
    accel_stream *between;
    accel_event *there, *back;
    assert_ok(accel_device_open("cpu", &cpu));
    assert_ok(accel_stream_create(cpu, &between));
    put(&s, s.first, COUNT, 0, 1);
    assert_ok(accel_event_record(s.first, &there));
    assert_ok(accel_stream_wait_event(between, there));
    assert_ok(accel_event_record(between, &back));
    assert_ok(accel_stream_wait_event(s.second, back));
    put(&s, s.second, COUNT, 0, 1);
    scene_finish(&s);
    accel_event_release(there);
    accel_event_release(back);
    accel_stream_release(between);
    accel_device_release(cpu);
}

static void only_the_very_same_bytes_race(void **state)
{
    struct scene s = scene_create(*state, "put");
    put(&s, s.first, COUNT / 2, 0, 2);
    put(&s, s.second, COUNT / 2, 1, 2);
    assert_ok(accel_stream_wait(s.second));
    put(&s, s.second, 1, 100, 1);
    assert_fails(accel_stream_wait(s.second), ACCEL_ERROR_CHECK, "byte 400 ");
    scene_finish(&s);
}

static void streams_may_share_reads_and_atomics(void **state)
{
    struct scene s = scene_create(*state, "count");
    static char copies[2][BYTES];
    for (int i = 0; i < 2; i++) {
        accel_stream *stream = i ? s.second : s.first;
        assert_ok(
            accel_kernel_launch(s.kernel, stream, &(accel_range){.items = {9}}, ACCEL_ARGS(s.a)));
        assert_ok(accel_buffer_read_async(s.b, stream, 0, BYTES, copies[i]));
    }
    scene_finish(&s);
}

static void transfers_race_too(void **state)
{
    struct scene s = scene_create(*state, "put");
    static char host[BYTES];
    put(&s, s.first, COUNT, 0, 1);
    assert_fails(accel_buffer_read(s.a, s.second, 8, 4, host), ACCEL_ERROR_CHECK, "byte 8 ",
                 "a copy reads it", "kernel 'put' writes it");
    assert_ok(accel_buffer_fill(s.b, s.first, 0, 16, "x", 1));
    assert_fails(accel_buffer_write(s.b, s.second, 15, 4, host), ACCEL_ERROR_CHECK, "byte 15 ",
                 "a fill writes it");
    assert_ok(accel_stream_wait(s.first));
    assert_ok(accel_buffer_read_async(s.a, s.first, 0, BYTES, host));
    assert_fails(accel_buffer_write(s.b, s.second, 0, BYTES, host), ACCEL_ERROR_CHECK,
                 "on host memory");
    scene_finish(&s);
}

static accel_buffer *make_uninitialized(const struct fixture *f, accel_stream *stream)
{
    accel_buffer *buffer;
    accel_buffer_desc desc = {.size = BYTES, .uninitialized = true, .stream = stream};
    assert_ok(accel_buffer_create(f->device, &desc, &buffer));
    return buffer;
}

static void transfers_carry_what_is_initialized(void **state)
{
    struct scene s = scene_create(*state, "move");
    accel_buffer *raw = make_uninitialized(*state, NULL);
    assert_ok(accel_buffer_fill(raw, s.first, 0, BYTES - sizeof(int), "", 1));
    assert_ok(accel_buffer_copy(s.b, s.first, 0, BYTES, raw, 0));
    move(&s, s.first, s.a, s.b);
    assert_fails(accel_stream_wait(s.first), ACCEL_ERROR_CHECK, "uninitialized", "from[255]");
    assert_ok(accel_buffer_write(raw, s.first, BYTES - sizeof(int), sizeof(int), &(int){1}));
    move(&s, s.first, s.a, raw);
    accel_buffer_release(raw);
    scene_finish(&s);
}

static void memory_from_the_pool_is_uninitialized_again(void **state)
{
    struct scene s = scene_create(*state, "move");
    for (int round = 0; round < 3; round++) {
        accel_buffer *raw = make_uninitialized(*state, s.first);
        move(&s, s.first, s.a, raw);
        assert_fails(accel_stream_wait(s.first), ACCEL_ERROR_CHECK, "uninitialized", "(256 times)");
        move(&s, s.first, raw, s.b);
        if (round == 0)
            assert_ok(accel_stream_wait(s.first));
        accel_buffer_release(raw);
    }
    scene_finish(&s);
}

static void a_write_past_a_view_is_found_and_not_made(void **state)
{
    const struct fixture *f = *state;
    struct scene s = scene_create(f, "put");
    accel_buffer *view;
    assert_ok(accel_buffer_view(s.a, sizeof(int), 2 * sizeof(int), &view));
    assert_ok(accel_kernel_launch(s.kernel, s.first, &(accel_range){.items = {4}},
                                  ACCEL_ARGS(view, -1, 1)));
    assert_fails(accel_stream_wait(s.first), ACCEL_ERROR_CHECK, "to[-1] (size 2)", "(2 times)");
    assert_buffer_equal(f, s.a, (int[COUNT]){0, 1, 1});
    accel_buffer_release(view);
    scene_finish(&s);
}

static void overlapping_arguments_race_with_each_other(void **state)
{
    struct scene s = scene_create(*state, "move");
    accel_buffer *view;
    move(&s, s.first, s.a, s.a);
    assert_ok(accel_stream_wait(s.first));
    assert_ok(accel_buffer_view(s.a, sizeof(int), BYTES - sizeof(int), &view));
    move(&s, s.first, view, s.a);
    assert_fails(accel_stream_wait(s.first), ACCEL_ERROR_CHECK, "data race", "from[1]");
    accel_buffer_release(view);
    scene_finish(&s);
}

static void a_pointer_from_the_host_is_held_to_its_buffer(void **state)
{
    struct scene s = scene_create(*state, "follow");
    uintptr_t address;
    assert_ok(accel_buffer_native(s.b, &address));
    assert_ok(accel_buffer_write(s.a, s.first, 0, sizeof address, &address));
    accel_range one = {.items = {1}};
    assert_ok(accel_kernel_launch(s.kernel, s.first, &one, ACCEL_ARGS(s.a, COUNT - 1)));
    assert_ok(accel_stream_wait(s.first));
    assert_ok(accel_kernel_launch(s.kernel, s.first, &one, ACCEL_ARGS(s.a, COUNT)));
    assert_fails(accel_stream_wait(s.first), ACCEL_ERROR_CHECK, "out of bounds", ":8");
    scene_finish(&s);
}

static void the_same_input_gives_the_same_report(void **state)
{
    struct scene s = scene_create(*state, "rows");
    char *reports[2];
    for (int i = 0; i < 2; i++) {
        accel_range range = {.dims = 2, .items = {COUNT, 30}, .offset = {0, 5}};
        assert_ok(accel_kernel_launch(s.kernel, s.first, &range, ACCEL_ARGS(s.a)));
        assert_fails(accel_stream_wait(s.first), ACCEL_ERROR_CHECK, "work-item (0, 6)",
                     "work-item (0, 5)", "(7424 times)");
        assert_non_null(reports[i] = strdup(accel_last_error()));
    }
    assert_string_equal(reports[0], reports[1]);
    free(reports[0]);
    free(reports[1]);
    scene_finish(&s);
}

static void it_is_never_the_default_device(void **state)
{
    (void)state;
    accel_device *device;
    unsetenv("ACCEL_DEVICE");
    assert_ok(accel_device_open(NULL, &device));
    assert_string_not_equal(accel_device_get_info(device)->name, "check");
    accel_device_release(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_streams_with_no_event_race),
        cmocka_unit_test(events_and_waits_order_streams),
        cmocka_unit_test(an_event_orders_only_what_came_before_it),
        cmocka_unit_test(another_device_can_order_two_streams),
        cmocka_unit_test(only_the_very_same_bytes_race),
        cmocka_unit_test(streams_may_share_reads_and_atomics),
        cmocka_unit_test(transfers_race_too),
        cmocka_unit_test(transfers_carry_what_is_initialized),
        cmocka_unit_test(memory_from_the_pool_is_uninitialized_again),
        cmocka_unit_test(a_write_past_a_view_is_found_and_not_made),
        cmocka_unit_test(overlapping_arguments_race_with_each_other),
        cmocka_unit_test(a_pointer_from_the_host_is_held_to_its_buffer),
        cmocka_unit_test(the_same_input_gives_the_same_report),
        cmocka_unit_test(it_is_never_the_default_device),
    };
    return run_on_backends("check", tests, ARRAY_LEN(tests));
}

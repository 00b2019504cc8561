/* The core against the mock: failures, exhausted memory and the end of a device. */
#include "support.h"

#include <unistd.h>

enum { MEGABYTE = 1 << 20 };

struct scene {
    accel_device *device, *other;
    accel_stream *stream;
    accel_program *program, *reloaded;
    accel_kernel *kernel;
    accel_buffer *buffer, *view, *wrapped, *variable, *far;
    accel_pinned *pinned;
    accel_event *start, *end;
    accel_graph *graph;
    uint32_t words[WORDS];
    size_t callbacks_queued, callbacks_run;
};

static bool scene_create(struct scene *s)
{
    accel_program_desc binary = {0};
    return !accel_device_open("mock", &s->device) && !accel_device_open("mock:1", &s->other) &&
           !accel_stream_create(s->device, &s->stream) &&
           !accel_program_build(s->device, &(accel_program_desc){.source = "any"}, &s->program) &&
           !accel_program_binary(s->program, &binary.binary, &binary.size) &&
           !accel_program_build(s->device, &binary, &s->reloaded) &&
           !accel_kernel_create(s->reloaded, "advance", &s->kernel) &&
           !accel_program_variable(s->program, "any", &s->variable) &&
           !accel_buffer_create(s->device, &(accel_buffer_desc){.size = 2 * BYTES}, &s->buffer) &&
           !accel_buffer_create(s->other, &(accel_buffer_desc){BYTES, .data = s->words}, &s->far) &&
           !accel_buffer_view(s->buffer, BYTES, BYTES, &s->view) &&
           !accel_pinned_create(s->device, BYTES, &s->pinned) &&
           !accel_buffer_wrap(s->device, (uintptr_t)s->words, BYTES, &s->wrapped);
}

static void count_call(accel_status status, void *data)
{
    (void)status;
    ++*(size_t *)data;
}

static bool scene_play(struct scene *s)
{
    accel_stream *stream = s->stream;
    void *mapped;
    double seconds;
    bool done;
    return !accel_event_record(stream, &s->start) &&
           !accel_stream_callback(stream, count_call, &s->callbacks_run) && ++s->callbacks_queued &&
           !accel_kernel_launch(s->kernel, stream, ITEMS(WORDS), ACCEL_ARGS(s->view, 1)) &&
           !accel_graph_begin(stream) &&
           !accel_kernel_launch(s->kernel, stream, ITEMS(WORDS), ACCEL_ARGS(s->view, 2)) &&
           !accel_graph_end(stream, &s->graph) && !accel_graph_launch(s->graph, stream) &&
           !accel_buffer_fill(s->variable, stream, 0, 4, "x", 1) &&
           !accel_buffer_copy(s->far, stream, 0, BYTES, s->view, 0) &&
           !accel_event_record(stream, &s->end) && !accel_event_query(s->end, &done) &&
           !accel_stream_wait_event(accel_device_stream(s->other), s->end) &&
           !accel_stream_wait_event(accel_device_stream(s->device), s->end) &&
           !accel_event_elapsed(s->start, s->end, &seconds) && !accel_device_wait(s->device) &&
           !accel_buffer_map(s->far, NULL, 0, BYTES, ACCEL_MAP_READ_WRITE, &mapped) &&
           !accel_buffer_unmap(s->far, NULL, mapped) &&
           !accel_buffer_copy(s->wrapped, stream, 0, BYTES, s->far, 0) &&
           !accel_stream_wait(stream) &&
           !accel_buffer_read_async(s->view, stream, 0, BYTES, accel_pinned_data(s->pinned));
}

static void scene_release(const struct scene *s)
{
    accel_device_release(s->device);
    accel_device_release(s->other);
    accel_program_release(s->program);
    accel_program_release(s->reloaded);
    accel_buffer_release(s->buffer);
    accel_pinned_release(s->pinned);
    accel_stream_release(s->stream);
    accel_kernel_release(s->kernel);
    accel_graph_release(s->graph);
    accel_buffer_release(s->view);
    accel_buffer_release(s->wrapped);
    accel_buffer_release(s->variable);
    accel_buffer_release(s->far);
    accel_event_release(s->start);
    accel_event_release(s->end);
}

/* A callback that held the last reference leaves the closing to another thread. */
static void assert_nothing_is_left(void)
{
    for (int i = 0; i < 20000 && mock_find()->live_objects; i++)
        usleep(500);
    assert_int_equal(mock_find()->live_objects, 0);
}

static void failing_each_call_in_turn_leaks_nothing(void **state)
{
    (void)state;
    struct mock_control *control = mock_find();
    accel_device_release(open_fixture("mock").device);
    long turn = 0, reported = 0;
    do {
        struct scene scene = {0};
        control->calls_until_failure = ++turn;
        bool succeeded = scene_create(&scene) && scene_play(&scene);
        scene_release(&scene);
        /* A failure in housekeeping is made up for, and need not show. */
        if (succeeded)
            assert_int_equal(scene.words[WORDS - 1], 5);
        else
            assert_non_null(strstr(accel_last_error(), MOCK_FAILURE));
        reported += !succeeded;
        assert_nothing_is_left();
        assert_int_equal(scene.callbacks_run, scene.callbacks_queued);
    } while (control->calls_until_failure <= 0);
    control->calls_until_failure = 0;
    assert_in_range(reported, 40, turn - 1);
    assert_true(control->graph_launches > 0);
}

static void a_failure_on_a_released_stream_reaches_the_device(void **state)
{
    (void)state;
    struct fixture f = open_fixture("mock");
    accel_stream *stream = make_stream(&f);
    accel_event *event;
    assert_ok(accel_event_record(stream, &event));
    accel_stream_release(stream);
    mock_find()->calls_until_failure = 1;
    assert_fails(accel_device_wait(f.device), ACCEL_ERROR_DEVICE, MOCK_FAILURE);
    assert_ok(accel_device_wait(f.device));
    accel_event_release(event);
    accel_device_release(f.device);
}

static void release_buffer(accel_status status, void *buffer)
{
    (void)status;
    accel_buffer_release(buffer);
}

static void a_callback_may_release_the_last_handle(void **state)
{
    (void)state;
    struct fixture f = open_fixture("mock");
    struct hold *hold = hold_begin(f.stream);
    assert_ok(accel_stream_callback(f.stream, release_buffer, make_buffer(&f, BYTES, NULL)));
    accel_device_release(f.device);
    hold_end(hold);
    assert_nothing_is_left();
}

static accel_status create_megabytes(const struct fixture *f, size_t count, accel_buffer **out)
{
    accel_buffer_desc desc = {.size = count * MEGABYTE, .uninitialized = true};
    return accel_buffer_create(f->device, &desc, out);
}

static void sleep_5_ms(accel_status status, void *data)
{
    (void)status, (void)data;
    usleep(5000);
}

static void a_failed_allocation_empties_the_pool_and_tries_again(void **state)
{
    (void)state;
    struct fixture f = open_fixture("mock");
    accel_buffer *cached, *pending, *large, *more;
    mock_find()->foreign_bytes = MOCK_MEMORY_BYTES - 8 * MEGABYTE;
    assert_ok(create_megabytes(&f, 3, &cached));
    assert_ok(create_megabytes(&f, 4, &pending));
    assert_ok(accel_stream_callback(f.stream, sleep_5_ms, NULL));
    assert_ok(accel_buffer_fill(pending, f.stream, 0, 4, "x", 1));
    accel_buffer_release(cached);
    accel_buffer_release(pending);

    assert_ok(create_megabytes(&f, 7, &large));
    assert_int_equal(mock_find()->allocated_bytes, 7 * MEGABYTE);
    assert_fails(create_megabytes(&f, 2, &more), ACCEL_ERROR_OUT_OF_MEMORY, "mock:0",
                 "2097152 bytes", "the mock is full");
    assert_ok(create_megabytes(&f, 1, &more));
    mock_find()->foreign_bytes = 0;
    accel_buffer_release(more);
    accel_buffer_release(large);
    accel_device_release(f.device);
}

static void the_pool_stays_bounded_when_the_host_runs_ahead(void **state)
{
    (void)state;
    struct fixture f = open_fixture("mock");
    for (size_t i = 0; i < 12; i++) {
        accel_buffer *buffer;
        assert_ok(create_megabytes(&f, 16, &buffer));
        assert_ok(accel_stream_callback(f.stream, sleep_5_ms, NULL));
        assert_ok(accel_buffer_fill(buffer, f.stream, 0, 4, "x", 1));
        accel_buffer_release(buffer);
        assert_in_range(mock_find()->allocated_bytes, 0, MOCK_MEMORY_BYTES / 2);
    }
    assert_ok(accel_device_wait(f.device));
    assert_in_range(mock_find()->allocated_bytes, 1, MOCK_MEMORY_BYTES / 8);
    accel_device_release(f.device);
    assert_nothing_is_left();
}

static void a_parameter_of_unknown_type_takes_its_exact_size(void **state)
{
    (void)state;
    struct fixture f = open_fixture("mock");
    accel_kernel *kernel = build_kernel(&f, "any", "opaque");
    accel_buffer *out = make_buffer(&f, 4, NULL);
    assert_ok(accel_kernel_launch(kernel, NULL, ITEMS(1), ACCEL_ARGS(out, 1.5f)));
    assert_buffer_equal(&f, out, &(float){1.5f});
    assert_ok(accel_kernel_launch(kernel, NULL, ITEMS(1), ACCEL_ARGS(out, -2)));
    assert_buffer_equal(&f, out, &(int){-2});
    const accel_arg wrong[] = {ACCEL_ARG(1.5), ACCEL_ARG(sizeof out), ACCEL_ARG((short)1),
                               ACCEL_ARG(out)};
    for (size_t i = 0; i < ARRAY_LEN(wrong); i++)
        assert_fails(accel_kernel_launch(kernel, NULL, ITEMS(1), ACCEL_ARGS(out, wrong[i])),
                     ACCEL_ERROR_INVALID_ARGUMENT, "'second'", "exactly 4 bytes");
    accel_buffer_release(out);
    accel_kernel_release(kernel);
    accel_device_release(f.device);
}

static void a_native_graph_takes_up_a_later_variant(void **state)
{
    (void)state;
    struct fixture f = open_fixture("mock");
    accel_kernel *kernel = advance_kernel(&f);
    accel_buffer *word = make_buffer(&f, 4, NULL);
    accel_graph *graph;
    assert_ok(accel_graph_begin(f.stream));
    assert_ok(accel_kernel_launch(kernel, NULL, ITEMS(1), ACCEL_ARGS(word, 7)));
    assert_ok(accel_graph_end(f.stream, &graph));
    mock_find()->swap_kernels = true;
    mock_find()->graph_launches = 0;
    for (int i = 0; i < 100; i++)
        assert_ok(accel_graph_launch(graph, NULL));
    mock_find()->swap_kernels = false;
    assert_int_equal(mock_find()->graph_launches, 100);
    assert_words_equal(&f, word, 7);
    accel_graph_release(graph);
    accel_buffer_release(word);
    accel_kernel_release(kernel);
    accel_device_release(f.device);
    assert_nothing_is_left();
}

static void devices_are_listed_as_local_or_remote(void **state)
{
    (void)state;
    size_t all = 0, local = 0;
    while (accel_device_at(ACCEL_SCOPE_ALL, all))
        all++;
    for (const accel_device_info *info; (info = accel_device_at(ACCEL_SCOPE_LOCAL, local)); local++)
        assert_false(info->remote);
    assert_int_equal(local, all - 1);
    assert_string_equal(accel_device_at(ACCEL_SCOPE_REMOTE, 0)->name, "mock:1");
    assert_null(accel_device_at(ACCEL_SCOPE_REMOTE, 1));
}

static void a_module_of_another_version_is_refused(void **state)
{
    (void)state;
    accel_device *device;
    assert_fails(accel_device_open("stale", &device), ACCEL_ERROR_NOT_FOUND,
                 "stale has none: it was built for back-end interface");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(failing_each_call_in_turn_leaks_nothing),
        cmocka_unit_test(a_failure_on_a_released_stream_reaches_the_device),
        cmocka_unit_test(a_callback_may_release_the_last_handle),
        cmocka_unit_test(a_failed_allocation_empties_the_pool_and_tries_again),
        cmocka_unit_test(the_pool_stays_bounded_when_the_host_runs_ahead),
        cmocka_unit_test(a_parameter_of_unknown_type_takes_its_exact_size),
        cmocka_unit_test(a_native_graph_takes_up_a_later_variant),
        cmocka_unit_test(devices_are_listed_as_local_or_remote),
        cmocka_unit_test(a_module_of_another_version_is_refused),
    };
    mock_enable();
    return cmocka_run_group_tests(tests, NULL, NULL);
}

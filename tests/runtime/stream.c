/* Streams, events and callbacks. */
#include "support.h"

#include <unistd.h>

static accel_event *record(accel_stream *stream)
{
    accel_event *event;
    assert_ok(accel_event_record(stream, &event));
    return event;
}

static bool is_done(accel_event *event)
{
    bool done;
    assert_ok(accel_event_query(event, &done));
    return done;
}

static void a_held_stream_stops_no_other(void **state)
{
    const struct fixture *f = *state;
    accel_kernel *advance = advance_kernel(f);
    accel_buffer *buffer = make_buffer(f, BYTES, NULL);
    struct hold *hold = hold_begin(accel_device_stream(f->device));
    accel_event *event = record(accel_device_stream(f->device));
    assert_ok(accel_kernel_launch(advance, f->stream, ITEMS(WORDS), ACCEL_ARGS(buffer, 4)));
    assert_words_equal(f, buffer, 4);
    assert_false(is_done(event));
    hold_end(hold);
    assert_ok(accel_event_wait(event));
    assert_true(is_done(event));
    accel_event_release(event);
    accel_buffer_release(buffer);
    accel_kernel_release(advance);
}

static void an_event_completes_though_it_is_only_queried(void **state)
{
    const struct fixture *f = *state;
    accel_buffer *buffer = make_buffer(f, 1 << 20, NULL);
    assert_ok(accel_buffer_fill(buffer, f->stream, 0, 1 << 20, "x", 1));
    accel_event *event = record(f->stream);
    for (int i = 0; i < 20000 && !is_done(event); i++)
        usleep(1000);
    assert_true(is_done(event));
    accel_event_release(event);
    accel_buffer_release(buffer);
}

static void an_event_orders_two_streams(void **state)
{
    const struct fixture *f = *state;
    accel_kernel *advance = advance_kernel(f);
    accel_buffer *buffer = make_buffer(f, BYTES, NULL);
    accel_stream *first = make_stream(f);
    struct hold *hold = hold_begin(first);
    assert_ok(accel_kernel_launch(advance, first, ITEMS(WORDS), ACCEL_ARGS(buffer, 1)));
    accel_event *event = record(first);
    assert_ok(accel_stream_wait_event(f->stream, event));
    accel_event_release(event);
    accel_stream_release(first);
    assert_ok(accel_kernel_launch(advance, f->stream, ITEMS(WORDS), ACCEL_ARGS(buffer, 2)));
    usleep(2000);
    hold_end(hold);
    assert_words_equal(f, buffer, 5);
    accel_buffer_release(buffer);
    accel_kernel_release(advance);
}

static void an_event_orders_two_devices(void **state)
{
    const struct fixture *f = *state;
    const accel_device_info *info;
    for (size_t i = 0; (info = accel_device_at(ACCEL_SCOPE_ALL, i)); i++) {
        struct fixture other = open_fixture(info->name);
        accel_buffer *from = make_buffer(&other, BYTES, NULL), *to = make_buffer(f, BYTES, NULL);
        struct hold *hold = hold_begin(other.stream);
        assert_ok(accel_buffer_fill(from, other.stream, 0, BYTES, "\1", 1));
        accel_event *filled = record(other.stream);
        assert_ok(accel_stream_wait_event(f->stream, filled));
        accel_event *passed = record(f->stream);
        usleep(2000);
        assert_false(is_done(passed));
        hold_end(hold);
        assert_ok(accel_buffer_copy(to, f->stream, 0, BYTES, from, 0));
        accel_event_release(filled);
        accel_event_release(passed);
        accel_buffer_release(from);
        accel_device_release(other.device);
        assert_words_equal(f, to, 0x01010101);
        accel_buffer_release(to);
    }
}

static void sleep_20_ms(accel_status status, void *data)
{
    (void)status, (void)data;
    usleep(20000);
}

static void elapsed_time_covers_the_work_between_two_events(void **state)
{
    const struct fixture *f = *state;
    accel_event *start = record(f->stream);
    assert_ok(accel_stream_callback(f->stream, sleep_20_ms, NULL));
    accel_event *end = record(f->stream);
    double forward, backward;
    assert_ok(accel_event_elapsed(start, end, &forward));
    assert_ok(accel_event_elapsed(end, start, &backward));
    assert_true(forward > 0.015 && forward < 600);
    assert_true(backward < -0.015);
    accel_event_release(start);
    accel_event_release(end);
}

static void add_one(accel_status status, void *data)
{
    *(uint32_t *)data += status == ACCEL_OK;
}

static void callbacks_run_in_stream_order(void **state)
{
    const struct fixture *f = *state;
    accel_kernel *advance = advance_kernel(f);
    accel_buffer *buffer = make_buffer(f, BYTES, NULL);
    accel_pinned *pinned;
    assert_ok(accel_pinned_create(f->device, 4, &pinned));
    uint32_t *word = accel_pinned_data(pinned), wanted = 0;
    for (int i = 0; i < 30; i++) {
        assert_ok(accel_kernel_launch(advance, f->stream, ITEMS(WORDS), ACCEL_ARGS(buffer, 0)));
        assert_ok(accel_buffer_read_async(buffer, f->stream, 0, 4, word));
        assert_ok(accel_stream_callback(f->stream, add_one, word));
        assert_ok(accel_buffer_write_async(buffer, f->stream, 0, 4, word));
        wanted = 3 * wanted + 1;
    }
    assert_ok(accel_stream_wait(f->stream));
    assert_int_equal(*word, wanted);
    accel_pinned_release(pinned);
    accel_buffer_release(buffer);
    accel_kernel_release(advance);
}

struct caller {
    const struct fixture *f;
    accel_buffer *buffer;
    accel_status fill, wait, read;
    sem_t returned;
};

static void call_the_library(accel_status status, void *data)
{
    (void)status;
    struct caller *caller = data;
    uint32_t word;
    caller->fill = accel_buffer_fill(caller->buffer, caller->f->stream, 0, BYTES, "\2", 1);
    caller->wait = accel_stream_wait(caller->f->stream);
    caller->read = accel_buffer_read(caller->buffer, caller->f->stream, 0, sizeof word, &word);
    sem_post(&caller->returned);
}

static void a_callback_may_queue_work_but_not_wait_for_itself(void **state)
{
    const struct fixture *f = *state;
    struct caller caller = {.f = f, .buffer = make_buffer(f, BYTES, NULL)};
    sem_init(&caller.returned, 0, 0);
    assert_ok(accel_stream_callback(f->stream, call_the_library, &caller));
    sem_wait(&caller.returned);
    assert_int_equal(caller.fill, ACCEL_OK);
    assert_int_equal(caller.wait, ACCEL_ERROR_INVALID_ARGUMENT);
    assert_int_equal(caller.read, ACCEL_ERROR_INVALID_ARGUMENT);
    assert_words_equal(f, caller.buffer, 0x02020202);
    accel_buffer_release(caller.buffer);
}

static void the_device_waits_for_released_streams(void **state)
{
    const struct fixture *f = *state;
    enum { STREAMS = 70 };
    uint32_t counts[STREAMS] = {0};
    for (size_t i = 0; i < STREAMS; i++) {
        accel_stream *stream = make_stream(f);
        if (i % 16 == 0)
            assert_ok(accel_stream_callback(stream, sleep_20_ms, NULL));
        assert_ok(accel_stream_callback(stream, add_one, &counts[i]));
        accel_stream_release(stream);
    }
    assert_ok(accel_device_wait(f->device));
    for (size_t i = 0; i < STREAMS; i++)
        assert_int_equal(counts[i], 1);
}

static void a_wrapped_native_stream_is_the_same_stream(void **state)
{
    const struct fixture *f = *state;
    accel_stream *own = make_stream(f), *wrapped;
    uintptr_t native;
    if (!(f->info->features & ACCEL_FEATURE_NATIVE_STREAMS)) {
        assert_fails(accel_stream_native(own, &native), ACCEL_ERROR_UNSUPPORTED, f->info->name);
        assert_fails(accel_stream_wrap(f->device, 1, &wrapped), ACCEL_ERROR_UNSUPPORTED, "native");
        accel_stream_release(own);
        return;
    }
    uint32_t count = 0;
    assert_ok(accel_stream_native(own, &native));
    assert_ok(accel_stream_wrap(f->device, native, &wrapped));
    assert_ok(accel_stream_callback(wrapped, sleep_20_ms, NULL));
    assert_ok(accel_stream_callback(wrapped, add_one, &count));
    accel_event *event = record(own);
    assert_ok(accel_event_wait(event));
    assert_int_equal(count, 1);
    accel_event_release(event);
    accel_stream_release(wrapped);
    assert_ok(accel_device_wait(f->device));
    accel_stream_release(own);
}

static void a_stream_of_another_device_is_refused(void **state)
{
    const struct fixture *f = *state;
    const accel_status invalid = ACCEL_ERROR_INVALID_ARGUMENT;
    struct fixture other = open_fixture(strcmp(f->info->name, "mock:0") ? "mock:0" : "mock:1");
    accel_kernel *advance = advance_kernel(f);
    accel_buffer *own = make_buffer(f, BYTES, NULL), *foreign = make_buffer(&other, BYTES, NULL);
    accel_event *start = record(f->stream), *end = record(other.stream);
    const char *here = f->info->name, *there = other.info->name;
    double seconds;
    assert_fails(accel_buffer_write(own, other.stream, 0, 1, "x"), invalid, here, there);
    assert_fails(accel_kernel_launch(advance, other.stream, ITEMS(1), ACCEL_ARGS(own, 1)), invalid,
                 here, there);
    assert_fails(accel_kernel_launch(advance, NULL, ITEMS(1), ACCEL_ARGS(foreign, 1)), invalid,
                 "'x'", here, there);
    assert_fails(accel_event_elapsed(start, end, &seconds), invalid, here, there);
    accel_event_release(start);
    accel_event_release(end);
    accel_buffer_release(own);
    accel_buffer_release(foreign);
    accel_kernel_release(advance);
    accel_device_release(other.device);
}

static void pinned_memory_outlives_the_copies_of_another_device(void **state)
{
    const struct fixture *f = *state;
    struct fixture other = open_fixture("mock:1");
    accel_buffer *buffer = make_buffer(&other, BYTES, NULL);
    accel_pinned *pinned;
    assert_ok(accel_pinned_create(f->device, BYTES, &pinned));
    memset(accel_pinned_data(pinned), 1, BYTES);
    assert_ok(accel_stream_callback(other.stream, sleep_20_ms, NULL));
    assert_ok(accel_buffer_write_async(buffer, NULL, 0, BYTES, accel_pinned_data(pinned)));
    accel_pinned_release(pinned);
    assert_ok(accel_stream_wait(f->stream));
    assert_words_equal(&other, buffer, 0x01010101);
    accel_buffer_release(buffer);
    accel_device_release(other.device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_held_stream_stops_no_other),
        cmocka_unit_test(an_event_completes_though_it_is_only_queried),
        cmocka_unit_test(an_event_orders_two_streams),
        cmocka_unit_test(an_event_orders_two_devices),
        cmocka_unit_test(elapsed_time_covers_the_work_between_two_events),
        cmocka_unit_test(callbacks_run_in_stream_order),
        cmocka_unit_test(a_callback_may_queue_work_but_not_wait_for_itself),
        cmocka_unit_test(the_device_waits_for_released_streams),
        cmocka_unit_test(a_wrapped_native_stream_is_the_same_stream),
        cmocka_unit_test(a_stream_of_another_device_is_refused),
        cmocka_unit_test(pinned_memory_outlives_the_copies_of_another_device),
    };
    mock_enable();
    return run_on_every_device(tests, ARRAY_LEN(tests));
}

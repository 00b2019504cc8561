#include "support.h"

static accel_graph *end_graph(accel_stream *stream)
{
    accel_graph *graph;
    assert_ok(accel_graph_end(stream, &graph));
    return graph;
}

static void recording_runs_nothing_and_each_launch_runs_all(void **state)
{
    const struct fixture *f = *state;
    accel_kernel *advance = advance_kernel(f);
    accel_buffer *a = make_buffer(f, BYTES, NULL), *b = make_buffer(f, BYTES, NULL);
    assert_ok(accel_graph_begin(f->stream));
    for (uint32_t n = 1; n <= 20; n++)
        assert_ok(accel_kernel_launch(advance, f->stream, ITEMS(WORDS), ACCEL_ARGS(a, n)));
    assert_ok(accel_buffer_copy(b, f->stream, 0, BYTES, a, 0));
    accel_graph *graph = end_graph(f->stream);
    accel_buffer_release(a);
    accel_kernel_release(advance);
    assert_words_equal(f, b, 0);

    uint32_t wanted = 0;
    for (int round = 0; round < 40; round++) {
        assert_ok(accel_graph_launch(graph, f->stream));
        for (uint32_t n = 1; n <= 20; n++)
            wanted = 3 * wanted + n;
    }
    accel_graph_release(graph);
    assert_words_equal(f, b, wanted);
    accel_buffer_release(b);
}

static void a_graph_reads_host_memory_anew_on_any_stream(void **state)
{
    const struct fixture *f = *state;
    accel_kernel *advance = advance_kernel(f);
    accel_buffer *buffer = make_buffer(f, BYTES, NULL);
    accel_pinned *pinned;
    assert_ok(accel_pinned_create(f->device, 4, &pinned));
    uint32_t *in = accel_pinned_data(pinned), out[2];
    assert_ok(accel_graph_begin(f->stream));
    assert_ok(accel_buffer_fill(buffer, f->stream, 0, BYTES, &(uint32_t){1000}, 4));
    assert_ok(accel_buffer_write_async(buffer, f->stream, 0, 4, in));
    assert_ok(accel_kernel_launch(advance, f->stream, ITEMS(WORDS), ACCEL_ARGS(buffer, 1)));
    assert_ok(accel_buffer_read_async(buffer, f->stream, 0, sizeof out, out));
    accel_graph *graph = end_graph(f->stream);
    for (*in = 0; *in < 4; ++*in) {
        assert_ok(accel_graph_launch(graph, *in % 2 ? f->stream : NULL));
        assert_ok(accel_device_wait(f->device));
        assert_int_equal(out[0], 3 * *in + 1);
        assert_int_equal(out[1], 3001);
    }
    accel_graph_release(graph);
    accel_pinned_release(pinned);
    accel_buffer_release(buffer);
    accel_kernel_release(advance);
}

static void a_graph_may_be_released_before_it_runs(void **state)
{
    const struct fixture *f = *state;
    accel_kernel *advance = advance_kernel(f);
    accel_buffer *a = make_buffer(f, BYTES, NULL), *b = make_buffer(f, BYTES, NULL);
    assert_ok(accel_graph_begin(f->stream));
    assert_ok(accel_kernel_launch(advance, f->stream, ITEMS(WORDS), ACCEL_ARGS(a, 9)));
    assert_ok(accel_buffer_copy(b, f->stream, 0, BYTES, a, 0));
    accel_graph *graph = end_graph(f->stream);
    struct hold *hold = hold_begin(f->stream);
    assert_ok(accel_graph_launch(graph, f->stream));
    accel_graph_release(graph);
    accel_buffer_release(a);
    accel_kernel_release(advance);
    accel_buffer *next = make_buffer(f, BYTES, NULL);
    hold_end(hold);
    assert_words_equal(f, b, 9);
    assert_words_equal(f, next, 0);
    accel_buffer_release(b);
    accel_buffer_release(next);
}

static void what_a_graph_cannot_hold_is_refused(void **state)
{
    const struct fixture *f = *state;
    const accel_status invalid = ACCEL_ERROR_INVALID_ARGUMENT;
    accel_stream *stream = make_stream(f);
    accel_buffer *buffer = make_buffer(f, 4, NULL);
    accel_graph *graph;
    accel_event *event;
    uint32_t word;
    assert_fails(accel_graph_end(stream, &graph), invalid, "not recording");
    assert_ok(accel_graph_begin(stream));
    assert_fails(accel_graph_begin(stream), invalid, "already");
    assert_fails(accel_stream_wait(stream), invalid, "recording");
    assert_fails(accel_event_record(stream, &event), invalid, "recording", "event");
    assert_fails(accel_buffer_read(buffer, stream, 0, 4, &word), invalid, "async");
    graph = end_graph(stream);
    assert_ok(accel_graph_launch(graph, stream));

    assert_ok(accel_graph_begin(stream));
    assert_fails(accel_graph_launch(graph, stream), invalid, "another graph");
    assert_ok(accel_buffer_fill(buffer, stream, 0, 4, "x", 1));
    accel_stream_release(stream);
    assert_words_equal(f, buffer, 0);
    accel_graph_release(graph);
    accel_buffer_release(buffer);
}

static void a_graph_keeps_its_pinned_memory(void **state)
{
    const struct fixture *f = *state;
    accel_buffer *buffer = make_buffer(f, BYTES, NULL);
    accel_pinned *pinned;
    assert_ok(accel_pinned_create(f->device, 2 * BYTES, &pinned));
    char *data = memset(accel_pinned_data(pinned), 1, 2 * BYTES);
    assert_ok(accel_graph_begin(f->stream));
    assert_ok(accel_buffer_write_async(buffer, f->stream, 0, BYTES, data + BYTES));
    accel_graph *graph = end_graph(f->stream);
    accel_pinned_release(pinned);
    assert_ok(accel_device_wait(f->device));
    assert_ok(accel_pinned_create(f->device, 2 * BYTES, &pinned));
    memset(accel_pinned_data(pinned), 2, 2 * BYTES);
    assert_ok(accel_graph_launch(graph, f->stream));
    assert_words_equal(f, buffer, 0x01010101);
    accel_graph_release(graph);
    accel_pinned_release(pinned);
    accel_buffer_release(buffer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recording_runs_nothing_and_each_launch_runs_all),
        cmocka_unit_test(a_graph_reads_host_memory_anew_on_any_stream),
        cmocka_unit_test(a_graph_may_be_released_before_it_runs),
        cmocka_unit_test(what_a_graph_cannot_hold_is_refused),
        cmocka_unit_test(a_graph_keeps_its_pinned_memory),
    };
    mock_enable();
    return run_on_every_device(tests, ARRAY_LEN(tests));
}

#include "support.h"

static void a_new_buffer_holds_zeros_even_in_reused_memory(void **state)
{
    const struct fixture *f = *state;
    for (size_t size = 4; size < 32 << 20; size *= 9)
        for (int round = 0; round < 2; round++) {
            accel_buffer *buffer = make_buffer(f, size, NULL);
            assert_int_equal(accel_buffer_size(buffer), size);
            assert_words_equal(f, buffer, 0);
            assert_ok(accel_buffer_fill(buffer, f->stream, 0, size, "x", 1));
            assert_ok(accel_stream_wait(f->stream));
            accel_buffer_release(buffer);
        }
}

static void first_contents_are_copied_before_creation_returns(void **state)
{
    const struct fixture *f = *state;
    char wanted[1001], data[sizeof wanted];
    fill_random(wanted, sizeof wanted, 1);
    accel_buffer *buffer = make_buffer(f, sizeof data, memcpy(data, wanted, sizeof data));
    memset(data, 0, sizeof data);
    assert_buffer_equal(f, buffer, wanted);
    accel_buffer_release(buffer);
}

static void writes_and_reads_without_an_offset(void **state)
{
    const struct fixture *f = *state;
    char got[8] = "-------";
    accel_buffer *buffer = make_buffer(f, 8, NULL);
    assert_ok(accel_buffer_write(buffer, NULL, 0, 5, "abcde"));
    assert_buffer_equal(f, buffer, "abcde\0\0");
    assert_ok(accel_buffer_read(buffer, NULL, 0, 3, got));
    assert_string_equal(got, "abc----");
    accel_buffer_release(buffer);
}

static void writes_and_reads_at_an_offset(void **state)
{
    const struct fixture *f = *state;
    char got[4] = "";
    accel_buffer *buffer = make_buffer(f, 8, "01234567");
    assert_ok(accel_buffer_write(buffer, f->stream, 5, 3, "abc"));
    assert_buffer_equal(f, buffer, "01234abc");
    assert_ok(accel_buffer_read(buffer, f->stream, 3, 3, got));
    assert_string_equal(got, "34a");
    accel_buffer_release(buffer);
}

enum { WRITERS = 8, WRITES = 100, PIECE = 37 };

struct writer {
    const struct fixture *f;
    accel_buffer *buffer;
    const char *data;
    size_t index;
};

static void *write_pieces(void *argument)
{
    const struct writer *writer = argument;
    accel_stream *stream = NULL;
    bool failed = writer->index % 2 && accel_stream_create(writer->f->device, &stream);
    for (size_t i = 0; i < WRITES; i++) {
        size_t offset = (i * WRITERS + writer->index) * PIECE;
        failed |= accel_buffer_write_async(writer->buffer, stream, offset, PIECE,
                                           writer->data + offset) != ACCEL_OK;
    }
    accel_stream_release(stream);
    return failed ? argument : NULL;
}

static void many_concurrent_writes_all_land(void **state)
{
    const struct fixture *f = *state;
    static char data[WRITERS * WRITES * PIECE];
    fill_random(data, sizeof data, 2);
    accel_buffer *buffer = make_buffer(f, sizeof data, NULL);
    struct writer writers[WRITERS];
    for (size_t i = 0; i < WRITERS; i++)
        writers[i] = (struct writer){f, buffer, data, i};
    run_threads(write_pieces, writers, sizeof *writers, WRITERS);
    assert_ok(accel_device_wait(f->device));
    assert_buffer_equal(f, buffer, data);
    accel_buffer_release(buffer);
}

static void a_chain_of_dependent_work_needs_no_wait(void **state)
{
    const struct fixture *f = *state;
    enum { LINKS = 50 };
    static uint32_t host[LINKS][WORDS], written[LINKS];
    accel_kernel *advance = advance_kernel(f);
    accel_buffer *a = make_buffer(f, BYTES, NULL), *b = make_buffer(f, BYTES, NULL);
    for (uint32_t i = 0; i < LINKS; i++) {
        written[i] = 1000 + i;
        assert_ok(accel_buffer_write_async(a, f->stream, 4 * i, 4, &written[i]));
        assert_ok(accel_kernel_launch(advance, f->stream, ITEMS(WORDS), ACCEL_ARGS(a, i)));
        assert_ok(accel_buffer_copy(b, f->stream, 0, BYTES, a, 0));
        assert_ok(accel_buffer_read_async(b, f->stream, 0, BYTES, host[i]));
    }
    accel_buffer_release(a);
    accel_buffer_release(b);
    accel_kernel_release(advance);
    assert_ok(accel_stream_wait(f->stream));

    uint32_t model[WORDS] = {0};
    for (uint32_t i = 0; i < LINKS; i++) {
        model[i] = written[i];
        for (size_t j = 0; j < WORDS; j++)
            model[j] = 3 * model[j] + i;
        assert_memory_equal(host[i], model, BYTES);
    }
}

static void a_range_past_the_end_is_refused(void **state)
{
    const struct fixture *f = *state;
    const accel_status range = ACCEL_ERROR_OUT_OF_RANGE;
    char bytes[16];
    void *mapped;
    accel_buffer *buffer = make_buffer(f, 16, "0123456789abcdef"), *view;
    assert_fails(accel_buffer_read(buffer, NULL, 9, 8, bytes), range, "8 bytes at offset 9",
                 "16-byte buffer");
    assert_fails(accel_buffer_write(buffer, NULL, SIZE_MAX, 2, "xx"), range, "16-byte");
    assert_fails(accel_buffer_write(buffer, NULL, 2, SIZE_MAX, "xx"), range, "16-byte");
    assert_fails(accel_buffer_write(buffer, NULL, 17, 0, "xx"), range, "16-byte");
    assert_fails(accel_buffer_fill(buffer, NULL, 16, 1, "x", 1), range, "16-byte");
    assert_fails(accel_buffer_copy(buffer, NULL, 0, 4, buffer, 13), range, "16-byte");
    assert_fails(accel_buffer_map(buffer, NULL, 1, 16, ACCEL_MAP_READ, &mapped), range, "16-byte");
    assert_fails(accel_buffer_view(buffer, 8, 9, &view), range, "16-byte");
    assert_null(view);
    assert_ok(accel_buffer_write(buffer, f->stream, 15, 1, "!"));
    assert_buffer_equal(f, buffer, "0123456789abcde!");
    accel_buffer_release(buffer);
}

static void an_empty_buffer_takes_every_operation(void **state)
{
    const struct fixture *f = *state;
    accel_buffer *a = make_buffer(f, 0, NULL), *b;
    void *mapped;
    assert_ok(accel_buffer_view(a, 0, 0, &b));
    assert_ok(accel_buffer_write(a, f->stream, 0, 0, NULL));
    assert_ok(accel_buffer_read(a, f->stream, 0, 0, NULL));
    assert_ok(accel_buffer_fill(a, f->stream, 0, 0, "x", 1));
    assert_ok(accel_buffer_copy(a, f->stream, 0, 0, b, 0));
    assert_ok(accel_buffer_map(a, f->stream, 0, 0, ACCEL_MAP_READ_WRITE, &mapped));
    assert_ok(accel_buffer_unmap(a, f->stream, mapped));
    assert_fails(accel_buffer_write(a, f->stream, 0, 1, "x"), ACCEL_ERROR_OUT_OF_RANGE, "0-byte");
    accel_buffer_release(a);
    accel_buffer_release(b);
}

static void fills_take_every_pattern_size(void **state)
{
    const struct fixture *f = *state;
    char model[ACCEL_MAX_PATTERN_BYTES * 8] = {0}, pattern[2 * ACCEL_MAX_PATTERN_BYTES];
    accel_buffer *buffer = make_buffer(f, sizeof model, NULL);
    for (size_t size = 1; size <= ACCEL_MAX_PATTERN_BYTES; size *= 2) {
        fill_random(pattern, size, size);
        for (size_t i = 1; i < 6; i++)
            memcpy(model + i * size, pattern, size);
        assert_ok(accel_buffer_fill(buffer, f->stream, size, 5 * size, pattern, size));
        memset(pattern, 0, sizeof pattern);
        assert_buffer_equal(f, buffer, model);
    }
    const accel_status invalid = ACCEL_ERROR_INVALID_ARGUMENT;
    assert_fails(accel_buffer_fill(buffer, NULL, 0, 6, pattern, 3), invalid, "power of two");
    assert_fails(accel_buffer_fill(buffer, NULL, 0, 256, pattern, 256), invalid, "128");
    assert_fails(accel_buffer_fill(buffer, NULL, 2, 8, pattern, 4), invalid, "offset 2");
    accel_buffer_release(buffer);
}

static void a_copy_onto_itself_is_refused(void **state)
{
    const struct fixture *f = *state;
    accel_buffer *buffer = make_buffer(f, 8, "01234567"), *view;
    assert_ok(accel_buffer_view(buffer, 3, 5, &view));
    assert_fails(accel_buffer_copy(view, f->stream, 0, 4, buffer, 0), ACCEL_ERROR_INVALID_ARGUMENT,
                 "overlap");
    assert_ok(accel_buffer_copy(view, f->stream, 1, 4, buffer, 0));
    assert_buffer_equal(f, buffer, "01230123");
    accel_buffer_release(view);
    accel_buffer_release(buffer);
}

static void a_view_shares_its_range_and_outlives_its_buffer(void **state)
{
    const struct fixture *f = *state;
    enum { OFFSET = 4096 };
    accel_kernel *advance = advance_kernel(f);
    accel_buffer *whole = make_buffer(f, 3 * OFFSET, NULL), *outer, *inner;
    assert_ok(accel_buffer_view(whole, 100, 2 * OFFSET, &outer));
    assert_ok(accel_buffer_view(outer, OFFSET - 100, BYTES, &inner));
    accel_buffer_release(outer);
    assert_ok(accel_kernel_launch(advance, f->stream, ITEMS(WORDS), ACCEL_ARGS(inner, 7)));
    uint32_t model[3 * OFFSET / 4] = {0};
    for (size_t i = 0; i < WORDS; i++)
        model[OFFSET / 4 + i] = 7;
    assert_buffer_equal(f, whole, model);

    assert_ok(accel_buffer_view(whole, 2, BYTES, &outer));
    assert_fails(accel_kernel_launch(advance, f->stream, ITEMS(WORDS), ACCEL_ARGS(outer, 7)),
                 ACCEL_ERROR_INVALID_ARGUMENT, "'x'", "multiple of");
    accel_buffer_release(outer);
    accel_buffer_release(whole);
    assert_words_equal(f, inner, 7);
    accel_buffer_release(inner);
    accel_kernel_release(advance);
}

static void a_mapping_shows_queued_work_and_keeps_writes(void **state)
{
    const struct fixture *f = *state;
    accel_buffer *buffer = make_buffer(f, 8, "01234567");
    void *first, *second;
    assert_ok(accel_buffer_fill(buffer, f->stream, 2, 1, "x", 1));
    assert_ok(accel_buffer_map(buffer, f->stream, 1, 3, ACCEL_MAP_READ_WRITE, &first));
    assert_ok(accel_buffer_map(buffer, f->stream, 6, 2, ACCEL_MAP_OVERWRITE, &second));
    assert_memory_equal(first, "1x3", 3);
    *(char *)first = 'a';
    memset(second, 'b', 2);
    assert_ok(accel_buffer_unmap(buffer, f->stream, first));
    assert_fails(accel_buffer_unmap(buffer, f->stream, &first), ACCEL_ERROR_INVALID_ARGUMENT,
                 "not a mapping");
    assert_ok(accel_buffer_unmap(buffer, f->stream, second));
    assert_ok(accel_buffer_map(buffer, f->stream, 0, 8, ACCEL_MAP_READ, &first));
    assert_memory_equal(first, "0ax345bb", 8);
    accel_buffer_release(buffer);
}

static void pinned_memory_outlives_its_release_while_a_copy_waits(void **state)
{
    const struct fixture *f = *state;
    enum { SIZE = 1 << 20 };
    accel_pinned *pinned;
    accel_buffer *buffer = make_buffer(f, SIZE, NULL);
    assert_ok(accel_pinned_create(f->device, SIZE, &pinned));
    memset(accel_pinned_data(pinned), 1, SIZE);
    struct hold *hold = hold_begin(f->stream);
    assert_ok(accel_buffer_write_async(buffer, f->stream, 0, SIZE, accel_pinned_data(pinned)));
    accel_pinned_release(pinned);
    hold_end(hold);
    assert_words_equal(f, buffer, 0x01010101);
    accel_buffer_release(buffer);
}

static void a_native_handle_can_be_wrapped_again(void **state)
{
    const struct fixture *f = *state;
    require_features(f, ACCEL_FEATURE_NATIVE_BUFFERS);
    accel_kernel *advance = advance_kernel(f);
    accel_buffer *buffer = make_buffer(f, BYTES, NULL), *wrapped;
    uintptr_t native;
    assert_ok(accel_buffer_native(buffer, &native));
    assert_ok(accel_buffer_wrap(f->device, native, BYTES, &wrapped));
    assert_ok(accel_kernel_launch(advance, f->stream, ITEMS(WORDS), ACCEL_ARGS(wrapped, 5)));
    assert_fails(accel_buffer_copy(buffer, f->stream, 0, 8, wrapped, 4),
                 ACCEL_ERROR_INVALID_ARGUMENT, "overlap");
    accel_buffer_release(wrapped);
    assert_words_equal(f, buffer, 5);
    if (f->info->features & ACCEL_FEATURE_HOST_MEMORY)
        assert_int_equal(((const uint32_t *)native)[WORDS - 1], 5);
    accel_buffer_release(buffer);
    accel_kernel_release(advance);
}

static void a_typed_buffer_holds_whole_elements(void **state)
{
    const struct fixture *f = *state;
    accel_buffer *buffer, *view;
    accel_buffer_desc desc = {.size = 12, .type = ACCEL_TYPE_F64};
    assert_fails(accel_buffer_create(f->device, &desc, &buffer), ACCEL_ERROR_INVALID_ARGUMENT,
                 "12 bytes", "double");
    desc.size = 16;
    assert_ok(accel_buffer_create(f->device, &desc, &buffer));
    assert_fails(accel_buffer_view(buffer, 4, 8, &view), ACCEL_ERROR_INVALID_ARGUMENT, "double");
    accel_buffer_release(buffer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_buffer_holds_zeros_even_in_reused_memory),
        cmocka_unit_test(first_contents_are_copied_before_creation_returns),
        cmocka_unit_test(writes_and_reads_without_an_offset),
        cmocka_unit_test(writes_and_reads_at_an_offset),
        cmocka_unit_test(many_concurrent_writes_all_land),
        cmocka_unit_test(a_chain_of_dependent_work_needs_no_wait),
        cmocka_unit_test(a_range_past_the_end_is_refused),
        cmocka_unit_test(an_empty_buffer_takes_every_operation),
        cmocka_unit_test(fills_take_every_pattern_size),
        cmocka_unit_test(a_copy_onto_itself_is_refused),
        cmocka_unit_test(a_view_shares_its_range_and_outlives_its_buffer),
        cmocka_unit_test(a_mapping_shows_queued_work_and_keeps_writes),
        cmocka_unit_test(pinned_memory_outlives_its_release_while_a_copy_waits),
        cmocka_unit_test(a_native_handle_can_be_wrapped_again),
        cmocka_unit_test(a_typed_buffer_holds_whole_elements),
    };
    mock_enable();
    return run_on_every_device(tests, ARRAY_LEN(tests));
}

#include "support.h"

enum { MEGABYTE = 1 << 20 };

static void empty_the_pool(const struct fixture *f)
{
    assert_ok(accel_device_wait(f->device));
    accel_device_pool_trim(f->device);
}

static void assert_usage(const struct fixture *f, size_t used, size_t pending, size_t cached)
{
    accel_pool_usage usage = accel_device_pool_usage(f->device);
    assert_int_equal(usage.used, used);
    assert_int_equal(usage.pending, pending);
    assert_int_equal(usage.cached, cached);
}

static void released_memory_is_reused_until_it_is_trimmed(void **state)
{
    const struct fixture *f = *state;
    empty_the_pool(f);
    for (size_t less = 0; less < 3; less++) {
        accel_buffer *buffer = make_buffer(f, MEGABYTE - 1000 * less, NULL);
        assert_usage(f, MEGABYTE, 0, 0);
        accel_buffer_release(buffer);
        assert_ok(accel_device_wait(f->device));
        assert_usage(f, 0, 0, MEGABYTE);
    }
    accel_device_pool_trim(f->device);
    assert_usage(f, 0, 0, 0);
}

static void memory_is_not_reused_while_another_stream_writes_it(void **state)
{
    const struct fixture *f = *state;
    accel_kernel *advance = advance_kernel(f);
    accel_stream *slow = make_stream(f);
    empty_the_pool(f);
    accel_buffer *old = make_buffer(f, BYTES, NULL), *fresh;
    struct hold *hold = hold_begin(slow);
    assert_ok(accel_kernel_launch(advance, slow, ITEMS(WORDS), ACCEL_ARGS(old, 1)));
    accel_buffer_release(old);
    accel_buffer_desc desc = {.size = BYTES, .stream = f->stream};
    assert_ok(accel_buffer_create(f->device, &desc, &fresh));
    assert_ok(accel_buffer_fill(fresh, f->stream, 0, BYTES, &(uint32_t){7}, 4));
    assert_ok(accel_stream_wait(f->stream));
    assert_usage(f, BYTES, BYTES, 0);

    hold_end(hold);
    assert_ok(accel_device_wait(f->device));
    assert_usage(f, BYTES, 0, BYTES);
    assert_words_equal(f, fresh, 7);
    accel_buffer_release(fresh);
    accel_stream_release(slow);
    accel_kernel_release(advance);
}

static void a_stream_reuses_its_own_memory_without_waiting(void **state)
{
    const struct fixture *f = *state;
    accel_kernel *advance = advance_kernel(f);
    accel_stream *slow = make_stream(f);
    empty_the_pool(f);
    accel_buffer_desc desc = {.size = BYTES, .uninitialized = true, .stream = slow};
    accel_buffer *buffer;
    assert_ok(accel_buffer_create(f->device, &desc, &buffer));
    assert_ok(accel_buffer_fill(buffer, slow, 0, BYTES, "", 1));
    desc.uninitialized = false;
    struct hold *hold = hold_begin(slow);
    for (int i = 0; i < 10; i++) {
        assert_ok(accel_kernel_launch(advance, slow, ITEMS(WORDS), ACCEL_ARGS(buffer, 1)));
        accel_buffer_release(buffer);
        assert_ok(accel_buffer_create(f->device, &desc, &buffer));
    }
    assert_usage(f, BYTES, 0, 0);
    /* Another stream must see the zeros, which are queued behind all of that. */
    assert_ok(accel_kernel_launch(advance, f->stream, ITEMS(WORDS), ACCEL_ARGS(buffer, 2)));
    hold_end(hold);
    assert_ok(accel_device_wait(f->device));
    assert_words_equal(f, buffer, 2);
    accel_buffer_release(buffer);
    accel_stream_release(slow);
    accel_kernel_release(advance);
}

static void a_buffer_over_the_limit_is_refused(void **state)
{
    const struct fixture *f = *state;
    accel_buffer *buffer;
    const size_t sizes[] = {f->info->max_buffer_bytes + 1, SIZE_MAX};
    for (size_t i = 0; i < ARRAY_LEN(sizes); i++) {
        assert_fails(
            accel_buffer_create(f->device, &(accel_buffer_desc){.size = sizes[i]}, &buffer),
            ACCEL_ERROR_OUT_OF_MEMORY, "limit", f->info->name);
        assert_null(buffer);
    }
    accel_kernel_release(advance_kernel(f));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(released_memory_is_reused_until_it_is_trimmed),
        cmocka_unit_test(memory_is_not_reused_while_another_stream_writes_it),
        cmocka_unit_test(a_stream_reuses_its_own_memory_without_waiting),
        cmocka_unit_test(a_buffer_over_the_limit_is_refused),
    };
    mock_enable();
    return run_on_every_device(tests, ARRAY_LEN(tests));
}

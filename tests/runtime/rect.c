/* Rectangles, on one device and between two. */
#include "support.h"

enum { SPACE = 4096, ROUNDS = 60 };

static accel_place random_place(uint64_t *seed, const size_t size[3], size_t alignment)
{
    accel_place place = {.offset = random_next(seed) % 16 * alignment};
    place.row_pitch = size[0] + (random_next(seed) % 2 ? random_next(seed) % 9 : 0);
    place.slice_pitch = place.row_pitch * ((size[1] ? size[1] : 1) + random_next(seed) % 2);
    return place;
}

static accel_rect_desc random_rect(uint64_t *seed, size_t alignment)
{
    accel_rect_desc rect = {.dims = 1 + random_next(seed) % 3};
    for (unsigned d = 0; d < rect.dims; d++)
        rect.size[d] = 1 + random_next(seed) % 6;
    rect.size[0] *= alignment;
    rect.to = random_place(seed, rect.size, alignment);
    rect.from = random_place(seed, rect.size, alignment);
    return rect;
}

static size_t byte_count(const accel_rect_desc *rect)
{
    return rect->size[0] * (rect->dims > 1 ? rect->size[1] : 1) *
           (rect->dims > 2 ? rect->size[2] : 1);
}

static size_t byte_offset(const accel_rect_desc *rect, const accel_place *place, size_t index)
{
    size_t rows = rect->dims > 1 ? rect->size[1] : 1, row = index / rect->size[0];
    return place->offset + index % rect->size[0] + row % rows * place->row_pitch +
           row / rows * place->slice_pitch;
}

static void model_copy(const accel_rect_desc *rect, char *to, const char *from)
{
    for (size_t i = 0; i < byte_count(rect); i++)
        to[byte_offset(rect, &rect->to, i)] = from[byte_offset(rect, &rect->from, i)];
}

static void reads_and_writes_match_a_model(void **state)
{
    const struct fixture *f = *state;
    char model[SPACE] = {0}, host[SPACE], wanted[SPACE];
    accel_buffer *buffer = make_buffer(f, SPACE, NULL);
    for (uint64_t round = 0, seed = 1; round < ROUNDS; round++) {
        fill_random(host, SPACE, round);
        accel_rect_desc write = random_rect(&seed, 1), read = random_rect(&seed, 1);
        write.to.buffer = read.from.buffer = buffer;
        write.from.host = read.to.host = host;
        assert_ok(accel_rect_copy(f->stream, &write));
        model_copy(&write, model, host);
        model_copy(&read, memcpy(wanted, host, SPACE), model);
        assert_ok(accel_rect_copy(f->stream, &read));
        assert_memory_equal(host, wanted, SPACE);
    }
    assert_buffer_equal(f, buffer, model);
    accel_buffer_release(buffer);
}

static void fills_match_a_model(void **state)
{
    const struct fixture *f = *state;
    char model[SPACE] = {0}, pattern[8];
    accel_buffer *buffer = make_buffer(f, SPACE, NULL);
    for (uint64_t round = 0, seed = 2; round < ROUNDS; round++) {
        size_t size = (size_t)1 << round % 4;
        fill_random(pattern, size, round);
        accel_rect_desc rect = random_rect(&seed, size);
        rect.to.buffer = buffer;
        rect.pattern = pattern;
        rect.pattern_size = size;
        assert_ok(accel_rect_fill(f->stream, &rect));
        for (size_t i = 0; i < byte_count(&rect); i++)
            model[byte_offset(&rect, &rect.to, i)] = pattern[i % size];
        assert_buffer_equal(f, buffer, model);
    }
    accel_buffer_release(buffer);
}

static void a_copy_in_one_buffer_is_refused_only_if_bytes_overlap(void **state)
{
    const struct fixture *f = *state;
    char model[SPACE];
    fill_random(model, SPACE, 3);
    accel_buffer *buffer = make_buffer(f, SPACE, model);
    for (uint64_t round = 0, seed = 3; round < 5 * ROUNDS; round++) {
        accel_rect_desc rect = random_rect(&seed, 1);
        rect.to.buffer = rect.from.buffer = buffer;
        bool read[SPACE] = {false}, overlap = false;
        for (size_t i = 0; i < byte_count(&rect); i++)
            read[byte_offset(&rect, &rect.from, i)] = true;
        for (size_t i = 0; i < byte_count(&rect); i++)
            overlap |= read[byte_offset(&rect, &rect.to, i)];
        if (overlap) {
            assert_fails(accel_rect_copy(f->stream, &rect), ACCEL_ERROR_INVALID_ARGUMENT,
                         "overlap");
            continue;
        }
        assert_ok(accel_rect_copy(f->stream, &rect));
        model_copy(&rect, model, model);
        assert_buffer_equal(f, buffer, model);
    }
    accel_buffer_release(buffer);
}

static void a_rectangle_may_end_with_its_buffer(void **state)
{
    const struct fixture *f = *state;
    accel_buffer *a = make_buffer(f, 7, "-------"), *b = make_buffer(f, 7, "=======");
    accel_rect_desc rect = {
        .dims = 2, .size = {2, 2}, .to = {a, .offset = 1, .row_pitch = 4}, .from.host = "abcd"};
    assert_ok(accel_rect_copy(f->stream, &rect));
    rect.from = rect.to;
    rect.to.buffer = b;
    assert_ok(accel_rect_copy(f->stream, &rect));
    assert_buffer_equal(f, b, "=ab==cd");
    accel_buffer_release(a);
    accel_buffer_release(b);
}

static void a_malformed_rectangle_is_refused(void **state)
{
    const struct fixture *f = *state;
    const accel_status invalid = ACCEL_ERROR_INVALID_ARGUMENT;
    char host[64] = {0};
    accel_buffer *buffer = make_buffer(f, 64, NULL);
    accel_rect_desc rect = {.size = {8, 4}, .to.buffer = buffer, .from.host = host};
    assert_fails(accel_rect_copy(f->stream, &rect), invalid, "size[1]", "dims is 1");
    rect.dims = 2;
    rect.to.row_pitch = 7;
    assert_fails(accel_rect_copy(f->stream, &rect), invalid, "destination's row_pitch");
    rect.to.row_pitch = 19;
    assert_fails(accel_rect_copy(f->stream, &rect), ACCEL_ERROR_OUT_OF_RANGE, "65 bytes");
    rect.to.row_pitch = SIZE_MAX / 2;
    assert_fails(accel_rect_copy(f->stream, &rect), ACCEL_ERROR_OUT_OF_RANGE, "2^64");
    rect.to.row_pitch = 0;
    rect.from.slice_pitch = 33;
    assert_fails(accel_rect_copy(f->stream, &rect), invalid, "source's slice_pitch");
    rect.from = (accel_place){0};
    assert_fails(accel_rect_copy(f->stream, &rect), invalid, "source is NULL");
    assert_words_equal(f, buffer, 0);
    accel_buffer_release(buffer);
}

/* The source is released at once, and the stream is each device's in turn. */
static void copy_between(const struct fixture *to, const struct fixture *from)
{
    char model[SPACE] = {0}, data[SPACE];
    accel_buffer *buffer = make_buffer(to, SPACE, NULL);
    for (uint64_t round = 0, seed = 4; round < 12; round++) {
        accel_stream *stream = round % 2 ? to->stream : from->stream;
        fill_random(data, SPACE, round);
        accel_rect_desc rect = random_rect(&seed, 1);
        rect.to.buffer = buffer;
        rect.from.buffer = make_buffer(from, SPACE, data);
        assert_ok(accel_rect_copy(stream, &rect));
        accel_buffer_release(rect.from.buffer);
        accel_buffer_release(make_buffer(from, SPACE, NULL));
        model_copy(&rect, model, data);
        assert_ok(accel_stream_wait(stream));
        assert_buffer_equal(to, buffer, model);
    }
    accel_buffer_release(buffer);
}

static void copies_reach_every_device(void **state)
{
    const accel_device_info *info;
    for (size_t i = 0; (info = accel_device_at(ACCEL_SCOPE_ALL, i)); i++) {
        struct fixture other = open_fixture(info->name);
        copy_between(*state, &other);
        accel_device_release(other.device);
    }
}

static void a_long_copy_to_another_device_arrives_whole(void **state)
{
    const struct fixture *f = *state;
    enum { SIZE = (16 << 20) + 12345 };
    struct fixture other = open_fixture("mock:1");
    char *data = malloc(SIZE), *got = malloc(SIZE);
    assert_true(data && got);
    fill_random(data, SIZE, 5);
    accel_buffer *from = make_buffer(f, SIZE, data), *to = make_buffer(&other, SIZE, data);
    assert_ok(accel_buffer_copy(to, NULL, 0, SIZE - 1, from, 1));
    read_buffer(&other, to, got);
    assert_true(memcmp(got, data + 1, SIZE - 1) == 0);
    accel_buffer_release(from);
    accel_buffer_release(to);
    accel_device_release(other.device);
    free(data);
    free(got);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_and_writes_match_a_model),
        cmocka_unit_test(fills_match_a_model),
        cmocka_unit_test(a_copy_in_one_buffer_is_refused_only_if_bytes_overlap),
        cmocka_unit_test(a_rectangle_may_end_with_its_buffer),
        cmocka_unit_test(a_malformed_rectangle_is_refused),
        cmocka_unit_test(copies_reach_every_device),
        cmocka_unit_test(a_long_copy_to_another_device_arrives_whole),
    };
    mock_enable();
    return run_on_every_device(tests, ARRAY_LEN(tests));
}

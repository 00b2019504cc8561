#include "checks.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static struct section_writer sample_reply(void)
{
    struct parameter_info parameters[] = {
        {.name = "x", .kind = PARAMETER_BUFFER, .scalar = SCALAR_FLOAT, .size = 8},
        {.name = "n", .scalar = SCALAR_INT32, .size = 4, .offset = 8},
    };
    struct kernel_info kernel = {
        .name = "k",
        .parameters = parameters,
        .parameter_count = 2,
        .argument_bytes = 12,
        .notes = &(struct source_note){"a.cl", 7, "a gather"},
        .note_count = 1,
    };
    struct compile_reply reply = {.code = {"\0code", 5}, .kernels = &kernel, .kernel_count = 1};
    struct section_writer writer = {0};
    assert_true(compile_reply_encode(&reply, &writer));
    return writer;
}

static void a_reply_decodes_to_what_was_encoded(void **state)
{
    (void)state;
    struct section_writer writer = sample_reply();
    struct compile_reply reply;
    assert_true(compile_reply_decode((struct bytes){writer.data, writer.size}, &reply));
    assert_string_equal(reply.log, "");
    assert_int_equal(reply.code.size, 5);
    assert_memory_equal(reply.code.data, "\0code", 6);
    assert_int_equal(reply.kernels[0].parameter_count, 2);
    assert_string_equal(reply.kernels[0].parameters[1].name, "n");
    assert_int_equal(reply.kernels[0].parameters[1].offset, 8);
    assert_string_equal(reply.kernels[0].notes[0].text, "a gather");
    compile_reply_free(&reply);

    struct compile_request request;
    assert_false(compile_request_decode((struct bytes){writer.data, writer.size}, &request));
    free(writer.data);
}

static void a_cut_or_changed_reply_is_refused(void **state)
{
    (void)state;
    struct section_writer writer = sample_reply();
    struct compile_reply reply;
    for (size_t size = 0; size < writer.size; size++)
        assert_false(compile_reply_decode((struct bytes){writer.data, size}, &reply));
    /* The last seven bytes only pad the checksum. */
    for (size_t i = 0; i < writer.size - 7; i++) {
        writer.data[i] ^= 0x10;
        assert_false(compile_reply_decode((struct bytes){writer.data, writer.size}, &reply));
        writer.data[i] ^= 0x10;
    }
    free(writer.data);
}

/* A checksum catches accidents only, so the reader must be safe without it. */
static void a_changed_reply_with_a_right_checksum_stays_in_bounds(void **state)
{
    (void)state;
    struct section_writer writer = sample_reply();
    size_t body = writer.size - 32;
    struct guarded copy = guarded_create(writer.size, false);
    unsigned char *bytes = copy.data;
    size_t accepted = 0;
    for (size_t bit = 0; bit < 8 * body; bit++) {
        memcpy(bytes, writer.data, writer.size);
        bytes[bit / 8] ^= 1 << bit % 8;
        uint64_t checksum = XXH3_64bits(bytes, body);
        memcpy(bytes + body + 16, &checksum, sizeof checksum);
        struct compile_reply reply;
        if (!compile_reply_decode((struct bytes){bytes, writer.size}, &reply))
            continue;
        accepted++;
        const struct kernel_info *kernel = &reply.kernels[0];
        assert_int_equal(kernel->parameter_count, 2);
        assert_true(kernel->parameters[1].offset + kernel->parameters[1].size <=
                    kernel->argument_bytes);
        assert_in_range(strlen(kernel->notes[0].text), 0, 15);
        compile_reply_free(&reply);
    }
    assert_in_range(accepted, 1, 8 * body - 1);
    guarded_free(copy);
    free(writer.data);
}

static void the_compiler_refuses_damaged_ir(void **state)
{
    (void)state;
    assert_refused((struct compile_request){.ir = text_bytes("no program at all, just some text")},
                   COMPILE_INTERNAL, "IR is damaged");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reply_decodes_to_what_was_encoded),
        cmocka_unit_test(a_cut_or_changed_reply_is_refused),
        cmocka_unit_test(a_changed_reply_with_a_right_checksum_stays_in_bounds),
        cmocka_unit_test(the_compiler_refuses_damaged_ir),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

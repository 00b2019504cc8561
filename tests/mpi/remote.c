/* What only remote devices do. Runs as rank 0, beside two servers. */
#include "support.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* These two stand between libaccel and MPI, to count this rank's messages. */
typedef int transfer(void *data, int count, void *type, int rank, int tag, void *communicator,
                     void *request);
transfer MPI_Isend, MPI_Irecv;
static atomic_size_t receives, bytes_moved;

static int counted(const char *name, void *data, int count, void *type, int rank, int tag,
                   void *communicator, void *request)
{
    bytes_moved += (size_t)count;
    transfer *real = dlsym(RTLD_DEFAULT, name);
    return real(data, count, type, rank, tag, communicator, request);
}

int MPI_Isend(void *data, int count, void *type, int rank, int tag, void *communicator,
              void *request)
{
    return counted("PMPI_Isend", data, count, type, rank, tag, communicator, request);
}

int MPI_Irecv(void *data, int count, void *type, int rank, int tag, void *communicator,
              void *request)
{
    receives++;
    return counted("PMPI_Irecv", data, count, type, rank, tag, communicator, request);
}

static size_t count_in(accel_scope scope, const char *name)
{
    size_t count = 0;
    const accel_device_info *info;
    for (size_t i = 0; (info = accel_device_at(scope, i)); i++) {
        assert_int_equal(info->remote, strncmp(info->name, "rank", 4) == 0);
        count += !name || strcmp(info->name, name) == 0;
    }
    return count;
}

static void each_scope_lists_its_own_devices(void **state)
{
    (void)state;
    static const char *const names[] = {"cpu", "rank1/cpu", "rank2/cpu"};
    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        assert_int_equal(count_in(ACCEL_SCOPE_ALL, names[i]), 1);
        assert_int_equal(count_in(ACCEL_SCOPE_LOCAL, names[i]), i == 0);
        assert_int_equal(count_in(ACCEL_SCOPE_REMOTE, names[i]), i != 0);
    }
    size_t local = count_in(ACCEL_SCOPE_LOCAL, NULL);
    size_t lent = local - count_in(ACCEL_SCOPE_LOCAL, "check");
    assert_int_equal(count_in(ACCEL_SCOPE_REMOTE, NULL), 2 * lent);
    assert_int_equal(count_in(ACCEL_SCOPE_ALL, NULL), local + 2 * lent);
    accel_device *device;
    assert_fails(accel_device_open("rank3/cpu", &device), ACCEL_ERROR_NOT_FOUND, "rank2/cpu");
}

static void queued_work_waits_for_no_reply(void **state)
{
    const struct fixture *f = *state;
    accel_kernel *advance = advance_kernel(f);
    accel_buffer *buffer = make_buffer(f, BYTES, NULL);
    struct hold *hold = hold_begin(f->stream);
    size_t before = receives;
    uint32_t wanted = 0;
    for (uint32_t i = 0; i < 1000; i++) {
        assert_ok(accel_kernel_launch(advance, f->stream, ITEMS(WORDS), ACCEL_ARGS(buffer, i)));
        wanted = 3 * wanted + i;
    }
    /* One reply is for the hold, and one says that the buffer's zeros are there. */
    size_t replies = receives - before;
    hold_end(hold);
    assert_in_range(replies, 0, 3);
    assert_words_equal(f, buffer, wanted);
    assert_true(receives > before);
    accel_buffer_release(buffer);
    accel_kernel_release(advance);
}

/* More than two staged pieces, the last of them short, and rows that are apart on both sides. */
enum { ROW = 1000, ROWS = 3001, SLICES = 3, PITCH = 1024, SPAN = PITCH * ROWS * SLICES };

static void check_direct_copy(const struct fixture *source, const struct fixture *target,
                              bool pushed, const char *data, const char *wanted)
{
    accel_buffer *from = make_buffer(source, SPAN, data), *to = make_buffer(target, SPAN, NULL);
    accel_stream *stream = (pushed ? source : target)->stream;
    size_t before = bytes_moved;
    assert_ok(accel_rect_copy(stream,
                              &(accel_rect_desc){.dims = 3,
                                                 .size = {ROW, ROWS, SLICES},
                                                 .to = {to, .row_pitch = ROW + 1},
                                                 .from = {from, .offset = 7, .row_pitch = PITCH}}));
    assert_ok(accel_stream_wait(stream));
    assert_buffer_equal(target, to, wanted);
    assert_ok(accel_buffer_copy(to, stream, 0, SPAN, from, 0));
    assert_ok(accel_stream_wait(stream));
    /* Only the read that checked the result came through here. */
    assert_in_range(bytes_moved - before, SPAN, SPAN + 4096);
    assert_buffer_equal(target, to, data);
    accel_buffer_release(from);
    accel_buffer_release(to);
}

static void copies_between_servers_do_not_pass_through_the_client(void **state)
{
    const struct fixture *f = *state;
    char *data = malloc(SPAN), *wanted = calloc(SPAN, 1);
    assert_true(data && wanted);
    fill_random(data, SPAN, 1);
    for (size_t row = 0; row < ROWS * SLICES; row++)
        memcpy(wanted + row * (ROW + 1), data + 7 + row * PITCH, ROW);
    const accel_device_info *info;
    for (size_t i = 0; (info = accel_device_at(ACCEL_SCOPE_REMOTE, i)); i++) {
        if (info->kind == ACCEL_DEVICE_SIMULATED)
            continue;
        struct fixture other = open_fixture(info->name);
        for (int way = 0; way < 4; way++)
            check_direct_copy(way & 2 ? f : &other, way & 2 ? &other : f, way & 1, data, wanted);
        accel_device_release(other.device);
    }
    free(data);
    free(wanted);
}

/* One block of memory, shown again and again, so that this rank needs little. */
static char *repeated(size_t block, size_t size)
{
    int file = memfd_create("block", 0);
    assert_int_equal(ftruncate(file, (off_t)block), 0);
    char *start = mmap(NULL, size + block, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (char *at = start; at < start + size; at += block)
        assert_ptr_equal(
            mmap(at, block, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED | MAP_POPULATE, file, 0),
            at);
    close(file);
    return start;
}

static void transfers_over_2_gibibytes_arrive_whole(void **state)
{
    const struct fixture *f = *state;
    /* The block does not divide a power of two, so that a misplaced piece shows. */
    const size_t block = 4096 * 1021, blocks = 515, size = blocks * block;
    accel_kernel *compare = build_kernel(
        f,
        "kernel void compare(global const ulong *all, global const ulong *one, global int *bad) {\n"
        "    size_t i = get_global_id(0);\n"
        "    if (all[get_global_id(1) * get_global_size(0) + i] != one[i]) *bad = 1;\n"
        "}\n",
        "compare");
    char *sent = repeated(block, size), *got = repeated(block, size);
    fill_random(sent, block, 2);
    accel_buffer *all, *one = make_buffer(f, block, sent), *bad = make_buffer(f, 4, NULL);
    accel_buffer_desc desc = {.size = size, .uninitialized = true};
    assert_ok(accel_buffer_create(f->device, &desc, &all));
    assert_ok(accel_buffer_write_async(all, f->stream, 0, size, sent));
    accel_range range = {.dims = 2, .items = {block / 8, blocks}};
    assert_ok(accel_kernel_launch(compare, f->stream, &range, ACCEL_ARGS(all, one, bad)));
    assert_words_equal(f, bad, 0);

    /* The last two blocks, which are past 2 GiB, come back to memory of their own. */
    char *tail = mmap(got + size - 2 * block, 2 * block, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    assert_ok(accel_buffer_fill(all, f->stream, size - 1, 1, &(char){(char)~sent[block - 1]}, 1));
    read_buffer(f, all, got);
    tail[2 * block - 1] ^= (char)0xff;
    assert_int_equal(memcmp(tail - block, sent, 3 * block), 0);
    munmap(sent, size + block);
    munmap(got, size + block);
    accel_buffer_release(all);
    accel_buffer_release(one);
    accel_buffer_release(bad);
    accel_kernel_release(compare);
}

static void an_error_comes_with_its_message_and_rank(void **state)
{
    (void)state;
    struct fixture f = open_fixture("rank2/cpu");
    accel_program *program;
    accel_program_desc broken = {.source = "kernel void k(void) { missing(); }", .name = "k.cl"};
    assert_fails(accel_program_build(f.device, &broken, &program), ACCEL_ERROR_BUILD,
                 "rank 2: k.cl:1", "missing");
    accel_program_desc by_driver = {.source = ADVANCE_SOURCE, .driver_compiler = true};
    assert_fails(accel_program_build(f.device, &by_driver, &program), ACCEL_ERROR_UNSUPPORTED,
                 "rank 2: cpu", "driver");

    accel_kernel *doubt =
        build_kernel(&f, "__global__ void doubt(int n) { assert(n > 0); }", "doubt");
    accel_buffer *buffer = make_buffer(&f, BYTES, NULL);
    accel_event *before, *after;
    assert_ok(accel_event_record(f.stream, &before));
    assert_ok(accel_kernel_launch(doubt, f.stream, ITEMS(1), ACCEL_ARGS(0)));
    assert_ok(accel_buffer_write_async(buffer, f.stream, 0, 1, "x"));
    assert_ok(accel_event_record(f.stream, &after));
    assert_fails(accel_event_wait(after), ACCEL_ERROR_KERNEL, "rank 2", "doubt");
    assert_ok(accel_event_wait(before));
    assert_fails(accel_stream_wait(f.stream), ACCEL_ERROR_KERNEL, "rank 2", "doubt", "n > 0");
    assert_ok(accel_kernel_launch(doubt, f.stream, ITEMS(1), ACCEL_ARGS(1)));
    assert_ok(accel_stream_wait(f.stream));
    accel_event_release(before);
    accel_event_release(after);
    accel_buffer_release(buffer);
    accel_kernel_release(doubt);
    accel_device_release(f.device);
}

static void a_binary_for_the_local_device_runs_on_its_remote_twin(void **state)
{
    const struct fixture *f = *state;
    struct fixture local = open_fixture("cpu");
    accel_program *program;
    accel_program_desc desc = {0};
    assert_ok(accel_program_build(local.device, &(accel_program_desc){.source = ADVANCE_SOURCE},
                                  &program));
    assert_ok(accel_program_binary(program, &desc.binary, &desc.size));
    accel_kernel *advance = build_kernel_from(f, &desc, "advance");
    accel_buffer *buffer = make_buffer(f, BYTES, NULL);
    assert_ok(accel_kernel_launch(advance, f->stream, ITEMS(WORDS), ACCEL_ARGS(buffer, 9)));
    assert_words_equal(f, buffer, 9);
    accel_buffer_release(buffer);
    accel_kernel_release(advance);
    accel_program_release(program);
    accel_device_release(local.device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_scope_lists_its_own_devices),
        cmocka_unit_test(queued_work_waits_for_no_reply),
        cmocka_unit_test(copies_between_servers_do_not_pass_through_the_client),
        cmocka_unit_test(transfers_over_2_gibibytes_arrive_whole),
        cmocka_unit_test(an_error_comes_with_its_message_and_rank),
        cmocka_unit_test(a_binary_for_the_local_device_runs_on_its_remote_twin),
    };
    return run_on_every_device(tests, ARRAY_LEN(tests));
}

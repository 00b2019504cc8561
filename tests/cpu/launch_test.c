/* Launches, copies and fills through the back end's table, with kernels written in C. */
#include "backend_cpu/backend.h"
#include "backend_cpu/module.h"
#include "cache/sandbox.h"
#include "common/arithmetic.h"
#include "common/cpu_services.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BINS = 16, ITEMS = 100003 };

static const accel_backend *backend;
static void *device, *stream;
static char message[1024];

PRINTF_LIKE(2) static accel_status keep_message(accel_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return status;
}

/* What the kernels below have seen. */
static struct seen {
    atomic_bool private_copy, streaming, outside_mask;
    _Atomic uint64_t group_size;
} seen;
static cpu_set_t allowed;

/* kernel void count(global uint *bins) { atomic_inc(&bins[get_global_id(0) % BINS]); } */
static void count(const struct cpu_launch *launch, struct cpu_worker *worker, uint64_t first,
                  uint64_t end)
{
    atomic_uint *bins = *(void *const *)worker->arguments;
    uint64_t size = launch->group_size[0];
    for (uint64_t i = first * size; i < smaller(end * size, launch->global_size[0]); i++)
        bins[i % BINS]++;
    seen.private_copy = worker->private_reductions;
    seen.streaming = launch->streaming;
    seen.group_size = size;
    seen.outside_mask |= !CPU_ISSET(sched_getcpu(), &allowed);
}

static void fault(const struct cpu_launch *launch, struct cpu_worker *worker, uint64_t first,
                  uint64_t end)
{
    (void)launch;
    if (first <= 1 && end > 1)
        worker->services->fault(worker, "a.cu", 12, "assertion failed", NULL);
}

struct options {
    size_t items, buffer_bytes;
    bool observes_groups, overlap, faults;
};

static accel_status launch_and_check(struct options options)
{
    const struct cpu_kernel code = {
        .candidate_count = 1,
        .reduction_count = 1,
        .candidates = {{options.faults ? fault : count, .tile = {48, 1, 1}, .wave = {48, 1, 1}}},
        .reductions = {{.element_bytes = 4, .operation = CPU_REDUCE_ADD}},
    };
    struct function function = {&code, "count", .history.lock = PTHREAD_MUTEX_INITIALIZER};
    const accel_backend_kernel kernel = {
        .info = {.parameter_count = 1, .observes_groups = options.observes_groups},
        .parameters = &(accel_parameter_info){.kind = ACCEL_PARAMETER_BUFFER},
        .argument_bytes = sizeof(void *),
    };
    unsigned bins[BINS] = {0};
    const accel_backend_memory memory = {.address = (uintptr_t)bins, .size = sizeof bins};
    const accel_backend_launch launch = {
        .kernel = &kernel,
        .function = &function,
        .dims = 1,
        .items = {options.items, 1, 1},
        .group = {1, 1, 1},
        .groups = {options.items, 1, 1},
        .overlap = options.overlap,
        .buffer_bytes = options.buffer_bytes,
        .arguments = &memory.address,
        .bindings = &(accel_backend_binding){&memory, 0, sizeof bins},
    };
    assert_int_equal(backend->stream.launch(stream, &launch), ACCEL_OK);
    accel_status status = backend->stream.wait(stream);
    for (size_t i = 0; i < BINS && !options.faults; i++)
        assert_int_equal(bins[i], (options.items + BINS - 1 - i) / BINS);
    return status;
}

static void only_a_kernel_that_cannot_tell_is_regrouped(void **state)
{
    (void)state;
    launch_and_check((struct options){.items = ITEMS});
    assert_int_equal(seen.group_size, 48);
    launch_and_check((struct options){.items = ITEMS, .observes_groups = true});
    assert_int_equal(seen.group_size, 1);
}

static void a_private_copy_needs_much_work_and_no_overlap(void **state)
{
    (void)state;
    launch_and_check((struct options){.items = ITEMS});
    assert_true(seen.private_copy);
    launch_and_check((struct options){.items = 5});
    assert_false(seen.private_copy);
    launch_and_check((struct options){.items = ITEMS, .overlap = true});
    assert_false(seen.private_copy);
}

static void only_buffers_larger_than_the_cache_are_streamed(void **state)
{
    (void)state;
    launch_and_check((struct options){.items = 1, .buffer_bytes = cpu_host.cache_bytes / 2});
    assert_false(seen.streaming);
    launch_and_check((struct options){.items = 1, .buffer_bytes = cpu_host.cache_bytes * 2});
    assert_true(seen.streaming);
}

static void a_fault_fails_one_wait(void **state)
{
    (void)state;
    assert_int_equal(launch_and_check((struct options){.items = ITEMS, .faults = true}),
                     ACCEL_ERROR_KERNEL);
    assert_string_equal(message, "kernel 'count' failed: a.cu:12: assertion failed");
    assert_int_equal(launch_and_check((struct options){.items = ITEMS}), ACCEL_OK);
}

static void shared_fills_and_copies_touch_exactly_their_bytes(void **state)
{
    (void)state;
    enum { ROW = 1001, ROWS = 37, SLICES = 29, PITCH = 1003, SLICE = 40 * PITCH };
    static unsigned char from[ROW * ROWS * SLICES + 4], to[SLICES * SLICE];
    const accel_backend_memory memory = {.address = (uintptr_t)from, .size = sizeof from};
    const accel_backend_fill fill = {&memory, 4, (sizeof from - 8) / 4 * 4, 4, {1, 2, 3, 4}};
    const accel_backend_copy copy = {
        .to = {.host = to, .row_pitch = PITCH, .slice_pitch = SLICE},
        .from = {.memory = &memory, .offset = 3, .row_pitch = ROW, .slice_pitch = ROW * ROWS},
        .size = {ROW, ROWS, SLICES},
    };
    assert_int_equal(backend->stream.fill(stream, &fill), ACCEL_OK);
    assert_int_equal(backend->stream.copy(stream, &copy), ACCEL_OK);
    assert_int_equal(backend->stream.wait(stream), ACCEL_OK);
    size_t wrong = 0;
    for (size_t i = 0; i < sizeof from; i++)
        wrong += from[i] != (i >= 4 && i < 4 + fill.size ? i % 4 + 1 : 0);
    for (size_t i = 0; i < sizeof to; i++) {
        size_t row = i % SLICE / PITCH, column = i % PITCH;
        bool inside = row < ROWS && column < ROW;
        wrong += to[i] != (inside ? from[3 + (i / SLICE * ROWS + row) * ROW + column] : 0);
    }
    assert_int_equal(wrong, 0);
}

static int set_up(void **state)
{
    (void)state;
    static const accel_backend_host host = {.fail = keep_message};
    const accel_backend_device *devices;
    size_t device_count;
    backend = cpu_backend(&host);
    return sched_getaffinity(0, sizeof allowed, &allowed) ||
           backend->start(&devices, &device_count) || backend->open(0, &device) ||
           backend->stream.create(device, &stream);
}

static int tear_down(void **state)
{
    (void)state;
    backend->stream.destroy(stream);
    backend->close(device);
    return 0;
}

static void threads_keep_to_a_mask_without_the_first_cpu(void **state)
{
    cpu_set_t all = allowed, narrow;
    CPU_ZERO(&narrow);
    int wanted = CPU_COUNT(&all) > 2 ? 2 : 1;
    for (int cpu = CPU_SETSIZE - 1; CPU_COUNT(&narrow) < wanted; cpu--) {
        if (CPU_ISSET(cpu, &all))
            CPU_SET(cpu, &narrow);
    }
    tear_down(state);
    assert_int_equal(sched_setaffinity(0, sizeof narrow, &narrow), 0);
    assert_int_equal(set_up(state), 0);
    assert_int_equal(cpu_host.cores, wanted);
    for (int round = 0; round < 20; round++)
        launch_and_check((struct options){.items = ITEMS});
    assert_false(seen.outside_mask);
    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_kernel_that_cannot_tell_is_regrouped),
        cmocka_unit_test(a_private_copy_needs_much_work_and_no_overlap),
        cmocka_unit_test(only_buffers_larger_than_the_cache_are_streamed),
        cmocka_unit_test(a_fault_fails_one_wait),
        cmocka_unit_test(shared_fills_and_copies_touch_exactly_their_bytes),
        cmocka_unit_test(threads_keep_to_a_mask_without_the_first_cpu),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}

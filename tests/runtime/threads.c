/* Eight threads share a device and its kernels. */
#include "support.h"

#include <stdio.h>

enum { THREADS = 8, ROUNDS = 40 };

struct user {
    const struct fixture *f;
    accel_kernel *kernel;
    accel_buffer *shared;
    accel_graph *graph;
    uint32_t index;
};

static void count_call(accel_status status, void *data)
{
    *(uint32_t *)data += status == ACCEL_OK;
}

static bool round_is_right(const struct user *user, accel_stream *stream, uint32_t n)
{
    accel_buffer_desc desc = {.size = BYTES, .stream = n % 3 ? stream : NULL};
    accel_buffer *first = NULL, *second = NULL;
    accel_event *event = NULL;
    uint32_t words[WORDS] = {0}, calls = 0;
    bool failed = accel_buffer_create(user->f->device, &desc, &first) ||
                  accel_buffer_create(user->f->device, &desc, &second) ||
                  accel_kernel_launch(user->kernel, stream, ITEMS(WORDS), ACCEL_ARGS(first, n)) ||
                  accel_buffer_copy(second, stream, 0, BYTES, first, 0);
    accel_buffer_release(first);
    failed =
        failed || accel_kernel_launch(user->kernel, stream, ITEMS(WORDS), ACCEL_ARGS(second, 1)) ||
        accel_stream_callback(stream, count_call, &calls) || accel_event_record(stream, &event) ||
        accel_buffer_read(second, stream, 0, BYTES, words) || accel_event_wait(event);
    accel_event_release(event);
    accel_buffer_release(second);
    return !failed && calls == 1 && words[0] == 3 * n + 1 && words[WORDS - 1] == 3 * n + 1;
}

static void *use_everything(void *argument)
{
    const struct user *user = argument;
    bool right = true;
    for (uint32_t round = 0; right && round < ROUNDS; round++) {
        accel_device *device = NULL;
        accel_stream *own = NULL;
        right = !accel_device_open(user->f->info->name, &device) &&
                !(user->index % 2 && accel_stream_create(device, &own)) &&
                round_is_right(user, own ? own : user->f->stream, 1000 * user->index + round) &&
                !(round % 8 == user->index && accel_device_wait(device));
        if (round % 16 == user->index)
            accel_device_pool_trim(device);
        accel_stream_release(own);
        accel_device_release(device);
    }
    return right ? NULL : argument;
}

static void run_users(void *(*run)(void *), struct user user)
{
    struct user users[THREADS];
    for (user.index = 0; user.index < THREADS; user.index++)
        users[user.index] = user;
    run_threads(run, users, sizeof *users, THREADS);
}

static void each_thread_gets_its_own_results(void **state)
{
    accel_kernel *kernel = advance_kernel(*state);
    run_users(use_everything, (struct user){.f = *state, .kernel = kernel});
    accel_kernel_release(kernel);
}

static void *launch_on_one_stream(void *argument)
{
    const struct user *user = argument;
    bool failed = false;
    for (int round = 0; !failed && round < ROUNDS; round++)
        failed =
            accel_kernel_launch(user->kernel, NULL, ITEMS(WORDS), ACCEL_ARGS(user->shared, 1)) ||
            accel_graph_launch(user->graph, NULL);
    return failed ? argument : NULL;
}

static void no_launch_on_a_shared_stream_is_lost(void **state)
{
    const struct fixture *f = *state;
    struct user user = {.f = f, .kernel = advance_kernel(f), .shared = make_buffer(f, BYTES, NULL)};
    assert_ok(accel_graph_begin(f->stream));
    assert_ok(
        accel_kernel_launch(user.kernel, f->stream, ITEMS(WORDS), ACCEL_ARGS(user.shared, 1)));
    assert_ok(accel_graph_end(f->stream, &user.graph));
    run_users(launch_on_one_stream, user);
    assert_ok(accel_device_wait(f->device));
    uint32_t wanted = 0;
    for (int i = 0; i < 2 * THREADS * ROUNDS; i++)
        wanted = 3 * wanted + 1;
    assert_words_equal(f, user.shared, wanted);
    accel_graph_release(user.graph);
    accel_buffer_release(user.shared);
    accel_kernel_release(user.kernel);
}

static void *build_and_fail(void *argument)
{
    struct user user = *(struct user *)argument;
    accel_program *program = NULL;
    accel_kernel *absent;
    char name[16];
    snprintf(name, sizeof name, "absent%u", user.index);
    bool right = !accel_program_build(user.f->device,
                                      &(accel_program_desc){.source = ADVANCE_SOURCE}, &program) &&
                 !accel_kernel_create(program, "advance", &user.kernel) &&
                 round_is_right(&user, user.f->stream, user.index) &&
                 accel_kernel_create(program, name, &absent) == ACCEL_ERROR_NOT_FOUND;
    accel_kernel_release(user.kernel);
    accel_program_release(program);
    return right && strstr(accel_last_error(), name) ? NULL : argument;
}

static void threads_build_at_once_and_keep_their_own_errors(void **state)
{
    run_users(build_and_fail, (struct user){.f = *state});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_thread_gets_its_own_results),
        cmocka_unit_test(no_launch_on_a_shared_stream_is_lost),
        cmocka_unit_test(threads_build_at_once_and_keep_their_own_errors),
    };
    mock_enable();
    return run_on_every_device(tests, ARRAY_LEN(tests));
}

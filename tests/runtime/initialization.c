/* What the first call does. Each case runs in a new process, so this one never uses the library. */
#include "support.h"

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

static void assert_in_new_process(bool (*check)(void))
{
    pid_t child = fork();
    if (child == 0)
        _exit(!check());
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static bool opens(const char *name, const char *wanted)
{
    accel_device *device;
    bool right = accel_device_open(name, &device) == ACCEL_OK &&
                 strcmp(accel_device_get_info(device)->name, wanted) == 0;
    accel_device_release(device);
    return right;
}

static bool is_refused(const char *name, const char *words)
{
    accel_device *device;
    return accel_device_open(name, &device) == ACCEL_ERROR_NOT_FOUND && !device &&
           strstr(accel_last_error(), words);
}

static bool check_variable(void)
{
    setenv("ACCEL_DEVICE", "mock:1", true);
    bool right = opens(NULL, "mock:1") && opens("", "mock:1") && opens("mock", "mock:0");
    setenv("ACCEL_DEVICE", "abacus", true);
    return right && is_refused(NULL, "'abacus' (from ACCEL_DEVICE)");
}

static void the_variable_names_the_default_device(void **state)
{
    (void)state;
    assert_in_new_process(check_variable);
}

static bool check_default(void)
{
    setenv("ACCEL_DEVICE", "", true);
    accel_device *device;
    if (accel_device_open(NULL, &device) != ACCEL_OK)
        return strstr(accel_last_error(), "no default device");
    return accel_device_get_info(device)->kind != ACCEL_DEVICE_SIMULATED && !mock_find()->started;
}

static void the_default_choice_starts_no_back_end_that_cannot_win(void **state)
{
    (void)state;
    assert_in_new_process(check_default);
}

static bool check_lazy(void)
{
    return opens("mock", "mock:0") &&
           !dlopen(MOCK_DIRECTORY "/backend_stale.so", RTLD_NOW | RTLD_NOLOAD);
}

static void a_named_device_loads_only_its_back_end(void **state)
{
    (void)state;
    assert_in_new_process(check_lazy);
}

static bool check_failed_start(void)
{
    mock_find()->calls_until_failure = 1;
    return is_refused("mock", "mock has none: " MOCK_FAILURE) &&
           strcmp(accel_backend_at(0)->reason, MOCK_FAILURE) == 0;
}

static void a_back_end_that_cannot_start_says_why(void **state)
{
    (void)state;
    assert_in_new_process(check_failed_start);
}

static bool check_working_directory(void)
{
    setenv("ACCEL_BACKEND_PATH", ":.:../mock:/nowhere", true);
    return chdir(MOCK_DIRECTORY) == 0 && is_refused("mock", "no device is named 'mock'");
}

static void no_back_end_comes_from_the_working_directory(void **state)
{
    (void)state;
    assert_in_new_process(check_working_directory);
}

static void *open_and_close(void *argument)
{
    bool right = true;
    for (int i = 0; i < 200; i++)
        right &= opens("mock", "mock:0");
    return right ? NULL : argument;
}

static bool check_threads(void)
{
    char unused[8];
    run_threads(open_and_close, unused, 1, sizeof unused);
    return mock_find()->live_objects == 0;
}

static void threads_may_make_the_first_call_together(void **state)
{
    (void)state;
    assert_in_new_process(check_threads);
}

static bool check_null(void)
{
    const accel_status invalid = ACCEL_ERROR_INVALID_ARGUMENT;
    accel_buffer *buffer = (accel_buffer *)&buffer;
    accel_device_release(accel_device_retain(NULL));
    accel_stream_release(accel_stream_retain(NULL));
    accel_event_release(accel_event_retain(NULL));
    accel_buffer_release(accel_buffer_retain(NULL));
    accel_pinned_release(accel_pinned_retain(NULL));
    accel_program_release(accel_program_retain(NULL));
    accel_kernel_release(accel_kernel_retain(NULL));
    accel_graph_release(accel_graph_retain(NULL));
    return !*accel_last_error() && accel_device_open("mock", NULL) == invalid &&
           accel_device_wait(NULL) == invalid && accel_stream_wait(NULL) == invalid &&
           accel_event_wait(NULL) == invalid && accel_graph_launch(NULL, NULL) == invalid &&
           accel_buffer_read(NULL, NULL, 0, 1, &buffer) == invalid &&
           accel_rect_copy(NULL, NULL) == invalid &&
           accel_kernel_launch(NULL, NULL, ITEMS(1), 0, NULL) == invalid &&
           accel_buffer_create(NULL, &(accel_buffer_desc){0}, &buffer) == invalid && !buffer &&
           strcmp(accel_last_error(), "device is NULL") == 0;
}

static void null_is_an_error_or_nothing_to_release(void **state)
{
    (void)state;
    assert_in_new_process(check_null);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_variable_names_the_default_device),
        cmocka_unit_test(the_default_choice_starts_no_back_end_that_cannot_win),
        cmocka_unit_test(a_named_device_loads_only_its_back_end),
        cmocka_unit_test(a_back_end_that_cannot_start_says_why),
        cmocka_unit_test(no_back_end_comes_from_the_working_directory),
        cmocka_unit_test(threads_may_make_the_first_call_together),
        cmocka_unit_test(null_is_an_error_or_nothing_to_release),
    };
    mock_enable();
    return cmocka_run_group_tests(tests, NULL, NULL);
}

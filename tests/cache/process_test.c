/* A compiler that misbehaves, played by shell scripts. */
#include "core/compile_process.h"
#include "sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* More than a socket holds, so that a child that does not read is noticed. */
static char request[2 << 20];

static accel_status run_script(const char *commands, int cancel, void **output, size_t *size)
{
    char script[256];
    snprintf(script, sizeof script, "#!/bin/sh\n%s\n", commands);
    sandbox_write("compiler", script);
    assert_int_equal(chmod("compiler", 0700), 0);
    accel_status status = compile_process_run("./compiler", (struct bytes){request, sizeof request},
                                              cancel, output, size);
    assert_true(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
    return status;
}

static void assert_echoes(const char *commands)
{
    void *output;
    size_t size;
    assert_int_equal(run_script(commands, NO_CANCEL, &output, &size), ACCEL_OK);
    assert_int_equal(size, sizeof request);
    assert_true(memcmp(output, request, size) == 0);
    free(output);
}

static void assert_fails(const char *commands, accel_status status, const char *cause)
{
    assert_int_equal(run_script(commands, NO_CANCEL, &(void *){0}, &(size_t){0}), status);
    if (!strstr(accel_last_error(), cause))
        fail_msg("'%s' does not mention '%s'", accel_last_error(), cause);
}

static void large_messages_pass_both_ways_beside_much_noise(void **state)
{
    (void)state;
    assert_echoes("head -c 500000 /dev/zero >&2; cat");
}

static void a_compiler_that_dies_is_explained(void **state)
{
    (void)state;
    assert_fails("kill -KILL $$", ACCEL_ERROR_INTERNAL, "killed by signal 9");
    assert_fails("echo partial; echo No space left on device >&2; exit 3", ACCEL_ERROR_INTERNAL,
                 "status 3: No space left on device");
    assert_fails("true", ACCEL_ERROR_INTERNAL, "without a reply");
}

static void a_missing_compiler_is_named(void **state)
{
    (void)state;
    assert_int_equal(compile_process_run("./absent", (struct bytes){"x", 1}, NO_CANCEL,
                                         &(void *){0}, &(size_t){0}),
                     ACCEL_ERROR_INTERNAL);
    assert_non_null(strstr(accel_last_error(), "./absent"));
}

static void an_endless_compile_is_stopped(void **state)
{
    (void)state;
    setenv("ACCEL_COMPILE_SECONDS", "1", 1);
    assert_fails("sleep 1000", ACCEL_ERROR_TIMEOUT, "ACCEL_COMPILE_SECONDS");
    unsetenv("ACCEL_COMPILE_SECONDS");
}

static void a_greedy_compile_is_stopped(void **state)
{
    (void)state;
    setenv("ACCEL_COMPILE_MB", "8", 1);
    assert_fails("held=$(head -c 16000000 /dev/zero | tr '\\0' x); sleep 1000; echo $held",
                 ACCEL_ERROR_OUT_OF_MEMORY, "ACCEL_COMPILE_MB");
    unsetenv("ACCEL_COMPILE_MB");
}

static void a_compile_can_be_cancelled(void **state)
{
    (void)state;
    int cancel = eventfd(1, 0);
    assert_int_not_equal(run_script("sleep 1000", cancel, &(void *){0}, &(size_t){0}), ACCEL_OK);
    assert_non_null(strstr(accel_last_error(), "cancelled"));
    close(cancel);
}

static void compile_in_an_odd_host(void)
{
    signal(SIGCHLD, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    assert_int_equal(dup2(STDERR_FILENO, 40), 40);
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    assert_echoes("test ! -e /proc/self/fd/40 && cat");
    assert_fails("kill -TERM $$; cat", ACCEL_ERROR_INTERNAL, "without a reply");
}

static void the_hosts_signals_and_descriptors_do_not_matter(void **state)
{
    (void)state;
    assert_true(child_passes(child_start(compile_in_an_odd_host)));
}

int main(void)
{
    for (size_t i = 0; i < sizeof request; i++)
        request[i] = (char)(i % 251);
    const struct CMUnitTest tests[] = {
        SANDBOXED(large_messages_pass_both_ways_beside_much_noise),
        SANDBOXED(a_compiler_that_dies_is_explained),
        SANDBOXED(a_missing_compiler_is_named),
        SANDBOXED(an_endless_compile_is_stopped),
        SANDBOXED(a_greedy_compile_is_stopped),
        SANDBOXED(a_compile_can_be_cancelled),
        SANDBOXED(the_hosts_signals_and_descriptors_do_not_matter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

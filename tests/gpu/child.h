#ifndef ACCEL_TESTS_CHILD_H
#define ACCEL_TESTS_CHILD_H

#include "harness.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* Runs a program, whose arguments end with NULL, and expects it to succeed. */
static inline void assert_command_passes(const char *const *arguments)
{
    pid_t child;
    int status;
    fflush(NULL);
    assert_int_equal(
        posix_spawn(&child, arguments[0], NULL, NULL, (char *const *)arguments, environ), 0);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

/* Runs this program again, for what a process can do only once. A failed assertion ends the child.
 */
static inline void assert_child_passes(const char *argument)
{
    assert_command_passes((const char *[]){"/proc/self/exe", argument, NULL});
}

#endif

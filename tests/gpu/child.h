#ifndef ACCEL_TESTS_CHILD_H
#define ACCEL_TESTS_CHILD_H

#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* Runs this program again with one argument, for what a process can do only once, and expects it to
 * succeed. A failed assertion ends the child. */
static inline void assert_child_passes(const char *argument)
{
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        execl("/proc/self/exe", "child", argument, NULL);
        _exit(EXIT_FAILURE);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

#endif

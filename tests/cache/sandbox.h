/* A fresh folder for each test. It is the working directory, and holds the cache in ./accel. */
#ifndef ACCEL_TESTS_SANDBOX_H
#define ACCEL_TESTS_SANDBOX_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include <cmocka.h>

int sandbox_enter(void **state);
int sandbox_leave(void **state);
#define SANDBOXED(test) cmocka_unit_test_setup_teardown(test, sandbox_enter, sandbox_leave)

/* Makes the file's folders too. */
void sandbox_write(const char *path, const char *text);

size_t sandbox_count(const char *pattern);
void sandbox_for_each(const char *pattern, void (*visit)(const char *path));

/* Runs `body` in a new process, where a failed assertion aborts. */
pid_t child_start(void (*body)(void));
bool child_passes(pid_t child);

#endif

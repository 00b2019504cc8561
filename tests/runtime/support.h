/* What the runtime's own suites share. */
#ifndef ACCEL_TESTS_SUPPORT_H
#define ACCEL_TESTS_SUPPORT_H

#include "harness.h"
#include "mock/mock.h"

#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

#define ITEMS(count) (&(accel_range){.items = {count}})

/* x[i] = 3 x[i] + n, so that a result shows the order of the launches. */
#define ADVANCE_SOURCE                                                                             \
    "kernel void advance(global uint *x, uint n) {\n"                                              \
    "    size_t i = get_global_id(0);\n"                                                           \
    "    x[i] = 3 * x[i] + n;\n"                                                                   \
    "}\n"

/* The work-items in most launches of it. A driver may compile once for each size. */
enum { WORDS = 64, BYTES = WORDS * sizeof(uint32_t) };

/* Has run once, so no later launch waits for a driver to compile or load it. */
accel_kernel *advance_kernel(const struct fixture *f);
void assert_words_equal(const struct fixture *f, accel_buffer *buffer, uint32_t wanted);
void fill_random(void *data, size_t size, uint64_t seed);

accel_stream *make_stream(const struct fixture *f);
/* Opens a second device, with its default stream. */
struct fixture open_fixture(const char *name);

/* Stops a stream until hold_end(), or for 20 seconds if the test has failed meanwhile. */
struct hold *hold_begin(accel_stream *stream);
void hold_end(struct hold *hold);

/* Gives each element of an array to a thread. Fails unless every thread returns NULL. */
void run_threads(void *(*run)(void *), void *arguments, size_t size, size_t count);

/* Makes the mock's devices known. To be called before any other use of the library. */
void mock_enable(void);
struct mock_control *mock_find(void);

#endif

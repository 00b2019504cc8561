/* What the twins share. A process solves one problem, so nothing is freed. */
#ifndef BENCH_TWINS_TWIN_H
#define BENCH_TWINS_TWIN_H

#include "harness/harness.h"
#include "native.h"

#define ARGUMENT(variable) {&(variable), sizeof(variable)}
#define LAUNCH(stream, kernel, range, ...)                                                         \
    native_launch(stream, kernel, range, (struct native_argument[]){__VA_ARGS__, {0}})

/* From a file of the examples folder. */
void *twin_kernel(const char *file, const char *name);
uintptr_t twin_buffer(size_t bytes, const void *data);
/* The copy lasts until the next call. */
const void *twin_fetch(uintptr_t buffer, size_t bytes);

/* The usual groups: 256 along a line, and 32 by 8 on a square. */
struct native_range twin_line(size_t count);
struct native_range twin_square(size_t side);

/* True for a run to warm up and --repeat timed ones. The first of all is the one to check:
 *
 *     while (twin_trial("name", EVENTS)) {
 *         LAUNCH(...);
 *         if (twin_is_first())
 *             twin_check(...);
 *     }
 */
enum twin_clock { EVENTS, WALL };
bool twin_trial(const char *variant, enum twin_clock clock);
bool twin_is_first(void);
void twin_check(bool right);

void twin_stream(size_t count);
void twin_dgemm(size_t order);
void twin_transpose(size_t order);
void twin_stencil(size_t order);
void twin_spmv(size_t level);
void twin_partition(size_t count);
void twin_mandelbrot(size_t width);

#endif

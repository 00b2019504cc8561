/* What the twins need of a vendor's API. Each call ends the program on failure, saying why. */
#ifndef BENCH_TWINS_NATIVE_H
#define BENCH_TWINS_NATIVE_H

#include <stddef.h>
#include <stdint.h>

enum { NATIVE_STREAMS = 4, NATIVE_MOST_ARGUMENTS = 8 };

extern const char native_name[];

/* Opens the first device of this model, or of any if NULL, and returns its model. */
const char *native_open(const char *model);

/* `source` is OpenCL C. */
void *native_kernel(const char *source, const char *name);
uintptr_t native_buffer(size_t bytes);
void *native_pinned(size_t bytes);

struct native_range {
    size_t groups[2], group[2];
};

struct native_argument {
    void *value;
    size_t size;
};

/* These three only queue their work, where the API can. `arguments` ends with {0}. */
void native_write(int stream, uintptr_t buffer, size_t bytes, const void *data);
void native_read(int stream, uintptr_t buffer, size_t bytes, void *data);
void native_launch(int stream, void *kernel, struct native_range range,
                   const struct native_argument *arguments);
void native_wait(int stream);

/* Events on stream 0. The second waits, and returns seconds. */
void native_start_timer(void);
double native_stop_timer(void);

#endif

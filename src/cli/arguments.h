/* Turns NAME=VALUE words into a kernel's arguments. Everything here exits on a mistake. */
#ifndef ACCEL_CLI_ARGUMENTS_H
#define ACCEL_CLI_ARGUMENTS_H

#include "cli/array.h"

struct argument {
    char *name;
    const char *text;
    bool is_buffer; /* and not a null one */
    bool is_written;
    struct array array; /* a buffer's first contents, or the bytes of a value */
};

struct arguments {
    size_t count;
    struct argument each[ACCEL_MAX_PARAMETERS]; /* in the kernel's order */
};

/* What the values may depend on. */
struct argument_context {
    const accel_kernel *kernel;
    const accel_range *range;
    const char *const *definitions;
    uint64_t seed;
};

/* Matches the words, which end with NULL, to the parameters. Reads or generates each buffer. */
struct arguments *arguments_create(char *const *words, const struct argument_context *context);

/* Fills in `args`. Where an element has no buffer yet and needs one, makes it on `device`. */
void arguments_bind(const struct arguments *arguments, const struct argument_context *context,
                    accel_device *device, accel_arg *args);
void arguments_release(const struct arguments *arguments, const accel_arg *args);

/* The index of the buffer that is called by the first `length` bytes of `name`. */
size_t arguments_find_buffer(const struct arguments *arguments, const char *name, size_t length);

#endif

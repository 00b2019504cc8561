/* The value of an arg_in or arg_out line. */
#ifndef ACCEL_PIGLIT_ARGUMENT_H
#define ACCEL_PIGLIT_ARGUMENT_H

#include <accel.h>

struct argument {
    size_t index;
    bool is_buffer;
    accel_type type;
    size_t width; /* of a vector, which takes the room of four if it has three */
    size_t bytes;
    unsigned char *data; /* the caller frees it; NULL for a local pointer */
    double tolerance;
    bool in_ulps;
};

bool argument_parse(const char *text, struct argument *argument);

/* If `actual` is not what the file at `path` wants for the argument, says where in `why`. */
bool argument_matches(const struct argument *argument, const char *path,
                      const unsigned char *actual, char *why, size_t why_size);

#endif

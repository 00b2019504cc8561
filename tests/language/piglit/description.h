/* The description that heads one of piglit's OpenCL C tests. Its memory is never freed: a worker
 * process reads a few megabytes in its whole life. */
#ifndef ACCEL_PIGLIT_DESCRIPTION_H
#define ACCEL_PIGLIT_DESCRIPTION_H

#include <stdbool.h>
#include <stddef.h>

struct entry {
    const char *key;
    const char *value;
};

struct section {
    struct entry *entries;
    size_t count;
};

struct description {
    struct section config;
    struct section *cases;
    size_t case_count;
};

/* False if the file cannot be read or has no [config]. */
bool description_read(const char *path, struct description *description);

/* The value of `key`, or else `fallback`. */
const char *section_get(const struct section *section, const char *key, const char *fallback);

#endif

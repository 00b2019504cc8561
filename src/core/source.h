/* Turns a program's descriptor into the source that a builder takes. */
#ifndef ACCEL_CORE_SOURCE_H
#define ACCEL_CORE_SOURCE_H

#include <accel_backend.h>

#define BINARY_MAGIC "\177ACCELBN"

struct source {
    accel_backend_source view;
    char *bytes;
    char *directory;
    const char **include_paths;
};

/* The source must be freed even if this fails. */
accel_status source_load(const accel_program_desc *desc, struct source *source);
void source_free(struct source *source);

#endif

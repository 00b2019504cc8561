#ifndef ACCEL_OPENCL_PROGRAM_H
#define ACCEL_OPENCL_PROGRAM_H

#include "opencl.h"
#include "scan.h"

#include "common/sections.h"

#include <string.h>

/* A program is kept, in the cache and as a binary, as these sections. The signatures are among them
 * because drivers give those only for a program built from source. */
enum {
    SECTION_LOG = 0x4c430001,
    SECTION_KERNEL,         /* a name; what follows is about that kernel */
    SECTION_OBSERVES,       /* empty; present if it observes its groups */
    SECTION_PARAMETER,      /* a struct stored_parameter */
    SECTION_PARAMETER_NAME, /* of the latest parameter */
    SECTION_PARAMETER_TYPE,
    SECTION_DEVICE, /* the model that the binary is for */
    SECTION_BINARY,
};

struct stored_parameter {
    uint32_t kind, type, lanes;
    uint32_t size; /* 0 for a type that libaccel cannot pass, such as an image */
    uint32_t written;
};

struct build {
    const struct device *device;
    const accel_backend_source *source;
    struct closure closure;
    char *options;   /* as the driver gets them */
    int folders[64]; /* descriptors that the options name */
    size_t folder_count;
};

/* Compiles the source with `suffix` after it. A failure has the log as its message. */
accel_status build_compile(const struct build *build, const char *suffix, cl_program *out);

/* The caller frees it. NULL if memory ran out. */
char *build_log(const struct build *build, cl_program program);

/* An int that a kernel with no parameters is given. */
#define FILLER_PARAMETER "accel_unused"

/* A kernel's or parameter's name in the source: PoCL renames those that a built-in has. */
static inline const char *source_name(const char *name)
{
    return strncmp(name, "_cl_", strlen("_cl_")) == 0 ? name + strlen("_cl_") : name;
}

/* Writes the sections about each kernel of a program that was built from source. */
accel_status signatures_write(const struct build *build, cl_program program,
                              struct section_writer *writer);

/* What a type's name stands for. */
struct named_type {
    char *name;
    bool by_value; /* so it is complete, and its size is wanted */
    accel_type type;
    uint32_t lanes, size;
};

/* Fills in each type from its name, asking the driver's compiler about those of the source's own.
 */
accel_status types_resolve(const struct build *build, struct named_type *types, size_t count);

#endif

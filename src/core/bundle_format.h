/* The stored form of a bundle, which docs/bundles.md specifies. Later versions must read this one:
 * the replies in it (common/protocol.c) and their code's ABI (common/cpu_abi.h, cpu_services.h and
 * gpu_abi.h) are part of it. tests/tools/version1.accel holds them to that. */
#ifndef ACCEL_CORE_BUNDLE_FORMAT_H
#define ACCEL_CORE_BUNDLE_FORMAT_H

#include "common/protocol.h"

#include <accel.h>

#define BUNDLE_MAGIC "\177ACCELBU"

enum {
    BUNDLE_VERSION = 1,
    BUNDLE_PTX_VERSION = 80,
    BUNDLE_VARIANTS = 4, /* indexed by `overlap + 2 * large` */
    BUNDLE_MAX_TARGETS = 32,
};

struct bundle_target {
    enum { BUNDLE_UNKNOWN, BUNDLE_CPU, BUNDLE_GPU, BUNDLE_OPENCL } family;
    uint32_t level; /* an enum cpu_level, or 90 for sm_90: a device runs its own and those below */
};

struct bundle_entry {
    const char *target;
    /* The compiler's replies; for "opencl", the source and its options, then two empty ones. */
    struct bytes parts[BUNDLE_VARIANTS];
};

/* It points into the bytes that it was read from. */
struct bundle {
    accel_language language;
    size_t count;
    struct bundle_entry entries[BUNDLE_MAX_TARGETS];
};

struct bundle_target bundle_target_named(const char *name);

bool bundle_has_magic(struct bytes bytes);

/* Checks all but the insides of the replies. `name` is for messages. */
accel_status bundle_read(struct bytes bytes, const char *name, struct bundle *out);

/* Finds the highest entry that `wanted` can run. A refusal names `device`. */
accel_status bundle_choose(const struct bundle *bundle, struct bundle_target wanted,
                           const char *name, const accel_device_info *device,
                           const struct bundle_entry **out);

/* A bundle is begun, given its entries, and sealed. Check writer->failed last. */
void bundle_begin(struct section_writer *writer, accel_language language);
void bundle_add(struct section_writer *writer, const struct bundle_entry *entry);
void bundle_seal(void *data, size_t size);

#endif

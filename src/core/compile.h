/* Answers a compile request, from the cache if it can. */
#ifndef ACCEL_CORE_COMPILE_H
#define ACCEL_CORE_COMPILE_H

#include "common/protocol.h"
#include "compile_process.h"

#include <accel_backend.h>

struct compilation {
    void *encoded;
    size_t size;
    struct compile_reply reply; /* points into `encoded` */
};

/* The result points into `source`. */
struct compile_request compile_request_of(const accel_backend_source *source,
                                          struct compile_target target);

/* `identity` is accel_backend_target's, and `cancel` compile_process_run()'s. */
accel_status compile(const struct compile_request *request, const char *identity, int cancel,
                     struct compilation *out);

/* A cheap guess, which does not read the entry. */
bool compile_is_cached(const struct compile_request *request, const char *identity);

/* Takes over `encoded`, which is from malloc(). Returns false if it is not a reply. */
bool compilation_decode(void *encoded, size_t size, struct compilation *out);

/* Decodes a copy of a reply that was stored. */
accel_status compilation_copy(struct bytes encoded, struct compilation *out);

void compilation_free(struct compilation *compilation);

/* Finds a kernel by its name in the source, or gives NULL. */
const struct kernel_info *reply_find_kernel(const struct compile_reply *reply, const char *name);

#endif

/* Answers a compile request, from the cache if it can. */
#ifndef ACCEL_CORE_COMPILE_H
#define ACCEL_CORE_COMPILE_H

#include "common/protocol.h"
#include "compile_process.h"

struct compilation {
    void *encoded;
    size_t size;
    struct compile_reply reply; /* points into `encoded` */
};

/* `identity` is accel_backend_target's, and `cancel` compile_process_run()'s. */
accel_status compile(const struct compile_request *request, const char *identity, int cancel,
                     struct compilation *out);

/* A cheap guess, which does not read the entry. */
bool compile_is_cached(const struct compile_request *request, const char *identity);

/* Takes over `encoded`, which is from malloc(). Returns false if it is not a reply. */
bool compilation_decode(void *encoded, size_t size, struct compilation *out);

void compilation_free(struct compilation *compilation);

#endif

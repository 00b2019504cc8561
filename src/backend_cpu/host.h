/* What this process may use of the machine. */
#ifndef ACCEL_CPU_HOST_H
#define ACCEL_CPU_HOST_H

#include <stdint.h>

struct host {
    unsigned cores;        /* within the affinity mask and the control group's quota */
    uint64_t memory_bytes; /* within the control group's limit */
    uint64_t cache_bytes;  /* of one last-level cache */
    char name[128];
    char vendor[64];
    char features[384]; /* differs between processors that may need different code */
};

/* `root` goes before every path under /proc and /sys; it is "" except in tests. */
void host_describe(const char *root, struct host *host);

#endif

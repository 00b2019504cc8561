/* The bugs that one command has shown, and the message that they make. */
#ifndef ACCEL_CHECK_FINDINGS_H
#define ACCEL_CHECK_FINDINGS_H

#include "backend_cpu/queue.h"
#include "common/check_abi.h"

enum { MOST_FINDINGS = 8, FINDING_BYTES = 1024 };

enum finding_kind {
    FINDING_OUT_OF_BOUNDS,
    FINDING_MISALIGNED,
    FINDING_NULL,
    FINDING_CONSTANT,
    FINDING_RACE,
    FINDING_STREAM_RACE,
    FINDING_BARRIER,
    FINDING_MASK,
    FINDING_UNINITIALIZED,
};

struct finding {
    enum finding_kind kind;
    const struct check_site *site, *other; /* NULL where there is none */
    uint64_t count;
    char text[FINDING_BYTES];
};

/* Starts zeroed. */
struct findings {
    struct finding items[MOST_FINDINGS];
    unsigned count;
    bool overflowed;
    bool cut_short; /* the kernel was not run to its end */
};

/* A new finding, whose text so far is its place and kind. NULL for a repeat, which is the same kind
 * at the same lines, and once there are too many. */
struct finding *findings_add(struct findings *findings, enum finding_kind kind,
                             const struct check_site *site, const struct check_site *other);

/* Appends to the text. */
void finding_say(struct finding *finding, const char *format, ...) PRINTF_LIKE(2);

/* Fails the queue if there are any. `kernel` is NULL for a copy or a fill. */
void findings_report(const struct findings *findings, struct queue *queue, const char *kernel);

#endif

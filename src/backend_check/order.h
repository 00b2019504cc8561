/* Streams, events and gates. Those of the cpu back end do the work, and these keep track of which
 * commands the program has put in order. */
#ifndef ACCEL_CHECK_ORDER_H
#define ACCEL_CHECK_ORDER_H

#include "backend_cpu/queue.h"

#include <accel_backend.h>

/* More streams than this share slots, and those that do count as ordered. */
enum { CLOCK_SLOTS = 64 };

/* For each stream, the time of its latest command that is known to be done. */
struct clock {
    uint64_t times[CLOCK_SLOTS];
};

struct stream {
    struct queue *queue;
    unsigned slot;
    struct clock clock;
};

/* The head of a command. No two run at once. */
struct step {
    struct command command;
    void (*run)(struct step *step); /* may be NULL */
    struct stream *stream;
    uint64_t time; /* counts the submissions to all streams */
    /* What the host knew when it submitted this; when it runs, what its stream knows too. */
    struct clock clock;
};

/* Whatever is submitted between these two calls runs with no other stream's work in between. */
void order_begin(struct stream *stream);
void order_end(void);

/* As queue_prepare() and queue_submit(), between those calls. */
void *step_prepare(struct stream *stream, void (*run)(struct step *step), size_t size);
void step_submit(struct step *step, bool brief);

/* Sets the table's slots for streams and events, but for those that submit work. */
void order_fill_table(accel_backend *backend);

#endif

/* One thread for each core. Core 0 is left to a caller who waits, so that a launch and its wait
 * need no hand-over between threads; its own thread, the standby, steps in when nobody waits. */
#ifndef ACCEL_CPU_POOL_H
#define ACCEL_CPU_POOL_H

#include "job.h"

struct pool;

/* Where idle threads find something to do. Both functions are called from many threads. */
struct pool_source {
    bool (*is_ready)(struct pool_source *source);
    bool (*run)(struct pool_source *source); /* false if nothing was ready after all */
};

/* Returns NULL, with errno set, if memory or threads run out. */
struct pool *pool_create(unsigned cores, struct pool_source *source);

/* Lets the threads finish what is ready, and joins them. */
void pool_destroy(struct pool *pool);

enum pool_urgency {
    POOL_SOON,     /* too little work to repay a wake-up: it starts within a few milliseconds */
    POOL_NOW,      /* the caller may well come to wait, and then takes core 0 */
    POOL_UNHELPED, /* the caller wants the result but will not work for it */
};

/* To be called after the source has become ready. */
void pool_notify(struct pool *pool, enum pool_urgency urgency);

/* Runs a job on this thread and whichever others are free, and returns when all of it is done. */
void pool_run(struct pool *pool, const struct job *job);

/* A caller works for the pool between these two calls. */
void pool_enter(struct pool *pool);
void pool_leave(struct pool *pool);

/* Whether a caller who has entered has core 0 to itself. */
bool pool_has_room(const struct pool *pool);

/* Joins a running job of `owner`. Returns false if there is none. */
bool pool_help(struct pool *pool, const void *owner);

#endif

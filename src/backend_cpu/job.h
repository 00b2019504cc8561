/* A parallel loop. Each core owns a contiguous part, the same one every time, so that repeated
 * launches find their data in that core's cache. A core that runs out steals from the others. */
#ifndef ACCEL_CPU_JOB_H
#define ACCEL_CPU_JOB_H

#include "wait.h"

struct share;

struct job {
    /* Called once on each thread that takes part. It calls share_next() until that fails. On any
     * thread but the job's own it may also return without taking anything. */
    void (*work)(const struct job *job, struct share *share);
    void *data;
    uint64_t first, end;
    uint64_t grain;    /* the fewest steps worth taking at a time; zero means one */
    const void *owner; /* a waiting caller helps only with the jobs of its own queue */
    /* There is one part, handed out from the front a grain at a time. A step may then wait for an
     * earlier one, however few threads take part. */
    bool in_order;
};

/* All that one core writes during a job, so that cores do not queue up for one cache line. */
struct part {
    /* What is left: the next unit in the low half, the end in the high half. */
    SEPARATE _Atomic uint64_t bounds;
    atomic_uint members; /* the pool's count of this core's threads that have joined */
};

/* A job while it runs. */
struct division {
    struct job job; /* a copy, away from the busy stack of the thread that leads */
    uint64_t unit;  /* steps in a unit; above one only where 32 bits could not count the steps */
    uint64_t grain; /* in units */
    unsigned part_count;
    struct part *parts;
};

/* One thread's place in a division. */
struct share {
    const struct division *division;
    unsigned part;
    unsigned parts_emptied;
};

/* `division->parts` must have room for `cores`. */
void division_start(struct division *division, const struct job *job, unsigned cores);

/* Runs the job's work function on this thread, which owns the part `home`. */
void division_work(const struct division *division, unsigned home);

/* Starts to fetch every part into this core's cache, so that a walk over them waits only once. */
void division_prefetch(const struct division *division);

/* Takes the next steps for this thread. Returns false when the whole job has been handed out. */
bool share_next(struct share *share, uint64_t *first, uint64_t *end);

#endif

/* What a kernel's earlier launches say about how to run the next. */
#ifndef ACCEL_CPU_HISTORY_H
#define ACCEL_CPU_HISTORY_H

#include "common/race.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    /* Sharing out less work than this always costs more than it saves. */
    ALONE_NS = 2500,
    /* Up to here it depends on how many cores there are and how far apart, so both are tried. */
    MOST_ALONE_NS = 10000,
};

struct history {
    pthread_mutex_t lock;
    _Atomic uint64_t total_ns;
    struct size_class {
        struct race race;
        double item_ns;
        uint64_t shared_ns;      /* the best of the latest spell of shared launches */
        unsigned spell_launches; /* left before the other way may be tried */
    } classes[RACE_CLASSES];
    atomic_uint brief_classes; /* a bit for each; away from the above, which change each launch */
};

struct advice {
    unsigned candidate;
    /* A trial that has lasted this long is lost, and the leader should run the rest. Zero if the
     * launch is no trial. */
    uint64_t give_up_ns;
    unsigned leader;
    uint64_t alone_ns; /* if not zero, one thread is the fastest as long as it takes less */
    double item_ns;    /* one core's time for a work-item; zero if unknown */
};

struct outcome {
    uint64_t ns;
    /* The share of the thread that led the launch, without the time spent waking or waiting. */
    uint64_t lead_ns, lead_items;
};

bool history_expects_brief(const struct history *history, uint64_t items);

struct advice history_advise(struct history *history, unsigned candidate_count, uint64_t items);

void history_record(struct history *history, unsigned candidate_count, uint64_t items,
                    const struct advice *followed, const struct outcome *outcome);

#endif

/* Runs tasks off the launching thread, one at a time, on a thread that lives only while there are
 * any. When the process exits, those that are left are cancelled. */
#ifndef ACCEL_CORE_SPECIALIZE_THREAD_H
#define ACCEL_CORE_SPECIALIZE_THREAD_H

#include <stdbool.h>

struct background_task {
    /* It should return soon after the descriptor `cancel` becomes readable. */
    void (*run)(struct background_task *task, int cancel);
    struct background_task *next;
};

/* A `quick` task goes before those that wait. Returns false if the task will not run. */
bool background_submit(struct background_task *task, bool quick);

/* On return the task is neither waiting nor running. */
void background_cancel(struct background_task *task);

#endif

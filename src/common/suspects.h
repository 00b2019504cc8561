/* The kernels that a stream may still be running. Drivers report a fault late and without saying
 * whose it was, so these are the ones to name. */
#ifndef ACCEL_COMMON_SUSPECTS_H
#define ACCEL_COMMON_SUSPECTS_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>

enum { SUSPECT_COUNT = 8, SUSPECT_NAME_BYTES = 120 };

/* Starts as SUSPECTS_INITIALIZER. Names are copied: a program may be gone by the time of a wait. */
struct suspects {
    pthread_mutex_t lock;
    _Atomic uint64_t waits_begun;
    _Atomic uint64_t waits_passed;
    uint64_t forgotten; /* the latest `wait` of a kernel that there was no room for */
    struct suspect {
        _Atomic uint64_t id;
        _Atomic uint64_t wait; /* the first that will cover its latest launch */
        char name[SUSPECT_NAME_BYTES];
    } recent[SUSPECT_COUNT];
};
#define SUSPECTS_INITIALIZER {.lock = PTHREAD_MUTEX_INITIALIZER}

uint64_t suspect_id(const char *name);

/* Notes a launch. `id` is suspect_id(name). */
void suspects_add(struct suspects *suspects, uint64_t id, const char *name);

/* Call the first before a wait, and the second with its result if the wait succeeds. */
uint64_t suspects_begin_wait(struct suspects *suspects);
void suspects_acquit(struct suspects *suspects, uint64_t wait);

/* Appends "'a' or 'b'" to the string in `text`, as far as it fits. */
void suspects_list(struct suspects *suspects, char *text, size_t size);

#endif

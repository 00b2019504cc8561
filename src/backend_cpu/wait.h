/* The two ways in which the pool's threads wait: spinning for a while, and sleeping on a futex. */
#ifndef ACCEL_CPU_WAIT_H
#define ACCEL_CPU_WAIT_H

#include "common/clock.h"

#include <linux/futex.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Data that different threads write stays this far apart: x86 fetches cache lines in pairs. */
#define SEPARATE _Alignas(128)

/* About what it costs to put a core to sleep and wake it again, with some margin. */
enum { SPIN_NS = 150 * MICROSECOND };

/* Pauses briefly. Returns false once `deadline` has passed. */
static inline bool spin_until(uint64_t deadline)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
    return clock_now() < deadline;
}

/* Sleeps if `word` holds `expected`, for at most `ns` (under a second) unless that is zero. */
static inline void futex_wait(atomic_uint *word, unsigned expected, uint64_t ns)
{
    const struct timespec limit = {.tv_nsec = (long)ns};
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, ns ? &limit : NULL, NULL, 0);
}

static inline void futex_wake(atomic_uint *word, int threads)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, threads, NULL, NULL, 0);
}

#endif

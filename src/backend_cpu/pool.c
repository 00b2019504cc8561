#include "pool.h"

#include "common/arithmetic.h"
#include "common/thread.h"
#include "context.h"

#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Jobs that can be shared at one time. Any further job runs on its own thread alone. */
    SLOT_COUNT = 8,
    /* Spinning threads look at the source about this often between them. A caller who waits
     * straight after a launch then nearly always gets to its own work first. */
    SOURCE_POLL_NS = 4 * MICROSECOND,
    YIELD_NS = 20 * MICROSECOND,
    MOVE_NS = 10 * MILLISECOND, /* between a worker's attempts to find a core of its own */
    SHORTEST_NAP_NS = MILLISECOND / 2,
    LONGEST_NAP_NS = 4 * MILLISECOND,
    /* Each thread that joins a job wakes this many more, which spreads the cost of waking. */
    WAKE_FAN_OUT = 3,
    /* In `members`: the job's own thread sleeps until the others have left. */
    AWAITED = 1 << 30,
};

enum standby_state { STANDBY_NAPPING, STANDBY_ASLEEP, STANDBY_CALLED, STANDBY_WORKING };

struct slot {
    SEPARATE _Atomic(const void *) owner;
    atomic_uint lead_core;
    struct division division;
    SEPARATE atomic_bool taken;
};

struct worker {
    struct pool *pool;
    unsigned core;
    pthread_t thread;
};

struct pool {
    struct pool_source *source;
    unsigned cores, started;
    struct worker *workers;
    struct part *parts;
    atomic_bool stopping;

    SEPARATE atomic_uint open_slots; /* a bit for each job that may have steps left */
    atomic_int lead_cpu;             /* where the latest job was started */

    SEPARATE atomic_uint alarm; /* workers sleep on this, and it changes before each wake-up */
    atomic_uint sleepers;

    SEPARATE atomic_uint standby; /* its state, and the word that it sleeps on */
    atomic_uint callers;
    atomic_bool notified; /* since the standby's last nap began */

    struct slot slots[SLOT_COUNT];
};

/* Callers share core 0 with the standby. */
static _Thread_local unsigned home_core;

static void wake_workers(struct pool *pool, int count)
{
    if (atomic_load(&pool->sleepers) == 0)
        return;
    atomic_fetch_add(&pool->alarm, 1);
    futex_wake(&pool->alarm, count);
}

static bool standby_change(struct pool *pool, unsigned from, unsigned to)
{
    return atomic_load(&pool->standby) == from &&
           atomic_compare_exchange_strong(&pool->standby, &from, to);
}

void pool_notify(struct pool *pool, enum pool_urgency urgency)
{
    if (!atomic_load(&pool->notified))
        atomic_store(&pool->notified, true);
    if (urgency != POOL_SOON)
        wake_workers(pool, 1);
    bool woken = standby_change(pool, STANDBY_ASLEEP, STANDBY_NAPPING);
    if (urgency == POOL_UNHELPED)
        woken |= standby_change(pool, STANDBY_NAPPING, STANDBY_CALLED);
    if (woken)
        futex_wake(&pool->standby, 1);
}

static void slot_close(struct pool *pool, unsigned index)
{
    if (atomic_load(&pool->open_slots) & 1u << index)
        atomic_fetch_and(&pool->open_slots, ~(1u << index));
}

/* A job that a caller leads has its core 0 already, and has no place for the standby. */
static bool slot_admits(const struct slot *slot, const void *owner)
{
    return (!owner || slot->owner == owner) && slot->lead_core != home_core;
}

/* Membership comes first: while it lasts, the slot cannot pass to another job. */
static bool slot_join(struct pool *pool, unsigned index, const void *owner)
{
    struct slot *slot = &pool->slots[index];
    if (!slot_admits(slot, owner))
        return false;
    atomic_uint *members = &slot->division.parts[home_core].members;
    atomic_fetch_add(members, 1);
    bool joined = (atomic_load(&pool->open_slots) & 1u << index) && slot_admits(slot, owner);
    if (joined) {
        wake_workers(pool, WAKE_FAN_OUT);
        division_work(&slot->division, home_core);
        slot_close(pool, index);
    }
    if (atomic_fetch_sub(members, 1) == (AWAITED | 1))
        futex_wake(members, 1);
    return joined;
}

/* Sleeping frees this core for a member that has lost its own to another process. */
static void sleep_until_left(atomic_uint *members)
{
    atomic_fetch_or(members, AWAITED);
    for (unsigned count; (count = atomic_load(members)) != AWAITED;)
        futex_wait(members, count, 0);
    atomic_fetch_and(members, ~(unsigned)AWAITED);
}

static void slot_await_members(const struct pool *pool, struct slot *slot)
{
    uint64_t deadline = 0;
    for (unsigned core = 0; core < pool->cores; core++) {
        atomic_uint *members = &slot->division.parts[core].members;
        while (atomic_load(members)) {
            if (!deadline)
                deadline = clock_now() + SPIN_NS;
            if (!spin_until(deadline))
                sleep_until_left(members);
            division_prefetch(&slot->division);
        }
    }
}

static void run_alone(const struct job *job)
{
    struct part part;
    struct division division = {.parts = &part};
    division_start(&division, job, 1);
    division.grain = UINT32_MAX;
    division_work(&division, 0);
}

void pool_run(struct pool *pool, const struct job *job)
{
    unsigned index =
        pool->cores > 1 && job->end - job->first > larger(job->grain, 1) ? 0 : SLOT_COUNT;
    while (index < SLOT_COUNT && atomic_exchange(&pool->slots[index].taken, true))
        index++;
    if (index == SLOT_COUNT) {
        run_alone(job);
        return;
    }

    struct slot *slot = &pool->slots[index];
    division_start(&slot->division, job, pool->cores);
    atomic_store_explicit(&slot->owner, job->owner, memory_order_relaxed);
    atomic_store_explicit(&slot->lead_core, home_core, memory_order_relaxed);
    atomic_store_explicit(&pool->lead_cpu, sched_getcpu(), memory_order_relaxed);
    atomic_fetch_or(&pool->open_slots, 1u << index);
    wake_workers(pool, WAKE_FAN_OUT);

    division_work(&slot->division, home_core);
    slot_close(pool, index);
    slot_await_members(pool, slot);
    atomic_store_explicit(&slot->taken, false, memory_order_release);
}

/* The pool's own threads pass no owner, and join any job. */
bool pool_help(struct pool *pool, const void *owner)
{
    for (unsigned open = atomic_load(&pool->open_slots); open; open &= open - 1) {
        if (slot_join(pool, (unsigned)__builtin_ctz(open), owner))
            return true;
    }
    return false;
}

void pool_enter(struct pool *pool)
{
    atomic_fetch_add(&pool->callers, 1);
}

void pool_leave(struct pool *pool)
{
    atomic_fetch_sub(&pool->callers, 1);
}

bool pool_has_room(const struct pool *pool)
{
    return atomic_load(&pool->callers) == 1 && atomic_load(&pool->standby) != STANDBY_WORKING;
}

static bool has_work(struct pool *pool)
{
    return atomic_load(&pool->open_slots) || pool->source->is_ready(pool->source);
}

/* Starting a ready queue comes before joining a job, so that streams overlap. */
static bool work_once(struct pool *pool)
{
    return (pool->source->is_ready(pool->source) && pool->source->run(pool->source)) ||
           pool_help(pool, NULL);
}

/* Returns false if no work came in time, or if a caller has taken the standby's core. */
static bool spin_for_work(struct pool *pool)
{
    uint64_t now = clock_now(), deadline = now + SPIN_NS;
    uint64_t next_poll = now + (uint64_t)SOURCE_POLL_NS * larger(home_core, 1);
    uint64_t next_yield = now + YIELD_NS;
    while (!atomic_load_explicit(&pool->open_slots, memory_order_relaxed)) {
        if (home_core == 0 && atomic_load(&pool->callers))
            return false;
        if (spin_until(next_poll))
            continue;
        if (pool->source->is_ready(pool->source))
            break;
        now = clock_now();
        if (now > deadline || atomic_load(&pool->stopping))
            return false;
        next_poll = now + (uint64_t)SOURCE_POLL_NS * smaller(pool->cores / 2 + 1, 8);
        if (now > next_yield) {
            sched_yield();
            next_yield = now + YIELD_NS;
        }
    }
    return true;
}

static void worker_sleep(struct pool *pool)
{
    unsigned alarm = atomic_load(&pool->alarm);
    atomic_fetch_add(&pool->sleepers, 1);
    if (!has_work(pool) && !atomic_load(&pool->stopping))
        futex_wait(&pool->alarm, alarm, 0);
    atomic_fetch_sub(&pool->sleepers, 1);
}

/* When no core is idle, Linux wakes a thread on its waker's core and may leave the two there,
 * though another core runs only work of low priority. */
static void leave_core(int cpu)
{
    cpu_set_t allowed, others;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    others = allowed;
    CPU_CLR(cpu, &others);
    if (sched_setaffinity(0, sizeof others, &others) == 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
}

static void *worker_main(void *argument)
{
    const struct worker *worker = argument;
    struct pool *pool = worker->pool;
    home_core = worker->core;
    arithmetic_mode_reset();
    for (uint64_t next_move = 0;;) {
        uint64_t start = clock_now();
        if (start > next_move && pool->open_slots && pool->lead_cpu == sched_getcpu()) {
            leave_core(pool->lead_cpu);
            next_move = start + MOVE_NS;
        }
        /* Tiny commands are left to gather: taking each as it comes would slow their sender. */
        bool worked = work_once(pool);
        if (worked && clock_now() - start > 4 * SOURCE_POLL_NS)
            continue;
        if (!worked && atomic_load(&pool->stopping))
            return NULL;
        if (!spin_for_work(pool))
            worker_sleep(pool);
    }
}

/* Naps while the pool is in use, so that nobody has to pay for waking the standby. */
static void standby_rest(struct pool *pool, uint64_t nap)
{
    if (!atomic_exchange(&pool->notified, false) &&
        standby_change(pool, STANDBY_NAPPING, STANDBY_ASLEEP)) {
        if (!atomic_load(&pool->notified) && !has_work(pool) && !atomic_load(&pool->callers) &&
            !atomic_load(&pool->stopping)) {
            futex_wait(&pool->standby, STANDBY_ASLEEP, 0);
            nap = SHORTEST_NAP_NS;
        }
        standby_change(pool, STANDBY_ASLEEP, STANDBY_NAPPING);
    }
    if (!atomic_load(&pool->stopping))
        futex_wait(&pool->standby, STANDBY_NAPPING, nap);
}

/* Works for as long as there is work and no caller wants the core. */
static void standby_work(struct pool *pool, bool called)
{
    atomic_store(&pool->standby, STANDBY_WORKING);
    if (called)
        pool->source->run(pool->source);
    while (!atomic_load(&pool->callers) && (work_once(pool) || called)) {
        called = false;
        if (!has_work(pool) && (pool->cores == 1 || !spin_for_work(pool)))
            break;
    }
    atomic_store(&pool->standby, STANDBY_NAPPING);
}

static void *standby_main(void *argument)
{
    struct pool *pool = ((const struct worker *)argument)->pool;
    arithmetic_mode_reset();
    uint64_t nap = SHORTEST_NAP_NS;
    while (!atomic_load(&pool->stopping) || has_work(pool)) {
        standby_rest(pool, nap);
        bool called = standby_change(pool, STANDBY_CALLED, STANDBY_NAPPING);
        nap = smaller(2 * nap, LONGEST_NAP_NS);
        if (has_work(pool) && (called || !atomic_load(&pool->callers))) {
            standby_work(pool, called);
            nap = SHORTEST_NAP_NS;
        }
    }
    return NULL;
}

static int pool_start(struct pool *pool)
{
    pool->workers = calloc(pool->cores, sizeof *pool->workers);
    pool->parts =
        aligned_alloc(_Alignof(struct part), sizeof *pool->parts * SLOT_COUNT * pool->cores);
    if (!pool->workers || !pool->parts)
        return ENOMEM;
    memset(pool->parts, 0, sizeof *pool->parts * SLOT_COUNT * pool->cores);
    for (size_t i = 0; i < SLOT_COUNT; i++)
        pool->slots[i].division.parts = pool->parts + i * pool->cores;
    for (; pool->started < pool->cores; pool->started++) {
        struct worker *worker = &pool->workers[pool->started];
        *worker = (struct worker){.pool = pool, .core = pool->started};
        int error = thread_start(&worker->thread, "accel-cpu",
                                 worker->core ? worker_main : standby_main, worker);
        if (error)
            return error;
    }
    return 0;
}

struct pool *pool_create(unsigned cores, struct pool_source *source)
{
    struct pool *pool = aligned_alloc(_Alignof(struct pool), sizeof *pool);
    if (!pool)
        return NULL;
    memset(pool, 0, sizeof *pool);
    pool->source = source;
    pool->cores = cores;
    int error = pool_start(pool);
    if (error) {
        pool_destroy(pool);
        errno = error;
        return NULL;
    }
    return pool;
}

void pool_destroy(struct pool *pool)
{
    atomic_store(&pool->stopping, true);
    wake_workers(pool, INT_MAX);
    pool_notify(pool, POOL_UNHELPED);
    for (unsigned i = 0; i < pool->started; i++)
        pthread_join(pool->workers[i].thread, NULL);
    free(pool->workers);
    free(pool->parts);
    free(pool);
}

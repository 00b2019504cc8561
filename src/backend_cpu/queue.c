#include "queue.h"

#include "common/arithmetic.h"
#include "context.h"

#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

/* This many brief commands together are worth a wake-up. */
enum { BRIEF_BACKLOG = 64 };

/* Commands are cut from blocks: freeing each on another thread would cost more than running it. */
enum { BLOCK_BYTES = 32 << 10 };

enum queue_state { QUEUE_IDLE, QUEUE_READY, QUEUE_CLAIMED, QUEUE_BLOCKED };

STAILQ_HEAD(queue_list, queue);

struct scheduler {
    struct pool_source source;
    struct pool *pool;
    /* Guards each queue's commands, state, lists and failure. */
    SEPARATE pthread_mutex_t lock;
    struct queue_list ready;
    atomic_bool any_ready;
    atomic_uint advancing; /* threads in queue_advance(), who may outlast the work they release */
};

struct queue {
    struct scheduler *scheduler;
    SEPARATE atomic_uint references;
    _Atomic enum queue_state state;
    struct command *first, **last;
    char *block;
    size_t block_used;
    _Atomic uint64_t submitted;
    STAILQ_ENTRY(queue) link;  /* among the ready, or those that another queue blocks */
    struct queue_list blocked; /* by this queue */
    pthread_cond_t progress;
    unsigned sleepers;

    SEPARATE _Atomic uint64_t reached;
    _Atomic uint64_t wanted; /* the first ticket that a sleeper or a blocked queue waits for */
    _Atomic uint64_t failures, failures_taken;
    uint64_t failed_ticket;
    int failed_status;
    char message[QUEUE_MESSAGE_BYTES];
};

static void lock(struct scheduler *scheduler)
{
    pthread_mutex_lock(&scheduler->lock);
}

static void unlock(struct scheduler *scheduler)
{
    pthread_mutex_unlock(&scheduler->lock);
}

static void set_state(struct queue *queue, enum queue_state state)
{
    atomic_store_explicit(&queue->state, state, memory_order_relaxed);
}

/* The caller notifies the pool, after unlocking. */
static void make_ready(struct queue *queue)
{
    set_state(queue, QUEUE_READY);
    STAILQ_INSERT_TAIL(&queue->scheduler->ready, queue, link);
    atomic_store(&queue->scheduler->any_ready, true);
    if (queue->sleepers)
        pthread_cond_broadcast(&queue->progress);
}

/* Asks to be told of `ticket`. Returns false if it has been reached already. */
static bool want(struct queue *queue, uint64_t ticket)
{
    queue->wanted = smaller(queue->wanted, ticket);
    return queue->reached < ticket;
}

/* Everyone looks again; whoever wanted a later ticket asks for it anew. */
static void announce_progress(struct queue *queue)
{
    lock(queue->scheduler);
    queue->wanted = UINT64_MAX;
    bool unblocked = !STAILQ_EMPTY(&queue->blocked);
    for (struct queue *other; (other = STAILQ_FIRST(&queue->blocked));) {
        STAILQ_REMOVE_HEAD(&queue->blocked, link);
        make_ready(other);
    }
    unlock(queue->scheduler);
    pthread_cond_broadcast(&queue->progress);
    if (unblocked)
        pool_notify(queue->scheduler->pool, POOL_NOW);
}

/* Ends a claim. `rest` is what was claimed but not run, and `end` its last link. */
static void give_back(struct queue *queue, struct command *rest, struct command **end)
{
    struct scheduler *scheduler = queue->scheduler;
    lock(scheduler);
    if (rest) {
        *end = queue->first;
        if (!queue->first)
            queue->last = end;
        queue->first = rest;
    }
    enum queue_state state = queue->first ? QUEUE_READY : QUEUE_IDLE;
    if (rest && rest->after && want(rest->after, rest->after_ticket)) {
        state = QUEUE_BLOCKED;
        STAILQ_INSERT_TAIL(&rest->after->blocked, queue, link);
    }
    if (state == QUEUE_READY)
        make_ready(queue);
    else
        set_state(queue, state);
    if (state == QUEUE_IDLE)
        queue->block_used = 0;
    unlock(scheduler);
    if (state == QUEUE_IDLE)
        queue_release(queue);
}

/* Takes a ready queue's commands all at once and runs them, up to `ticket` at most. It is called
 * with the lock, and returns without. */
static void claim_and_run(struct queue *queue, uint64_t ticket)
{
    struct scheduler *scheduler = queue->scheduler;
    STAILQ_REMOVE(&scheduler->ready, queue, queue, link);
    atomic_store_explicit(&scheduler->any_ready, !STAILQ_EMPTY(&scheduler->ready),
                          memory_order_relaxed);
    set_state(queue, QUEUE_CLAIMED);
    struct command *command = queue->first, **end = queue->last;
    queue->first = NULL;
    queue->last = &queue->first;
    unlock(scheduler);

    for (uint64_t reached = queue->reached; command && reached < ticket;) {
        if (command->after && command->after->reached < command->after_ticket)
            break;
        free(command->retired_block);
        command->run(command, queue);
        command = command->next;
        queue->reached = ++reached;
        if (reached >= queue->wanted)
            announce_progress(queue);
    }
    give_back(queue, command, end);
}

static bool source_is_ready(struct pool_source *source)
{
    return ((struct scheduler *)source)->any_ready;
}

static bool source_run(struct pool_source *source)
{
    struct scheduler *scheduler = (struct scheduler *)source;
    lock(scheduler);
    struct queue *queue = STAILQ_FIRST(&scheduler->ready);
    if (queue)
        claim_and_run(queue, UINT64_MAX);
    else
        unlock(scheduler);
    return queue;
}

struct scheduler *scheduler_create(unsigned cores)
{
    struct scheduler *scheduler = aligned_alloc(_Alignof(struct scheduler), sizeof *scheduler);
    if (!scheduler)
        return NULL;
    *scheduler = (struct scheduler){
        .source = {source_is_ready, source_run},
        .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
        .ready = STAILQ_HEAD_INITIALIZER(scheduler->ready),
    };
    scheduler->pool = pool_create(cores, &scheduler->source);
    if (scheduler->pool)
        return scheduler;
    free(scheduler);
    return NULL;
}

void scheduler_destroy(struct scheduler *scheduler)
{
    while (scheduler->advancing)
        sched_yield();
    pool_destroy(scheduler->pool);
    free(scheduler);
}

struct queue *queue_create(struct scheduler *scheduler)
{
    struct queue *queue = aligned_alloc(_Alignof(struct queue), sizeof *queue);
    if (queue)
        *queue = (struct queue){
            .scheduler = scheduler,
            .references = 1,
            .last = &queue->first,
            .blocked = STAILQ_HEAD_INITIALIZER(queue->blocked),
            .progress = PTHREAD_COND_INITIALIZER,
            .wanted = UINT64_MAX,
        };
    return queue;
}

void queue_retain(struct queue *queue)
{
    atomic_fetch_add(&queue->references, 1);
}

void queue_release(struct queue *queue)
{
    if (queue && atomic_fetch_sub(&queue->references, 1) == 1) {
        pthread_cond_destroy(&queue->progress);
        free(queue->block);
        free(queue);
    }
}

struct scheduler *queue_scheduler(const struct queue *queue)
{
    return queue->scheduler;
}

void *queue_prepare(struct queue *queue, command_function *run, size_t size)
{
    size = round_up(size, CPU_ALIGNMENT);
    void *retired = NULL;
    lock(queue->scheduler);
    if (!queue->block || queue->block_used + size > BLOCK_BYTES) {
        char *block = aligned_alloc(CPU_ALIGNMENT, larger(size, BLOCK_BYTES));
        if (!block) {
            unlock(queue->scheduler);
            return NULL;
        }
        retired = queue->block;
        queue->block = block;
        queue->block_used = 0;
    }
    struct command *command = (struct command *)(queue->block + queue->block_used);
    queue->block_used += size;
    *command = (struct command){.run = run, .retired_block = retired};
    return command;
}

uint64_t queue_submit(struct queue *queue, struct command *command, bool brief)
{
    struct scheduler *scheduler = queue->scheduler;
    *queue->last = command;
    queue->last = &command->next;
    uint64_t ticket = queue->submitted + 1;
    atomic_store_explicit(&queue->submitted, ticket, memory_order_relaxed);
    if (queue->state == QUEUE_IDLE) {
        queue_retain(queue);
        make_ready(queue);
    }
    bool unclaimed = queue->state == QUEUE_READY;
    unlock(scheduler);
    if (unclaimed) {
        bool can_wait = brief && ticket - queue->reached < BRIEF_BACKLOG;
        pool_notify(scheduler->pool, can_wait ? POOL_SOON : POOL_NOW);
    }
    return ticket;
}

void queue_advance(struct queue *queue)
{
    struct scheduler *scheduler = queue->scheduler;
    scheduler->advancing++;
    queue->reached++;
    announce_progress(queue);
    scheduler->advancing--;
}

struct queue_mark queue_mark(struct queue *queue)
{
    return (struct queue_mark){queue, queue->submitted, queue->failures_taken};
}

bool queue_poll(const struct queue_mark *mark)
{
    const struct queue *queue = mark->queue;
    if (queue->reached >= mark->ticket)
        return true;
    if (queue->scheduler->any_ready)
        pool_notify(queue->scheduler->pool, POOL_UNHELPED);
    return false;
}

static bool try_to_run(struct queue *queue, uint64_t ticket)
{
    if (queue->state != QUEUE_READY)
        return false;
    lock(queue->scheduler);
    if (queue->state != QUEUE_READY) {
        unlock(queue->scheduler);
        return false;
    }
    claim_and_run(queue, ticket);
    if (queue->scheduler->any_ready)
        pool_notify(queue->scheduler->pool, POOL_NOW);
    return true;
}

/* A caller touches no queue but its own: another's kernel could keep it for any length of time. */
static void work_until(struct queue *queue, uint64_t ticket)
{
    struct pool *pool = queue->scheduler->pool;
    arithmetic_mode mode = arithmetic_mode_reset();
    pool_enter(pool);
    for (uint64_t deadline = 0, seen = 0, reached; (reached = queue->reached) < ticket;) {
        if (try_to_run(queue, ticket))
            continue;
        if (queue->state == QUEUE_BLOCKED || !pool_has_room(pool))
            break;
        if (pool_help(pool, queue) || reached != seen || !deadline)
            deadline = clock_now() + SPIN_NS;
        seen = reached;
        if (!spin_until(deadline))
            break;
    }
    pool_leave(pool);
    arithmetic_mode_restore(mode);
}

static void sleep_until(struct queue *queue, uint64_t ticket, bool or_ready)
{
    struct scheduler *scheduler = queue->scheduler;
    if (scheduler->any_ready)
        pool_notify(scheduler->pool, POOL_UNHELPED);
    lock(scheduler);
    queue->sleepers++;
    while (want(queue, ticket) && !(or_ready && queue->state == QUEUE_READY))
        pthread_cond_wait(&queue->progress, &scheduler->lock);
    queue->sleepers--;
    unlock(scheduler);
}

void queue_wait(const struct queue_mark *mark)
{
    struct queue *queue = mark->queue;
    uint64_t ticket = mark->ticket;
    while (queue->reached < ticket) {
        bool can_work = stack_is_ample();
        if (can_work)
            work_until(queue, ticket);
        if (queue->reached < ticket)
            sleep_until(queue, ticket, can_work);
    }
}

void queue_run_job(struct queue *queue, struct job *job)
{
    job->owner = queue;
    pool_run(queue->scheduler->pool, job);
}

void queue_fail(struct queue *queue, int status, const char *format, ...)
{
    lock(queue->scheduler);
    if (queue->failures == queue->failures_taken) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(queue->message, sizeof queue->message, format, arguments);
        va_end(arguments);
        queue->failed_status = status;
        queue->failed_ticket = queue->reached + 1;
        queue->failures++;
    }
    unlock(queue->scheduler);
}

int queue_failure(const struct queue_mark *mark, bool take, char message[QUEUE_MESSAGE_BYTES])
{
    struct queue *queue = mark->queue;
    if (queue->failures == mark->failures_taken)
        return 0;
    lock(queue->scheduler);
    int status = queue->failed_ticket <= mark->ticket ? queue->failed_status : 0;
    memcpy(message, queue->message, QUEUE_MESSAGE_BYTES);
    if (status && take)
        queue->failures_taken = queue->failures;
    unlock(queue->scheduler);
    return status;
}

/* In-order queues of commands. A queue with work is claimed by one thread at a time, a waiting
 * caller or one of the pool's, which runs its commands in turn and shares the large ones out. */
#ifndef ACCEL_CPU_QUEUE_H
#define ACCEL_CPU_QUEUE_H

#include "common/util.h"
#include "pool.h"

struct scheduler;
struct queue;

struct command;

typedef void command_function(struct command *command, struct queue *queue);

/* The head of a command's memory, which is the queue's and lasts until the command has run. */
struct command {
    command_function *run;
    struct command *next;
    void *retired_block; /* held only earlier commands */
    /* If set, the command runs only after this other queue has reached this ticket. */
    struct queue *after;
    uint64_t after_ticket;
};

/* Returns NULL, with errno set, if memory or threads run out. */
struct scheduler *scheduler_create(unsigned cores);

/* Finishes all queued work first. */
void scheduler_destroy(struct scheduler *scheduler);

/* A queue is counted, and holds on to itself while it has work. */
struct queue *queue_create(struct scheduler *scheduler);
void queue_retain(struct queue *queue);
void queue_release(struct queue *queue);
struct scheduler *queue_scheduler(const struct queue *queue);

/* Returns `size` bytes, aligned to CPU_ALIGNMENT and with only their head set, or NULL. On success
 * the scheduler stays locked: fill them in and call queue_submit() straight away. */
void *queue_prepare(struct queue *queue, command_function *run, size_t size);

/* Returns the command's ticket: its place in the queue, from one. A `brief` command is expected to
 * take less time than waking a thread would. */
uint64_t queue_submit(struct queue *queue, struct command *command, bool brief);

/* Moves a queue that is never given commands to its next ticket. */
void queue_advance(struct queue *queue);

/* All that had been submitted to a queue at one moment. */
struct queue_mark {
    struct queue *queue;
    uint64_t ticket;
    uint64_t failures_taken;
};

struct queue_mark queue_mark(struct queue *queue);

/* Whether the queue has reached the mark. If not, it is hurried along. */
bool queue_poll(const struct queue_mark *mark);

/* Works on the queue, or sleeps, until it has reached the mark. */
void queue_wait(const struct queue_mark *mark);

/* For a running command: does a job on as many cores as are free. */
void queue_run_job(struct queue *queue, struct job *job);

/* For a running command, on any of its threads. Further failures are dropped until it is taken. */
void queue_fail(struct queue *queue, int status, const char *format, ...) PRINTF_LIKE(3);

enum { QUEUE_MESSAGE_BYTES = 4096 };

/* The status of the latest failure before the mark, unless it had been taken by then; or zero. */
int queue_failure(const struct queue_mark *mark, bool take, char message[QUEUE_MESSAGE_BYTES]);

#endif

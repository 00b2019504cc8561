/* The pool and its queues, with commands written in C, at several numbers of cores. */
#include "backend_cpu/queue.h"
#include "common/arithmetic.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include <cmocka.h>

enum { MOST_CORES = 17 };

static unsigned cores;
static struct scheduler *scheduler;
static struct queue *queue;

struct call {
    struct command command;
    void (*function)(struct queue *queue, void *data);
    void *data;
};

static void run_call(struct command *command, struct queue *owner)
{
    const struct call *call = (struct call *)command;
    call->function(owner, call->data);
}

/* `after` may be NULL. */
static void submit_after(struct queue *to, const struct queue_mark *after,
                         void (*function)(struct queue *, void *), void *data)
{
    struct call *call = queue_prepare(to, run_call, sizeof *call);
    call->command.after = after ? after->queue : NULL;
    call->command.after_ticket = after ? after->ticket : 0;
    call->function = function;
    call->data = data;
    queue_submit(to, &call->command, true);
}

static void submit(void (*function)(struct queue *, void *), void *data)
{
    submit_after(queue, NULL, function, data);
}

static void finish(struct queue *which)
{
    const struct queue_mark mark = queue_mark(which);
    queue_wait(&mark);
}

static void run_job(struct queue *owner, void *job)
{
    queue_run_job(owner, job);
}

static void count_visits(const struct job *job, struct share *share)
{
    for (uint64_t first, end; share_next(share, &first, &end);) {
        while (first < end)
            ((unsigned char *)job->data)[first++]++;
    }
}

static void each_step_runs_once(void **state)
{
    (void)state;
    static unsigned char visits[5000];
    unsigned seed = 1;
    for (int round = 0; round < 200; round++) {
        struct job job = {.work = count_visits, .data = visits, .first = rand_r(&seed) % 10};
        job.end = job.first + 1 + rand_r(&seed) % (round % 2 ? 20 : 4000);
        job.grain = rand_r(&seed) % 30;
        memset(visits, 0, sizeof visits);
        submit(run_job, &job);
        finish(queue);
        for (size_t i = 0; i < sizeof visits; i++)
            assert_int_equal(visits[i], i >= job.first && i < job.end);
    }
}

static void sum_squared_bounds(const struct job *job, struct share *share)
{
    for (uint64_t first, end; share_next(share, &first, &end);)
        *(_Atomic uint64_t *)job->data += end * end - first * first;
}

static void a_job_may_have_over_32_bits_of_steps(void **state)
{
    (void)state;
    _Atomic uint64_t sum = 0;
    struct job job = {.work = sum_squared_bounds, .data = &sum, .end = ((uint64_t)5 << 40) + 12345};
    submit(run_job, &job);
    finish(queue);
    assert_int_equal(sum, job.end * job.end);
}

struct meeting {
    pthread_barrier_t everyone;
    atomic_uint arrivals;
    uint64_t first_steps[MOST_CORES];
};

/* Returns only if every core takes part, and nobody steals before all have begun. */
static void meet(const struct job *job, struct share *share)
{
    struct meeting *meeting = job->data;
    uint64_t first, end;
    if (!share_next(share, &first, &end))
        return;
    meeting->first_steps[share->part] = first;
    meeting->arrivals++;
    pthread_barrier_wait(&meeting->everyone);
    while (share_next(share, &first, &end))
        ;
}

static void assert_all_cores_meet(bool with_waiter)
{
    struct meeting meeting = {0};
    pthread_barrier_init(&meeting.everyone, NULL, cores);
    struct job job = {.work = meet, .data = &meeting, .end = 100 * cores};
    submit(run_job, &job);
    while (!with_waiter && meeting.arrivals < cores)
        usleep(100);
    finish(queue);
    assert_int_equal(meeting.arrivals, cores);
    for (unsigned i = 0; i < cores; i++)
        assert_int_equal(meeting.first_steps[i], 100 * i);
    pthread_barrier_destroy(&meeting.everyone);
}

static void each_core_starts_on_its_own_part(void **state)
{
    (void)state;
    for (int round = 0; round < 10; round++)
        assert_all_cores_meet(true);
}

static void all_cores_work_though_nobody_waits(void **state)
{
    (void)state;
    assert_all_cores_meet(false);
    usleep(30000);
    assert_all_cores_meet(false);
}

static void wait_for_the_step_before(const struct job *job, struct share *share)
{
    for (uint64_t first, end; share_next(share, &first, &end);) {
        while (*(_Atomic uint64_t *)job->data != first)
            sched_yield();
        *(_Atomic uint64_t *)job->data = end;
    }
}

static void steps_in_order_may_wait_for_earlier_ones_on_many_queues(void **state)
{
    (void)state;
    enum { QUEUES = 3, STEPS = 40 };
    _Atomic uint64_t done[QUEUES] = {0};
    struct queue *queues[QUEUES];
    struct job jobs[QUEUES];
    for (int i = 0; i < QUEUES; i++) {
        queues[i] = queue_create(scheduler);
        jobs[i] = (struct job){
            .work = wait_for_the_step_before, .data = &done[i], .end = STEPS, .in_order = true};
        submit_after(queues[i], NULL, run_job, &jobs[i]);
    }
    for (int i = QUEUES - 1; i >= 0; i--) {
        finish(queues[i]);
        queue_release(queues[i]);
        assert_int_equal(done[i], STEPS);
    }
}

static void increment(struct queue *owner, void *counter)
{
    (void)owner;
    ++*(unsigned *)counter;
}

/* Each step waits for the one before, which is on a queue picked at random. */
static void *run_chain(void *argument)
{
    unsigned *counter = argument, seed = *counter;
    struct queue *queues[3];
    for (size_t i = 0; i < ARRAY_LEN(queues); i++)
        queues[i] = queue_create(scheduler);
    struct queue_mark last = queue_mark(queues[0]);
    for (int step = 0; step < 1000; step++) {
        struct queue *next = queues[rand_r(&seed) % ARRAY_LEN(queues)];
        submit_after(next, &last, increment, counter);
        last = queue_mark(next);
        if (rand_r(&seed) % 50 == 0)
            queue_wait(&last);
    }
    queue_wait(&last);
    for (size_t i = 0; i < ARRAY_LEN(queues); i++)
        queue_release(queues[i]);
    return NULL;
}

static void chains_across_queues_stay_in_order(void **state)
{
    (void)state;
    pthread_t threads[4];
    unsigned counters[ARRAY_LEN(threads)];
    for (unsigned i = 0; i < ARRAY_LEN(threads); i++) {
        counters[i] = i;
        assert_int_equal(pthread_create(&threads[i], NULL, run_chain, &counters[i]), 0);
    }
    for (unsigned i = 0; i < ARRAY_LEN(threads); i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(counters[i], i + 1000);
    }
}

static void hold(struct queue *owner, void *phase)
{
    (void)owner;
    for (*(atomic_int *)phase = 1; *(atomic_int *)phase != 2;)
        usleep(100);
}

static void a_stuck_queue_holds_up_no_other(void **state)
{
    (void)state;
    atomic_int phase = 0;
    unsigned counter = 0;
    submit(hold, &phase);
    while (phase != 1)
        usleep(100);
    struct queue *other = queue_create(scheduler);
    submit_after(other, NULL, increment, &counter);
    finish(other);
    queue_release(other);
    phase = 2;
    finish(queue);
    assert_int_equal(counter, 1);
}

static void note_thread(struct queue *owner, void *thread)
{
    (void)owner;
    *(pthread_t *)thread = pthread_self();
}

static void *wait_on_small_stack(void *ran_here)
{
    for (int round = 0; round < 20; round++) {
        pthread_t runner;
        submit(note_thread, &runner);
        finish(queue);
        *(int *)ran_here += pthread_equal(runner, pthread_self()) != 0;
    }
    return NULL;
}

static void a_caller_with_a_small_stack_runs_nothing(void **state)
{
    (void)state;
    pthread_attr_t attributes;
    pthread_t thread;
    int ran_here = 0;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    assert_int_equal(pthread_create(&thread, &attributes, wait_on_small_stack, &ran_here), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    assert_int_equal(ran_here, 0);
}

static void add_a_little(struct queue *owner, void *number)
{
    (void)owner;
    *(volatile float *)number += 1e-20f;
}

static void the_callers_rounding_mode_is_neither_used_nor_lost(void **state)
{
    (void)state;
    float queued = 1, direct = 1;
    fesetround(FE_UPWARD);
    for (int round = 0; round < 20; round++) {
        submit(add_a_little, &queued);
        finish(queue);
    }
    add_a_little(NULL, &direct);
    fesetround(FE_TONEAREST);
    assert_true(queued == 1);
    assert_true(direct > 1);
}

static void fail_with(struct queue *owner, void *text)
{
    queue_fail(owner, 7, "%s", (const char *)text);
}

static void a_failure_is_seen_by_later_marks_until_taken(void **state)
{
    (void)state;
    char message[QUEUE_MESSAGE_BYTES];
    const struct queue_mark before = queue_mark(queue);
    submit(fail_with, "first");
    submit(fail_with, "second");
    const struct queue_mark after = queue_mark(queue);
    queue_wait(&after);
    assert_int_equal(queue_failure(&before, true, message), 0);
    assert_int_equal(queue_failure(&after, true, message), 7);
    assert_string_equal(message, "first");
    const struct queue_mark later = queue_mark(queue);
    assert_int_equal(queue_failure(&later, true, message), 0);
    assert_int_equal(queue_failure(&after, false, message), 7);
}

/* Sleeping is one switch, this thread's. A thread that polled would add one for each look. */
static void idle_threads_stop_waking(void **state)
{
    (void)state;
    assert_all_cores_meet(true);
    long fewest = 1000;
    for (int attempt = 0; attempt < 100 && fewest > 2; attempt++) {
        struct rusage before, after;
        getrusage(RUSAGE_SELF, &before);
        usleep(30000);
        getrusage(RUSAGE_SELF, &after);
        fewest = after.ru_nvcsw + after.ru_nivcsw - before.ru_nvcsw - before.ru_nivcsw;
    }
    assert_in_range(fewest, 0, 2);
}

static int set_up(void **state)
{
    (void)state;
    fesetround(FE_DOWNWARD); /* for the threads to inherit */
    scheduler = scheduler_create(cores);
    fesetround(FE_TONEAREST);
    queue = scheduler ? queue_create(scheduler) : NULL;
    return !queue;
}

static int tear_down(void **state)
{
    (void)state;
    queue_release(queue);
    scheduler_destroy(scheduler);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_step_runs_once),
        cmocka_unit_test(a_job_may_have_over_32_bits_of_steps),
        cmocka_unit_test(each_core_starts_on_its_own_part),
        cmocka_unit_test(all_cores_work_though_nobody_waits),
        cmocka_unit_test(steps_in_order_may_wait_for_earlier_ones_on_many_queues),
        cmocka_unit_test(chains_across_queues_stay_in_order),
        cmocka_unit_test(a_stuck_queue_holds_up_no_other),
        cmocka_unit_test(a_caller_with_a_small_stack_runs_nothing),
        cmocka_unit_test(the_callers_rounding_mode_is_neither_used_nor_lost),
        cmocka_unit_test(a_failure_is_seen_by_later_marks_until_taken),
        cmocka_unit_test(idle_threads_stop_waking),
    };
    static const unsigned counts[] = {1, 2, 5, MOST_CORES};
    int failures = 0;
    for (size_t i = 0; i < ARRAY_LEN(counts); i++) {
        cores = counts[i];
        print_message("%u cores\n", cores);
        failures += cmocka_run_group_tests(tests, set_up, tear_down);
    }
    return failures != 0;
}

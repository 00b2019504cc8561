/* Streams, events and gates. One thread drives the engine, and takes the oldest step that can run.
 */
#include "backend.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <time.h>

struct failure {
    char message[MESSAGE_BYTES]; /* empty if there is none */
};

struct stream {
    struct failure failure;
    uint64_t queued, done;
    uint64_t passed_over; /* in this search, one of its steps had to wait */
};

/* An event, or a gate. */
struct signal {
    int references;
    bool raised;
    uint64_t cycle;
    struct failure failure;
    uint64_t reached; /* the host's time when a stream first had to wait for it */
};

enum step_kind { STEP_LAUNCH, STEP_COPY, STEP_FILL, STEP_AWAIT, STEP_RAISE };

struct step {
    TAILQ_ENTRY(step) link;
    enum step_kind kind;
    struct stream *stream;
    struct signal *signal;
    struct job *job;
    accel_backend_copy copy;
    accel_backend_fill fill;
    accel_backend_memory to, from; /* what the two above point to */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t work_came = PTHREAD_COND_INITIALIZER, progressed = PTHREAD_COND_INITIALIZER;
static TAILQ_HEAD(, step) steps = TAILQ_HEAD_INITIALIZER(steps);
static pthread_t thread;
static bool stopping;
/* The device's clock. It stands still while there is no work, so times repeat exactly. */
static uint64_t now;

static uint64_t host_microseconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * UINT64_C(1000000) + time.tv_nsec / 1000;
}

static void signal_drop(struct signal *signal)
{
    if (signal && --signal->references == 0)
        free(signal);
}

static struct step *first_ready(void)
{
    static uint64_t search;
    search++;
    for (struct step *step = TAILQ_FIRST(&steps); step; step = TAILQ_NEXT(step, link)) {
        if (step->stream->passed_over == search)
            continue;
        if (step->kind != STEP_AWAIT || step->signal->raised)
            return step;
        step->stream->passed_over = search;
        if (!step->signal->reached) {
            step->signal->reached = host_microseconds();
            step->signal->cycle = now;
        }
    }
    return NULL;
}

static void run_command(const struct step *step)
{
    struct failure failure = {""};
    pthread_mutex_unlock(&lock);
    uint64_t cycles = step->kind == STEP_LAUNCH ? job_run(step->job, failure.message)
                      : step->kind == STEP_COPY ? memory_copy(&step->copy)
                                                : memory_fill(&step->fill);
    pthread_mutex_lock(&lock);
    now += cycles;
    if (!*step->stream->failure.message)
        step->stream->failure = failure;
}

static void raise_signal(const struct step *step)
{
    step->signal->raised = true;
    step->signal->cycle = now;
    step->signal->failure = step->stream->failure;
}

static void *serve(void *unused)
{
    pthread_mutex_lock(&lock);
    for (struct step *step; (step = first_ready()) || !stopping;) {
        if (!step) {
            pthread_cond_wait(&work_came, &lock);
            continue;
        }
        if (step->kind == STEP_RAISE)
            raise_signal(step);
        else if (step->kind != STEP_AWAIT)
            run_command(step);
        else if (step->signal->cycle > now)
            now = step->signal->cycle;
        step->stream->done++;
        pthread_cond_broadcast(&progressed);
        TAILQ_REMOVE(&steps, step, link);
        signal_drop(step->signal);
        free(step->job);
        free(step);
    }
    pthread_mutex_unlock(&lock);
    return unused;
}

accel_status queue_start(void)
{
    /* The program's signals are not for this thread. */
    sigset_t all, old;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    stopping = false;
    int error = pthread_create(&thread, NULL, serve, NULL);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    return error ? host->fail(ACCEL_ERROR_DEVICE, "rv32 has no thread: %s", strerror(error))
                 : ACCEL_OK;
}

void queue_stop(void)
{
    pthread_mutex_lock(&lock);
    stopping = true;
    pthread_cond_signal(&work_came);
    pthread_mutex_unlock(&lock);
    pthread_join(thread, NULL);
}

static void keep_memory(const accel_backend_memory **pointer, accel_backend_memory *copy)
{
    if (*pointer)
        *pointer = memcpy(copy, *pointer, sizeof *copy);
}

static accel_status enqueue(const struct step *wanted)
{
    struct step *step = malloc(sizeof *step);
    if (!step) {
        free(wanted->job);
        return fail_for_memory();
    }
    *step = *wanted;
    keep_memory(&step->copy.to.memory, &step->to);
    keep_memory(&step->copy.from.memory, &step->from);
    keep_memory(&step->fill.memory, &step->to);
    pthread_mutex_lock(&lock);
    if (step->signal)
        step->signal->references++;
    step->stream->queued++;
    TAILQ_INSERT_TAIL(&steps, step, link);
    pthread_cond_signal(&work_came);
    pthread_mutex_unlock(&lock);
    return ACCEL_OK;
}

/* Queues a step with a new signal, which the caller then holds too. */
static accel_status enqueue_signal(struct step *step, void **out)
{
    if (!(*out = step->signal = calloc(1, sizeof *step->signal)))
        return fail_for_memory();
    step->signal->references = 1;
    accel_status status = enqueue(step);
    if (status != ACCEL_OK)
        free(step->signal);
    return status;
}

static accel_status event_record(void *stream, bool timed, void **event)
{
    (void)timed;
    return enqueue_signal(&(struct step){.kind = STEP_RAISE, .stream = stream}, event);
}

static void event_destroy(void *event)
{
    pthread_mutex_lock(&lock);
    signal_drop(event);
    pthread_mutex_unlock(&lock);
}

static accel_status report(const struct failure *failure)
{
    const char *message = failure->message;
    return *message ? host->fail(ACCEL_ERROR_KERNEL, "%s", message) : ACCEL_OK;
}

static accel_status event_query(void *event, bool *done)
{
    pthread_mutex_lock(&lock);
    *done = ((struct signal *)event)->raised;
    pthread_mutex_unlock(&lock);
    return *done ? report(&((struct signal *)event)->failure) : ACCEL_OK;
}

static accel_status event_wait(void *event)
{
    pthread_mutex_lock(&lock);
    while (!((struct signal *)event)->raised)
        pthread_cond_wait(&progressed, &lock);
    pthread_mutex_unlock(&lock);
    return report(&((struct signal *)event)->failure);
}

static accel_status event_join(void *stream, void *event)
{
    return enqueue(&(struct step){.kind = STEP_AWAIT, .stream = stream, .signal = event});
}

static accel_status event_elapsed(void *start, void *end, double *seconds)
{
    int64_t cycles = ((struct signal *)end)->cycle - ((struct signal *)start)->cycle;
    *seconds = (double)cycles / (CLOCK_MHZ * 1e6);
    return ACCEL_OK;
}

const accel_backend_event_ops event_ops = {event_record, event_destroy, event_query,
                                           event_wait,   event_join,    event_elapsed};

static accel_status stream_create(void *device, void **stream)
{
    (void)device;
    return (*stream = calloc(1, sizeof(struct stream))) ? ACCEL_OK : fail_for_memory();
}

static accel_status launch(void *stream, const accel_backend_launch *work)
{
    struct step step = {.kind = STEP_LAUNCH, .stream = stream};
    accel_status status = job_create(work, &step.job);
    return status == ACCEL_OK ? enqueue(&step) : status;
}

static accel_status copy(void *stream, const accel_backend_copy *work)
{
    return enqueue(&(struct step){.kind = STEP_COPY, .stream = stream, .copy = *work});
}

static accel_status fill(void *stream, const accel_backend_fill *work)
{
    return enqueue(&(struct step){.kind = STEP_FILL, .stream = stream, .fill = *work});
}

static accel_status stream_wait(void *handle)
{
    struct stream *stream = handle;
    pthread_mutex_lock(&lock);
    for (uint64_t queued = stream->queued; stream->done < queued;)
        pthread_cond_wait(&progressed, &lock);
    struct failure failure = stream->failure;
    *stream->failure.message = '\0';
    pthread_mutex_unlock(&lock);
    return report(&failure);
}

static accel_status gate_close(void *stream, void **gate)
{
    return enqueue_signal(&(struct step){.kind = STEP_AWAIT, .stream = stream}, gate);
}

/* The time for which the host holds a stream back passes on the device too. */
static void gate_open(void *handle)
{
    struct signal *gate = handle;
    pthread_mutex_lock(&lock);
    gate->raised = true;
    if (gate->reached)
        gate->cycle += (host_microseconds() - gate->reached) * CLOCK_MHZ;
    signal_drop(gate);
    pthread_cond_signal(&work_came);
    pthread_mutex_unlock(&lock);
}

const accel_backend_stream_ops stream_ops = {
    .create = stream_create,
    .destroy = free,
    .launch = launch,
    .copy = copy,
    .fill = fill,
    .wait = stream_wait,
    .gate_close = gate_close,
    .gate_open = gate_open,
};

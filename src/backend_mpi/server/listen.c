/* The server's threads.
 *
 * The thread that receives a command also runs it, because waking another would cost more than the
 * message did. Meanwhile nobody listens. A deputy looks in every millisecond, or when it is called,
 * and starts listening if so; it steps back when a thread that has finished returns. */
#include "common/clock.h"
#include "common/thread.h"
#include "server.h"

#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

static _Atomic(const void *) listener;
static pthread_mutex_t inbox_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t deputy_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t deputy_called, client_left;
static atomic_uint spare_threads;

void server_hand_over(void)
{
    if (!listener)
        sem_post(&deputy_called);
}

/* False if the lane has a thread already, which will come to the request. */
static bool lane_claim(struct lane *lane, struct request *request)
{
    pthread_mutex_lock(&lane->lock);
    bool claimed = !lane->running;
    lane->running = true;
    if (!claimed)
        STAILQ_INSERT_TAIL(&lane->requests, request, link);
    pthread_mutex_unlock(&lane->lock);
    return claimed;
}

static struct request *lane_next(struct lane *lane)
{
    pthread_mutex_lock(&lane->lock);
    struct request *request = STAILQ_FIRST(&lane->requests);
    if (request)
        STAILQ_REMOVE_HEAD(&lane->requests, link);
    lane->running = request;
    pthread_mutex_unlock(&lane->lock);
    return request;
}

/* False if no command has come. Otherwise `*out` is the request to run now, if there is one. */
static bool receive(struct request **out)
{
    int rank;
    size_t size;
    const struct command *command = wire_poll_command(&rank, &size);
    if (!command)
        return false;
    if (command->operation == OP_LEAVE)
        return sem_post(&client_left) == 0;
    struct request *request = malloc(sizeof *request + size);
    if (!request)
        wire_abort("its host is out of memory");
    *request = (struct request){.rank = rank};
    memcpy(request->command, command, size);
    signals_attach(request);
    if (!command->lane || lane_claim(HANDLE(command->lane), request))
        *out = request;
    return true;
}

static void run(struct request *request)
{
    struct lane *lane = HANDLE(request->command->lane);
    while (request) {
        bool is_last = !lane || request->command->operation == OP_LANE_DESTROY;
        request_execute(request);
        request = is_last ? NULL : lane_next(lane);
    }
}

static void listen_until_relieved(const void *self, struct patience patience)
{
    while (listener == self && wire_is_open()) {
        struct request *request = NULL;
        pthread_mutex_lock(&inbox_lock);
        bool heard = receive(&request);
        pthread_mutex_unlock(&inbox_lock);
        if (request) {
            const void *expected = self;
            atomic_compare_exchange_strong(&listener, &expected, NULL);
            run(request);
            listener = self;
        }
        if (heard)
            patience = (struct patience){0};
        else
            patience_pause(&patience);
    }
}

/* Returns how long to count as having waited already: with no call, no command is expected soon. */
static struct patience wait_as_deputy(const void *self)
{
    bool called = false;
    pthread_mutex_lock(&deputy_lock);
    for (const void *nobody = NULL;
         wire_is_open() && !atomic_compare_exchange_strong(&listener, &nobody, self);
         nobody = NULL) {
        uint64_t until = clock_now() + MILLISECOND;
        struct timespec limit = {(time_t)(until / SECOND), (long)(until % SECOND)};
        called = sem_clockwait(&deputy_called, CLOCK_MONOTONIC, &limit) == 0;
    }
    pthread_mutex_unlock(&deputy_lock);
    return (struct patience){.began = called ? 0 : clock_now() - MILLISECOND};
}

static void *work(void *argument);

static void add_thread(void)
{
    pthread_t thread;
    spare_threads++;
    if (thread_start(&thread, "accel-serve", work, NULL) != 0)
        wire_abort("it cannot start a thread");
    pthread_detach(thread);
}

static void *work(void *argument)
{
    const void *self = &argument;
    for (;; spare_threads++) {
        struct patience patience = wait_as_deputy(self);
        if (!wire_is_open())
            return NULL;
        if (--spare_threads == 0)
            add_thread();
        listen_until_relieved(self, patience);
    }
}

void server_run(unsigned clients)
{
    sem_init(&deputy_called, 0, 0);
    sem_init(&client_left, 0, 0);
    add_thread();
    while (clients)
        clients -= sem_wait(&client_left) == 0;
    wire_close();
    mirror_destroy_all();
}

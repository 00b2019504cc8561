/* The events and gates that clients have named. */
#include "server.h"

#include <search.h>
#include <stdlib.h>

static void *named;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t one_raised = PTHREAD_COND_INITIALIZER;

static int compare(const void *left, const void *right)
{
    const struct signal *a = left, *b = right;
    return a->rank != b->rank ? a->rank - b->rank : (a->name > b->name) - (a->name < b->name);
}

static struct signal *signal_create(int rank, uint64_t name)
{
    struct signal *signal = wire_allocate(sizeof *signal);
    *signal = (struct signal){.name = name, .rank = rank, .references = 2};
    if (!tsearch(signal, &named, compare))
        wire_abort("its host is out of memory");
    return signal;
}

static struct signal *signal_find(int rank, uint64_t name, bool forget)
{
    const struct signal key = {.name = name, .rank = rank};
    struct signal *signal = *(struct signal **)tfind(&key, &named, compare);
    if (forget)
        tdelete(&key, &named, compare);
    else
        signal->references++;
    return signal;
}

void signals_attach(struct request *request)
{
    const struct command *command = request->command;
    struct signal **signals = request->signals;
    switch (command->operation) {
    case OP_RECORD:
    case OP_GATE_CLOSE: signals[0] = signal_create(request->rank, command->object); break;
    case OP_EVENT_DESTROY:
    case OP_GATE_OPEN: signals[0] = signal_find(request->rank, command->object, true); break;
    case OP_EVENT_ELAPSED:
        signals[1] = signal_find(request->rank, command->value, false);
        /* fall through */
    case OP_JOIN:
    case OP_EVENT_QUERY:
    case OP_EVENT_WAIT: signals[0] = signal_find(request->rank, command->object, false); break;
    default: break;
    }
}

void signal_release(struct signal *signal)
{
    if (!signal || --signal->references)
        return;
    accel_event_release(signal->event);
    free(signal->fault.message);
    free(signal);
}

void signal_raise(struct signal *signal)
{
    pthread_mutex_lock(&lock);
    signal->raised = true;
    pthread_cond_broadcast(&one_raised);
    pthread_mutex_unlock(&lock);
}

void signal_await(struct signal *signal)
{
    if (signal->raised)
        return;
    server_hand_over();
    pthread_mutex_lock(&lock);
    while (!signal->raised)
        pthread_cond_wait(&one_raised, &lock);
    pthread_mutex_unlock(&lock);
}

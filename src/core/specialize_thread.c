#include "specialize_thread.h"

#include "common/thread.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

static struct {
    pthread_mutex_t lock;
    pthread_cond_t finished;
    struct background_task *waiting, *running;
    int cancel; /* open while the thread is busy */
    pthread_t thread;
    bool busy, joinable, exiting;
    _Atomic pid_t process; /* that the thread belongs to */
} background = {.lock = PTHREAD_MUTEX_INITIALIZER, .finished = PTHREAD_COND_INITIALIZER};

static void *run_tasks(void *unused)
{
    pthread_mutex_lock(&background.lock);
    for (struct background_task *task; (task = background.running = background.waiting);) {
        background.waiting = task->next;
        pthread_mutex_unlock(&background.lock);
        task->run(task, background.cancel);
        pthread_mutex_lock(&background.lock);
        eventfd_read(background.cancel, &(eventfd_t){0});
        pthread_cond_broadcast(&background.finished);
    }
    close(background.cancel);
    background.busy = false;
    pthread_mutex_unlock(&background.lock);
    return unused;
}

/* A task must not be inside a driver or the loader while exit() takes those apart. */
static void stop_at_exit(void)
{
    if (background.process != getpid())
        return;
    pthread_mutex_lock(&background.lock);
    background.exiting = true;
    background.waiting = NULL;
    if (background.running)
        eventfd_write(background.cancel, 1);
    bool joinable = background.joinable;
    pthread_mutex_unlock(&background.lock);
    if (joinable)
        pthread_join(background.thread, NULL);
}

static bool start_thread(void)
{
    if (!background.process && atexit(stop_at_exit) != 0)
        return false;
    background.process = getpid();
    if (background.joinable)
        pthread_join(background.thread, NULL);
    background.cancel = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    background.busy = background.joinable =
        background.cancel >= 0 &&
        thread_start(&background.thread, "accel-compile", run_tasks, NULL) == 0;
    if (!background.busy && background.cancel >= 0)
        close(background.cancel);
    return background.busy;
}

bool background_submit(struct background_task *task, bool quick)
{
    pthread_mutex_lock(&background.lock);
    bool accepted = !background.exiting && (background.busy || start_thread());
    if (accepted) {
        struct background_task **link = &background.waiting;
        while (!quick && *link)
            link = &(*link)->next;
        task->next = *link;
        *link = task;
    }
    pthread_mutex_unlock(&background.lock);
    return accepted;
}

void background_cancel(struct background_task *task)
{
    pthread_mutex_lock(&background.lock);
    struct background_task **link = &background.waiting;
    while (*link && *link != task)
        link = &(*link)->next;
    if (*link)
        *link = task->next;
    if (background.running == task)
        eventfd_write(background.cancel, 1);
    while (background.running == task)
        pthread_cond_wait(&background.finished, &background.lock);
    pthread_mutex_unlock(&background.lock);
}

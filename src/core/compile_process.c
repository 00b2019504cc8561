#include "compile_process.h"

#include "common/arithmetic.h"
#include "common/clock.h"
#include "environment.h"
#include "error.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    DEFAULT_SECONDS = 300,
    DEFAULT_MEGABYTES = 4096,
    CHECK_MILLISECONDS = 50,
    READ_BYTES = 64 << 10,
    MOST_OUTPUT_BYTES = 1 << 30,
};

struct child {
    pid_t pid;
    int channel;     /* its standard input and output */
    int diagnostics; /* its standard error */
    long seconds, megabytes;
    uint64_t started;
    struct bytes unsent;
    char *output;
    size_t size, capacity;
    char complaint[512]; /* the start of what it wrote to standard error */
};

bool compile_process_is_verbose(void)
{
    return getenv("ACCEL_DUMP") || getenv("ACCEL_TIME_STAGES");
}

/* The child inherits no ignored signal and no descriptor. It leads a process group, so that the
 * programs it starts can be stopped with it. */
static int spawn(pid_t *pid, const char *program, int channel, int diagnostics)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, channel, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, channel, STDOUT_FILENO);
    if (!compile_process_is_verbose())
        posix_spawn_file_actions_adddup2(&actions, diagnostics, STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);

    posix_spawnattr_t attributes;
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETPGROUP);

    char *const arguments[] = {(char *)program, "--serve", NULL};
    int error = posix_spawn(pid, program, &actions, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* A socket, unlike a pipe, can be written without the risk of SIGPIPE. Returns an errno value. */
static int child_start(struct child *child, const char *program)
{
    int channel[2], diagnostics[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) != 0)
        return errno;
    child->channel = channel[0];
    int error = pipe2(diagnostics, O_CLOEXEC) == 0 ? 0 : errno;
    if (!error) {
        child->diagnostics = diagnostics[0];
        error = spawn(&child->pid, program, channel[1], diagnostics[1]);
        close(diagnostics[1]);
    }
    close(channel[1]);
    if (!error) {
        /* This ends an endless compile even if the host is no longer there to do it. */
        rlim_t seconds = (rlim_t)child->seconds + 2;
        prlimit(child->pid, RLIMIT_CPU, &(struct rlimit){seconds, seconds}, NULL);
    }
    return error;
}

static void child_send(struct child *child)
{
    ssize_t sent =
        send(child->channel, child->unsent.data, child->unsent.size, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    size_t done = sent < 0 ? child->unsent.size : (size_t)sent;
    child->unsent =
        (struct bytes){(const char *)child->unsent.data + done, child->unsent.size - done};
    if (child->unsent.size == 0)
        shutdown(child->channel, SHUT_WR);
}

static void stop_reading(int *descriptor, ssize_t received)
{
    if (received == 0 || (received < 0 && errno != EINTR)) {
        close(*descriptor);
        *descriptor = -1;
    }
}

static accel_status child_receive(struct child *child)
{
    if (child->capacity - child->size < READ_BYTES) {
        size_t capacity = 2 * child->capacity + READ_BYTES;
        char *output = capacity <= MOST_OUTPUT_BYTES ? realloc(child->output, capacity) : NULL;
        if (!output)
            return error_set(ACCEL_ERROR_OUT_OF_MEMORY,
                             "no room for the compiler's output, of over %zu bytes", child->size);
        child->output = output;
        child->capacity = capacity;
    }
    ssize_t received = read(child->channel, child->output + child->size, READ_BYTES);
    child->size += received > 0 ? (size_t)received : 0;
    stop_reading(&child->channel, received);
    return ACCEL_OK;
}

static void child_listen(struct child *child)
{
    char text[4096];
    ssize_t received = read(child->diagnostics, text, sizeof text);
    size_t length = strlen(child->complaint);
    if (received > 0)
        snprintf(child->complaint + length, sizeof child->complaint - length, "%.*s", (int)received,
                 text);
    stop_reading(&child->diagnostics, received);
}

/* If the host ignores SIGCHLD or reaps children itself, an ended child is simply gone. */
static bool child_is_running(const struct child *child)
{
    siginfo_t ending = {0};
    return waitid(P_PID, (id_t)child->pid, &ending, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           ending.si_pid == 0;
}

static long resident_megabytes(pid_t pid)
{
    char text[128], *resident = NULL;
    snprintf(text, sizeof text, "/proc/%d/statm", (int)pid);
    FILE *file = fopen(text, "re");
    if (file) {
        resident = fgets(text, sizeof text, file) ? strchr(text, ' ') : NULL;
        fclose(file);
    }
    return resident ? strtol(resident, NULL, 10) * sysconf(_SC_PAGESIZE) >> 20 : 0;
}

static accel_status child_check_limits(const struct child *child)
{
    if (clock_now() - child->started > (uint64_t)child->seconds * SECOND)
        return error_set(ACCEL_ERROR_TIMEOUT,
                         "the compiler was stopped after %ld seconds (ACCEL_COMPILE_SECONDS)",
                         child->seconds);
    if (resident_megabytes(child->pid) > child->megabytes)
        return error_set(ACCEL_ERROR_OUT_OF_MEMORY,
                         "the compiler was stopped at %ld MB of memory (ACCEL_COMPILE_MB)",
                         child->megabytes);
    return ACCEL_OK;
}

static accel_status child_converse(struct child *child, int cancel)
{
    accel_status status = ACCEL_OK;
    while (status == ACCEL_OK && (child->channel >= 0 || child->diagnostics >= 0)) {
        struct pollfd watched[] = {
            {.fd = child->channel, .events = POLLIN | (child->unsent.size ? POLLOUT : 0)},
            {.fd = child->diagnostics, .events = POLLIN},
            {.fd = cancel, .events = POLLIN},
        };
        /* A process that the host forked at the wrong moment keeps the child's ends open. */
        bool running = child_is_running(child);
        if (poll(watched, ARRAY_LEN(watched), running ? CHECK_MILLISECONDS : 0) == 0 && !running)
            break;
        if (watched[2].revents)
            return error_set(ACCEL_ERROR_INTERNAL, "the build was cancelled");
        if (watched[1].revents)
            child_listen(child);
        if (watched[0].revents & POLLOUT)
            child_send(child);
        status = watched[0].revents & ~POLLOUT ? child_receive(child) : child_check_limits(child);
    }
    return status;
}

static accel_status explain_ending(const struct child *child, int ending)
{
    const char *colon = child->complaint[0] ? ": " : "";
    if (WIFSIGNALED(ending)) {
        const char *hint = WTERMSIG(ending) == SIGKILL ? ", perhaps for want of memory" : "";
        return error_set(ACCEL_ERROR_INTERNAL, "the compiler was killed by signal %d (%s)%s%s%s",
                         WTERMSIG(ending), sigdescr_np(WTERMSIG(ending)), hint, colon,
                         child->complaint);
    }
    if (WEXITSTATUS(ending) != 0)
        return error_set(ACCEL_ERROR_INTERNAL, "the compiler failed with status %d%s%s",
                         WEXITSTATUS(ending), colon, child->complaint);
    return error_set(ACCEL_ERROR_INTERNAL, "the compiler ended without a reply%s%s", colon,
                     child->complaint);
}

static accel_status child_finish(struct child *child, accel_status status)
{
    if (status != ACCEL_OK && child_is_running(child))
        kill(-child->pid, SIGKILL);
    int ending = 0;
    while (waitpid(child->pid, &ending, 0) < 0 && errno == EINTR)
        ;
    if (status == ACCEL_OK && (ending != 0 || child->size == 0))
        return explain_ending(child, ending);
    return status;
}

accel_status compile_process_run(const char *program, struct bytes request, int cancel,
                                 void **output, size_t *size)
{
    struct child child = {
        .channel = -1,
        .diagnostics = -1,
        .seconds = environment_number("ACCEL_COMPILE_SECONDS", DEFAULT_SECONDS),
        .megabytes = environment_number("ACCEL_COMPILE_MB", DEFAULT_MEGABYTES),
        .started = clock_now(),
        .unsent = request,
    };
    int error = child_start(&child, program);
    accel_status status =
        error ? error_set(error == ENOMEM ? ACCEL_ERROR_OUT_OF_MEMORY : ACCEL_ERROR_INTERNAL,
                          "cannot start the compiler, %s: %s", program, strerror(error))
              : child_finish(&child, child_converse(&child, cancel));
    if (child.channel >= 0)
        close(child.channel);
    if (child.diagnostics >= 0)
        close(child.diagnostics);
    if (status != ACCEL_OK) {
        free(child.output);
        return status;
    }
    *output = child.output;
    *size = child.size;
    return ACCEL_OK;
}

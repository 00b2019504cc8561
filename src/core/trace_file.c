/* Writes the trace, one event to a line, which `accel profile` relies on. Each write ends the JSON
 * text and the next overwrites that ending, so a program that dies leaves a file that opens. */
#include "common/arithmetic.h"
#include "common/json.h"
#include "common/util.h"
#include "core/environment.h"
#include "core/error.h"
#include "core/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    PENDING_BYTES = 256 << 10,
    FLUSH_INTERVAL = 100 * MILLISECOND,
    NAME_BYTES = 1024,
    QUOTED_BYTES = 6 * NAME_BYTES + 3, /* if every byte is escaped */
    LINE_BYTES = 2 * QUOTED_BYTES + 256,
};

/* Of one length, so that either covers the other. */
static const char unfinished[] = "\n],\"complete\":false}\n",
                  finished[] = "\n],\"complete\":true} \n";

bool tracing;

static struct {
    pthread_once_t once;
    char path[PATH_MAX];
    int error; /* of opening it */
    uint64_t process;
    uint64_t size_limit;

    pthread_mutex_t lock; /* guards the rest */
    int descriptor;       /* -1 before the start, and after the end or a failed write */
    uint64_t written;
    uint64_t flush_time;
    size_t used;
    char *pending;
} file = {.once = PTHREAD_ONCE_INIT, .lock = PTHREAD_MUTEX_INITIALIZER, .descriptor = -1};

/* Lines are put together by hand, because printf alone would cost more than a launch does. */
static char *put_number(char *at, uint64_t number)
{
    char digits[20], *first = digits + sizeof digits;
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    return mempcpy(at, first, (size_t)(digits + sizeof digits - first));
}

static char *put_microseconds(char *at, uint64_t nanoseconds)
{
    at = put_number(at, nanoseconds / MICROSECOND);
    char *end = put_number(at, MICROSECOND + nanoseconds % MICROSECOND);
    *at = '.'; /* over the 1 that kept the leading zeros */
    return end;
}

static char *put_quoted(char *at, const char *text, size_t length)
{
    length = smaller(length, NAME_BYTES);
    bool plain = true;
    for (size_t i = 0; i < length; i++)
        plain &= (text[i] >= ' ') & (text[i] <= '~') & (text[i] != '"') & (text[i] != '\\');
    if (plain)
        return stpcpy(mempcpy(stpcpy(at, "\""), text, length), "\"");

    char cut[NAME_BYTES + 1];
    *(char *)mempcpy(cut, text, length) = '\0';
    struct json json = {.file = fmemopen(at, QUOTED_BYTES, "w")};
    if (!json.file)
        return stpcpy(at, "\"?\"");
    json_string(&json, NULL, cut);
    fclose(json.file);
    return strchr(at, '\0');
}

static char *put_track(char *at, uint64_t track)
{
    at = put_number(stpcpy(at, ",\"pid\":"), file.process);
    return put_number(stpcpy(at, ",\"tid\":"), track);
}

static char *put_title(char *at, const char *of, uint64_t track, const char *name)
{
    at = put_quoted(stpcpy(at, "{\"ph\":\"M\",\"name\":"), of, strlen(of));
    at = stpcpy(put_track(at, track), ",\"args\":{\"name\":");
    return stpcpy(put_quoted(at, name, strlen(name)), "}}");
}

/* Writing past the process's limit on file size would raise a signal that ends it. */
static bool write_next(const char *text, size_t size)
{
    errno = EFBIG;
    return file.written + size <= file.size_limit &&
           pwrite(file.descriptor, text, size, (off_t)file.written) == (ssize_t)size;
}

static void stop(void)
{
    close(file.descriptor);
    file.descriptor = -1;
}

static bool flush(const char *ending)
{
    char *end = stpcpy(file.pending + file.used, ending);
    if (write_next(file.pending, (size_t)(end - file.pending))) {
        file.written += file.used;
        file.used = 0;
        return true;
    }
    /* The disk is full: keep what it took before. */
    int error = errno;
    if (file.written && ftruncate(file.descriptor, (off_t)file.written) == 0)
        write_next(unfinished, strlen(unfinished));
    stop();
    errno = error;
    return false;
}

static void add_line(const char *line, const char *end, uint64_t time)
{
    size_t length = (size_t)(end - line);
    pthread_mutex_lock(&file.lock);
    if (file.descriptor >= 0) {
        memcpy(stpcpy(file.pending + file.used, ",\n"), line, length);
        file.used += 2 + length;
        if (file.used >= PENDING_BYTES || time > file.flush_time + FLUSH_INTERVAL) {
            file.flush_time = larger(time, file.flush_time);
            flush(unfinished);
        }
    }
    pthread_mutex_unlock(&file.lock);
}

/* The rank that an MPI launcher or Slurm gave this process, or -1. */
static long launcher_rank(void)
{
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                            "SLURM_PROCID"};
    long rank = -1;
    for (size_t i = 0; i < ARRAY_LEN(variables) && rank < 0; i++)
        rank = environment_number(variables[i], -1);
    return rank;
}

/* Turns "out.json" into "out.rank3.json". */
static void add_to_name(const char *word, long number)
{
    char *name = basename(file.path), *dot = strrchr(name, '.'), extension[NAME_MAX];
    char *at = dot && dot != name ? dot : strchr(name, '\0');
    snprintf(extension, sizeof extension, "%s", at);
    snprintf(at, (size_t)(file.path + sizeof file.path - at), ".%s%ld%s", word, number, extension);
}

/* The lock tells a child that inherited the variable to leave its parent's file alone. */
static int open_unshared(void)
{
    int descriptor = open(file.path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
    if (descriptor < 0 || flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return descriptor;
    close(descriptor);
    add_to_name("", (long)file.process);
    return open(file.path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
}

static void leave_to_parent(void)
{
    tracing = false;
    stop();
    pthread_mutex_init(&file.lock, NULL);
}

static void start(void)
{
    static char pending[PENDING_BYTES + LINE_BYTES + sizeof finished];
    file.pending = pending;
    file.process = (uint64_t)getpid();
    struct rlimit limit;
    file.size_limit = getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;

    char title[NAME_MAX];
    int length = snprintf(title, sizeof title, "%.100s", program_invocation_short_name);
    char *mark = strstr(file.path, "%p"), rest[NAME_MAX];
    if (mark) {
        snprintf(rest, sizeof rest, "%s", mark + 2);
        snprintf(mark, (size_t)(file.path + sizeof file.path - mark), "%d%s", getpid(), rest);
    }
    long rank = launcher_rank();
    if (rank >= 0) {
        add_to_name("rank", rank);
        snprintf(title + length, sizeof title - (size_t)length, ", rank %ld", rank);
    }
    char *at = stpcpy(pending, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n");
    file.used = (size_t)(put_title(at, "process_name", file.process, title) - pending);
    file.descriptor = open_unshared();
    if (file.descriptor < 0 || ftruncate(file.descriptor, 0) != 0 || !flush(unfinished)) {
        file.error = errno;
        stop();
    }
    pthread_atfork(NULL, NULL, leave_to_parent);
}

accel_status trace_file_open(void)
{
    pthread_once(&file.once, start);
    if (!file.error)
        return ACCEL_OK;
    return error_set(ACCEL_ERROR_IO, "cannot write '%s', which ACCEL_TRACE names: %s", file.path,
                     file.error == EINVAL ? "it is not a regular file" : strerror(file.error));
}

void trace_file_add(const struct trace_slice *slice)
{
    pthread_once(&file.once, start);
    char line[LINE_BYTES];
    char *at = stpcpy(stpcpy(line, "{\"ph\":\"X\",\"cat\":\""), slice->category);
    at = put_quoted(stpcpy(at, "\",\"name\":"), slice->name, slice->name_length);
    at = put_track(at, slice->track);
    at = put_microseconds(stpcpy(at, ",\"ts\":"), slice->start);
    at = put_microseconds(stpcpy(at, ",\"dur\":"), slice->end - slice->start);
    if (slice->device) {
        at = put_quoted(stpcpy(at, ",\"args\":{\"device\":"), slice->device, strlen(slice->device));
        if (slice->bytes)
            at = put_number(stpcpy(at, ",\"bytes\":"), slice->bytes);
        *at++ = '}';
    }
    *at++ = '}';
    add_line(line, at, slice->end);
}

void trace_file_name_track(uint64_t track, const char *name)
{
    pthread_once(&file.once, start);
    char line[LINE_BYTES];
    add_line(line, put_title(line, "thread_name", track, name), 0);
}

__attribute__((constructor)) static void read_setting(void)
{
    const char *path = secure_getenv("ACCEL_TRACE");
    tracing = path && *path;
    if (tracing)
        snprintf(file.path, sizeof file.path, "%s", path);
}

__attribute__((destructor)) static void finish(void)
{
    if (!tracing)
        return;
    pthread_mutex_lock(&file.lock);
    if (file.descriptor >= 0 && flush(finished))
        stop();
    pthread_mutex_unlock(&file.lock);
}

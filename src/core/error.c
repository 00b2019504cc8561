#include "core/error.h"

#include "common/util.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LIST_LIMIT = 2000 };

struct kept_failure {
    accel_status status;
    char *message;
};

static char no_memory_message[] = "the host is out of memory";
static struct kept_failure no_memory_failure = {ACCEL_ERROR_OUT_OF_MEMORY, no_memory_message};
static pthread_key_t message_key;

static void message_free(void *message)
{
    if (message != no_memory_message)
        free(message);
}

__attribute__((constructor)) static void message_key_create(void)
{
    pthread_key_create(&message_key, message_free);
}

char *error_save(void)
{
    char *saved = pthread_getspecific(message_key);
    pthread_setspecific(message_key, NULL);
    return saved;
}

void error_restore(char *saved)
{
    message_free(pthread_getspecific(message_key));
    pthread_setspecific(message_key, saved);
}

accel_status error_set(accel_status status, const char *format, ...)
{
    char *message;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&message, format, arguments) < 0)
        message = no_memory_message;
    va_end(arguments);
    error_restore(message);
    return status;
}

const char *accel_last_error(void)
{
    const char *message = pthread_getspecific(message_key);
    return message ? message : "";
}

void failure_keep(struct failure *failure, accel_status status)
{
    if (status == ACCEL_OK)
        return;
    struct kept_failure *kept = malloc(sizeof *kept), *none = NULL;
    if (!kept) {
        atomic_compare_exchange_strong(&failure->kept, &none, &no_memory_failure);
        return;
    }
    *kept = (struct kept_failure){status, error_save()};
    if (!atomic_compare_exchange_strong(&failure->kept, &none, kept)) {
        message_free(kept->message);
        free(kept);
    }
}

accel_status failure_take(struct failure *failure)
{
    struct kept_failure *kept = failure->kept ? atomic_exchange(&failure->kept, NULL) : NULL;
    if (!kept)
        return ACCEL_OK;
    accel_status status = kept->status;
    error_restore(kept->message);
    if (kept != &no_memory_failure)
        free(kept);
    return status;
}

void error_list_append(char **list, const char *item)
{
    size_t length = *list ? strlen(*list) : 0;
    if (length > LIST_LIMIT) {
        if (strcmp(*list + length - 3, "...") == 0)
            return;
        item = "...";
    }
    char *longer;
    if (asprintf(&longer, "%s%s%s", length ? *list : "", length ? ", " : "", item) < 0)
        return;
    free(*list);
    *list = longer;
}

const char *accel_status_name(accel_status status)
{
    static const char *const names[] = {
        [ACCEL_OK] = "success",
        [ACCEL_ERROR_INVALID_ARGUMENT] = "invalid argument",
        [ACCEL_ERROR_OUT_OF_RANGE] = "out of range",
        [ACCEL_ERROR_OUT_OF_MEMORY] = "out of memory",
        [ACCEL_ERROR_NOT_FOUND] = "not found",
        [ACCEL_ERROR_UNSUPPORTED] = "unsupported",
        [ACCEL_ERROR_BUILD] = "build failed",
        [ACCEL_ERROR_KERNEL] = "kernel failed",
        [ACCEL_ERROR_DEVICE] = "device failed",
        [ACCEL_ERROR_TIMEOUT] = "timed out",
        [ACCEL_ERROR_IO] = "input or output failed",
        [ACCEL_ERROR_FORKED] = "used after fork",
        [ACCEL_ERROR_INTERNAL] = "internal error",
        [ACCEL_ERROR_CHECK] = "check found a bug",
    };
    return (size_t)status < ARRAY_LEN(names) ? names[status] : "unknown status";
}

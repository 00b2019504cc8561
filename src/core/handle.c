#include "core/handle.h"

#include "common/arithmetic.h"
#include "common/number.h"

#include <pthread.h>
#include <string.h>

bool process_forked;

static void mark_forked(void)
{
    process_forked = true;
}

void fork_watch(void)
{
    pthread_atfork(NULL, NULL, mark_forked);
}

accel_status fork_error(void)
{
    return error_set(ACCEL_ERROR_FORKED, "libaccel was in use before this process was forked: "
                                         "fork before the first call, or exec in the child");
}

accel_status require_out(const void *handle, const char *what, void *out)
{
    if (!out)
        return require(out, "out");
    memset(out, 0, sizeof(void *));
    return require(handle, what);
}

accel_status descriptor_read(void *to, size_t size, const void *from, size_t from_size)
{
    if (!from)
        return require(from, "the descriptor");
    for (size_t i = size; i < from_size; i++)
        if (((const char *)from)[i])
            return error_set(ACCEL_ERROR_UNSUPPORTED,
                             "the descriptor sets a field that libaccel %s does not know",
                             accel_version());
    memset(to, 0, size);
    memcpy(to, from, smaller(size, from_size));
    return ACCEL_OK;
}

const char *accel_version(void)
{
    return ACCEL_VERSION;
}

const char *accel_type_name(accel_type type)
{
    return number_type_name(type);
}

size_t accel_type_size(accel_type type)
{
    return number_type_size(type);
}

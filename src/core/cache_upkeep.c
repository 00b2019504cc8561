/* What a user may do to the cache as a whole. */
#include "core/cache.h"
#include "core/handle.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Another process may delete a file at any moment. */
static accel_status visit_files(DIR *directory, bool clear, accel_cache_info *info)
{
    for (const struct dirent *entry; (entry = readdir(directory));) {
        struct stat status;
        if (!cache_owns_file(entry) ||
            fstatat(dirfd(directory), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        if (clear && unlinkat(dirfd(directory), entry->d_name, 0) != 0 && errno != ENOENT)
            return error_set(ACCEL_ERROR_IO, "cannot delete '%s/%s': %s", info->path, entry->d_name,
                             strerror(errno));
        info->files++;
        info->bytes += (uint64_t)status.st_size;
    }
    return ACCEL_OK;
}

static accel_status visit(bool clear, accel_cache_info *info)
{
    _Static_assert(sizeof info->path >= PATH_MAX, "cache_directory() fills it");
    *info = (accel_cache_info){.limit = cache_limit()};
    if (!cache_directory(info->path))
        return ACCEL_OK;
    DIR *directory = opendir(info->path);
    struct stat folder;
    if (!directory && errno != ENOENT)
        return error_set(ACCEL_ERROR_IO, "cannot read '%s': %s", info->path, strerror(errno));
    info->in_use = info->limit &&
                   (!directory || (fstat(dirfd(directory), &folder) == 0 && cache_trusts(&folder)));
    if (!directory)
        return ACCEL_OK;
    accel_status status = visit_files(directory, clear, info);
    closedir(directory);
    return status;
}

accel_status accel_cache_inspect(accel_cache_info *out)
{
    TRACE_CALL();
    accel_status status = require(out, "out");
    return status == ACCEL_OK ? visit(false, out) : status;
}

accel_status accel_cache_clear(void)
{
    TRACE_CALL();
    accel_cache_info cleared;
    return visit(true, &cleared);
}

#include "cache.h"

#include "common/util.h"
#include "compiled.h"
#include "environment.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* The last character is the format's version. */
#define MAGIC "accel-1"
#define ENTRY_SUFFIX ".1"

enum {
    DEFAULT_MEGABYTES = 256,
    KEY_DIGITS = 32,
    /* A hit renews an entry's time, which orders eviction, but not more often than this. */
    RENEW_SECONDS = 60,
};

struct header {
    char magic[sizeof MAGIC];
    struct cache_key seal; /* the entry's key with its contents folded in */
};

void cache_key_add(struct cache_key *key, const void *data, size_t size)
{
    XXH128_hash_t part = XXH3_128bits(data, size);
    const uint64_t both[] = {key->low, key->high, part.low64, part.high64};
    XXH128_hash_t hash = XXH3_128bits(both, sizeof both);
    *key = (struct cache_key){hash.low64, hash.high64};
}

static struct cache_key cache_key_of(const void *data, size_t size)
{
    struct cache_key key = {0};
    cache_key_add(&key, data, size);
    return key;
}

static struct header header_for(struct cache_key key, struct bytes contents)
{
    cache_key_add(&key, contents.data, contents.size);
    return (struct header){MAGIC, key};
}

uint64_t cache_limit(void)
{
    return (uint64_t)environment_number("ACCEL_CACHE_MB", DEFAULT_MEGABYTES) << 20;
}

static void make_directories(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    mkdir(path, 0700);
}

/* Entries are code that we run, so nobody else may be able to write them. */
bool cache_trusts(const struct stat *status)
{
    return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

bool cache_directory(char path[PATH_MAX])
{
    const char *base = secure_getenv("XDG_CACHE_HOME"), *below = "accel";
    if (!base || base[0] != '/') {
        base = secure_getenv("HOME");
        below = ".cache/accel";
    }
    if (!base || base[0] != '/' || strlen(base) > PATH_MAX - NAME_MAX)
        return false;
    snprintf(path, PATH_MAX, "%s/%s", base, below);
    return true;
}

static bool find_path(struct cache_key key, const char *suffix, bool create, char path[PATH_MAX])
{
    if (cache_limit() == 0 || !cache_directory(path))
        return false;
    size_t length = strlen(path);
    struct stat status;
    if (create && access(path, F_OK) != 0)
        make_directories(path);
    if (stat(path, &status) != 0 || !cache_trusts(&status))
        return false;
    snprintf(path + length, NAME_MAX / 2, "/%016" PRIx64 "%016" PRIx64 "%s", key.high, key.low,
             suffix);
    return true;
}

/* Reads a file's first `header_size` bytes into `header`, and returns the rest. */
static void *read_file(const char *path, void *header, size_t header_size, size_t *size)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    struct stat status;
    void *contents = NULL;
    if (fstat(fileno(file), &status) == 0 && cache_trusts(&status) &&
        (size_t)status.st_size >= header_size && (uint64_t)status.st_size <= cache_limit()) {
        *size = (size_t)status.st_size - header_size;
        contents = malloc(*size + 1);
        if (time(NULL) - status.st_mtime > RENEW_SECONDS)
            futimens(fileno(file), NULL);
    }
    if (contents && ((header_size && fread(header, header_size, 1, file) != 1) ||
                     fread(contents, 1, *size, file) != *size)) {
        free(contents);
        contents = NULL;
    }
    fclose(file);
    return contents;
}

struct listed_file {
    struct timespec used;
    uint64_t bytes;
    const char *name;
};

static int oldest_first(const void *left, const void *right)
{
    const struct timespec *a = &((const struct listed_file *)left)->used;
    const struct timespec *b = &((const struct listed_file *)right)->used;
    if (a->tv_sec != b->tv_sec)
        return a->tv_sec < b->tv_sec ? -1 : 1;
    return (int)(a->tv_nsec - b->tv_nsec);
}

/* This also matches what a process that died while writing left behind. */
int cache_owns_file(const struct dirent *entry)
{
    return strspn(entry->d_name, "0123456789abcdef") == KEY_DIGITS &&
           entry->d_name[KEY_DIGITS] == '.';
}

static void evict(int directory, struct dirent **names, size_t count, uint64_t limit)
{
    struct listed_file *files = calloc(count, sizeof *files);
    if (!files)
        return;
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        struct stat status;
        files[i].name = names[i]->d_name;
        if (fstatat(directory, files[i].name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
            files[i].used = status.st_mtim;
            files[i].bytes = (uint64_t)status.st_size;
            total += files[i].bytes;
        }
    }
    if (total > limit)
        qsort(files, count, sizeof *files, oldest_first);
    for (size_t i = 0; i < count && total > limit; i++) {
        if (unlinkat(directory, files[i].name, 0) == 0 || errno == ENOENT)
            total -= files[i].bytes;
    }
    free(files);
}

/* Brings the directory that holds `path` within the limit, least recently used files first. */
static void trim(const char *path)
{
    char parent[PATH_MAX];
    snprintf(parent, sizeof parent, "%.*s", (int)(strrchr(path, '/') - path), path);
    int directory = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0)
        return;
    struct dirent **names = NULL;
    int count = scandirat(directory, ".", &names, cache_owns_file, NULL);
    if (count > 0)
        evict(directory, names, (size_t)count, cache_limit());
    for (int i = 0; i < count; i++)
        free(names[i]);
    free(names);
    close(directory);
}

/* Writing past the process's limit on file size would raise a signal that ends it. */
static bool may_write(size_t size)
{
    struct rlimit limit;
    return size <= cache_limit() && getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur;
}

/* A reader sees the whole file or none: it gets its name only once it is complete. */
static bool write_file(const char *path, struct bytes header, struct bytes contents)
{
    char temporary[PATH_MAX + sizeof ".XXXXXX"];
    snprintf(temporary, sizeof temporary, "%s.XXXXXX", path);
    int descriptor = may_write(header.size + contents.size) ? mkostemp(temporary, O_CLOEXEC) : -1;
    if (descriptor < 0)
        return false;
    const struct iovec parts[] = {{(void *)header.data, header.size},
                                  {(void *)contents.data, contents.size}};
    bool written =
        writev(descriptor, parts, ARRAY_LEN(parts)) == (ssize_t)(header.size + contents.size);
    written = close(descriptor) == 0 && written && rename(temporary, path) == 0;
    if (written)
        trim(path);
    else
        unlink(temporary);
    return written;
}

bool cache_contains(struct cache_key key)
{
    char path[PATH_MAX];
    return find_path(key, ENTRY_SUFFIX, false, path) && access(path, R_OK) == 0;
}

void *cache_get(struct cache_key key, size_t *size)
{
    char path[PATH_MAX];
    if (!find_path(key, ENTRY_SUFFIX, false, path))
        return NULL;
    struct header found;
    void *contents = read_file(path, &found, sizeof found, size);
    if (!contents)
        return NULL;
    const struct header expected = header_for(key, (struct bytes){contents, *size});
    if (memcmp(&found, &expected, sizeof found) == 0)
        return contents;
    free(contents);
    return NULL;
}

void cache_put(struct cache_key key, struct bytes contents)
{
    char path[PATH_MAX];
    const struct header header = header_for(key, contents);
    if (find_path(key, ENTRY_SUFFIX, true, path))
        write_file(path, (struct bytes){&header, sizeof header}, contents);
}

bool cache_load(const void *key, size_t key_size, void **data, size_t *size)
{
    *data = cache_get(cache_key_of(key, key_size), size);
    return *data;
}

void cache_store(const void *key, size_t key_size, const void *data, size_t size)
{
    cache_put(cache_key_of(key, key_size), (struct bytes){data, size});
}

bool cache_file(struct bytes contents, char path[PATH_MAX])
{
    if (!find_path(cache_key_of(contents.data, contents.size), ".so", true, path))
        return false;
    size_t size;
    void *found = read_file(path, NULL, 0, &size);
    bool intact = found && size == contents.size && memcmp(found, contents.data, size) == 0;
    free(found);
    return intact || write_file(path, (struct bytes){0}, contents);
}

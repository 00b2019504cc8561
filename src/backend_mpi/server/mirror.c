/* Included files are laid out as they were on the client, under a private temporary folder. */
#include "server.h"

#include <errno.h>
#include <ftw.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct mirror {
    LIST_ENTRY(mirror) link;
    char root[PATH_MAX];
    char working[2 * PATH_MAX]; /* what comes before a name that was relative on the client */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, mirror) mirrors;

static accel_status refuse(const char *path)
{
    return fail(ACCEL_ERROR_IO, "cannot keep a program's included files in '%s': %s", path,
                strerror(errno));
}

static char *replace_all(const char *text, const char *old, const char *new)
{
    char *result = NULL;
    size_t size;
    FILE *out = open_memstream(&result, &size);
    for (const char *found; out && (found = strstr(text, old)); text = found + strlen(old)) {
        fwrite(text, 1, (size_t)(found - text), out);
        fputs(new, out);
    }
    if (!out || fputs(text, out) == EOF || fclose(out) != 0)
        wire_abort("its host is out of memory");
    return result;
}

char *mirror_expand(const struct mirror *mirror, const char *text)
{
    return replace_all(text, MIRROR_MARK, mirror ? mirror->root : MIRROR_MARK);
}

char *mirror_hide(const char *text)
{
    char *result = mirror_expand(NULL, text);
    pthread_mutex_lock(&lock);
    for (const struct mirror *mirror = LIST_FIRST(&mirrors); mirror;
         mirror = LIST_NEXT(mirror, link)) {
        char *relative = replace_all(result, mirror->working, "");
        free(result);
        result = replace_all(relative, mirror->root, "");
        free(relative);
    }
    pthread_mutex_unlock(&lock);
    return result;
}

/* The same bundle gets the same name if that is free, so that the compiler's cache knows it. */
accel_status mirror_create(struct bytes bundle, const char *directory, struct mirror **out)
{
    const char *temporary = secure_getenv("TMPDIR");
    temporary = temporary && *temporary == '/' ? temporary : "/tmp";
    struct mirror *mirror = wire_allocate(sizeof *mirror);
    for (uint64_t name = XXH3_64bits(bundle.data, bundle.size);; name++) {
        snprintf(mirror->root, sizeof mirror->root, "%s/accel-%016" PRIx64, temporary, name);
        if (mkdir(mirror->root, S_IRWXU) == 0)
            break;
        if (errno != EEXIST) {
            accel_status status = refuse(temporary);
            free(mirror);
            return status;
        }
    }
    snprintf(mirror->working, sizeof mirror->working, "%s%s/./", mirror->root,
             directory + strlen(MIRROR_MARK));
    pthread_mutex_lock(&lock);
    LIST_INSERT_HEAD(&mirrors, mirror, link);
    pthread_mutex_unlock(&lock);
    *out = mirror;
    return mirror_add(mirror, directory, NULL);
}

/* Makes each folder on the way to `path`, even one that a ".." then leaves. */
static accel_status make_folders(const struct mirror *mirror, char *path, bool last_too)
{
    int depth = 0;
    for (char *slash = path + strlen(mirror->root), *end; *slash; slash = end) {
        end = strchrnul(slash + 1, '/');
        char kept = *end;
        *end = '\0';
        depth += !strcmp(slash, "/..") ? -1 : slash[1] && strcmp(slash, "/.") != 0;
        if (depth < 0)
            return fail(ACCEL_ERROR_BUILD, "the include '%s' climbs above /", path);
        if ((kept || last_too) && mkdir(path, S_IRWXU) != 0 && errno != EEXIST)
            return refuse(path);
        *end = kept;
    }
    return ACCEL_OK;
}

/* With no text, adds a folder. */
accel_status mirror_add(const struct mirror *mirror, const char *path, const char *text)
{
    char *place = mirror_expand(mirror, path);
    accel_status status = make_folders(mirror, place, !text);
    if (status == ACCEL_OK && text) {
        char *contents = mirror_expand(mirror, text);
        FILE *file = fopen(place, "we");
        bool written = file && fputs(contents, file) != EOF;
        if (!file || fclose(file) != 0 || !written)
            status = refuse(place);
        free(contents);
    }
    free(place);
    return status;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_files(const struct mirror *mirror)
{
    nftw(mirror->root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void mirror_destroy(struct mirror *mirror)
{
    if (!mirror)
        return;
    remove_files(mirror);
    pthread_mutex_lock(&lock);
    LIST_REMOVE(mirror, link);
    pthread_mutex_unlock(&lock);
    free(mirror);
}

void mirror_destroy_all(void)
{
    pthread_mutex_lock(&lock);
    for (const struct mirror *mirror = LIST_FIRST(&mirrors); mirror;
         mirror = LIST_NEXT(mirror, link))
        remove_files(mirror);
    pthread_mutex_unlock(&lock);
}

/* The files whose change makes a cached build stale: those that were read, and those that would
 * hide one of them if they appeared. System headers are left out. */
#include "compiler/front/front.h"

#include <libgen.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* No file has this hash, so a build that lists it is never reused. */
enum { HASH_OF_NO_FILE = 2 };

static int compare_strings(const void *a, const void *b)
{
    return strcmp(a, b);
}

/* `seen` is a tsearch() tree. */
static void push_once(struct unit *unit, struct string_list *list, void **seen, const char *path)
{
    if (!tfind(path, seen, compare_strings) && tsearch(path, seen, compare_strings))
        unit_push_string(unit, list, path);
}

/* Clang writes a path on each line, with a backslash before a quote or a backslash. */
static const char *take_line(struct unit *unit, const char **text)
{
    size_t length = strcspn(*text, "\n");
    char *path = arena_allocate(&unit->arena, length + 1, 1);
    for (size_t i = 0, end = 0; i < length; i++) {
        i += (*text)[i] == '\\' && i + 1 < length;
        path[end++] = (*text)[i];
    }
    *text += length + ((*text)[length] == '\n');
    return path;
}

/* The name by which `directory` may have supplied `path`; NULL if it cannot have. */
static const char *name_within(const char *path, const char *directory)
{
    size_t length = strlen(directory);
    while (length && directory[length - 1] == '/')
        length--;
    return strncmp(path, directory, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

static uint64_t hash_as_read(const char *path, struct timespec began)
{
    uint64_t hash = included_file_hash(path);
    struct stat status;
    bool changed_since =
        hash && stat(path, &status) == 0 &&
        (status.st_ctim.tv_sec > began.tv_sec ||
         (status.st_ctim.tv_sec == began.tv_sec && status.st_ctim.tv_nsec > began.tv_nsec));
    return changed_since ? HASH_OF_NO_FILE : hash;
}

static void keep_string(void *string)
{
    (void)string;
}

void front_list_includes(struct unit *unit, const char *headers, const char *source_directory,
                         struct timespec began)
{
    struct string_list paths = {0};
    struct string_list directories = {0};
    void *seen_paths = NULL;
    void *seen_directories = NULL;
    push_once(unit, &directories, &seen_directories, source_directory);
    for (size_t i = 0; i < unit->options.include_paths.count; i++)
        push_once(unit, &directories, &seen_directories, unit->options.include_paths.items[i]);
    size_t searched_count = directories.count;

    while (*headers) {
        const char *path = take_line(unit, &headers);
        push_once(unit, &paths, &seen_paths, path);
        push_once(unit, &directories, &seen_directories,
                  dirname(arena_format(&unit->arena, "%s", path)));
    }
    for (size_t i = 0, read_count = paths.count; i < read_count; i++) {
        for (size_t j = 0; j < searched_count; j++) {
            const char *name = name_within(paths.items[i], directories.items[j]);
            for (size_t k = 0; name && k < directories.count; k++)
                push_once(unit, &paths, &seen_paths,
                          arena_format(&unit->arena, "%s/%s", directories.items[k], name));
        }
    }

    for (size_t i = 0; i < paths.count; i++)
        ARENA_PUSH(&unit->arena, unit->reply.includes, unit->reply.include_count,
                   (struct included_file){paths.items[i], hash_as_read(paths.items[i], began)});
    tdestroy(seen_paths, keep_string);
    tdestroy(seen_directories, keep_string);
}

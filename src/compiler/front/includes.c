/* The files whose change makes a cached build stale: those that were read, and those that would
 * be found if they appeared. System headers are left out. */
#include "compiler/front/front.h"

#include "compiler/tool.h"

#include <fcntl.h>
#include <libgen.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

/* Clang does not list a file that __has_include looked for in vain, so the text is searched. */
static void add_probed_names(struct unit *unit, struct bytes text, struct string_list *names)
{
    static const char keyword[] = "__has_include";
    const char *at = arena_copy(&unit->arena, text.data, text.size);
    while ((at = strstr(at, keyword))) {
        at += strlen(keyword);
        at += strspn(at, " \t(");
        if (*at == '"' || *at == '<')
            unit_push_string(unit, names,
                             arena_copy(&unit->arena, at + 1, strcspn(at + 1, "\">\n")));
    }
}

static void add_names_probed_in(struct unit *unit, const char *path, struct string_list *names)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return;
    add_probed_names(unit, read_descriptor(&unit->arena, file), names);
    close(file);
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
    struct string_list names = {0};
    add_probed_names(unit, unit->request->source, &names);
    for (size_t i = 0; i < paths.count; i++) {
        add_names_probed_in(unit, paths.items[i], &names);
        for (size_t j = 0; j < searched_count; j++) {
            const char *name = name_within(paths.items[i], directories.items[j]);
            if (name)
                unit_push_string(unit, &names, name);
        }
    }
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        for (size_t j = 0; j < directories.count; j++)
            push_once(unit, &paths, &seen_paths,
                      *name == '/'
                          ? name
                          : arena_format(&unit->arena, "%s/%s", directories.items[j], name));
    }

    for (size_t i = 0; i < paths.count; i++)
        ARENA_PUSH(&unit->arena, unit->reply.includes, unit->reply.include_count,
                   (struct included_file){paths.items[i], hash_as_read(paths.items[i], began)});
    tdestroy(seen_paths, keep_string);
    tdestroy(seen_directories, keep_string);
}

/* Gathers the files that a source may include. No driver says which it did, so this takes each
 * file that any #include could mean, whatever conditions surround it. */
#include "scan.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_FILES = 512, MAX_DIRECTORIES = 128 };

struct gatherer {
    struct closure *closure;
    FILE *out;
    char *directories[MAX_DIRECTORIES];
    size_t directory_count;
    char *paths[MAX_FILES]; /* the first closure->file_count of them */
};

static void add_directory(struct gatherer *gatherer, const char *path, size_t length)
{
    char *copy = gatherer->directory_count < MAX_DIRECTORIES ? strndup(path, length) : NULL;
    if (copy)
        gatherer->directories[gatherer->directory_count++] = copy;
    else
        gatherer->closure->complete = false;
}

static void add_option_directories(struct gatherer *gatherer, const char *options)
{
    for (const char *at = options; (at = strstr(at, "-I"));) {
        at += 2;
        at += strspn(at, " \t");
        bool quoted = *at == '"';
        at += quoted;
        add_directory(gatherer, at, strcspn(at, quoted ? "\"" : " \t\n"));
    }
    if (strstr(options, "-include") || strstr(options, "-isystem") || strstr(options, "-iquote"))
        gatherer->closure->complete = false;
}

static void add_file(struct gatherer *gatherer, const char *directory, const char *name, int length)
{
    struct closure *closure = gatherer->closure;
    char path[PATH_MAX];
    struct stat status;
    snprintf(path, sizeof path, "%s/%.*s", *name == '/' ? "" : directory, length, name);
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    char *real = realpath(path, NULL);
    for (size_t i = 0; real && i < closure->file_count; i++) {
        if (strcmp(gatherer->paths[i], real) == 0) {
            free(real);
            return;
        }
    }
    if (real && closure->file_count < MAX_FILES && status.st_size <= ACCEL_MAX_SOURCE_BYTES) {
        gatherer->paths[closure->file_count++] = real;
    } else {
        closure->complete = false;
        free(real);
    }
}

static void find_includes(struct gatherer *gatherer, const char *text, const char *directory)
{
    struct lexer lexer = {.next = text};
    struct token previous = {0};
    for (struct token token; (token = lexer_next(&lexer)).length; previous = token) {
        if (token_is(token, "__has_include") || token_is(token, "include_next"))
            gatherer->closure->complete = false;
        if (!token_is(token, "include") || !token_is(previous, "#"))
            continue;
        const char *open = lexer_next(&lexer).text;
        if (*open != '"' && *open != '<') {
            gatherer->closure->complete = false;
            continue;
        }
        int length = (int)strcspn(open + 1, "\">\n");
        add_file(gatherer, directory, open + 1, length);
        for (size_t i = 0; i < gatherer->directory_count; i++)
            add_file(gatherer, gatherer->directories[i], open + 1, length);
    }
}

static void add_text(struct gatherer *gatherer, const char *text, const char *directory)
{
    long start = ftell(gatherer->out);
    for (const char *at = text; *at; at++) {
        size_t blanks = *at == '\\' ? strspn(at + 1, " \t\r") : 0;
        if (*at == '\\' && at[1 + blanks] == '\n')
            at += 1 + blanks;
        else
            putc_unlocked(*at, gatherer->out);
    }
    fputc('\n', gatherer->out);
    if (fflush(gatherer->out) == 0)
        find_includes(gatherer, gatherer->closure->text + start, directory);
}

static void add_contents(struct gatherer *gatherer, const char *path)
{
    FILE *file = fopen(path, "re");
    char *text = NULL, directory[PATH_MAX];
    size_t capacity = 0;
    snprintf(directory, sizeof directory, "%s", path);
    if (file && getdelim(&text, &capacity, '\0', file) > 0)
        add_text(gatherer, text, dirname(directory));
    if (file)
        fclose(file);
    free(text);
}

bool closure_gather(const accel_backend_source *source, struct closure *closure)
{
    *closure = (struct closure){.complete = true};
    struct gatherer gatherer = {closure, .out = open_memstream(&closure->text, &closure->size)};
    if (!gatherer.out)
        return false;
    for (const char *const *path = source->include_paths; *path; path++)
        add_directory(&gatherer, *path, strlen(*path));
    add_option_directories(&gatherer, source->options);

    add_text(&gatherer, source->text, ".");
    for (size_t i = 0; i < closure->file_count; i++)
        add_contents(&gatherer, gatherer.paths[i]);
    /* As one directive, in which no quote or comment hides a word. */
    fputs("\n# ", gatherer.out);
    for (const char *at = source->options; *at; at++)
        fputc(strchr("\"'/\n", *at) ? ' ' : *at, gatherer.out);

    for (size_t i = 0; i < closure->file_count; i++)
        free(gatherer.paths[i]);
    for (size_t i = 0; i < gatherer.directory_count; i++)
        free(gatherer.directories[i]);
    bool failed = ferror(gatherer.out);
    return fclose(gatherer.out) == 0 && !failed;
}

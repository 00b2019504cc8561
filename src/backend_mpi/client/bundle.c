/* Packs a source with the files that it may include, so that ranks need no shared file system.
 *
 * Only the server's compiler knows which conditions hold, so this takes each file that any #include
 * could mean. Paths become absolute, behind MIRROR_MARK. */
#include "backend_mpi/parts.h"
#include "client.h"
#include "common/util.h"
#include "common/words.h"

#include <ctype.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_FILES = 4096, MAX_FOLDERS = 1024 };

#define BLANKS " \t\r\n\f\v"

/* The two differ where ".." follows a symbolic link, since the server's copy has no links. */
struct file {
    char *path;  /* on this host */
    char *place; /* in the mirror */
    char *text;
};

struct bundle {
    accel_status status;
    char working[PATH_MAX];
    char *folders[MAX_FOLDERS];
    size_t folder_count;
    struct file files[MAX_FILES]; /* the source is the first */
    size_t file_count;
    void *places; /* of the files, as a tree */
    size_t bytes;
    bool macro_names_file;
    struct section_writer *writer;
};

PRINTF_LIKE(1) static char *format(const char *pattern, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, pattern);
    if (vasprintf(&text, pattern, arguments) < 0)
        wire_abort("its host is out of memory");
    va_end(arguments);
    return text;
}

static char *path_join(const char *folder, const char *name)
{
    return *name == '/' ? format("%s", name) : format("%s/%s", folder, name);
}

/* Drops the last part of an absolute path, and resolves "." and ".." in the rest. */
static char *folder_of(const char *path)
{
    char *folder = format("%s", path), *end = folder;
    for (const char *next; (next = strchr(path + 1, '/')); path = next) {
        size_t length = (size_t)(next - path);
        if (length == 3 && strncmp(path, "/..", length) == 0)
            while (end > folder && *--end != '/')
                continue;
        else if (strncmp(path, "/.", length) != 0)
            end = mempcpy(end, path, length);
    }
    *end = '\0';
    return folder;
}

static void refuse_size(struct bundle *bundle, const char *path)
{
    bundle->status = fail(ACCEL_ERROR_OUT_OF_RANGE,
                          "with '%s', the includes for a remote device are over the limit of %d "
                          "files, %d folders or %d bytes",
                          path, MAX_FILES, MAX_FOLDERS, ACCEL_MAX_SOURCE_BYTES);
}

/* NULL if there is no such file to read, which is for the compiler to complain of. */
static char *file_read(struct bundle *bundle, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    size_t size = (size_t)status.st_size;
    if (bundle->file_count == MAX_FILES || size > ACCEL_MAX_SOURCE_BYTES - bundle->bytes) {
        refuse_size(bundle, path);
        return NULL;
    }
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    char *text = wire_allocate(size + 1);
    size = fread(text, 1, size, file);
    if (ferror(file))
        bundle->status = fail(ACCEL_ERROR_IO, "cannot read '%s': %s", path, strerror(errno));
    fclose(file);
    bundle->bytes += size;
    /* Clang reads a NUL as a blank, and the rest of the file still counts. */
    for (char *nul = text; (nul = memchr(nul, '\0', (size_t)(text + size - nul)));)
        *nul = ' ';
    return text;
}

static int compare_places(const void *left, const void *right)
{
    return strcmp(left, right);
}

static void file_add(struct bundle *bundle, const char *folder, const char *mirrored,
                     const char *name)
{
    struct file file = {path_join(folder, name), path_join(mirrored, name), NULL};
    if (bundle->status == ACCEL_OK && !tfind(file.place, &bundle->places, compare_places) &&
        (file.text = file_read(bundle, file.path))) {
        bundle->files[bundle->file_count++] = file;
        tsearch(file.place, &bundle->places, compare_places);
        return;
    }
    free(file.path);
    free(file.place);
}

static void search(struct bundle *bundle, const struct file *includer, const char *start,
                   size_t length)
{
    if (length == 0 || length >= PATH_MAX)
        return;
    char *name = format("%.*s", (int)length, start);
    char *path = format("%s", includer->path), *folder = dirname(path);
    char *mirrored = includer == bundle->files ? format("%s", folder) : folder_of(includer->place);
    file_add(bundle, folder, mirrored, name);
    for (size_t i = 0; i < bundle->folder_count; i++)
        file_add(bundle, bundle->folders[i], bundle->folders[i], name);
    free(mirrored);
    free(path);
    free(name);
}

/* Finds the next #include, #include_next or __has_include, and returns what it names, or NULL. */
static const char *next_include(const char *text, const char *at)
{
    while ((at = strstr(at, "include"))) {
        const char *before = at;
        while (before > text && isblank((unsigned char)before[-1]))
            before--;
        at += strlen("include");
        at += strncmp(at, "_next", strlen("_next")) == 0 ? strlen("_next") : 0;
        if (before > text && strchr("#_", before[-1]))
            return at + strspn(at, " \t(\\\r\n");
    }
    return NULL;
}

static void search_includes(struct bundle *bundle, const struct file *file)
{
    for (const char *at = file->text; (at = next_include(file->text, at));)
        if (*at == '"' || *at == '<')
            search(bundle, file, at + 1, strcspn(at + 1, "\">\n"));
        else
            bundle->macro_names_file = true;
}

/* Where a macro names a file, any string or word with a dot in a definition may be that name. */
static void search_words(struct bundle *bundle, const struct file *file, const char *at,
                         const char *end)
{
    for (size_t length; at < end; at += length + 1) {
        length = strcspn(at, BLANKS "\"'<>(),=\\");
        if (*at != '/' && memchr(at, '.', length))
            search(bundle, file, at, length);
        if (at[length] == '"' && at[length + 1] != '/')
            search(bundle, file, at + length + 1, strcspn(at + length + 1, "\"\\\n"));
    }
}

static void search_directives(struct bundle *bundle, const struct file *file)
{
    for (const char *at = file->text, *end; (at = strchr(at, '#')); at = end) {
        end = strchrnul(at, '\n');
        while (*end && end[end[-1] == '\r' ? -2 : -1] == '\\')
            end = strchrnul(end + 1, '\n');
        search_words(bundle, file, at, end);
    }
}

static void gather(struct bundle *bundle, const char *options)
{
    for (size_t scanned = 0, guessed = 0; scanned < bundle->file_count;) {
        while (scanned < bundle->file_count)
            search_includes(bundle, &bundle->files[scanned++]);
        if (bundle->macro_names_file && guessed == 0)
            search_words(bundle, bundle->files, options, strchr(options, '\0'));
        while (bundle->macro_names_file && guessed < scanned)
            search_directives(bundle, &bundle->files[guessed++]);
    }
}

static void folder_add(struct bundle *bundle, const char *folder)
{
    if (bundle->folder_count == MAX_FOLDERS)
        refuse_size(bundle, folder);
    else if (*folder)
        bundle->folders[bundle->folder_count++] = path_join(bundle->working, folder);
}

/* The value of the option at `*index` if that is `name`, whose second dash may be left out. */
static const char *option_value(char **words, size_t *index, const char *name)
{
    const char *word = words[*index];
    name += name[1] == '-' && word[0] && word[1] != '-';
    if (strncmp(word, name, strlen(name)) != 0)
        return NULL;
    word += strlen(name);
    if (!*word)
        return words[*index + 1] ? words[++*index] : NULL;
    return strlen(name) == 2 ? word : *word == '=' ? word + 1 : NULL;
}

/* Takes the folders out of the options, and notes the files that come before the source. Returns
 * the rest as it was written. */
static char *options_sift(struct bundle *bundle, const char *options, char **preludes)
{
    size_t most = strlen(options) + 2, count = 0;
    char **words = wire_allocate(most * sizeof *words), *letters = wire_allocate(most);
    const char **starts = wire_allocate(most * sizeof *starts), *at = options;
    char *rest = wire_allocate(most), *end = rest, *out = letters;
    for (char open; *(starts[count] = at += strspn(at, BLANKS)); out = strchr(out, '\0') + 1)
        at = word_read(at, words[count++] = out, &open);
    for (size_t i = 0; i < count; i++) {
        const char *value;
        if ((value = option_value(words, &i, "-I")) ||
            (value = option_value(words, &i, "--include-path")))
            folder_add(bundle, value);
        else if ((value = option_value(words, &i, "-include")) ||
                 (value = option_value(words, &i, "--pre-include")))
            *preludes++ = format("%s", value);
        else
            end = mempcpy(end, starts[i], (size_t)(starts[i + 1] - starts[i]));
    }
    free(words);
    free(starts);
    free(letters);
    return rest;
}

/* As Clang does, looks in the working directory first. */
static char *prelude_add(struct bundle *bundle, char *options, const char *name)
{
    size_t known = bundle->file_count;
    char *path = path_join(bundle->working, name);
    bool is_near = access(path, R_OK) == 0;
    if (is_near)
        file_add(bundle, bundle->working, bundle->working, name);
    if (known == bundle->file_count)
        search(bundle, bundle->files, name, strlen(name));
    char *longer =
        format("%s -include \"%s%s\"", options, is_near ? MIRROR_MARK : "", is_near ? path : name);
    free(path);
    free(options);
    return longer;
}

static void write_path(struct bundle *bundle, enum part part, const char *path)
{
    char *marked = format(MIRROR_MARK "%s", path);
    part_write_text(bundle->writer, part, marked);
    free(marked);
}

/* An absolute include must lead into the mirror too. */
static void write_text(struct bundle *bundle, enum part part, const char *text)
{
    char *marked = NULL;
    size_t size;
    FILE *out = open_memstream(&marked, &size);
    const char *written = text;
    for (const char *at = text; out && (at = next_include(text, at));)
        if ((*at == '"' || *at == '<') && at[1] == '/') {
            fwrite(written, 1, (size_t)(at + 1 - written), out);
            fputs(MIRROR_MARK, out);
            written = at + 1;
        }
    if (!out || fputs(written, out) == EOF || fclose(out) != 0)
        wire_abort("its host is out of memory");
    section_write(bundle->writer, part, marked, size);
    free(marked);
}

static void write_all(struct bundle *bundle, const char *options)
{
    write_path(bundle, PART_DIRECTORY, bundle->working);
    write_path(bundle, PART_NAME, bundle->files->path);
    part_write_text(bundle->writer, PART_OPTIONS, options);
    write_text(bundle, PART_TEXT, bundle->files->text);
    for (size_t i = 0; i < bundle->folder_count; i++)
        write_path(bundle, PART_INCLUDE_PATH, bundle->folders[i]);
    for (size_t i = 1; i < bundle->file_count; i++) {
        write_path(bundle, PART_FILE_PATH, bundle->files[i].place);
        write_text(bundle, PART_FILE, bundle->files[i].text);
    }
}

/* Writes the source only if it has files to bring. */
static void collect(struct bundle *bundle, const accel_backend_source *source)
{
    if (!getcwd(bundle->working, sizeof bundle->working))
        strcpy(bundle->working, "/");
    /* By the "./", the server can give a relative name back as it was. */
    char *here = format("%s/.", bundle->working);
    bundle->files[bundle->file_count++] =
        (struct file){path_join(here, source->name), NULL, format("%s", source->text)};
    free(here);
    char **preludes = wire_allocate((strlen(source->options) + 1) * sizeof *preludes);
    char *options = options_sift(bundle, source->options, preludes);
    for (const char *const *path = source->include_paths; *path; path++)
        folder_add(bundle, *path);
    for (char **prelude = preludes; *prelude; free(*prelude++))
        options = prelude_add(bundle, options, *prelude);
    gather(bundle, options);
    if (bundle->status == ACCEL_OK && bundle->file_count > 1)
        write_all(bundle, options);
    free(options);
    free(preludes);
}

accel_status bundle_write(const accel_backend_source *source, struct section_writer *writer)
{
    struct bundle *bundle = wire_allocate(sizeof *bundle);
    bundle->writer = writer;
    if (source->language < ACCEL_LANGUAGE_PTX)
        collect(bundle, source);
    if (bundle->file_count <= 1) {
        part_write_text(writer, PART_NAME, source->name);
        part_write_text(writer, PART_OPTIONS, source->options);
        section_write(writer, source->size ? PART_BINARY : PART_TEXT, source->text, source->size);
    }
    accel_status status = bundle->status;
    tdestroy(bundle->places, free);
    for (size_t i = 0; i < bundle->file_count; i++) {
        free(bundle->files[i].path);
        free(bundle->files[i].text);
    }
    for (size_t i = 0; i < bundle->folder_count; i++)
        free(bundle->folders[i]);
    free(bundle);
    return status;
}

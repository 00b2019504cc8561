#include "cli/explain.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const struct {
    const char *name;
    const char *meaning;
} paths[] = {
    [ACCEL_PATH_DRIVER] = {"driver", "compiled by the device's driver"},
    [ACCEL_PATH_PTX] = {"ptx", "compiled for the GPU by libaccel"},
    [ACCEL_PATH_VECTOR] = {"vector", "work-items run in SIMD lanes"},
    [ACCEL_PATH_REFERENCE] = {"reference", "work-items run one at a time"},
};

void explain_print_summary(const accel_kernel *kernel)
{
    const accel_kernel_info *info = accel_kernel_get_info(kernel);
    printf("%s(", info->name);
    const accel_parameter_info *parameter;
    for (size_t i = 0; (parameter = accel_kernel_parameter(kernel, i)); i++)
        printf("%s%s %s", i ? ", " : "", parameter->type_name, parameter->name);
    printf(")\n  %s path: %s\n", paths[info->path].name, paths[info->path].meaning);
    if (info->path_reason[0])
        printf("  reason: %s\n", info->path_reason);
    if (info->local_bytes)
        printf("  %zu bytes of static local memory\n", info->local_bytes);
}

static int compare_notes(const void *left, const void *right)
{
    const accel_note *a = left, *b = right;
    int order = strcmp(a->file, b->file);
    if (order == 0)
        order = (a->line > b->line) - (a->line < b->line);
    return order ? order : strcmp(a->text, b->text);
}

/* By file and line, without the repeats that inlining and unrolling make. The caller frees them. */
static accel_note *sorted_notes(const accel_kernel *kernel, size_t *count)
{
    size_t total = accel_kernel_get_info(kernel)->note_count;
    accel_note *notes = calloc(total + 1, sizeof *notes);
    if (!notes)
        err(EXIT_FAILURE, "cannot sort %zu notes", total);
    for (size_t i = 0; i < total; i++)
        notes[i] = *accel_kernel_note(kernel, i);
    qsort(notes, total, sizeof *notes, compare_notes);
    *count = 0;
    for (size_t i = 0; i < total; i++) {
        if (*count == 0 || compare_notes(&notes[*count - 1], &notes[i]) != 0)
            notes[(*count)++] = notes[i];
    }
    return notes;
}

/* A source file's text, and how far into it the notes have come. */
struct cursor {
    const char *at;
    uint32_t line;
};

/* Lines end where Clang takes them to: at LF, CRLF or CR. */
static void print_source_line(struct cursor *cursor, uint32_t wanted)
{
    for (; *cursor->at && cursor->line < wanted; cursor->line++) {
        cursor->at += strcspn(cursor->at, "\r\n");
        cursor->at += *cursor->at == '\r';
        cursor->at += *cursor->at == '\n';
    }
    const char *text = cursor->at + strspn(cursor->at, " \t");
    printf("  %5u | %.*s\n", wanted, (int)strcspn(text, "\r\n"), text);
}

/* NULL if the file cannot be read again; a `#line` directive may name any path. */
static char *read_text(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    FILE *file = fopen(path, "r");
    if (!file)
        return NULL;
    char *text = NULL;
    size_t capacity = 0;
    if (getdelim(&text, &capacity, '\0', file) < 0) {
        free(text);
        text = NULL;
    }
    fclose(file);
    return text;
}

/* Prints the notes that share the first one's file, and returns how many those are. */
static size_t print_file_notes(const accel_note *notes, size_t count)
{
    const char *path = notes[0].file;
    if (path[0])
        printf("  %s\n", path);
    char *text = read_text(path);
    struct cursor cursor = {text ? text : "", 1};
    if (!strncmp(cursor.at, "\xef\xbb\xbf", 3))
        cursor.at += 3;
    size_t i = 0;
    for (; i < count && !strcmp(notes[i].file, path); i++) {
        if (notes[i].line && (i == 0 || notes[i].line != notes[i - 1].line))
            print_source_line(&cursor, notes[i].line);
        printf("        |   %s\n", notes[i].text);
    }
    free(text);
    return i;
}

void explain_print_notes(const accel_kernel *kernel)
{
    size_t count;
    accel_note *notes = sorted_notes(kernel, &count);
    if (count == 0)
        puts("  the compiler has no notes on this kernel");
    for (size_t done = 0; done < count;)
        done += print_file_notes(notes + done, count - done);
    free(notes);
}

void explain_write_json(struct json *json, const accel_kernel *kernel)
{
    const accel_kernel_info *info = accel_kernel_get_info(kernel);
    json_string(json, "path", paths[info->path].name);
    json_string(json, "path_reason", info->path_reason[0] ? info->path_reason : NULL);
    json_count(json, "local_bytes", info->local_bytes);
    json_count(json, "private_bytes", info->private_bytes);
    json_count(json, "max_group_items", info->max_group_items);

    json_begin_array(json, "parameters");
    const accel_parameter_info *parameter;
    for (size_t i = 0; (parameter = accel_kernel_parameter(kernel, i)); i++) {
        json_begin_object(json, NULL);
        json_string(json, "name", parameter->name);
        json_string(json, "type", parameter->type_name);
        json_end_object(json);
    }
    json_end_array(json);

    size_t count;
    accel_note *notes = sorted_notes(kernel, &count);
    json_begin_array(json, "notes");
    for (size_t i = 0; i < count; i++) {
        json_begin_object(json, NULL);
        json_string(json, "file", notes[i].file);
        json_count(json, "line", notes[i].line);
        json_string(json, "text", notes[i].text);
        json_end_object(json);
    }
    json_end_array(json);
    free(notes);
}

#include "description.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Room for one more zeroed element. */
static void *grow(void *array, size_t count, size_t size)
{
    char *grown = realloc(array, (count + 1) * size);
    if (!grown)
        abort();
    memset(grown + count * size, 0, size);
    return grown;
}

static char *read_text(const char *path)
{
    struct stat status;
    FILE *file = stat(path, &status) == 0 ? fopen(path, "r") : NULL;
    if (!file)
        return NULL;
    char *text = grow(NULL, (size_t)status.st_size, 1);
    text[fread(text, 1, (size_t)status.st_size, file)] = '\0';
    (void)fclose(file);
    return text;
}

static char *trim(char *text)
{
    char *end = text + strlen(text);
    while (end > text && isspace((unsigned char)end[-1]))
        *--end = '\0';
    return text + strspn(text, " \t");
}

/* Blanks out comments, and then each line break that a backslash comes before. */
static void join_lines(char *text)
{
    char *backslash = NULL;
    bool in_comment = false;
    for (; *text; text++) {
        in_comment = *text == '#' || (in_comment && *text != '\n');
        if (in_comment)
            *text = ' ';
        if (*text == '\n' && backslash)
            *text = *backslash = ' ';
        if (!isspace((unsigned char)*text) || (backslash && *backslash == ' '))
            backslash = *text == '\\' ? text : NULL;
    }
}

bool description_read(const char *path, struct description *description)
{
    *description = (struct description){0};
    char *text = read_text(path);
    if (!text)
        return false;
    char *start = strstr(text, "/*!"), *end = strstr(text, "!*/");
    if (start && end)
        *end = '\0';
    char *rest = start && end ? start + strlen("/*!") : text;
    join_lines(rest);

    struct section *section = NULL;
    for (char *line; (line = strsep(&rest, "\n"));) {
        line = trim(line);
        char *colon = strchr(line, ':');
        if (strcmp(line, "[config]") == 0) {
            section = &description->config;
        } else if (strcmp(line, "[test]") == 0) {
            description->cases = grow(description->cases, description->case_count, sizeof *section);
            section = &description->cases[description->case_count++];
        } else if (colon && section) {
            *colon = '\0';
            section->entries = grow(section->entries, section->count, sizeof(struct entry));
            section->entries[section->count++] = (struct entry){trim(line), trim(colon + 1)};
        }
    }
    if (!section)
        free(text);
    return section != NULL;
}

const char *section_get(const struct section *section, const char *key, const char *fallback)
{
    for (size_t i = section->count; i-- > 0;)
        if (strcmp(section->entries[i].key, key) == 0)
            return section->entries[i].value;
    return fallback;
}

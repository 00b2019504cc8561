#include "common/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool add(char **options, const char *prefix, const char *text, bool quoted)
{
    char *joined;
    size_t size;
    FILE *stream = open_memstream(&joined, &size);
    if (!stream)
        return false;
    if (*options)
        fprintf(stream, "%s ", *options);
    fprintf(stream, "%s%s", prefix, quoted ? "\"" : "");
    for (; *text; text++)
        fprintf(stream, quoted && strchr("\"\\", *text) ? "\\%c" : "%c", *text);
    fputs(quoted ? "\"" : "", stream);
    fclose(stream);
    free(*options);
    *options = joined;
    return joined;
}

bool options_append(char **options, const char *text)
{
    return add(options, "", text, false);
}

bool options_define(char **options, const char *definition)
{
    return add(options, "-D", definition, strpbrk(definition, " \t\r\n\"'\\"));
}

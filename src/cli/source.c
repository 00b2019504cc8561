#include "cli/source.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *must_exist(void *allocation)
{
    if (!allocation)
        err(EXIT_FAILURE, "cannot keep the options");
    return allocation;
}

/* A definition is quoted, so that it stays one word whatever the user put in it. */
static void add_option(struct source *source, const char *text, bool is_definition)
{
    char *joined;
    size_t size;
    FILE *stream = must_exist(open_memstream(&joined, &size));
    if (source->options)
        fprintf(stream, "%s ", source->options);
    bool quoted = is_definition && strpbrk(text, " \t\r\n\"'\\");
    fprintf(stream, "%s%s", is_definition ? "-D" : "", quoted ? "\"" : "");
    for (; *text; text++)
        fprintf(stream, quoted && strchr("\"\\", *text) ? "\\%c" : "%c", *text);
    fputs(quoted ? "\"" : "", stream);
    fclose(stream);
    free(source->options);
    source->options = must_exist(joined);
}

static void add_include_path(struct source *source, const char *path)
{
    source->include_paths = must_exist(
        reallocarray(source->include_paths, source->include_count + 2, sizeof(const char *)));
    source->include_paths[source->include_count++] = path;
    source->include_paths[source->include_count] = NULL;
}

bool source_take_option(struct source *source, int option, const char *value)
{
    switch (option) {
    case 'd': source->device = value; return true;
    case 'D':
    case 'o': add_option(source, value, option == 'D'); return true;
    case 'I': add_include_path(source, value); return true;
    default: return false;
    }
}

accel_status source_build(const struct source *source, const char *path, accel_device **device,
                          accel_program **program)
{
    *program = NULL;
    accel_status status = accel_device_open(source->device, device);
    if (status != ACCEL_OK)
        return status;
    const accel_program_desc desc = {
        .path = path,
        .options = source->options,
        .include_paths = source->include_paths,
    };
    status = accel_program_build(*device, &desc, program);
    if (status == ACCEL_OK)
        fputs(accel_program_log(*program), stderr);
    return status;
}

void source_free(struct source *source)
{
    free(source->options);
    free(source->include_paths);
}

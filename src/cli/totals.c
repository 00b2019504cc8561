/* This is no JSON parser: the library writes each event on one line, with its keys in one order. */
#include "cli/totals.h"

#include "cli/cli.h"

#include <errno.h>
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

static const char opening[] = "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[";

static bool take(char **at, const char *token)
{
    bool found = strncmp(*at, token, strlen(token)) == 0;
    *at += found ? strlen(token) : 0;
    return found;
}

/* Takes `key` and a string, which it decodes where it lies. A control character becomes '?'. */
static bool take_string(char **at, const char *key, char **out)
{
    if (!take(at, key) || !take(at, "\""))
        return false;
    char *to = *out = *at;
    while (**at && **at != '"') {
        if (take(at, "\\u")) {
            *at += strnlen(*at, 4);
            *to++ = '?';
        } else if (!take(at, "\\") || **at) {
            *to++ = *(*at)++;
        }
    }
    bool closed = take(at, "\"");
    *to = '\0';
    return closed;
}

static bool take_number(char **at, const char *key, double *out)
{
    if (!take(at, key))
        return false;
    *out = strtod(*at, at);
    return *out >= 0 && *out < 0x1p63;
}

static int compare_keys(const void *left, const void *right)
{
    const struct total *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    order = order ? order : strcmp(a->category, b->category);
    return order ? order : strcmp(a->device, b->device);
}

static struct total *find_total(struct totals *totals, const struct total *key)
{
    struct total **found = tfind(key, &totals->index, compare_keys);
    if (found)
        return *found;
    struct total *total = cli_must(malloc(sizeof *total));
    *total = (struct total){.category = cli_must(strdup(key->category)),
                            .name = cli_must(strdup(key->name)),
                            .device = cli_must(strdup(key->device))};
    cli_must(tsearch(total, &totals->index, compare_keys));
    totals->each = cli_must(reallocarray(totals->each, totals->count + 1, sizeof *totals->each));
    return totals->each[totals->count++] = total;
}

/* Widens `span`, in microseconds, to hold the event. */
static bool add_event(struct totals *totals, char *at, double span[2])
{
    struct total key = {.device = ""};
    double id, start, duration, bytes = 0;
    if (take(&at, "{\"ph\":\"M\""))
        return true;
    if (!take_string(&at, "{\"ph\":\"X\",\"cat\":", &key.category) ||
        !take_string(&at, ",\"name\":", &key.name) || !take_number(&at, ",\"pid\":", &id) ||
        !take_number(&at, ",\"tid\":", &id) || !take_number(&at, ",\"ts\":", &start) ||
        !take_number(&at, ",\"dur\":", &duration))
        return false;
    if (take_string(&at, ",\"args\":{\"device\":", &key.device) && *at == ',' &&
        !take_number(&at, ",\"bytes\":", &bytes))
        return false;
    struct total *total = find_total(totals, &key);
    total->count++;
    total->bytes += (uint64_t)bytes;
    total->seconds += duration * 1e-6;
    total->longest = fmax(total->longest, duration * 1e-6);
    span[0] = fmin(span[0], start);
    span[1] = fmax(span[1], start + duration);
    return *at == '}';
}

void totals_read(struct totals *totals, const char *path, FILE *merged)
{
    FILE *file = fopen(path, "re");
    if (!file)
        cli_fail("cannot read '%s': %s", path, strerror(errno));
    char first[sizeof opening + 8] = "", *line = NULL;
    if (!fgets(first, sizeof first, file) || !strstr(first, opening))
        cli_fail("%s is not a trace as libaccel writes it", path);
    double span[2] = {INFINITY, 0};
    size_t capacity = 0, number = 2;
    bool complete = false;
    for (ssize_t length; (length = getline(&line, &capacity, file)) > 0; number++) {
        complete = strncmp(line, "],\"complete\":true", 17) == 0;
        /* A process that was killed while writing leaves half a line. */
        if (*line == ']' || line[length - 1] != '\n')
            break;
        while (length && strchr(", \r\n", line[length - 1]))
            line[--length] = '\0';
        if (merged)
            fprintf(merged, "%s\n%s", totals->processes || number > 2 ? "," : opening, line);
        if (!add_event(totals, line, span))
            cli_fail("%s is damaged at line %zu", path, number);
    }
    totals->processes++;
    totals->incomplete |= !complete;
    totals->seconds += fmax(span[1] - span[0], 0) * 1e-6;
    free(line);
    fclose(file);
}

void totals_end_merged(const struct totals *totals, FILE *merged)
{
    fprintf(merged, "%s\n],\"complete\":%s}\n", totals->processes ? "" : opening,
            totals->incomplete ? "false" : "true");
}

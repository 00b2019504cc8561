/* Shows what `accel profile` found. */
#include "cli/output.h"
#include "cli/totals.h"
#include "common/json.h"
#include "common/util.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const struct section {
    const char *category, *key, *title;
} sections[] = {
    {"region", "regions", "region"}, {"call", "calls", "API call"}, {"build", "builds", "build"},
    {"kernel", "kernels", "kernel"}, {"copy", "copies", "copy"},
};

static int longest_first(const void *left, const void *right)
{
    const struct total *a = *(struct total *const *)left, *b = *(struct total *const *)right;
    return a->seconds != b->seconds ? (a->seconds < b->seconds ? 1 : -1) : strcmp(a->name, b->name);
}

static void sort(struct totals *totals)
{
    if (totals->count)
        qsort(totals->each, totals->count, sizeof *totals->each, longest_first);
}

static bool is_in(const struct total *total, const struct section *section)
{
    return strcmp(total->category, section->category) == 0;
}

/* Regions nest, so theirs are shares of the whole run. */
static double whole_of(const struct totals *totals, const struct section *section)
{
    double seconds = 0;
    for (size_t i = 0; i < totals->count; i++)
        seconds += is_in(totals->each[i], section) ? totals->each[i]->seconds : 0;
    return section == sections ? totals->seconds : seconds;
}

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

static void print_section(const struct totals *totals, const struct section *section)
{
    double whole = whole_of(totals, section);
    for (size_t i = 0, shown = 0; i < totals->count; i++) {
        const struct total *total = totals->each[i];
        if (!is_in(total, section))
            continue;
        if (!shown++)
            printf("\n share     total     count      mean   longest  %s\n", section->title);
        printf("%5.1f%% %9s %9" PRIu64 " %9s %9s  %s%s%s", 100 * ratio(total->seconds, whole),
               amount_of_seconds(total->seconds).text, total->count,
               amount_of_seconds(total->seconds / (double)total->count).text,
               amount_of_seconds(total->longest).text, total->name, *total->device ? " on " : "",
               total->device);
        if (total->bytes)
            printf(": %s at %.3g GB/s", amount_of_bytes((double)total->bytes).text,
                   ratio((double)total->bytes * 1e-9, total->seconds));
        putchar('\n');
    }
}

void totals_print_text(struct totals *totals)
{
    sort(totals);
    printf("%s from the first call to the last", amount_of_seconds(totals->seconds).text);
    printf(totals->processes > 1 ? ", summed over %zu processes\n" : "\n", totals->processes);
    for (size_t i = 0; i < ARRAY_LEN(sections); i++)
        print_section(totals, &sections[i]);
}

static void write_total(struct json *json, const struct total *total, double whole)
{
    json_begin_object(json, NULL);
    json_string(json, "name", total->name);
    if (*total->device)
        json_string(json, "device", total->device);
    json_count(json, "count", total->count);
    json_real(json, "seconds", total->seconds);
    json_real(json, "longest_seconds", total->longest);
    json_real(json, "share", ratio(total->seconds, whole));
    if (total->bytes) {
        json_count(json, "bytes", total->bytes);
        json_real(json, "bytes_per_second", ratio((double)total->bytes, total->seconds));
    }
    json_end_object(json);
}

void totals_print_json(struct totals *totals)
{
    sort(totals);
    struct json json = {.file = stdout};
    json_begin_object(&json, NULL);
    json_real(&json, "seconds", totals->seconds);
    json_count(&json, "processes", totals->processes);
    json_bool(&json, "complete", !totals->incomplete);
    for (const struct section *section = sections; section < sections + ARRAY_LEN(sections);
         section++) {
        double whole = whole_of(totals, section);
        json_begin_array(&json, section->key);
        for (size_t i = 0; i < totals->count; i++)
            if (is_in(totals->each[i], section))
                write_total(&json, totals->each[i], whole);
        json_end_array(&json);
    }
    json_end_object(&json);
}

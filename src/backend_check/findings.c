#include "findings.h"

#include <accel.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static bool same_line(const struct check_site *a, const struct check_site *b)
{
    return a == b || (a && b && a->line == b->line && strcmp(a->file, b->file) == 0);
}

static bool is_repeat(const struct finding *known, const struct check_site *site,
                      const struct check_site *other)
{
    return (same_line(known->site, site) && same_line(known->other, other)) ||
           (same_line(known->site, other) && same_line(known->other, site));
}

struct finding *findings_add(struct findings *findings, enum finding_kind kind,
                             const struct check_site *site, const struct check_site *other)
{
    static const char *const names[] = {
        [FINDING_OUT_OF_BOUNDS] = "out of bounds",
        [FINDING_MISALIGNED] = "misaligned access",
        [FINDING_NULL] = "null pointer",
        [FINDING_CONSTANT] = "write to a constant",
        [FINDING_RACE] = "data race",
        [FINDING_STREAM_RACE] = "data race between streams",
        [FINDING_BARRIER] = "divergent barrier",
        [FINDING_MASK] = "wrong warp mask",
        [FINDING_UNINITIALIZED] = "uninitialized value",
    };
    for (unsigned i = 0; i < findings->count; i++) {
        struct finding *known = &findings->items[i];
        if (known->kind == kind && is_repeat(known, site, other)) {
            known->count++;
            return NULL;
        }
    }
    if (findings->count == MOST_FINDINGS) {
        findings->overflowed = true;
        return NULL;
    }
    struct finding *finding = &findings->items[findings->count++];
    *finding = (struct finding){.kind = kind, .site = site, .other = other, .count = 1};
    if (site)
        finding_say(finding, "%s:%u: ", site->file, site->line);
    finding_say(finding, "%s", names[kind]);
    return finding;
}

void finding_say(struct finding *finding, const char *format, ...)
{
    size_t length = strlen(finding->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding->text + length, sizeof finding->text - length, format, arguments);
    va_end(arguments);
}

/* A read that comes before the write that it races with also finds nothing there. */
static bool follows_from_race(const struct findings *findings, const struct finding *finding)
{
    for (unsigned i = 0; finding->kind == FINDING_UNINITIALIZED && i < findings->count; i++) {
        const struct finding *race = &findings->items[i];
        if (race->kind == FINDING_RACE &&
            (same_line(race->site, finding->other) || same_line(race->other, finding->other)))
            return true;
    }
    return false;
}

void findings_report(const struct findings *findings, struct queue *queue, const char *kernel)
{
    enum { ROOM_FOR_THE_REST = 512 };
    if (!findings->count)
        return;
    char lines[QUEUE_MESSAGE_BYTES];
    size_t length = 0;
    bool left_out = findings->overflowed;
    for (unsigned i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];
        if (follows_from_race(findings, finding))
            continue;
        if (length + strlen(finding->text) > sizeof lines - ROOM_FOR_THE_REST) {
            left_out = true;
            break;
        }
        length += snprintf(lines + length, sizeof lines - length, "\n%s", finding->text);
        if (finding->count > 1)
            length += snprintf(lines + length, sizeof lines - length, " (%" PRIu64 " times)",
                               finding->count);
    }
    queue_fail(queue, ACCEL_ERROR_CHECK, "%s%.256s%s failed its check:%s%s%s",
               kernel ? "kernel '" : "a transfer", kernel ? kernel : "", kernel ? "'" : "", lines,
               left_out ? "\nThere are more findings." : "",
               findings->cut_short ? "\nThe kernel was stopped early." : "");
}

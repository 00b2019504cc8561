#include "footprint.h"

#include <inttypes.h>
#include <stdio.h>

enum { MOST_ENTRIES = 256, SMALLEST_BUDGET = 64 << 10 };

struct trail_entry {
    struct trail_entry *older;
    unsigned slot;
    uint64_t time;
    enum touch touch;
    char *who;
    struct footprint footprint;
    size_t bit_bytes;
    uint8_t bits[];
};

static uint8_t bits_at(const struct footprint *footprint, uint64_t index)
{
    return footprint->bits ? footprint->bits[(index - footprint->origin) / 8] : UINT8_MAX;
}

/* The first byte that both have; UINT64_MAX if there is none. */
static uint64_t first_in_common(const struct footprint *a, const struct footprint *b)
{
    uint64_t end = smaller(a->end, b->end);
    for (uint64_t at = larger(a->first, b->first); at < end; at = (at | 7) + 1) {
        unsigned common = bits_at(a, at) & bits_at(b, at) & bits_mask(at, end);
        if (common)
            return at / 8 * 8 + (unsigned)__builtin_ctz(common);
    }
    return UINT64_MAX;
}

static struct trail_entry *entry_create(const struct step *step, const struct toucher *toucher,
                                        const struct footprint *footprint)
{
    static const char *const verbs[] = {"reads", "writes", "atomically updates"};
    uint64_t first = footprint->first - footprint->origin, end = footprint->end - footprint->origin;
    bool has_gaps = footprint->bits && !bits_are_set(footprint->bits, first, end);
    size_t bytes = has_gaps ? divide_up(end, 8) - first / 8 : 0;
    struct trail_entry *entry = malloc(sizeof *entry + bytes);
    if (!entry)
        return NULL;
    *entry = (struct trail_entry){
        .slot = step->stream->slot,
        .time = step->time,
        .touch = toucher->touch,
        .footprint = {footprint->first, footprint->end, .origin = footprint->first / 8 * 8},
        .bit_bytes = bytes,
    };
    if (has_gaps)
        entry->footprint.bits = memcpy(entry->bits, footprint->bits + first / 8, bytes);
    const char *verb = verbs[toucher->touch];
    if ((toucher->kernel
             ? asprintf(&entry->who, "kernel '%s' %s it through '%s' (%s:%u)", toucher->kernel,
                        verb, toucher->name, toucher->site->file, toucher->site->line)
             : asprintf(&entry->who, "%s %s it", toucher->name, verb)) >= 0)
        return entry;
    free(entry);
    return NULL;
}

static void drop(struct trail_entry **link)
{
    struct trail_entry *entry = *link;
    *link = entry->older;
    free(entry->who);
    free(entry);
}

/* Whatever races with the older, which is ordered before it, races with the newer too. */
static bool supersedes(const struct trail_entry *newer, const struct trail_entry *older)
{
    return (newer->touch == TOUCH_WRITE || newer->touch == older->touch) &&
           !newer->footprint.bits && newer->footprint.first <= older->footprint.first &&
           newer->footprint.end >= older->footprint.end;
}

static void compare(const struct trail_entry *newer, const struct trail_entry *older,
                    const struct check_site *site, bool is_host, struct findings *findings)
{
    if (newer->touch == older->touch && newer->touch != TOUCH_WRITE)
        return;
    uint64_t byte = first_in_common(&newer->footprint, &older->footprint);
    struct finding *finding =
        byte == UINT64_MAX ? NULL : findings_add(findings, FINDING_STREAM_RACE, site, NULL);
    if (!finding)
        return;
    if (is_host)
        finding_say(finding, " on host memory");
    else
        finding_say(finding, " on byte %" PRIu64 " of a buffer", byte);
    finding_say(finding, ": %s, and on another stream %s, with no event or wait between them",
                newer->who, older->who);
}

bool trail_add(struct trail *trail, const struct step *step, const struct toucher *toucher,
               const struct footprint *footprint, struct findings *findings)
{
    struct trail_entry *added = entry_create(step, toucher, footprint);
    if (!added)
        return false;
    added->older = trail->newest;
    trail->newest = added;
    size_t count = 1, bytes = added->bit_bytes;
    for (struct trail_entry **link = &added->older; *link;) {
        struct trail_entry *entry = *link;
        bool ordered = entry->time <= step->clock.times[entry->slot];
        if (!ordered)
            compare(added, entry, toucher->site, trail->size == 0, findings);
        if ((ordered && supersedes(added, entry)) || ++count > MOST_ENTRIES ||
            (bytes += entry->bit_bytes) > larger(trail->size / 2, SMALLEST_BUDGET))
            drop(link);
        else
            link = &entry->older;
    }
    return true;
}

void trail_clear(struct trail *trail)
{
    while (trail->newest)
        drop(&trail->newest);
}

/* Puts work-items, places in memory and the origins of values into words. */
#include "run.h"

#include <inttypes.h>

enum { OBJECT_BITS = 31 - SITE_BITS, NO_OBJECT = (1 << OBJECT_BITS) - 1 };

/* The back end's own origins. The top bit tells them from the compiler's, which are addresses. */
union origin {
    check_origin whole;
    struct {
        uint64_t index : 32;
        uint64_t object : OBJECT_BITS;
        uint64_t site : SITE_BITS;
        uint64_t is_read : 1;
    };
};

static void say_id(struct finding *finding, const uint64_t id[3], uint64_t dims)
{
    for (uint64_t d = 0; d < dims; d++)
        finding_say(finding, "%s%" PRIu64, d ? ", " : dims > 1 ? "(" : "", id[d]);
    finding_say(finding, "%s", dims > 1 ? ")" : "");
}

void say_item(const struct run *run, struct finding *finding, uint64_t group, uint32_t item)
{
    const struct cpu_launch *range = &run->launch->range;
    uint64_t group_id[3], extent[3], id[3];
    run_locate_group(run, group, group_id, extent);
    bool has_groups = run->launch->kernel->info.observes_groups;
    for (int d = 0; d < 3; item /= extent[d++])
        id[d] = item % extent[d] +
                (has_groups ? 0 : range->global_offset[d] + group_id[d] * range->group_size[d]);
    finding_say(finding, "work-item ");
    say_id(finding, id, range->dims);
    if (has_groups) {
        finding_say(finding, " of group ");
        say_id(finding, group_id, range->dims);
    }
}

void say_place(struct finding *finding, const struct check_object *object, const char *address)
{
    uint32_t flags = object->site->flags;
    bool is_table = object->base && !object->contents;
    const char *space = flags & CHECK_PRIVATE                ? "private"
                        : flags & CHECK_LOCAL                ? "local"
                        : flags & CHECK_CONSTANT || is_table ? "constant"
                                                             : "global";
    const char *name = object->site->name;
    int64_t offset = (int64_t)((uintptr_t)address - (uintptr_t)object->base);
    int64_t unit = (int64_t)larger(object->site->unit, 1);
    int64_t within = (offset % unit + unit) % unit;
    if (!*name) {
        finding_say(finding, "byte %" PRId64 " of %" PRIu64 " in %s memory", offset, object->size,
                    space);
        return;
    }
    if (within)
        finding_say(finding, "byte %" PRId64 " of ", within);
    bool is_whole = object->size % (uint64_t)unit == 0;
    finding_say(finding, "%s %s[%" PRId64 "] (size %" PRIu64 "%s)", space, name,
                offset / unit - (offset % unit < 0),
                is_whole ? object->size / (uint64_t)unit : object->size, is_whole ? "" : " bytes");
}

const char *verb_of(const struct check_site *site)
{
    if (!(site->flags & CHECK_WRITES))
        return "reads";
    return site->flags & CHECK_ATOMIC ? "atomically updates" : "writes";
}

void report_bad_access(struct run *run, enum finding_kind kind, const struct access *access)
{
    const struct check_object *object = access->object;
    struct finding *finding = findings_add(&run->findings, kind, access->site, NULL);
    if (!finding)
        run_stop_item(run);
    finding_say(finding, ": ");
    say_item(run, finding, run->group, access->item);
    finding_say(finding, " %s %" PRIu64 " byte%s ", verb_of(access->site), access->size,
                access->size == 1 ? "" : "s");
    if (object) {
        finding_say(finding, "at ");
        say_place(finding, object, access->address);
    } else if (kind == FINDING_NULL) {
        finding_say(finding, "at address %" PRIuPTR, (uintptr_t)access->address);
    } else {
        finding_say(finding, "through a pointer that is in no buffer or array");
    }
    if (kind == FINDING_MISALIGNED)
        finding_say(finding, ", which needs an alignment of %u", access->site->unit);
    run_stop_item(run);
}

check_origin origin_create(struct run *run, const struct check_site *site,
                           const struct check_object *object, uint64_t index)
{
    return (union origin){.index = index,
                          .object = object ? smaller(object->number, NO_OBJECT) : NO_OBJECT,
                          .site = run_site_number(run, site),
                          .is_read = 1}
        .whole;
}

static void say_origin(const struct run *run, struct finding *finding, union origin origin,
                       const struct check_site *source)
{
    if (!origin.is_read) {
        finding_say(finding, "'%s', which is declared", source->name);
    } else if (origin.object != NO_OBJECT) {
        const struct check_object *object = run->objects[origin.object];
        say_place(finding, object, object->base + (uint64_t)origin.index * object->site->unit);
        finding_say(finding, ", which is read");
    } else if (source->flags & (CHECK_READS | CHECK_WRITES)) {
        finding_say(finding, "memory that is read");
    } else {
        finding_say(finding, "lane %u, which takes no part in the shuffle", (unsigned)origin.index);
    }
    finding_say(finding, " at %s:%u", source->file, source->line);
}

/* Once a work-item has been stopped, what it did not write says nothing more. */
void report_uninitialized(struct run *run, const struct check_site *use, check_origin whole)
{
    union origin origin = {whole};
    const struct check_site *source =
        origin.is_read ? run_site(run, origin.site) : (const struct check_site *)(uintptr_t)whole;
    bool follows = run->findings.count && run->findings.items[0].kind != FINDING_UNINITIALIZED;
    struct finding *finding =
        (follows && run->broken) || run->services.faulted
            ? NULL
            : findings_add(&run->findings, FINDING_UNINITIALIZED, use, source);
    if (!finding)
        return;
    finding_say(finding, ": ");
    say_item(run, finding, run->group, run_item(run));
    finding_say(finding, " %s that comes from ",
                use->flags & CHECK_BRANCH    ? "branches on a value"
                : use->flags & CHECK_ADDRESS ? "uses an address"
                : use->flags & CHECK_ATOMIC  ? "gives an atomic a value"
                : use->flags & CHECK_WRITES  ? "stores a value"
                                             : "gives a warp operation a value");
    say_origin(run, finding, origin, source);
}

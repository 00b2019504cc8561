/* Finds two accesses of one launch that touch the same byte and that nothing puts in order.
 *
 * For each element, that takes its last plain write and two of the accesses that may share it. An
 * element is the largest unit that every access to its page is made of. */
#include "run.h"

enum { PAGE_BYTES = 4096, LARGEST_SHIFT = 4, SHARERS = 2, ITEM_BITS = 10 };

enum manner { MANNER_PLAIN, MANNER_ATOMIC, MANNER_VOLATILE, MANNER_VOLATILE_UPDATE };

/* Zeroed, it is from before the launch. */
struct record {
    uint64_t time : 61 - ITEM_BITS - SITE_BITS;
    uint64_t item : ITEM_BITS;
    uint64_t site : SITE_BITS;
    uint64_t manner : 2;
    uint64_t writes : 1;
};

/* Each array is made when it is first needed. */
struct race_page {
    struct record *writers, *sharers;
    unsigned shift; /* of an element's size */
};

uint32_t run_site_number(struct run *run, const struct check_site *site)
{
    size_t size = ARRAY_LEN(run->sites), slot = hash_pointer(site) % size;
    while (slot == 0 || (run->sites[slot] != site && run->sites[slot]))
        slot = (slot + 1) % size;
    if (!run->sites[slot] && run->site_count < size / 4 * 3) {
        run->sites[slot] = site;
        run->site_count++;
    }
    return run->sites[slot] ? (uint32_t)slot : 0;
}

const struct check_site *run_site(const struct run *run, uint32_t number)
{
    static const struct check_site unknown = {.file = "?"};
    return number ? run->sites[number] : &unknown;
}

struct past_group *run_group(struct run *run)
{
    if (!run->group_count || run->groups[run->group_count - 1].start != run->group_start) {
        run->groups = run_grow(run, run->groups, run->group_count, sizeof *run->groups);
        run->groups[run->group_count++] =
            (struct past_group){.start = run->group_start, .number = run->group};
    }
    return &run->groups[run->group_count - 1];
}

static const struct past_group *group_at(const struct run *run, uint64_t time)
{
    size_t low = 0;
    for (size_t high = run->group_count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        *(run->groups[middle].start <= time ? &low : &high) = middle;
    }
    return &run->groups[low];
}

static bool same_warp(const struct run *run, struct record earlier, struct record later)
{
    return earlier.time >= run->group_start &&
           earlier.item / CPU_WARP_SIZE == later.item / CPU_WARP_SIZE;
}

/* By the program's own order, a barrier or __syncwarp. */
static inline bool is_synchronized(const struct run *run, struct record earlier,
                                   struct record later)
{
    return earlier.time >= run->group_start &&
           (earlier.time < run->barrier_time || earlier.item == later.item ||
            (same_warp(run, earlier, later) &&
             earlier.time < run->warp_times[later.item][earlier.item % CPU_WARP_SIZE]));
}

/* By a fence and a flag. Which flag was read is not tracked: that would take a vector of times. */
static bool is_handed_over(const struct run *run, struct record earlier, struct record later)
{
    if (earlier.time >= run->items[later.item].acquired)
        return false;
    if (earlier.manner != MANNER_PLAIN)
        return true;
    if (earlier.time >= run->group_start)
        return earlier.time < run->items[earlier.item].released;
    const struct past_group *group = group_at(run, earlier.time);
    return earlier.time < group->released ||
           (group->released_by_item && earlier.time < group->released_by_item[earlier.item]);
}

/* One access, on its way over the elements that it touches. */
struct visit {
    struct run *run;
    const struct access *access;
    struct record record;
    uint64_t oldest; /* local memory is new to each group */
};

static inline bool is_ordered(const struct visit *visit, struct record earlier)
{
    return earlier.time < visit->oldest || is_synchronized(visit->run, earlier, visit->record) ||
           is_handed_over(visit->run, earlier, visit->record);
}

static bool has_fenced(const struct run *run, struct record record)
{
    return run->items[record.item].fenced || run->items[record.item].released;
}

/* Atomic and volatile accesses get along, with two exceptions: a volatile `+=` is still no atomic,
 * and with no fence volatile local memory does not keep the lanes of a warp in step. */
static bool marked_accesses_race(const struct visit *visit, struct record earlier)
{
    struct record later = visit->record;
    if (earlier.time < visit->oldest || is_synchronized(visit->run, earlier, later))
        return false;
    if (earlier.manner >= MANNER_VOLATILE && later.manner >= MANNER_VOLATILE &&
        !visit->access->object->region->block && same_warp(visit->run, earlier, later) &&
        !has_fenced(visit->run, earlier) && !has_fenced(visit->run, later))
        return !(earlier.writes && visit->access->changes_nothing);
    if (!earlier.writes || !later.writes ||
        (earlier.manner != MANNER_VOLATILE_UPDATE && later.manner != MANNER_VOLATILE_UPDATE))
        return false;
    earlier.manner = MANNER_PLAIN;
    return !is_handed_over(visit->run, earlier, later);
}

static void report(const struct visit *visit, struct record earlier, const char *address)
{
    struct run *run = visit->run;
    const struct check_site *site = visit->access->site, *other = run_site(run, earlier.site);
    struct finding *finding = findings_add(&run->findings, FINDING_RACE, site, other);
    if (!finding)
        return;
    bool same_group = earlier.time >= run->group_start;
    finding_say(finding, " %s on ",
                site->flags & CHECK_CUDA && same_warp(run, earlier, visit->record) ? "within a warp"
                : same_group ? "within a group"
                             : "between groups");
    say_place(finding, visit->access->object, address);
    finding_say(finding, ": ");
    say_item(run, finding, run->group, visit->record.item);
    finding_say(finding, " %s it here, and ", verb_of(site));
    say_item(run, finding, same_group ? run->group : group_at(run, earlier.time)->number,
             earlier.item);
    finding_say(finding, " %s it at %s:%u", verb_of(other), other->file, other->line);
}

static inline bool races_with(const struct visit *visit, struct record earlier)
{
    if (!earlier.writes && !visit->record.writes)
        return false;
    if (earlier.manner != MANNER_PLAIN && visit->record.manner != MANNER_PLAIN)
        return marked_accesses_race(visit, earlier);
    return !is_ordered(visit, earlier);
}

/* The first sharer stays until a later access can stand for it, and the second is the latest. So
 * if several work-items are here, two different ones are on record. */
static inline void add_sharer(const struct visit *visit, struct record *sharers)
{
    struct record first = sharers[0], record = visit->record;
    bool is_spent = first.time < visit->oldest ||
                    (is_synchronized(visit->run, first, record) &&
                     (record.writes || !first.writes || first.time < visit->run->barrier_time)) ||
                    (first.manner == MANNER_PLAIN && is_handed_over(visit->run, first, record));
    sharers[!is_spent] = record;
}

/* Returns whether there was a race. */
static inline bool visit_element(const struct visit *visit, const struct race_page *page,
                                 size_t index, const char *address)
{
    struct record writer = page->writers ? page->writers[index] : (struct record){0};
    struct record *sharers = page->sharers ? &page->sharers[index * SHARERS] : NULL;
    /* Storing the value that another has stored harms neither that one nor its readers. */
    bool repeats = visit->access->changes_nothing && writer.time >= visit->oldest;
    const struct record *rival = !repeats && races_with(visit, writer) ? &writer : NULL;
    for (unsigned i = 0; sharers && !rival && i < SHARERS; i++)
        if ((sharers[i].writes || !repeats) && races_with(visit, sharers[i]))
            rival = &sharers[i];
    if (rival)
        report(visit, *rival, address);
    if (page->writers && visit->record.writes && visit->record.manner == MANNER_PLAIN)
        page->writers[index] = visit->record;
    else if (sharers)
        add_sharer(visit, sharers);
    return rival;
}

static struct record *split(struct run *run, const struct record *records, unsigned width,
                            unsigned from_shift, unsigned shift)
{
    size_t count = (size_t)(PAGE_BYTES >> shift) * width;
    struct record *finer = run_require(run, calloc(count, sizeof *finer));
    for (size_t i = 0; records && i < count; i++)
        finer[i] = records[(i / width >> (from_shift - shift)) * width + i % width];
    return finer;
}

/* Gives the page the array that the access goes in, and elements of at most 2^shift bytes. */
static void prepare_page(struct run *run, struct race_page *page, bool is_writer, unsigned shift)
{
    if (page->writers || page->sharers)
        shift = smaller(shift, page->shift);
    struct record **arrays[] = {&page->writers, &page->sharers};
    for (unsigned i = 0; i < ARRAY_LEN(arrays); i++) {
        struct record *old = *arrays[i];
        if (old ? shift == page->shift : is_writer == i)
            continue;
        *arrays[i] = split(run, old, i ? SHARERS : 1, page->shift, shift);
        free(old);
    }
    page->shift = shift;
}

static struct record record_of(struct run *run, const struct access *access)
{
    uint32_t flags = access->site->flags;
    return (struct record){
        .time = run->now,
        .item = access->item,
        .site = run_site_number(run, access->site),
        .manner = flags & CHECK_ATOMIC        ? MANNER_ATOMIC
                  : !(flags & CHECK_VOLATILE) ? MANNER_PLAIN
                  : flags & CHECK_UPDATES     ? MANNER_VOLATILE_UPDATE
                                              : MANNER_VOLATILE,
        .writes = (flags & CHECK_WRITES) != 0,
    };
}

void races_check(struct run *run, const struct access *access)
{
    struct region *region = access->object->region;
    const char *base = region->contents->base;
    if (!region->pages)
        region->pages = run_require(
            run, calloc(divide_up(region->contents->size, PAGE_BYTES), sizeof *region->pages));
    if (region->block)
        run_group(run);
    const struct visit visit = {run, access, record_of(run, access),
                                region->block ? 1 : run->group_start};
    bool is_writer = visit.record.writes && visit.record.manner == MANNER_PLAIN;
    uint64_t at = (uint64_t)(access->address - base), end = at + access->size;
    unsigned shift = (unsigned)__builtin_ctzll(at | end | 1U << LARGEST_SHIFT);
    while (at < end) {
        struct race_page *page = &region->pages[at / PAGE_BYTES];
        if (!(is_writer ? page->writers : page->sharers) || shift < page->shift)
            prepare_page(run, page, is_writer, shift);
        if (visit_element(&visit, page, at % PAGE_BYTES >> page->shift, base + at))
            return;
        at += 1U << page->shift;
    }
}

void races_free(struct region *region)
{
    for (size_t i = 0; region->pages && i < divide_up(region->contents->size, PAGE_BYTES); i++) {
        free(region->pages[i].writers);
        free(region->pages[i].sharers);
    }
    free(region->pages);
}

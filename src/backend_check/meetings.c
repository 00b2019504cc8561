/* Fences, barriers and warp operations: what each puts in order, and whether all came to it. */
#include "run.h"

#include "backend_cpu/warp.h"

static void publish(struct run *run, uint32_t item, uint64_t in_group, uint64_t on_device)
{
    run->items[item].released = larger(run->items[item].released, in_group);
    if (on_device <= run->group_start)
        return;
    struct past_group *group = run_group(run);
    if (!group->released_by_item)
        group->released_by_item = run_require(run, calloc(run->item_count, sizeof(uint64_t)));
    group->released_by_item[item] = larger(group->released_by_item[item], on_device);
}

void meetings_release(struct run *run, uint32_t item)
{
    struct item *state = &run->items[item];
    if (!state->fenced)
        return;
    publish(run, item, state->fenced, state->fenced_for_device);
    if (state->fenced_for_device)
        run_group(run)->released = larger(run_group(run)->released, state->barrier_before_fence);
    state->fenced = state->fenced_for_device = 0;
}

/* A fence also covers what the work-item has been shown by a barrier or __syncwarp. */
void hook_fence(struct cpu_worker *worker, const struct check_site *site)
{
    struct run *run = run_of(worker);
    uint32_t item = run_item(run), first = item - item % CPU_WARP_SIZE;
    struct item *state = &run->items[item];
    bool for_device = !(site->flags & CHECK_WITHIN_GROUP);
    run_count_step(run);
    state->fenced = ++run->now;
    if (for_device) {
        state->fenced_for_device = state->fenced;
        state->barrier_before_fence = run->barrier_time;
    }
    for (uint32_t lane = 0; lane < CPU_WARP_SIZE; lane++) {
        uint64_t time = run->warp_times[item][lane];
        if (time > run->barrier_time)
            publish(run, first + lane, time, for_device ? time : 0);
    }
}

/* CUDA lets a thread return before a barrier, but not go on to the code that follows it. */
static bool passed_by(const struct item *item, const struct check_site *meeting)
{
    return item->last && meeting->later && bits_get(meeting->later, item->last->position);
}

/* Once a work-item has been stopped, its absence says nothing more. */
static void report_absent(struct run *run, enum finding_kind kind, uint32_t present,
                          uint32_t absent, uint32_t mask)
{
    const struct check_site *site = run->items[present].last;
    const struct item *other = &run->items[absent];
    if (run->broken || run->services.faulted)
        return;
    struct finding *finding =
        findings_add(&run->findings, kind, site, other->waiting ? other->last : NULL);
    if (!finding)
        return;
    finding_say(finding, ": ");
    say_item(run, finding, run->group, present);
    finding_say(finding, " waits here");
    if (kind == FINDING_MASK)
        finding_say(finding, " with the mask 0x%08x", mask);
    finding_say(finding, ", but ");
    say_item(run, finding, run->group, absent);
    if (other->waiting || passed_by(other, site))
        finding_say(finding, " %s %s:%u", other->waiting ? "waits apart at" : "goes on to",
                    other->last->file, other->last->line);
    else
        finding_say(finding, " returns");
}

static void complete_barrier(struct run *run)
{
    const struct check_site *site = run->items[run->first_arrived].last;
    uint64_t acquired = 0;
    bool diverged = false;
    for (uint32_t i = 0; i < run->item_count; i++) {
        const struct item *item = &run->items[i];
        acquired = larger(acquired, item->acquired);
        if (!diverged && (item->waiting ? item->last != site
                                        : !(site->flags & CHECK_CUDA) || passed_by(item, site))) {
            report_absent(run, FINDING_BARRIER, run->first_arrived, i, 0);
            diverged = true;
        }
    }
    for (uint32_t i = 0; i < run->item_count; i++) {
        run->items[i].acquired = acquired;
        run->items[i].waiting = false;
    }
    run->arrived = 0;
    run->barrier_time = ++run->now;
}

void hook_barrier(struct cpu_worker *worker, const struct check_site *site)
{
    struct run *run = run_of(worker);
    uint32_t item = run_item(run);
    run_count_step(run);
    meetings_release(run, item);
    run->items[item].last = site;
    run->items[item].waiting = true;
    if (run->arrived++ == 0)
        run->first_arrived = item;
    fibers_barrier(worker);
    if (run->items[item].waiting)
        complete_barrier(run);
}

/* Each of the lanes learns what any of them had learned. */
static void synchronize_warp(struct run *run, uint32_t first, uint32_t lanes)
{
    uint64_t times[CPU_WARP_SIZE] = {0}, now = ++run->now;
    for (uint32_t rest = lanes; rest; rest &= rest - 1) {
        uint32_t item = first + (uint32_t)__builtin_ctz(rest);
        meetings_release(run, item);
        for (uint32_t lane = 0; lane < CPU_WARP_SIZE; lane++)
            times[lane] =
                lanes >> lane & 1 ? now : larger(times[lane], run->warp_times[item][lane]);
    }
    for (uint32_t rest = lanes; rest; rest &= rest - 1)
        memcpy(run->warp_times[first + (uint32_t)__builtin_ctz(rest)], times, sizeof times);
}

/* Only __syncwarp orders memory, but any operation can pass on the news that a flag is set. */
static void complete_exchange(struct run *run, uint32_t item, uint32_t operation, uint32_t mask,
                              uint32_t present)
{
    uint32_t first = item - item % CPU_WARP_SIZE;
    for (uint32_t rest = mask & ~present; rest; rest &= rest - 1) {
        uint32_t absent = first + (uint32_t)__builtin_ctz(rest);
        if (absent < run->item_count &&
            (run->items[absent].waiting || passed_by(&run->items[absent], run->items[item].last))) {
            report_absent(run, FINDING_MASK, item, absent, mask);
            break;
        }
    }
    uint64_t acquired = 0;
    for (uint32_t rest = present; rest; rest &= rest - 1)
        acquired = larger(acquired, run->items[first + (uint32_t)__builtin_ctz(rest)].acquired);
    for (uint32_t rest = present; rest; rest &= rest - 1) {
        run->items[first + (uint32_t)__builtin_ctz(rest)].acquired = acquired;
        run->items[first + (uint32_t)__builtin_ctz(rest)].waiting = false;
    }
    if (operation == CPU_WARP_SYNC)
        synchronize_warp(run, first, present);
}

static void refuse_own_mask(struct run *run, const struct check_site *site, uint32_t mask)
{
    struct finding *finding = findings_add(&run->findings, FINDING_MASK, site, NULL);
    if (finding) {
        finding_say(finding, ": 0x%08x leaves out lane %u, which is ", mask,
                    run_item(run) % CPU_WARP_SIZE);
        say_item(run, finding, run->group, run_item(run));
        finding_say(finding, " itself");
    }
    run_stop_item(run);
}

check_origin hook_warp(struct cpu_worker *worker, const struct check_site *site, uint32_t operation,
                       uint32_t mask, check_origin origin, uint32_t lane, uint32_t clamp)
{
    struct run *run = run_of(worker);
    uint32_t item = run_item(run);
    run_count_step(run);
    if (!(mask >> item % CPU_WARP_SIZE & 1))
        refuse_own_mask(run, site, mask);
    run->items[item].last = site;
    run->items[item].waiting = true;
    struct warp_exchange exchange = fibers_exchange(worker, mask, origin);
    if (run->items[item].waiting)
        complete_exchange(run, item, operation, mask, exchange.present);
    if (operation > CPU_WARP_SHUFFLE_XOR)
        return 0;
    unsigned source = (unsigned)warp_shuffle_source(operation, (int)exchange.lane, lane, clamp);
    return exchange.present >> source & 1 ? exchange.values[source]
                                          : origin_create(run, site, NULL, source);
}

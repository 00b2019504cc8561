/* The estimates only have to find the best guess and its close rivals: the back end times the
 * candidates on the kernel's real launches. */
#include "compiler/vector/plan.h"

#include "common/cpu_services.h"

#include <string.h>

enum {
    /* Instructions times parts. This bounds compile time, and code that large hides its own
       latency. */
    CODE_BUDGET = 1600,
    RIVAL_BUDGET = 600,
    FRUGAL_FROM_INSTRUCTIONS = 4000,
    FRUGAL_FROM_KERNELS = 48,
    /* What most groups of unknown size are a multiple of. */
    USUAL_GROUP_LENGTH = 64,
    USUAL_GROUP_WIDTH = 16,
    USUAL_GROUP_HEIGHT = 8,
    CACHED_PRIVATE_BYTES = 16 * 1024,
};

/* How a candidate departs from the best guess. */
enum twist {
    TWIST_NONE,
    TWIST_OTHER_PATH,
    TWIST_WIDER,
    TWIST_NARROWER,
    TWIST_OTHER_AXIS,
    TWIST_SINGLE,
    TWIST_COUNT
};

static unsigned least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

bool plan_is_frugal(const struct staged_kernel *staged)
{
    const struct unit *unit = staged->unit;
    return !unit->facts.explore &&
           (staged->instructions >= FRUGAL_FROM_INSTRUCTIONS ||
            (!unit->facts.kernel && unit->kernel_count >= FRUGAL_FROM_KERNELS));
}

static unsigned power_below(unsigned value)
{
    return value ? 1U << (31 - __builtin_clz(value)) : 1;
}

/* The largest wave that groups are made of whole, along `axis`. */
static unsigned room_along(const struct staged_kernel *staged, int axis)
{
    uint32_t known = staged->kernel->group_size[renamed_axis(staged, axis)];
    if (!staged->kernel->info.observes_groups)
        return MOST_WAVE_ITEMS;
    if (known)
        return (known & -known) >= MOST_LANES || known < 2 * MOST_LANES
                   ? least(known & -known, known)
                   : MOST_LANES;
    if (axis == AXIS_Y)
        return USUAL_GROUP_HEIGHT;
    return staged->uses_rows ? USUAL_GROUP_WIDTH : USUAL_GROUP_LENGTH;
}

static unsigned choose_lanes(const struct staged_kernel *staged)
{
    unsigned lanes = native_lanes(staged->unit),
             known = staged->kernel->group_size[staged->lane_axis];
    while (staged->kernel->info.observes_groups && known && lanes > 4 && lanes >= 2 * known)
        lanes /= 2;
    return lanes;
}

/* Each part needs registers for what it keeps, and a long body needs more for what it computes. */
static unsigned useful_parts(const struct staged_kernel *staged, const struct survey *survey)
{
    const struct cpu_traits *cpu = &staged->unit->cpu;
    unsigned registers = cpu->is_x86 && cpu->vector_bits < 512 ? 16 : 32;
    if (!survey->has_loop && staged->uses_rows && survey->shared_loads >= 4)
        return registers / 8;
    if (!survey->has_loop)
        return survey->instructions < 200 ? 4 : 2;
    unsigned kept = survey->loop_registers ? survey->loop_registers : 1;
    unsigned fit = power_below(registers * (registers == 16 ? 6 : 5) / 8 / kept);
    if (survey->loop_shares_rows && staged->uses_rows)
        return least(fit, survey->loop_gathers ? 4 : MOST_PARTS);
    /* A transposition fills the registers by itself. A few gathers at once hide their latency. */
    if (survey->loop_gathers)
        return survey->walks_rows ? 1 : least(fit, 4 / survey->loop_gathers);
    return least(fit, survey->loop_diverges || survey->loop_instructions > 48 ? registers / 8 : 8);
}

static unsigned choose_parts(const struct staged_kernel *staged, const struct survey *survey,
                             enum twist twist)
{
    unsigned parts = useful_parts(staged, survey);
    if (twist == TWIST_SINGLE || plan_is_frugal(staged))
        return 1;
    if (twist == TWIST_WIDER)
        parts *= 2;
    if (twist == TWIST_NARROWER)
        parts /= 2;
    parts = least(parts, CODE_BUDGET / staged->instructions);
    if (staged->private_bytes)
        parts = least(parts, CACHED_PRIVATE_BYTES / MOST_LANES / staged->private_bytes);
    return power_below(least(parts, MOST_PARTS));
}

static bool prefers_scalar(const struct staged_kernel *staged, const struct survey *survey,
                           enum twist twist)
{
    if (staged->takes_locks || survey->has_warp_operation)
        return staged->takes_locks;
    if (staged->kernel->info.observes_groups && staged->kernel->group_size[staged->lane_axis] == 1)
        return true;
    if (survey->turned_rows)
        return false;
    bool scalar = survey->vector_cost > 0.9 * survey->scalar_cost;
    bool is_close = survey_suits_inner_vectors(survey) ||
                    (survey->vector_cost < 4 * survey->scalar_cost &&
                     survey->worst_vector_cost > 0.4 * survey->scalar_cost);
    return scalar != (twist == TWIST_OTHER_PATH && is_close);
}

static struct wave_size choose_size(const struct staged_kernel *staged, const struct survey *survey,
                                    enum twist twist)
{
    if (prefers_scalar(staged, survey, twist))
        return (struct wave_size){1, 1, 1};
    if (survey->has_warp_operation)
        return (struct wave_size){native_lanes(staged->unit),
                                  CPU_WARP_SIZE / native_lanes(staged->unit), 1};
    unsigned lanes = choose_lanes(staged), parts = choose_parts(staged, survey, twist);
    unsigned room = room_along(staged, AXIS_X);
    if (survey->has_segments)
        room = least(room, survey->segment_length ? survey->segment_length : USUAL_GROUP_LENGTH);
    unsigned most_columns = power_below(room / lanes);
    unsigned most_rows =
        staged->uses_rows && !survey->rows_diverge ? room_along(staged, AXIS_Y) : 1;
    if (survey->turned_rows && parts > 1 &&
        survey->instructions * survey->turned_rows <= CODE_BUDGET)
        return (struct wave_size){lanes, 1, least(survey->turned_rows, most_rows)};

    /* Rows share loads and keep more of them in flight, and a squarer patch diverges less. */
    unsigned rows = twist != TWIST_OTHER_AXIS ? 4 : survey->loop_shares_rows ? 8 : 1;
    rows = least(least(rows, parts), most_rows);
    unsigned columns = least(parts / rows, most_columns);
    return (struct wave_size){lanes, columns, least(parts / columns, most_rows)};
}

static void choose_tile(const struct staged_kernel *staged, struct plan *plan)
{
    const struct survey *survey = &staged->stages[0].survey;
    struct wave_size size = plan->sizes[0];
    uint32_t width = size.lanes * size.columns;
    memcpy(plan->wave, (uint32_t[]){width, size.rows, 1}, sizeof plan->wave);
    /* What rows share stays in cache down a tall tile. Otherwise long rows suit the prefetcher. */
    if (survey->loop_shares_rows && staged->uses_rows)
        memcpy(plan->tile, (uint32_t[]){width < 64 ? 64 : width, 64, 1}, sizeof plan->tile);
    else
        memcpy(plan->tile, (uint32_t[]){4096, 16, 1}, sizeof plan->tile);
}

static bool is_new(const struct staged_kernel *staged, const struct plan *plans, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (!memcmp(plans[i].sizes, plans[count].sizes,
                    staged->regions.count * sizeof *plans->sizes))
            return false;
    return true;
}

static enum twist last_twist(const struct staged_kernel *staged)
{
    if (staged->instructions > CODE_BUDGET || plan_is_frugal(staged))
        return staged->unit->facts.explore ? TWIST_OTHER_PATH : TWIST_NONE;
    return staged->unit->facts.explore && staged->instructions <= RIVAL_BUDGET ? TWIST_SINGLE
                                                                               : TWIST_OTHER_PATH;
}

unsigned plan_candidates(const struct staged_kernel *staged, struct plan *plans)
{
    unsigned count = 0;
    for (enum twist twist = TWIST_NONE; twist <= last_twist(staged); twist++) {
        struct plan *plan = &plans[count];
        plan->sizes = ARENA_NEW(&staged->unit->arena, struct wave_size, staged->regions.count);
        for (size_t i = 0; i < staged->regions.count; i++)
            plan->sizes[i] = choose_size(staged, &staged->stages[i].survey, twist);
        choose_tile(staged, plan);
        count += is_new(staged, plans, count);
    }
    return count;
}

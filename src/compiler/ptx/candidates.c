/* Chooses the ways of running a kernel that the back end will time against each other. */
#include "compiler/ptx/ptx.h"

#include "compiler/ir/cfg.h"

#include <string.h>

enum technique { GENERAL, COMBINE, UNROLL, JAM };
enum grouping { FREE, GROUPED }; /* the kernel cannot observe its groups, or it can */
enum { MAX_SHAPES = 3 };

/* One entry, and the block shapes to try it with. */
struct recipe {
    enum technique technique;
    enum grouping grouping;
    unsigned fewest_dims, most_dims; /* of the bodies that it is for */
    unsigned copies[3];
    unsigned unroll;
    unsigned shapes[MAX_SHAPES][3]; /* the first has the most threads */
};

/* Each has won on some kernel, by a margin that repays the time to compile it. */
static const struct recipe recipes[] = {
    {GENERAL, FREE, 1, 1, {1, 1, 1}, 0, {{1024, 1, 1}, {256, 1, 1}}},
    {GENERAL, FREE, 2, 3, {1, 1, 1}, 0, {{64, 4, 1}, {16, 16, 1}}},
    {COMBINE, FREE, 1, 3, {4, 1, 1}, 0, {{64, 8, 1}}},
    {COMBINE, FREE, 1, 3, {1, 1, 1}, 0, {{64, 8, 1}}},
    {UNROLL, FREE, 1, 1, {1, 1, 1}, UNROLL_DEEPLY, {{128, 1, 1}}},
    {UNROLL, FREE, 1, 3, {1, 1, 1}, 8, {{64, 4, 1}, {8, 16, 1}}},
    {UNROLL, GROUPED, 1, 3, {1, 1, 1}, 8, {{0}}},
    {JAM, FREE, 1, 1, {2, 1, 1}, 0, {{128, 1, 1}}},
    {JAM, FREE, 1, 1, {4, 1, 1}, 0, {{128, 1, 1}}},
    {JAM, FREE, 2, 3, {1, 4, 1}, 0, {{128, 2, 1}, {32, 8, 1}, {8, 32, 1}}},
    {JAM, FREE, 2, 2, {2, 2, 1}, 0, {{32, 8, 1}}},
    {JAM, FREE, 2, 2, {4, 4, 1}, 0, {{32, 4, 1}}},
    {JAM, FREE, 3, 3, {1, 2, 4}, 0, {{32, 4, 1}}},
    {JAM, GROUPED, 1, 3, {4, 1, 1}, 0, {{0}}},
    {JAM, GROUPED, 1, 1, {8, 1, 1}, 0, {{0}}},
    {JAM, GROUPED, 2, 3, {2, 2, 1}, 0, {{0}}},
    {JAM, GROUPED, 2, 3, {4, 4, 1}, 0, {{0}}},
};

/* Enough for loop-carried values to be in registers and guards to be few; unrolling comes later. */
static const char simplification[] =
    "function(sroa,early-cse,instcombine<no-verify-fixpoint>,infer-address-spaces,simplifycfg,"
    "loop-mssa(loop-rotate,licm<allowspeculation>),gvn,instcombine<no-verify-fixpoint>,dse,adce,"
    "simplifycfg,mergereturn," CFG_CANONICAL_PASSES ")";

struct menu {
    struct entry entries[ARRAY_LEN(recipes)];
    const struct recipe *recipes[ARRAY_LEN(recipes)];
    unsigned count;
    bool combines; /* one entry does already */
};

static bool is_wanted(struct unit *unit, const struct body *body, const struct recipe *recipe,
                      const struct menu *menu)
{
    if (recipe->grouping != (body->kernel->info.observes_groups ? GROUPED : FREE) ||
        body->dims < recipe->fewest_dims || body->dims > recipe->most_dims)
        return false;
    switch (recipe->technique) {
    case GENERAL: return true;
    /* Contended atomics are so slow that even a first build combines them. */
    case COMBINE: return !menu->combines && combine_applies(unit, body);
    case UNROLL:
        return unit->facts.explore && unroll_loops(unit, body->function, recipe->unroll, false);
    default: return unit->facts.explore;
    }
}

static void add_entry(struct unit *unit, const struct body *body, const struct recipe *recipe,
                      struct entry entry, struct menu *menu)
{
    const unsigned *copies = recipe->copies;
    memcpy(entry.candidate.copies, copies, sizeof recipe->copies);
    memcpy(entry.candidate.block, recipe->shapes[0], sizeof *recipe->shapes);
    entry.tuned = recipe->technique != GENERAL;
    entry.deep = recipe->technique == UNROLL;
    entry.candidate.loops = recipe->technique == COMBINE;
    if (entry.tuned && !(entry.runs = jam_create(unit, body, &entry.candidate)))
        return;
    if (entry.deep)
        entry.symbol = arena_format(&unit->arena, "%s$unroll%u", entry.symbol, recipe->unroll);
    else if (entry.tuned)
        entry.symbol = arena_format(&unit->arena, "%s$%s%ux%ux%u", entry.symbol,
                                    entry.candidate.loops ? "combine" : "jam", copies[0], copies[1],
                                    copies[2]);
    menu->combines |= entry.candidate.loops;
    menu->recipes[menu->count] = recipe;
    menu->entries[menu->count++] = entry;
}

static bool apply_technique(struct unit *unit, const struct body *body, const struct recipe *recipe,
                            struct entry *entry)
{
    if (recipe->technique == UNROLL)
        unroll_loops(unit, entry->runs, recipe->unroll, true);
    if (recipe->technique != COMBINE)
        return true;
    /* A jammed body has atomics in its call of the plain one too. */
    if (!unit_run_passes(unit, "always-inline") ||
        !unit_run_function_passes(unit, entry->runs, "function(sroa)"))
        return false;
    entry->combination = combine_atomics(unit, body, entry->runs);
    return true;
}

static void describe(struct unit *unit, const struct body *body, const struct entry *entry,
                     const unsigned block[3], struct string_list *notes)
{
    const struct gpu_candidate *candidate = &entry->candidate;
    unit_push_string(
        unit, notes,
        arena_format(&unit->arena, GPU_CANDIDATE_LINE "%s %s %u %u %u %u %u %u %u %u %u",
                     body->kernel->info.symbol, entry->symbol, candidate->copies[0],
                     candidate->copies[1], candidate->copies[2], block[0], block[1], block[2],
                     candidate->local_copies, candidate->loops, candidate->dims));
}

bool candidates_create(struct unit *unit, const struct body *body, struct string_list *notes)
{
    const struct entry general = {
        .symbol = body->kernel->info.symbol,
        .runs = body->function,
        .candidate = {.copies = {1, 1, 1}, .local_copies = 1, .dims = body->dims}};
    if ((unit->facts.explore || combine_applies(unit, body)) &&
        !unit_run_function_passes(unit, body->function, simplification))
        return false;
    struct menu menu = {0};
    for (size_t i = 0; i < ARRAY_LEN(recipes) && !unit->options.no_optimization; i++) {
        if (is_wanted(unit, body, &recipes[i], &menu))
            add_entry(unit, body, &recipes[i], general, &menu);
    }
    for (unsigned i = 0; i < menu.count; i++) {
        if (!apply_technique(unit, body, menu.recipes[i], &menu.entries[i]))
            return false;
    }

    entry_create(unit, body, &general);
    describe(unit, body, &general, general.candidate.block, notes);
    for (unsigned i = 0; i < menu.count; i++) {
        const struct recipe *recipe = menu.recipes[i];
        if (menu.entries[i].tuned)
            entry_create(unit, body, &menu.entries[i]);
        for (unsigned shape = 0; shape < MAX_SHAPES && (shape == 0 || recipe->shapes[shape][0]);
             shape++)
            describe(unit, body, &menu.entries[i], recipe->shapes[shape], notes);
    }
    return true;
}

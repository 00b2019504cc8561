/* Chooses the ways of running a kernel that the back end will time against each other. */
#include "compiler/ptx/ptx.h"

#include "compiler/ir/cfg.h"

#include <string.h>

enum technique { JAM, UNROLL, COMBINE, RESHAPE };

struct recipe {
    enum technique technique;
    unsigned fewest_dims, most_dims; /* of the bodies that it is for */
    bool grouped;                    /* for kernels that observe their groups, or for the others */
    unsigned copies[3];
    unsigned block[3];
};

static const struct recipe recipes[] = {
    {COMBINE, 1, 3, false, {4, 1, 1}, {64, 8, 1}},
    {COMBINE, 1, 3, false, {1, 1, 1}, {64, 8, 1}},
    {RESHAPE, 1, 3, false, {1, 1, 1}, {64, 4, 1}},
    {UNROLL, 1, 3, false, {1, 1, 1}, {64, 2, 1}},
    {JAM, 1, 1, false, {2, 1, 1}, {256, 1, 1}},
    {JAM, 1, 1, false, {4, 1, 1}, {256, 1, 1}},
    {JAM, 2, 3, false, {1, 4, 1}, {32, 8, 1}},
    {JAM, 2, 3, false, {4, 4, 1}, {32, 4, 1}},
    {JAM, 3, 3, false, {1, 1, 4}, {32, 8, 1}},
    {JAM, 1, 3, true, {4, 1, 1}, {0}},
    {JAM, 1, 3, true, {8, 1, 1}, {0}},
    {JAM, 2, 3, true, {2, 2, 1}, {0}},
    {JAM, 2, 3, true, {4, 4, 1}, {0}},
};

/* Enough for loop-carried values to be in registers and guards to be few; unrolling comes later. */
static const char simplification[] =
    "function(sroa,early-cse,instcombine<no-verify-fixpoint>,infer-address-spaces,simplifycfg,"
    "loop-mssa(loop-rotate,licm<allowspeculation>),gvn,instcombine<no-verify-fixpoint>,dse,adce,"
    "simplifycfg,mergereturn," CFG_CANONICAL_PASSES ")";

struct menu {
    struct entry entries[GPU_MAX_CANDIDATES];
    unsigned count;
    bool combines; /* one candidate does already */
};

static bool is_wanted(struct unit *unit, const struct body *body, const struct recipe *recipe,
                      const struct menu *menu)
{
    if (recipe->grouped != (bool)body->kernel->info.observes_groups ||
        body->dims < recipe->fewest_dims || body->dims > recipe->most_dims ||
        menu->count == GPU_MAX_CANDIDATES)
        return false;
    /* Contended atomics are so slow that even a first build combines them. */
    if (recipe->technique == COMBINE)
        return !menu->combines && combine_applies(unit, body);
    return recipe->technique == RESHAPE ||
           (unit->facts.explore &&
            (recipe->technique != UNROLL || unroll_load_loops(unit, body->function, false)));
}

static void add_recipe(struct unit *unit, const struct body *body, const struct recipe *recipe,
                       struct menu *menu)
{
    struct entry entry = menu->entries[0];
    memcpy(entry.candidate.copies, recipe->copies, sizeof recipe->copies);
    memcpy(entry.candidate.block, recipe->block, sizeof recipe->block);
    if (recipe->technique != RESHAPE) {
        if (!(entry.runs = jam_create(unit, body, &entry.candidate)))
            return;
        entry.tuned = true;
        entry.deep = recipe->technique == UNROLL;
        entry.candidate.loops = recipe->technique == COMBINE;
        entry.symbol =
            arena_format(&unit->arena, "%s$%s%ux%ux%u$%u", entry.symbol,
                         entry.deep              ? "unroll"
                         : entry.candidate.loops ? "combine"
                                                 : "jam",
                         recipe->copies[0], recipe->copies[1], recipe->copies[2], menu->count);
    }
    menu->combines |= entry.candidate.loops;
    menu->entries[menu->count++] = entry;
}

static bool finish_entry(struct unit *unit, const struct body *body, struct entry *entry)
{
    if (!entry->deep && !entry->candidate.loops)
        return true;
    /* Only the bodies are marked for inlining, and those of earlier kernels are no longer needed.
     */
    if (!unit_run_passes(unit, "always-inline") ||
        !unit_run_function_passes(unit, entry->runs, "function(sroa,simplifycfg)"))
        return false;
    if (entry->deep)
        unroll_load_loops(unit, entry->runs, true);
    else
        entry->combination = combine_atomics(unit, body, entry->runs);
    return true;
}

static const char *describe(struct unit *unit, const struct kernel *kernel,
                            const struct entry *entry)
{
    const struct gpu_candidate *candidate = &entry->candidate;
    return arena_format(&unit->arena, GPU_CANDIDATE_LINE "%s %s %u %u %u %u %u %u %u %u %u",
                        kernel->info.symbol, entry->symbol, candidate->copies[0],
                        candidate->copies[1], candidate->copies[2], candidate->block[0],
                        candidate->block[1], candidate->block[2], candidate->local_copies,
                        candidate->loops, candidate->dims);
}

bool candidates_create(struct unit *unit, const struct body *body, struct string_list *notes)
{
    struct menu menu = {.count = 1};
    menu.entries[0] =
        (struct entry){.symbol = body->kernel->info.symbol,
                       .runs = body->function,
                       .candidate = {.copies = {1, 1, 1}, .local_copies = 1, .dims = body->dims}};
    if ((unit->facts.explore || combine_applies(unit, body)) &&
        !unit_run_function_passes(unit, body->function, simplification))
        return false;
    for (size_t i = 0; i < ARRAY_LEN(recipes) && !unit->options.no_optimization; i++) {
        if (is_wanted(unit, body, &recipes[i], &menu))
            add_recipe(unit, body, &recipes[i], &menu);
    }
    for (unsigned i = 0; i < menu.count; i++) {
        if (!finish_entry(unit, body, &menu.entries[i]))
            return false;
    }
    for (unsigned i = 0; i < menu.count; i++) {
        if (i == 0 || menu.entries[i].tuned)
            entry_create(unit, body, &menu.entries[i]);
        unit_push_string(unit, notes, describe(unit, body->kernel, &menu.entries[i]));
    }
    return true;
}

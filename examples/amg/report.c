#include "report.h"

#include "common/json.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>

struct level_facts {
    int64_t rows, entries;
    int neighbours, ghosts; /* the most that a rank has */
};

struct summary {
    int count;
    struct level_facts levels[MOST_LEVELS];
    struct profile profile;
    double phase_totals[PHASE_COUNT];
    double complexity; /* the entries of all levels over those of the first */
};

static struct summary summarize(const struct hierarchy *hierarchy)
{
    struct summary summary = {.count = hierarchy->count, .profile = profile_mean()};
    for (int depth = 0; depth < summary.count; depth++) {
        const struct matrix *a = &hierarchy->levels[depth].a;
        struct level_facts *facts = &summary.levels[depth];
        facts->rows = a->columns.total;
        facts->entries = (int64_t)ranks_sum(a->starts[a->rows]);
        facts->neighbours = (int)ranks_most(a->halo.source_count);
        facts->ghosts = (int)ranks_most(a->halo.ghost_count);
        summary.complexity += (double)facts->entries / (double)summary.levels[0].entries;
        for (int phase = 0; phase < PHASE_COUNT; phase++)
            summary.phase_totals[phase] += summary.profile.seconds[depth][phase];
    }
    return summary;
}

static const char *precision_name(enum precision precision)
{
    return precision == SINGLE ? "single" : "double";
}

static void json_phases(struct json *json, const double *seconds)
{
    json_begin_object(json, "phase_seconds");
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        json_real(json, phase_names[phase], seconds[phase]);
    json_end_object(json);
}

static void print_json(const struct run *run, const struct summary *summary)
{
    struct json json = {.file = stdout};
    json_begin_object(&json, NULL);
    json_string(&json, "device", run->device);
    json_count(&json, "ranks", ranks_count());
    json_string(&json, "preconditioner", precision_name(run->precision));
    json_count(&json, "iterations", run->solution.iterations);
    json_real(&json, "relative_residual", run->solution.relative_residual);
    json_real(&json, "operator_complexity", summary->complexity);
    json_real(&json, "problem_seconds", run->problem_seconds);
    json_real(&json, "compile_seconds", run->compile_seconds);
    json_real(&json, "setup_seconds", run->setup_seconds);
    json_real(&json, "solve_seconds", run->solve_seconds);
    json_phases(&json, summary->phase_totals);
    json_begin_array(&json, "levels");
    for (int depth = 0; depth < summary->count; depth++) {
        const struct level_facts *facts = &summary->levels[depth];
        json_begin_object(&json, NULL);
        json_count(&json, "rows", facts->rows);
        json_count(&json, "entries", facts->entries);
        json_count(&json, "neighbours", facts->neighbours);
        json_count(&json, "ghosts", facts->ghosts);
        json_phases(&json, summary->profile.seconds[depth]);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_end_object(&json);
}

static void print_phases(const struct summary *summary, const char *title, int first, int end)
{
    printf("\n%-10s", title);
    for (int phase = first; phase < end; phase++)
        printf("%12s", phase_names[phase]);
    for (int depth = 0; depth <= summary->count; depth++) {
        bool is_total = depth == summary->count;
        const double *seconds = is_total ? summary->phase_totals : summary->profile.seconds[depth];
        if (is_total)
            printf("\n%-10s", "all");
        else
            printf("\nlevel %-4d", depth);
        for (int phase = first; phase < end; phase++)
            printf("%12.2f", 1e3 * seconds[phase]);
    }
    putchar('\n');
}

static void print_tables(const struct run *run, const struct summary *summary)
{
    printf("%-10s%12s%12s%12s%12s\n", "", "rows", "entries", "neighbours", "ghosts");
    for (int depth = 0; depth < summary->count; depth++) {
        const struct level_facts *facts = &summary->levels[depth];
        printf("level %-4d%12" PRId64 "%12" PRId64 "%12d%12d\n", depth, facts->rows, facts->entries,
               facts->neighbours, facts->ghosts);
    }
    print_phases(summary, "set-up, ms", 0, PHASE_FIRST_OF_SOLVE);
    print_phases(summary, "solve, ms", PHASE_FIRST_OF_SOLVE, PHASE_COUNT);
    printf("\n%d rank%s on %s, %s-precision preconditioner, operator complexity %.2f\n",
           ranks_count(), ranks_count() == 1 ? "" : "s", run->device,
           precision_name(run->precision), summary->complexity);
    printf("%d iterations, relative residual %.2e, set-up %.1f ms, solve %.1f ms\n",
           run->solution.iterations, run->solution.relative_residual, 1e3 * run->setup_seconds,
           1e3 * run->solve_seconds);
}

void report_run(const struct run *run, const struct hierarchy *hierarchy, bool as_json)
{
    struct summary summary = summarize(hierarchy);
    if (ranks_self() != 0)
        return;
    (as_json ? print_json : print_tables)(run, &summary);
    if (fflush(stdout) != 0)
        err(EXIT_FAILURE, "cannot write to standard output");
}

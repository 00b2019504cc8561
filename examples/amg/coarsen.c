/* PMIS (De Sterck, Yang and Heys, 2006). The matrix is symmetric, so a row also tells which points
 * depend on its own, and no transposed graph is needed. */
#include "setup.h"

#include "harness/harness.h"

#include <stdlib.h>

/* A point's state is its measure, which is at least 1, until it becomes one of these. */
#define IS_FINE 0.0
#define IS_COARSE (-1.0)

struct selection {
    const struct matrix *a;
    const double *limits;
    double *states;
    int *open, open_count; /* the undecided points */
};

static double *strength_limits(const struct matrix *a)
{
    double *limits = allocate(numbering_size(&a->columns), sizeof *limits);
    for (int row = 0; row < a->rows; row++) {
        double least = 0;
        for (int at = a->starts[row]; at < a->starts[row + 1]; at++)
            least = a->values[at] < least ? a->values[at] : least;
        limits[row] = STRENGTH * least;
    }
    halo_update(&a->halo, limits);
    return limits;
}

/* The measure is the number of points that depend on this one, with a fraction to break ties. */
static void measure_points(struct selection *selection)
{
    const struct matrix *a = selection->a;
    for (int row = 0; row < a->rows; row++) {
        int dependants = 0;
        for (int at = a->starts[row]; at < a->starts[row + 1]; at++)
            dependants += a->values[at] < selection->limits[a->indices[at]];
        if (dependants) {
            selection->states[row] = dependants + 0x1p-32 * scramble(a->columns.first + row);
            selection->open[selection->open_count++] = row;
        }
    }
}

static bool beats_its_neighbours(const struct selection *selection, int row)
{
    const struct matrix *a = selection->a;
    for (int at = a->starts[row]; at < a->starts[row + 1]; at++) {
        int other = a->indices[at];
        if (selection->states[other] > selection->states[row] &&
            (a->values[at] < selection->limits[row] || a->values[at] < selection->limits[other]))
            return false;
    }
    return true;
}

static bool depends_on_coarse(const struct selection *selection, int row)
{
    const struct matrix *a = selection->a;
    for (int at = a->starts[row]; at < a->starts[row + 1]; at++) {
        if (selection->states[a->indices[at]] == IS_COARSE &&
            a->values[at] < selection->limits[row])
            return true;
    }
    return false;
}

/* Every point is judged before any changes, so neither their order nor the ranks matter. */
static void decide(struct selection *selection, bool (*test)(const struct selection *, int),
                   double state)
{
    halo_update(&selection->a->halo, selection->states);
    bool *passed = allocate(selection->open_count, sizeof *passed);
    for (int i = 0; i < selection->open_count; i++)
        passed[i] = test(selection, selection->open[i]);
    int left = 0;
    for (int i = 0; i < selection->open_count; i++) {
        if (passed[i])
            selection->states[selection->open[i]] = state;
        else
            selection->open[left++] = selection->open[i];
    }
    selection->open_count = left;
    free(passed);
}

/* Reuses `states` to tell the neighbours the coarse points' global numbers. */
static void number_coarse_points(const struct matrix *a, double *states, struct splitting *out)
{
    int count = 0, size = numbering_size(&a->columns);
    for (int row = 0; row < a->rows; row++)
        count += states[row] == IS_COARSE;
    out->coarse = numbering_create(count);
    int64_t next = out->coarse.first;
    for (int row = 0; row < a->rows; row++)
        states[row] = states[row] == IS_COARSE ? (double)next++ : FINE;
    halo_update(&a->halo, states);
    out->coarse_of = allocate(size, sizeof(int));
    for (int i = 0; i < size; i++)
        out->coarse_of[i] =
            states[i] < 0 ? FINE : numbering_local(&out->coarse, (int64_t)states[i]);
}

struct splitting coarsen(const struct matrix *a)
{
    struct splitting splitting = {.limits = strength_limits(a)};
    struct selection selection = {.a = a,
                                  .limits = splitting.limits,
                                  .states = allocate(numbering_size(&a->columns), sizeof(double)),
                                  .open = allocate(a->rows, sizeof(int))};
    measure_points(&selection);
    while (ranks_sum(selection.open_count) > 0) {
        decide(&selection, beats_its_neighbours, IS_COARSE);
        decide(&selection, depends_on_coarse, IS_FINE);
    }
    number_coarse_points(a, selection.states, &splitting);
    free(selection.states);
    free(selection.open);
    return splitting;
}

void splitting_free(struct splitting *splitting)
{
    free(splitting->limits);
    free(splitting->coarse_of);
    numbering_free(&splitting->coarse);
}

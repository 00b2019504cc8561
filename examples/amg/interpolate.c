/* Extended+i interpolation (De Sterck, Falgout, Nolting and Yang, 2008). A fine point takes its
 * value from the coarse points that it, or a fine point that it depends on, depends on.
 *
 * Of a neighbour's row, the formula needs only the negative entries in coarse columns and the entry
 * that points back, which symmetry gives. So those few are picked out once, as the row's links. */
#include "setup.h"

#include "harness/harness.h"

#include <math.h>
#include <stdlib.h>

struct weight {
    int column;
    double value;
};

struct interpolation {
    const struct matrix *a;
    const double *limits;
    const int *coarse_of;
    struct matrix links;

    /* The row in hand. Weight 0 is a dummy that collects what is not in the row. */
    struct weight *weights;
    int count;
    int *places; /* of each coarse point in `weights` */
};

static struct matrix find_links(const struct matrix *a, const struct splitting *splitting)
{
    struct matrix links = matrix_create(a->rows, numbering_copy(&splitting->coarse));
    for (int row = 0; row < a->rows; row++) {
        matrix_begin_row(&links, matrix_row_length(a, row));
        if (splitting->coarse_of[row] != FINE)
            continue;
        for (int at = a->starts[row]; at < a->starts[row + 1]; at++) {
            int coarse = splitting->coarse_of[a->indices[at]];
            if (coarse != FINE && a->values[at] < 0)
                matrix_add(&links, coarse, a->values[at]);
        }
    }
    matrix_fetch_rows(&links, a);
    return links;
}

static void include_strong_links(struct interpolation *work, int point)
{
    const struct matrix *links = &work->links;
    for (int at = links->starts[point]; at < links->starts[point + 1]; at++) {
        int column = links->indices[at];
        if (!work->places[column] && links->values[at] < work->limits[point]) {
            work->places[column] = ++work->count;
            work->weights[work->count] = (struct weight){column, 0};
        }
    }
}

/* Shares out the connection to a fine neighbour, and returns the part that goes to the diagonal. */
static double distribute(struct interpolation *work, int neighbour, double connection)
{
    const struct matrix *links = &work->links;
    const int start = links->starts[neighbour], end = links->starts[neighbour + 1];
    double sum = connection;
    for (int at = start; at < end; at++)
        sum += (work->places[links->indices[at]] != 0) * links->values[at];
    double share = connection / sum;
    for (int at = start; at < end; at++)
        work->weights[work->places[links->indices[at]]].value += share * links->values[at];
    return share * connection;
}

/* Fills in the weights, and returns what they are to be divided by. */
static double weigh(struct interpolation *work, int row)
{
    const struct matrix *a = work->a;
    const double limit = work->limits[row];
    work->count = 0;
    include_strong_links(work, row);
    for (int at = a->starts[row]; at < a->starts[row + 1]; at++) {
        if (a->values[at] < limit)
            include_strong_links(work, a->indices[at]);
    }
    double diagonal = 0;
    for (int at = a->starts[row]; at < a->starts[row + 1]; at++) {
        int coarse = work->coarse_of[a->indices[at]];
        if (coarse != FINE && work->places[coarse])
            work->weights[work->places[coarse]].value += a->values[at];
        else if (a->values[at] < limit)
            diagonal += distribute(work, a->indices[at], a->values[at]);
        else
            diagonal += a->values[at];
    }
    for (int i = 1; i <= work->count; i++)
        work->places[work->weights[i].column] = 0;
    return -diagonal;
}

/* Adds the largest weights to the row, scaled to keep the sum of them all. */
static void add_truncated(struct matrix *p, struct weight *weights, int count, double divisor)
{
    const int kept = count < MOST_WEIGHTS ? count : MOST_WEIGHTS;
    double sum = 0, kept_sum = 0;
    for (int i = 0; i < count; i++)
        sum += weights[i].value;
    for (int i = 0; i < kept; i++) {
        int best = i;
        for (int other = i + 1; other < count; other++)
            best = fabs(weights[other].value) > fabs(weights[best].value) ? other : best;
        struct weight chosen = weights[best];
        weights[best] = weights[i];
        weights[i] = chosen;
        kept_sum += chosen.value;
    }
    /* Far from an M-matrix the formula can break down, and the point is left to the smoother. */
    if (divisor >= 0 || kept_sum == 0)
        return;
    for (int i = 0; i < kept; i++)
        matrix_add(p, weights[i].column, weights[i].value / divisor * (sum / kept_sum));
}

struct matrix interpolate(const struct matrix *a, const struct splitting *splitting)
{
    struct interpolation work = {.a = a,
                                 .limits = splitting->limits,
                                 .coarse_of = splitting->coarse_of,
                                 .links = find_links(a, splitting)};
    work.weights = allocate(numbering_size(&work.links.columns) + 1, sizeof *work.weights);
    work.places = allocate(numbering_size(&work.links.columns), sizeof *work.places);

    struct matrix p = matrix_create(a->rows, numbering_copy(&work.links.columns));
    for (int row = 0; row < a->rows; row++) {
        matrix_begin_row(&p, MOST_WEIGHTS);
        if (work.coarse_of[row] != FINE) {
            matrix_add(&p, work.coarse_of[row], 1);
        } else {
            double divisor = weigh(&work, row);
            add_truncated(&p, work.weights + 1, work.count, divisor);
        }
    }
    matrix_finish(&p);
    matrix_free(&work.links);
    free(work.weights);
    free(work.places);
    return p;
}

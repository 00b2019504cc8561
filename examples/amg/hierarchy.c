#include "hierarchy.h"

#include "harness/harness.h"
#include "setup.h"

#include <math.h>
#include <stdlib.h>

#define SINGLE_RANGE 1e12

static void weigh_rows(struct hierarchy *hierarchy, int depth)
{
    struct level *level = &hierarchy->levels[depth];
    const struct matrix *a = &level->a;
    bool is_positive = true, is_finite = true, is_extreme = false;
    level->weights = allocate(a->rows, sizeof(double));
    for (int row = 0; row < a->rows; row++) {
        double sum = 0, diagonal = 0;
        for (int at = a->starts[row]; at < a->starts[row + 1]; at++) {
            sum += fabs(a->values[at]);
            diagonal = a->indices[at] == row ? a->values[at] : diagonal;
        }
        level->weights[row] = 1 / sum;
        is_positive &= diagonal > 0;
        is_finite &= isfinite(sum) && (sum == 0 || isfinite(1 / sum));
        is_extreme |= sum > SINGLE_RANGE || sum < 1 / SINGLE_RANGE;
    }
    ranks_refuse_if(!is_finite, EXIT_FAILURE,
                    "level %d leaves the range of a double; scale the matrix", depth);
    ranks_refuse_if(!is_positive, EXIT_FAILURE,
                    "the matrix is not positive definite: level %d has a diagonal entry that is "
                    "not positive",
                    depth);
    hierarchy->fits_single &= ranks_most(is_extreme) == 0;
}

/* Returns false if there is no coarser level to be had. */
static bool add_level(struct hierarchy *hierarchy)
{
    const int depth = hierarchy->count - 1;
    struct level *level = &hierarchy->levels[depth];
    struct splitting splitting = coarsen(&level->a);
    bool is_coarser = splitting.coarse.total && splitting.coarse.total < level->a.columns.total;
    if (is_coarser) {
        profile_enter(depth, PHASE_INTERPOLATE);
        level->p = interpolate(&level->a, &splitting);
        profile_enter(depth, PHASE_GALERKIN);
        level->r = transpose(&level->p, &level->a.columns);
        hierarchy->levels[hierarchy->count++].a = galerkin_product(&level->r, &level->a, &level->p);
    }
    splitting_free(&splitting);
    return is_coarser;
}

void hierarchy_build(struct hierarchy *hierarchy, struct matrix a)
{
    *hierarchy = (struct hierarchy){.levels[0].a = a, .count = 1, .fits_single = true};
    const struct level *last;
    do {
        last = &hierarchy->levels[hierarchy->count - 1];
        profile_enter(hierarchy->count - 1, PHASE_COARSEN);
        weigh_rows(hierarchy, hierarchy->count - 1);
        hierarchy->has_inverse = last->a.columns.total <= MOST_COARSEST_ROWS;
    } while (!hierarchy->has_inverse && hierarchy->count < MOST_LEVELS && add_level(hierarchy));
    if (hierarchy->has_inverse)
        hierarchy->inverse = invert(&last->a);
    profile_stop();
}

void hierarchy_free(struct hierarchy *hierarchy)
{
    for (int depth = 0; depth < hierarchy->count; depth++) {
        struct level *level = &hierarchy->levels[depth];
        matrix_free(&level->a);
        matrix_free(&level->p);
        matrix_free(&level->r);
        free(level->weights);
    }
    matrix_free(&hierarchy->inverse);
}

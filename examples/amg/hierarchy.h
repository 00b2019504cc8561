/* The levels of the multigrid method, on the host. */
#ifndef AMG_HIERARCHY_H
#define AMG_HIERARCHY_H

#include "matrix.h"
#include "profile.h"

struct level {
    struct matrix a;
    struct matrix p, r; /* from and to the next level; empty on the last */
    double *weights;    /* of l1-Jacobi: one over the sum of the row's magnitudes */
};

struct hierarchy {
    struct level levels[MOST_LEVELS];
    int count;
    bool fits_single; /* the entries are far from the ends of a float's range */
    bool has_inverse; /* else coarsening stopped early, and the last level is only smoothed */
    struct matrix inverse;
};

/* Takes over the matrix. Collective. */
void hierarchy_build(struct hierarchy *hierarchy, struct matrix a);
void hierarchy_free(struct hierarchy *hierarchy);

#endif

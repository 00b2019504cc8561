/* The steps that make one level of the hierarchy from the one above. All are collective. */
#ifndef AMG_SETUP_H
#define AMG_SETUP_H

#include "matrix.h"

/* The method's constants, which the comparison with hypre gives to BoomerAMG too. */
#define STRENGTH 0.25
#define TOLERANCE 1e-8
enum { MOST_WEIGHTS = 4, MOST_COARSEST_ROWS = 200, MOST_ITERATIONS = 10000 };

enum { FINE = -1 };

/* Both arrays cover a matrix's owned and ghost columns. */
struct splitting {
    double *limits; /* an entry of this row is a strong connection if it is below the limit */
    int *coarse_of; /* the point's local number in `coarse`, or FINE */
    struct numbering coarse;
};

/* Chooses the coarse points by PMIS. */
struct splitting coarsen(const struct matrix *a);
void splitting_free(struct splitting *splitting);

/* Extended+i interpolation, cut to the MOST_WEIGHTS largest weights of each row. */
struct matrix interpolate(const struct matrix *a, const struct splitting *splitting);

/* `rows` numbers the rows of `matrix`. */
struct matrix transpose(const struct matrix *matrix, const struct numbering *rows);
/* Returns R A P. */
struct matrix galerkin_product(const struct matrix *r, const struct matrix *a, struct matrix *p);

/* The dense inverse of a small matrix. Refuses one that is not positive definite. */
struct matrix invert(const struct matrix *a);

#endif

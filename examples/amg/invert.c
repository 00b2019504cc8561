/* Every rank factors the whole coarsest matrix and keeps its own rows of the inverse, so that the
 * coarsest solve is one more product with a distributed matrix. */
#include "setup.h"

#include "harness/harness.h"

#include <math.h>
#include <stdlib.h>

/* A pivot this small beside its diagonal entry is rounding error: the matrix is singular. */
#define LEAST_PIVOT 1e-14

static double *gather_dense(const struct matrix *a, int size)
{
    struct entry *own = allocate(a->starts[a->rows], sizeof *own), *next = own;
    for (int row = 0; row < a->rows; row++)
        next = matrix_export_row(a, row, a->columns.first + row, next);
    struct parcel all = ranks_share(own, a->starts[a->rows], sizeof *own, ranks_count());
    const struct entry *entries = all.items;
    double *dense = allocate((size_t)size * size, sizeof *dense);
    for (int i = 0; i < all.total; i++)
        dense[entries[i].row * size + entries[i].column] = entries[i].value;
    parcel_free(&all);
    free(own);
    return dense;
}

/* Leaves the Cholesky factor in the lower triangle. */
static bool factor(double *dense, int size)
{
    for (int i = 0; i < size; i++) {
        double *row = dense + i * size;
        for (int j = 0; j <= i; j++) {
            const double *above = dense + j * size;
            double rest = row[j];
            for (int k = 0; k < j; k++)
                rest -= row[k] * above[k];
            if (j == i && !(rest > LEAST_PIVOT * row[i]))
                return false;
            row[j] = j < i ? rest / above[j] : sqrt(rest);
        }
    }
    return true;
}

static void substitute(const double *lower, int size, double *x)
{
    for (int i = 0; i < size; i++) {
        for (int k = 0; k < i; k++)
            x[i] -= lower[i * size + k] * x[k];
        x[i] /= lower[i * size + i];
    }
    for (int i = size - 1; i >= 0; i--) {
        x[i] /= lower[i * size + i];
        for (int k = 0; k < i; k++)
            x[k] -= lower[i * size + k] * x[i];
    }
}

struct matrix invert(const struct matrix *a)
{
    const int size = (int)a->columns.total;
    double *dense = gather_dense(a, size);
    ranks_refuse_if(!factor(dense, size), EXIT_FAILURE,
                    "the matrix is not positive definite: its coarsest level is singular or "
                    "indefinite");
    struct matrix inverse = matrix_create(a->rows, numbering_like(&a->columns));
    for (int row = 0; row < a->rows; row++) {
        double x[MOST_COARSEST_ROWS] = {0};
        x[a->columns.first + row] = 1;
        substitute(dense, size, x);
        matrix_begin_row(&inverse, size);
        for (int column = 0; column < size; column++)
            matrix_add(&inverse, numbering_local(&inverse.columns, column), x[column]);
    }
    free(dense);
    matrix_finish(&inverse);
    return inverse;
}

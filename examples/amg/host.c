/* The solver's operations in plain C, on compressed rows of doubles. */
#include "engine.h"

#include "harness/harness.h"

#include <stdlib.h>
#include <string.h>

struct host_vector {
    int size;
    double values[];
};

struct host_operator {
    const struct matrix *matrix;
    double *packed, *ghosts;
};

static int size_of(const struct host_vector *vector)
{
    return vector->size;
}

static double *values_of(struct host_vector *vector)
{
    return vector ? vector->values : NULL;
}

static void *vector_create(int size, enum precision precision, const double *values)
{
    (void)precision;
    struct host_vector *vector = allocate(1, sizeof *vector + size * sizeof(double));
    vector->size = size;
    if (values)
        memcpy(vector->values, values, size * sizeof(double));
    return vector;
}

static void vector_read(void *vector, double *values)
{
    memcpy(values, values_of(vector), size_of(vector) * sizeof(double));
}

static void vector_clear(void *vector)
{
    memset(values_of(vector), 0, size_of(vector) * sizeof(double));
}

static void *operator_create(const struct matrix *matrix, enum precision precision)
{
    (void)precision;
    struct host_operator *a = allocate(1, sizeof *a);
    *a = (struct host_operator){matrix, allocate(matrix->halo.sent_count, sizeof(double)),
                                allocate(matrix->halo.ghost_count, sizeof(double))};
    return a;
}

static void operator_free(void *handle)
{
    struct host_operator *a = handle;
    free(a->packed);
    free(a->ghosts);
    free(a);
}

static void apply(void *handle, const struct operands *operands)
{
    const struct host_operator *a = handle;
    const struct matrix *matrix = a->matrix;
    const struct halo *halo = &matrix->halo;
    const enum form form = operands->form;
    const double *x = values_of(operands->x), *b = values_of(operands->b);
    const double *w = values_of(operands->w);
    double *y = values_of(operands->y);

    for (int i = 0; i < halo->sent_count; i++)
        a->packed[i] = x[halo->sent[i]];
    halo_start(halo, a->packed, a->ghosts, MPI_DOUBLE);
    for (int row = 0; row < matrix->rows; row++) {
        double sum = 0;
        for (int at = matrix->starts[row]; at < matrix->ghost_starts[row]; at++)
            sum += matrix->values[at] * x[matrix->indices[at]];
        y[row] = FORM_OF_OWNED(form, sum, row, y, x, b, w);
    }
    halo_finish(halo);
    for (int i = 0; i < matrix->border_count; i++) {
        int row = matrix->border_rows[i];
        double sum = 0;
        for (int at = matrix->ghost_starts[row]; at < matrix->starts[row + 1]; at++)
            sum += matrix->values[at] * a->ghosts[matrix->indices[at] - halo->owned];
        y[row] += FORM_OF_GHOSTS(form, sum, row, w);
    }
}

static void scale(void *y, void *w, void *b)
{
    double *out = values_of(y);
    const double *weights = values_of(w), *in = values_of(b);
    for (int i = 0; i < size_of(y); i++)
        out[i] = weights[i] * in[i];
}

static double dot(void *r, void *z)
{
    const double *left = values_of(r), *right = values_of(z);
    double sum = 0;
    for (int i = 0; i < size_of(r); i++)
        sum += left[i] * right[i];
    return sum;
}

static void redirect(void *p, void *z, double beta)
{
    double *direction = values_of(p);
    const double *correction = values_of(z);
    for (int i = 0; i < size_of(p); i++)
        direction[i] = correction[i] + beta * direction[i];
}

static double advance(void *x, void *r, void *copy, void *p, void *q, double alpha)
{
    double *solution = values_of(x), *residual = values_of(r), *out = values_of(copy), sum = 0;
    const double *direction = values_of(p), *image = values_of(q);
    for (int i = 0; i < size_of(x); i++) {
        solution[i] += alpha * direction[i];
        out[i] = residual[i] -= alpha * image[i];
        sum += out[i] * out[i];
    }
    return sum;
}

static void wait_for_nothing(void)
{
}

const struct engine host_engine = {
    .vector_create = vector_create,
    .vector_read = vector_read,
    .vector_clear = vector_clear,
    .vector_free = free,
    .operator_create = operator_create,
    .apply = apply,
    .operator_free = operator_free,
    .scale = scale,
    .dot = dot,
    .redirect = redirect,
    .advance = advance,
    .wait = wait_for_nothing,
};

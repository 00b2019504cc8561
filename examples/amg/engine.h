/* The operations that the solver is written in. host.c does them in plain C, and device.c with
 * libaccel. Each defines the vector and the operator in its own way, so here they are opaque. */
#ifndef AMG_ENGINE_H
#define AMG_ENGINE_H

#include "form.h"
#include "matrix.h"

#include <accel.h>

enum precision { DOUBLE, SINGLE };

struct operands {
    enum form form;
    void *y, *x, *b, *w; /* all in the operator's precision; y is not x */
};

struct engine {
    /* Zeros if `values` is NULL. */
    void *(*vector_create)(int size, enum precision precision, const double *values);
    void (*vector_read)(void *vector, double *values); /* of a DOUBLE one */
    void (*vector_clear)(void *vector);
    void (*vector_free)(void *vector);

    /* The matrix must outlive its operator. */
    void *(*operator_create)(const struct matrix *matrix, enum precision precision);
    /* The owned columns are multiplied while the ghosts are on their way. Collective. */
    void (*apply)(void *a, const struct operands *operands);
    void (*operator_free)(void *a);

    /* y = w b, element by element. */
    void (*scale)(void *y, void *w, void *b);

    /* The steps of conjugate gradients. Only `z` and `copy` may be SINGLE. Sums are the rank's. */
    double (*dot)(void *r, void *z);
    /* p = z + beta p */
    void (*redirect)(void *p, void *z, double beta);
    /* x += alpha p, and copy = r -= alpha q. Returns r . r. */
    double (*advance)(void *x, void *r, void *copy, void *p, void *q, double alpha);

    void (*wait)(void);
};

/* Has DOUBLE only. */
extern const struct engine host_engine;

/* Builds the kernels. One device is in use at a time. */
const struct engine *device_engine_open(accel_device *chosen);
void device_engine_close(void);

#endif

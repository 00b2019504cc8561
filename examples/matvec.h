/* The host's side of matvec.cl, for atax and bicg. */
#ifndef EXAMPLES_MATVEC_H
#define EXAMPLES_MATVEC_H

#include "harness/problem.h"

enum { MATVEC_WIDEST = 8192 }; /* columns that a GPU's group can hold in registers */

struct matvec {
    struct problem *problem;
    size_t rows, columns;
    accel_buffer *a;

    size_t group, panels;
    size_t share, parts; /* rows for each part of transpose(A) r */
    accel_buffer *s_parts;
    char options[64];
};

/* Fills in the rest from the first four, to cut the columns into panels no wider than `widest`. */
void matvec_prepare(struct matvec *m, size_t widest);

/* These queue q = A p, s = transpose(A) r, and the sum of `count` vectors that lie end to end. */
void matvec_times(const struct matvec *m, accel_buffer *q, accel_buffer *p);
void matvec_transposed_times(const struct matvec *m, accel_buffer *s, accel_buffer *r);
void matvec_add_parts(const struct matvec *m, accel_buffer *out, accel_buffer *parts, size_t count);
/* Queues both products, leaving a part of q for each panel. `q_parts` and `r` may be NULL. */
void matvec_fused(const struct matvec *m, accel_buffer *q_parts, accel_buffer *s, accel_buffer *p,
                  accel_buffer *r);

/* A v or transpose(A) v on the host. The caller frees it. */
double *matvec_on_host(const struct matvec *m, const double *a, const double *v, bool transposed);

#endif

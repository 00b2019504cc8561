/* What the kernels and the C code agree on. */
#ifndef AMG_FORM_H
#define AMG_FORM_H

/* What becomes of a product A x. */
enum form {
    FORM_PRODUCT,  /* y = A x */
    FORM_ADD,      /* y = y + A x */
    FORM_RESIDUAL, /* y = b - A x */
    FORM_SMOOTH,   /* y = x + w (b - A x) */
};

/* A row's result from its sum over the owned columns, and what the sum over its ghosts adds. */
#define FORM_OF_OWNED(form, sum, row, y, x, b, w)                                                  \
    ((form) == FORM_PRODUCT    ? (sum)                                                             \
     : (form) == FORM_ADD      ? (y)[row] + (sum)                                                  \
     : (form) == FORM_RESIDUAL ? (b)[row] - (sum)                                                  \
                               : (x)[row] + (w)[row] * ((b)[row] - (sum)))
#define FORM_OF_GHOSTS(form, sum, row, w)                                                          \
    ((form) == FORM_SMOOTH ? -(w)[row] * (sum) : (form) == FORM_RESIDUAL ? -(sum) : (sum))

enum {
    SLICE = 32, /* rows that are stored interleaved; a device's vectors are whole slices long */
    TEAM = 16,  /* work-items that share a row of a small matrix on a GPU */
    SUM_GROUP = 256,
    SUM_BLOCK = 8 * SUM_GROUP, /* the elements that one group adds up */
};

#endif

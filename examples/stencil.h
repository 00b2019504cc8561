/* The host's references for stencil.cl, one element at a time. */
#ifndef EXAMPLES_STENCIL_H
#define EXAMPLES_STENCIL_H

#include <stddef.h>

/* What the star adds to element `i`. */
static inline double star_on_host(const double *in, size_t order, size_t i)
{
    size_t x = i % order, y = i / order;
    if (x < 2 || y < 2 || x + 2 >= order || y + 2 >= order)
        return 0;
    return (in[i + 1] - in[i - 1] + in[i + order] - in[i - order]) / 4 +
           (in[i + 2] - in[i - 2] + in[i + 2 * order] - in[i - 2 * order]) / 8;
}

static inline double three_point_on_host(const double *in, size_t count, size_t i)
{
    return in[i - (i > 0)] / 4 + in[i] / 2 + in[i + (i + 1 < count)] / 4;
}

#endif

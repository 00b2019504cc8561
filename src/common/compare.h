/* Finds where two arrays of one type differ. */
#ifndef ACCEL_COMMON_COMPARE_H
#define ACCEL_COMMON_COMPARE_H

#include <accel.h>

enum { LISTED_DIFFERENCES = 5 };

struct differences {
    size_t count;
    size_t first[LISTED_DIFFERENCES]; /* the indices of the first few */
    /* The least tolerance under which no element would differ; infinite if there is none. */
    double largest;
};

/* Integers must be equal. Reals may be apart by `tolerance` times the largest of their two
 * magnitudes and the mean one of `expected`, which allows for cancellation. NaN equals NaN. */
struct differences compare_arrays(accel_type type, const void *expected, const void *found,
                                  size_t count, double tolerance);

#endif

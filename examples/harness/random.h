/* Arrays of seeded random data, the same in each run of a program. The caller frees them. */
#ifndef EXAMPLES_HARNESS_RANDOM_H
#define EXAMPLES_HARNESS_RANDOM_H

#include <stddef.h>

void *random_bytes(size_t count);
/* From -1 to 1. */
double *random_doubles(size_t count);
float *random_floats(size_t count);

#endif

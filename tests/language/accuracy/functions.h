/* The math functions that are measured, each with its value in long double. */
#ifndef ACCEL_ACCURACY_FUNCTIONS_H
#define ACCEL_ACCURACY_FUNCTIONS_H

#include <stddef.h>

enum operands {
    ONE_REAL,
    TWO_REALS,
    REAL_AND_INTEGER,
    SMALL_REAL,   /* at most 2^16 in size */
    NORMAL_REALS, /* two, both between 2^-62 and 2^62 in size */
};

struct function {
    const char *name;
    const char *call; /* in OpenCL C, of x, y and the int n; it may use `real` and `whole` */
    long double (*exact)(long double x, long double y);
    enum operands operands;
    /* OpenCL C 1.2's, in ulps, for float and double. Negative if the type has no such function. */
    double bounds[2];
};

extern const struct function functions[];
extern const size_t function_count;

#endif

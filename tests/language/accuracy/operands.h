/* The arguments that a function is tried on. */
#ifndef ACCEL_ACCURACY_OPERANDS_H
#define ACCEL_ACCURACY_OPERANDS_H

#include "functions.h"

#include <stdbool.h>

/* Every pair of special values, and then seeded random numbers. If `is_float`, floats hold them. */
void operands_fill(enum operands operands, bool is_float, size_t count, double *x, double *y);

#endif

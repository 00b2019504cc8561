/* OpenCL C has some ten thousand overloads. Those that follow a pattern are made on demand, which
 * keeps the library of the others small enough to load in a millisecond. */
#ifndef ACCEL_COMPILER_GENERATE_H
#define ACCEL_COMPILER_GENERATE_H

#include "compiler/builtins/overload.h"

/* Gives a body to each declared overload that follows a pattern. */
void generate_builtins(struct unit *unit);

/* The same for one scalar convert_ function. Rounding up or down to a float is in the library. */
void generate_conversion(struct unit *unit, const struct overload *overload);

#endif

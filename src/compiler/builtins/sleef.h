/* The names of SLEEF's functions: Sleef_finz_sinf1_u10purecfma is the family, the function, the
 * type, the lanes, the accuracy and the instruction set. */
#ifndef ACCEL_COMPILER_SLEEF_H
#define ACCEL_COMPILER_SLEEF_H

#include "compiler/unit.h"

/* Renames the scalar declarations to the family that suits the CPU. */
void sleef_choose_family(struct unit *unit);

#endif

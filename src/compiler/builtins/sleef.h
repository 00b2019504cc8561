/* The names of SLEEF's functions: Sleef_finz_sinf1_u10purecfma is the family, the function, the
 * type, the lanes, the accuracy and the instruction set. */
#ifndef ACCEL_COMPILER_SLEEF_H
#define ACCEL_COMPILER_SLEEF_H

#include "compiler/unit.h"

struct sleef_name {
    const char *function; /* "sin" */
    char type;            /* 'f' or 'd' */
    const char *accuracy; /* "u10" */
};

/* False unless `function` is a scalar function of SLEEF's. */
bool sleef_parse(struct unit *unit, LLVMValueRef function, struct sleef_name *name);

/* Renames the scalar declarations to the family that suits the CPU. */
void sleef_choose_family(struct unit *unit);

#endif

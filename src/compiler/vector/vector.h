/* The vector path: work-items in SIMD lanes. docs/vectorizer.md describes it. */
#ifndef ACCEL_COMPILER_VECTOR_H
#define ACCEL_COMPILER_VECTOR_H

#include "compiler/unit.h"

/* Adds the kernel's candidates to the unit's module, and returns NULL. Or returns why it cannot,
 * and leaves the kernel's function as it was. */
const char *vector_build(struct unit *unit, struct kernel *kernel);

#endif

/* From shared IR to a shared object. */
#ifndef ACCEL_COMPILER_CPU_H
#define ACCEL_COMPILER_CPU_H

#include "compiler/unit.h"

/* Fills `unit->cpu` from the request's level. The shared passes need it already. */
bool cpu_choose_traits(struct unit *unit);

/* Runs the stages below, and sets the reply's code. */
bool cpu_build(struct unit *unit);

bool cpu_retarget(struct unit *unit);
bool cpu_place_variables(struct unit *unit);
bool cpu_place_locals(struct unit *unit);
bool cpu_lower_services(struct unit *unit);
bool cpu_describe_kernels(struct unit *unit);
bool cpu_emit(struct unit *unit);

/* Builds the report of a fault at the line of `at`, and the end of the work-item: this terminates
 * the builder's block. `detail` is a pointer to text, or NULL. */
void cpu_build_fault(struct unit *unit, LLVMValueRef at, const char *what, LLVMValueRef detail);

#endif

/* What both CPU paths use to make a cpu_entry from a kernel.
 *
 * A path gets a module of its own, which holds one kernel and what that uses, and may do anything
 * to it. Afterwards only what the kernel's candidates reach is kept, and no pass optimizes it.
 *
 * In that kernel:
 * - A struct parameter is a `byval` pointer, which the kernel only reads.
 * - A local pointer parameter points into the memory at __accel_local_base().
 * - A service is an indirect call through __accel_worker(); see cpu_called_service().
 * - After a fault the kernel returns. Integer division cannot trap.
 * - On the vector path it calls no defined function, and none through a pointer. */
#ifndef ACCEL_COMPILER_CPU_ENTRY_H
#define ACCEL_COMPILER_CPU_ENTRY_H

#include "common/cpu_services.h"
#include "compiler/ir/primitives.h"

enum { ENTRY_LAUNCH, ENTRY_WORKER, ENTRY_FIRST, ENTRY_END }; /* a cpu_entry's parameters */

/* Adds an external cpu_entry with no body, named for the kernel and `suffix`. It has the target's
 * attributes and a debug scope at the kernel's line, cpu_entry_location(). */
LLVMValueRef cpu_entry_create(struct unit *unit, const struct kernel *kernel, const char *suffix);

/* The kernel's first line, as a location in `function`, which cpu_entry_create() or
 * cpu_function_create() made. A call to be inlined there needs it. NULL without line tables. */
LLVMMetadataRef cpu_entry_location(struct unit *unit, LLVMValueRef function);

/* As cpu_entry_create(), for a function of any type. */
LLVMValueRef cpu_function_create(struct unit *unit, const struct kernel *kernel, const char *suffix,
                                 LLVMTypeRef type);

/* Gives a function the CPU's attributes, as every function that the pipeline hands over has. */
void cpu_set_target_attributes(struct unit *unit, LLVMValueRef function);

/* Appends `entry` to the kernel's candidates, and returns the record for the caller to fill. */
struct kernel_candidate *cpu_add_candidate(struct unit *unit, struct kernel *kernel,
                                           LLVMValueRef entry);

/* The rest build with the unit's builder. Their loads are marked invariant. */

/* Loads the member at `offset` of a cpu_launch, cpu_worker or cpu_item. */
LLVMValueRef cpu_load_member(struct unit *unit, LLVMTypeRef type, LLVMValueRef record,
                             size_t offset);

/* One value for each parameter of the kernel's function, which must still be in the module. */
LLVMValueRef *cpu_load_arguments(struct unit *unit, const struct kernel *kernel,
                                 LLVMValueRef worker);

/* The value of a pure primitive that is the same for all of a worker's work-items; NULL for the
 * three ids and for PRIMITIVE_ITEM. */
LLVMValueRef cpu_load_uniform(struct unit *unit, enum primitive primitive, unsigned dimension,
                              LLVMValueRef launch, LLVMValueRef worker);

/* The function at `offset` in the worker's cpu_services. */
LLVMValueRef cpu_load_service(struct unit *unit, LLVMValueRef worker, size_t offset);

/* Calls it, with __accel_worker() before `arguments`. A NULL `result` is void. */
LLVMValueRef cpu_call_service(struct unit *unit, size_t offset, LLVMTypeRef result,
                              LLVMValueRef *arguments, unsigned count);

/* Whether `value` is such a call and, if `offset` is not NULL, of which service. */
bool cpu_called_service(LLVMValueRef value, size_t *offset);

#endif

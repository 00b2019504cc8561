/* From the shared IR to PTX.
 *
 * Each kernel becomes a *body*: a function of the kernel's parameters, the launch record and a
 * position. That is a group id if the kernel observes its groups, and otherwise a global id less
 * the offset, which may lie past the end of the range. An *entry* is what the GPU launches: it
 * works out positions from the hardware's ids and calls a body. */
#ifndef ACCEL_COMPILER_PTX_H
#define ACCEL_COMPILER_PTX_H

#include "common/gpu_abi.h"
#include "compiler/ir/ir.h"

#include <stdio.h>

bool ptx_build(struct unit *unit);

/* The rest is for the stages of this folder. */

/* ---- lower.c, memory.c, variables.c, approximate.c, repairs.c ---- */

bool ptx_lower_operations(struct unit *unit);
bool ptx_lower_assertions(struct unit *unit);
bool ptx_prepare_memory(struct unit *unit);
/* This comes after the optimizer, which drops the mark from a load that it splits. */
bool ptx_mark_read_only_loads(struct unit *unit);
bool ptx_keep_approximations(struct unit *unit);
bool ptx_repair(struct unit *unit);
bool ptx_hide_final_counts(struct unit *unit);
void ptx_write_repaired(FILE *out, const char *text, size_t size);
/* Adds a line to `notes` for each variable that the back end must connect. */
bool ptx_share_variables(struct unit *unit, struct string_list *notes);

/* Where a launch's dynamic local memory begins. */
LLVMValueRef ptx_dynamic_local(struct unit *unit);
/* Says that the memory which `load` reads stays as it is during the launch. */
void ptx_mark_read_only(struct unit *unit, LLVMValueRef load);
/* Adds a constant that the host may set, and that no compiler can therefore fold. */
LLVMValueRef ptx_add_host_constant(struct unit *unit, const char *name, LLVMValueRef initial);
/* Adds an array in local memory. */
LLVMValueRef ptx_add_local(struct unit *unit, LLVMTypeRef type, unsigned alignment);
/* Whether the access may go anywhere, as through a pointer that was loaded from memory. */
bool ptx_is_wild(LLVMValueRef pointer);

/* ---- body.c ---- */

enum { BODY_RECORD, BODY_POSITION, BODY_EXTRAS = BODY_POSITION + 3 }; /* after the kernel's own */

struct body {
    struct kernel *kernel;
    LLVMValueRef function;
    unsigned dims;   /* 1 to 3: it ignores its position in later dimensions */
    bool *is_struct; /* by parameter: it is the address of a value in the packed arguments */
    bool has_fence;  /* with which it orders its accesses for other groups */
};

/* In memory.c. `pointer` is an entry's load of a buffer's address. */
void ptx_note_buffer(struct unit *unit, const struct body *body,
                     const struct parameter_info *parameter, LLVMValueRef pointer);

/* Leaves the kernel's function as a declaration. */
struct body body_create(struct unit *unit, struct kernel *kernel);
/* Adds a function of the same type and attributes, with no blocks. */
LLVMValueRef body_declare_twin(struct unit *unit, const struct body *body);
LLVMValueRef body_extra(LLVMValueRef function, unsigned which);
void body_copy_attributes(struct unit *unit, LLVMValueRef from, LLVMValueRef to);
/* Lowers the queries in functions that stay calls. They read the record from local memory. */
bool body_lower_helpers(struct unit *unit);
/* That copy of the record; NULL if no helper needs it. */
LLVMValueRef body_shared_record(struct unit *unit);

LLVMTypeRef ptx_record_type(struct unit *unit);
LLVMTypeRef ptx_position_type(struct unit *unit);

/* These build with the unit's builder, and give a value of the position type. */

LLVMValueRef ptx_record_member(struct unit *unit, LLVMValueRef record, size_t offset,
                               unsigned dimension);
#define RECORD_MEMBER(unit, record, member, dimension)                                             \
    ptx_record_member(unit, record, offsetof(struct gpu_launch, member), dimension)
/* `name` is "tid", "ntid", "ctaid" or "nctaid". */
LLVMValueRef ptx_register(struct unit *unit, const char *name, unsigned dimension);
/* a * b + c, which the caller knows to be below 2^31, or 2^63 for large launches. */
LLVMValueRef ptx_multiply_add(struct unit *unit, LLVMValueRef a, LLVMValueRef b, LLVMValueRef c);

/* ---- loops.c ---- */

/* Build one with loop_open(), loop_while(), its body and loop_close(). */
struct counted_loop {
    LLVMValueRef counter;
    LLVMBasicBlockRef header, exit;
};

struct counted_loop loop_open(struct unit *unit, LLVMValueRef start);
void loop_while(struct unit *unit, const struct counted_loop *loop, LLVMValueRef condition);
/* The loop will not be unrolled. */
void loop_close(struct unit *unit, const struct counted_loop *loop, LLVMValueRef step);
/* `latch` is the branch that closes a loop. */
void loop_set_unrolling(struct unit *unit, LLVMValueRef latch, unsigned count);

/* ---- The techniques: jam.c, unroll.c, combine.c ---- */

/* How far apart the positions of a thread's copies are. */
unsigned jam_step(const struct body *body, unsigned dimension);
/* A body that runs `candidate->copies` positions from its own on; NULL where that is not legal.
 * Sets `local_copies`. */
LLVMValueRef jam_create(struct unit *unit, const struct body *body,
                        struct gpu_candidate *candidate);

enum { UNROLL_DEEPLY = 32 };

/* Whether any loop is worth unrolling `count` times. If `mark`, those loops will be. */
bool unroll_loops(struct unit *unit, LLVMValueRef function, unsigned count, bool mark);

enum { MAX_WINDOWS = 4 };

/* The start of a buffer, accumulated in a block's local memory. */
struct window {
    unsigned parameter;
    LLVMAtomicRMWBinOp operation;
    LLVMValueRef identity;
    LLVMValueRef cells;
};

struct combination {
    struct window windows[MAX_WINDOWS];
    unsigned count;
};

bool combine_applies(struct unit *unit, const struct body *body);
/* Redirects the atomics of `function`, a twin of the body with no calls left in it. */
struct combination combine_atomics(struct unit *unit, const struct body *body,
                                   LLVMValueRef function);
/* These build what an entry does first and last. */
void combine_clear(struct unit *unit, const struct combination *combination);
void combine_flush(struct unit *unit, const struct combination *combination,
                   LLVMValueRef *arguments);

/* ---- entry.c, candidates.c ---- */

struct entry {
    const char *symbol;
    bool tuned;
    bool deep;         /* it is unrolled, and may take the registers for that */
    LLVMValueRef runs; /* the body or a twin of it */
    struct gpu_candidate candidate;
    struct combination combination;
};

void entry_create(struct unit *unit, const struct body *body, const struct entry *entry);

/* Makes the kernel's entries, and adds a line to `notes` for each candidate. */
bool candidates_create(struct unit *unit, const struct body *body, struct string_list *notes);

#endif

/* What the parts of the check stages share. */
#ifndef ACCEL_COMPILER_CHECK_INSTRUMENTER_H
#define ACCEL_COMPILER_CHECK_INSTRUMENTER_H

#include "common/check_abi.h"
#include "compiler/check/check.h"
#include "compiler/cpu/entry.h"
#include "compiler/ir/ir.h"
#include "compiler/map.h"

/* From the first stage to the second: a store's metadata, and the start of an array's lifetime. */
#define ASSIGNS_METADATA "accel.assigns"
#define BEGIN_INTRINSIC "llvm.var.annotation"

/* The work on one function. */
struct instrumenter {
    struct unit *unit;
    LLVMValueRef function;
    const struct kernel *kernel;    /* NULL for a helper */
    struct value_list instructions; /* the function's own, in order */
    struct map positions;           /* of a kernel's blocks */
    struct map objects;             /* by the value that pointers are derived from */
    struct map shadows, origins;    /* of the values that may be uninitialized */
    struct map peeks;               /* the loads that an atomic on the same place follows */
    LLVMValueRef exchange;          /* see check_services.access */
    LLVMValueRef file;              /* the latest site's, as text */
    const char *file_name;
};

/* Calls a member of check_services where the builder is. */
#define CALL_HOOK(unit, hook, result, ...)                                                         \
    cpu_call_service(unit, offsetof(struct check_services, hook), result,                          \
                     (LLVMValueRef[]){__VA_ARGS__},                                                \
                     sizeof((LLVMValueRef[]){__VA_ARGS__}) / sizeof(LLVMValueRef))

/* sites.c */

/* A check_site before it is a constant. */
struct site {
    const char *name;
    uint64_t size;
    uint32_t flags, unit;
    uint32_t parameter;
    bool is_meeting; /* a barrier or a warp operation */
};

/* An array of sites at the line of `at`. */
LLVMValueRef sites_build(struct instrumenter *work, LLVMValueRef at, const struct site *sites,
                         unsigned count);

static inline LLVMValueRef site_build(struct instrumenter *work, LLVMValueRef at, struct site site)
{
    return sites_build(work, at, &site, 1);
}

/* objects.c */

/* The check_object that `pointer` came from. Moves the builder. */
LLVMValueRef object_of(struct instrumenter *work, LLVMValueRef pointer);

/* Before `instruction`, remembers the object of each pointer that it lets out of sight. */
void objects_remember(struct instrumenter *work, LLVMValueRef instruction);

/* shadows.c */

/* Finds the values that may be uninitialized, and computes the shadow of each but those that
 * shadow_set() is for: what is loaded, and what is shuffled. */
void shadows_build(struct instrumenter *work);

LLVMValueRef shadow_of(struct instrumenter *work, LLVMValueRef value);
LLVMValueRef origin_of(struct instrumenter *work, LLVMValueRef value);

/* Both must have been built before the value's own shadow, which directly follows it. A NULL
 * `shadow` is all of the value. Either counts only while `origin` is not 0. */
void shadow_set(struct instrumenter *work, LLVMValueRef value, LLVMValueRef shadow,
                LLVMValueRef origin);

/* With the builder: the value's origin if any bit of it is uninitialized, and otherwise 0. */
LLVMValueRef origin_if_unset(struct instrumenter *work, LLVMValueRef value);

/* Before `at`, reports `value` if any bit of it is uninitialized. */
void check_use(struct instrumenter *work, LLVMValueRef at, LLVMValueRef value, uint32_t flags);

/* accesses.c */

/* Fills in `peeks` and `exchange`. */
void accesses_survey(struct instrumenter *work);

/* For a load, store or atomic, and for a call of memcpy, memmove or memset. */
void check_access(struct instrumenter *work, LLVMValueRef instruction);
void check_transfer(struct instrumenter *work, LLVMValueRef call);

#endif

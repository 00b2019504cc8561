/* How a value changes from one work-item to the next. */
#ifndef ACCEL_VECTOR_SHAPE_H
#define ACCEL_VECTOR_SHAPE_H

#include "compiler/ir/ir.h"

enum { AXIS_X, AXIS_Y, AXIS_Z, AXIS_COUNT };

/* An index that turns over in fewer work-items than this counts as irregular. */
enum { SHORTEST_RUN = 8 };

enum { BITS_NONE = -1, BITS_GUESSED = 0, BITS_OFFSET = 32, BITS_ALL = 64 };

/* Along one axis, the low `bits` bits of the value rise by `stride` with each work-item. Counting
 * bits keeps wrapping arithmetic honest: an extended 32-bit index is linear in 32 bits, and no
 * more. With BITS_GUESSED the stride is only likely, and must be tested before it is relied on. */
struct step {
    int64_t stride;
    int bits;
};

struct shape {
    struct step along[AXIS_COUNT];
    /* A pointer into an object of under 2 GiB, so that the low 32 bits of its offset settle it. */
    bool bounded;
    /* If set, the guess along x holds once each lane's number is xored with this uniform value. */
    LLVMValueRef swizzle;
};

static inline bool step_is_exact(struct step step)
{
    return step.bits == BITS_ALL;
}

static inline bool step_is_uniform(struct step step)
{
    return step.bits == BITS_ALL && step.stride == 0;
}

static inline bool step_is_known(struct step step)
{
    return step.bits != BITS_NONE;
}

struct shape shape_uniform(void);
struct shape shape_varying(void);
bool shape_is_uniform(const struct shape *shape);
bool shape_equal(const struct shape *a, const struct shape *b);

/* The shape of a value that is `a` or `b`: the same choice in all lanes, or each lane's own. */
struct shape shape_either(const struct shape *a, const struct shape *b);
struct shape shape_mixed(const struct shape *a, const struct shape *b);

/* The shape of a pure instruction's result, given those of its operands. */
struct shape shape_of_result(struct unit *unit, LLVMValueRef instruction,
                             const struct shape *const *operands);

/* One index of a getelementptr: it moves the pointer by `scale` times the index, plus `offset`. */
struct address_term {
    int64_t scale, offset;
};

/* One term for each operand; that of the pointer is zero. */
struct address_term *address_terms(struct unit *unit, LLVMValueRef gep);

/* Keeps a shape with a load that reads the value back from memory. */
void shape_attach(struct unit *unit, LLVMValueRef load, const struct shape *shape);
bool shape_attached(struct unit *unit, LLVMValueRef load, struct shape *shape);

bool is_division(LLVMValueRef value);
bool is_signed_division(LLVMValueRef value);
bool is_disjoint_or(LLVMValueRef value);
bool is_minimum_or_maximum(LLVMValueRef value);

#endif

/* The state of a widening, shared by its parts. All of them build at the unit's builder. */
#ifndef ACCEL_VECTOR_WAVE_H
#define ACCEL_VECTOR_WAVE_H

#include "compiler/vector/build.h"
#include "compiler/vector/widen/widen.h"

/* A source value in the wave. Parts are numbered row by row. Where the value is the same in every
 * row, only the first is held. */
struct widened {
    unsigned rows;
    LLVMValueRef *scalars; /* each row's first lane; NULL unless the value is linear along x */
    LLVMValueRef *vectors; /* each part; NULL if they follow from the scalars */
};

/* The active lanes. Some lane of the wave always is. The others hold anything, poison too. */
struct mask {
    LLVMValueRef parts[MOST_PARTS];
};

struct wave {
    struct unit *unit;
    const struct divergence *divergence;
    struct kernel *kernel;
    unsigned lanes, columns, rows, parts;
    LLVMValueRef function;
    struct map values; /* to struct widened */
    struct mask mask;
    LLVMBasicBlockRef give_up;
    LLVMValueRef dummy; /* memory that inactive lanes may touch */
};

static inline bool mask_is_full(LLVMValueRef part)
{
    return LLVMIsConstant(part);
}

static inline struct step step_of(const struct wave *wave, LLVMValueRef value, int axis)
{
    return shape_of(wave->divergence, value)->along[axis];
}

/* wave.c: values. */

/* Room for the forms that the shape of `value` calls for. */
struct widened *widened_create(struct wave *wave, LLVMValueRef value);
/* The same, recorded as what `value` has become. */
struct widened *wave_define(struct wave *wave, LLVMValueRef value);
LLVMValueRef wave_scalar(struct wave *wave, LLVMValueRef value, unsigned row);
LLVMValueRef wave_vector(struct wave *wave, LLVMValueRef value, unsigned part);
/* The scalar if the value is uniform along x, else the vector. */
LLVMValueRef wave_operand(struct wave *wave, LLVMValueRef value, unsigned part);
/* The part in `column` of a value that starts at `first` and rises by `stride`. */
LLVMValueRef wave_ramp(struct wave *wave, LLVMValueRef first, int64_t stride, unsigned column);

/* A scalar becomes a vector, a vector an array of vectors, and an aggregate one of widened members.
 */
LLVMTypeRef wave_type(const struct wave *wave, LLVMTypeRef type);
LLVMValueRef wave_splat(struct wave *wave, LLVMValueRef scalar);
LLVMValueRef wave_select(struct wave *wave, LLVMValueRef condition, LLVMValueRef a, LLVMValueRef b);
/* Between a scalar and a vector of the same size, both widened. */
LLVMValueRef wave_bitcast(struct wave *wave, LLVMValueRef value, LLVMTypeRef from, LLVMTypeRef to);
/* `b` may be NULL, and a negative lane is poison. */
LLVMValueRef build_shuffle(struct unit *unit, LLVMValueRef a, LLVMValueRef b, const int *lanes,
                           unsigned count);
LLVMValueRef build_slice(struct unit *unit, LLVMValueRef vector, unsigned first, unsigned count);
/* `count` is a power of two. */
LLVMValueRef build_concatenation(struct unit *unit, const LLVMValueRef *vectors, unsigned count);

/* wave.c: masks. */

LLVMValueRef mask_bits(struct wave *wave, LLVMValueRef part);
LLVMValueRef mask_any(struct wave *wave, const LLVMValueRef *parts, unsigned count);
LLVMValueRef mask_all(struct wave *wave, const LLVMValueRef *parts, unsigned count);
LLVMValueRef mask_and(struct wave *wave, LLVMValueRef part, LLVMValueRef condition);
/* The mask of a part of a value that is held for `rows` rows, which then stands for all rows. */
LLVMValueRef wave_mask(struct wave *wave, unsigned part, unsigned rows);
/* `value` if any lane of the row is active, else `harmless`. */
LLVMValueRef wave_unless_idle(struct wave *wave, unsigned row, LLVMValueRef value,
                              LLVMValueRef harmless);
LLVMValueRef wave_dummy(struct wave *wave, LLVMTypeRef pointer_type);

/* One file each. Those that return a value make the vector for one part. */

void widen_flow(struct wave *wave);
void widen_instruction(struct wave *wave, LLVMValueRef instruction);
void widen_access(struct wave *wave, LLVMValueRef source);
void widen_warp_operation(struct wave *wave, LLVMValueRef call);
LLVMValueRef widen_call(struct wave *wave, LLVMValueRef call, unsigned part, LLVMValueRef mask);
LLVMValueRef widen_atomic(struct wave *wave, LLVMValueRef atomic, unsigned part);
LLVMValueRef widen_division(struct wave *wave, LLVMValueRef division, unsigned part,
                            LLVMValueRef mask);
/* Repeats the instruction for each lane of `mask`, lowest first. */
LLVMValueRef widen_each_lane(struct wave *wave, LLVMValueRef instruction, unsigned part,
                             LLVMValueRef mask);

/* agreement.c: whether a condition is sure to hold in all lanes, or in none. The mask must be full.
 */
struct agreement {
    LLVMValueRef all, none;
};

struct agreement lanes_agreement(struct wave *wave, LLVMValueRef condition);

#endif

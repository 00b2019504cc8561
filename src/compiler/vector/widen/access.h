/* Loads and stores, shared by the files that widen them. */
#ifndef ACCEL_VECTOR_ACCESS_H
#define ACCEL_VECTOR_ACCESS_H

#include "compiler/vector/widen/wave.h"

enum { CACHE_LINE = 64, MOST_ELEMENTS = 64, LONGEST_STRIDE = 8 /* in elements */ };

/* What one lane moves: `count` adjacent elements. */
struct layout {
    LLVMTypeRef element;
    unsigned count;
    int64_t element_bytes;
};

/* One part of a load or a store. */
struct access {
    struct wave *wave;
    LLVMValueRef source, pointer;
    bool is_store;
    struct layout layout;
    unsigned alignment;
    unsigned part;
    LLVMValueRef mask;
    LLVMValueRef
        data[MOST_ELEMENTS]; /* a vector for each element: given to a store, filled by a load */
};

/* address.c */

/* Lane n's address is `base` plus the signed 32-bit `offsets[n]`, or with no base `offsets[n]`
 * itself. */
struct addresses {
    LLVMValueRef base, offsets;
};

struct addresses addresses_of(const struct access *access);
LLVMValueRef addresses_as_vector(struct wave *wave, struct addresses addresses);
/* Each lane's pointer, with those of inactive lanes made harmless. */
void addresses_by_lane(const struct access *access, LLVMValueRef *pointers);

/* Whether a step of `pointer` can be relied on to place one lane from another. */
bool address_step_is_sure(const struct divergence *divergence, LLVMValueRef pointer, int axis);
/* Where the part's first lane would be. The step along x must be sure. */
LLVMValueRef address_of_first_lane(const struct access *access);

/* linear.c: lanes `stride` bytes apart, from `start` on. */
bool stride_is_short(struct layout layout, int64_t stride);
bool masks_are_cheap(const struct unit *unit, struct layout layout);
void move_linear(struct access *access, LLVMValueRef start, int64_t stride);

/* prefetch.c: for an access whose step along x is sure. */
void prefetch_ahead(const struct access *access, int64_t stride);

/* tested.c */
void move_tested(struct access *access);

/* scattered.c */
void move_scattered(struct access *access);

/* transpose.c: between a vector for each element, and the same number in the order of memory. */
void interleave(struct wave *wave, LLVMValueRef *vectors, unsigned count);
void deinterleave(struct wave *wave, LLVMValueRef *vectors, unsigned count);
void move_transposed(struct access *access);

/* streaming.c: stores each value at its address, bypassing the cache where that pays. */
void store_whole(const struct access *access, const LLVMValueRef *values,
                 const LLVMValueRef *addresses, unsigned count);

/* access.c: ends the arms of a choice, merging what they loaded. */
struct access_choice {
    struct choice choice;
    LLVMValueRef first[MOST_ELEMENTS];
};

void access_choice_else(struct access *access, struct access_choice *choice);
void access_choice_end(struct access *access, struct access_choice *choice);

static inline bool is_power_of_two(uint64_t value)
{
    return value && !(value & (value - 1));
}

#endif

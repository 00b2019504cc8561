/* Random race-free kernels, on which the vector path must match the reference path bit for bit. */
#ifndef ACCEL_TESTS_RANDOM_H
#define ACCEL_TESTS_RANDOM_H

#include "common/protocol.h"

/* SplitMix64. */
static inline uint64_t random_next(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static inline unsigned random_below(uint64_t *state, unsigned limit)
{
    return (unsigned)(random_next(state) % limit);
}

#define RANDOM_PICK(state, array) ((array)[random_below(state, sizeof(array) / sizeof *(array))])

/* A kernel named k<seed>, with its launch. */
struct random_kernel {
    uint64_t seed;
    char *source; /* the caller frees it */
    unsigned dims;
    uint32_t items[3];
    uint32_t group[3];
    uint32_t size[3]; /* of the data; the work-items beyond it do nothing */
    uint64_t offset[3];
    bool has_offset;
};

/* What every kernel's source needs before it. */
extern const char random_prelude[];

struct random_kernel random_kernel_create(uint64_t seed);

/* One way to build and compare some kernels. */
struct trial {
    enum cpu_level level;
    unsigned variant_period; /* kernels whose seed is a multiple get variants too */
};

enum verdict { AGREED, INVALID_SOURCE, BUILD_FAILED, DIFFERED, CRASHED };

struct outcome {
    enum verdict verdict;
    unsigned vector_kernels;
    unsigned runs;
    char doing[256];   /* the last step that was begun */
    char detail[2048]; /* what went wrong or, if nothing did, why kernels left the vector path */
};

/* Builds the kernels as one program. A crash or a hang is an outcome, for this forks. */
struct outcome compare_paths(const struct random_kernel *kernels, size_t count, struct trial trial);

/* Deletes statements from the kernel for as long as it fails in the same way. */
void reduce_kernel(struct random_kernel *kernel, struct trial trial, struct outcome *outcome);

#endif

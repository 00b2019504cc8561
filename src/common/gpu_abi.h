/* What the cuda back end and the PTX that the compiler makes for it agree on.
 *
 * An entry takes a struct gpu_launch and then, unless they are empty, the packed arguments. What
 * the back end must know of a module is in comment lines at the end of its text. */
#ifndef ACCEL_GPU_ABI_H
#define ACCEL_GPU_ABI_H

#include <stdint.h>

enum {
    GPU_WARP_SIZE = 32,
    GPU_MAX_CANDIDATES = 16,
    /* Of dynamic local memory, and of each group's share of it where a block runs several. */
    GPU_LOCAL_ALIGNMENT = 128,

    /* A tuned entry assumes no offset, a grid in one piece, buffers at multiples of this... */
    GPU_TUNED_ALIGNMENT = 16,
    /* ...and no more work-items than this in a dimension, so that its padded ids fit an int. */
    GPU_TUNED_MAX_ITEMS = INT32_MAX - (1 << 26),
};

/* Unused dimensions have size 1 and offset 0. */
struct gpu_launch {
    uint64_t global_size[3];
    uint64_t global_offset[3];
    uint64_t group_count[3];
    uint64_t first_block[3]; /* of this piece of the grid */
    uint64_t dims;
    uint64_t local_stride; /* from one group's dynamic local memory to the next's */
};

/* One of several equivalent ways to run a kernel. The first uses the general entry, which has the
 * kernel's symbol and suits any launch. Entries of other names are tuned. */
struct gpu_candidate {
    /* What a thread does the work of, in each dimension: so many groups' work-items if the kernel
     * observes its groups, and otherwise so many work-items. */
    unsigned copies[3];
    unsigned block[3];     /* the best shape; zeros for the launch's own group */
    unsigned local_copies; /* how many times the dynamic local memory it needs */
    unsigned loops;        /* nonzero if any grid covers the range, and few blocks are best */
    /* If it may be regrouped: it skips padding in so many dimensions, and must get none in later
     * ones. */
    unsigned dims;
};

/* Followed by the kernel's symbol, the entry's, and the numbers of a gpu_candidate. */
#define GPU_CANDIDATE_LINE "\n// accel-candidate "

/* The kernel's general entry in the program's first module is a candidate too. */
#define GPU_RIVAL_LINE "\n// accel-rival"

/* Followed by the symbol of a variable. All of a program's modules use the first module's. */
#define GPU_VARIABLE_LINE "\n// accel-variable "

/* A later module reaches each variable through a constant pointer, named for it with this suffix.
 */
#define GPU_ADDRESS_SUFFIX "$address"

/* A failed assertion, which the device writes to host memory before it traps. */
struct gpu_assertion {
    uint32_t line; /* 0 if none has failed */
    char file[252];
    char condition[256];
};

/* A constant pointer to it, in a module that has assertions. */
#define GPU_ASSERTION_SYMBOL "accel$assertion"

#endif

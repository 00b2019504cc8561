/* Chooses how each region runs: one work-item at a time, or in waves of what size. */
#ifndef ACCEL_VECTOR_PLAN_H
#define ACCEL_VECTOR_PLAN_H

#include "compiler/vector/regions.h"
#include "compiler/vector/survey.h"

/* A region, ready to be run either way. */
struct stage {
    const struct region *region;
    LLVMValueRef vector_form; /* the region's function, with its arithmetic scalarized */
    const struct divergence *row, *rows;
    struct survey survey;
    LLVMValueRef general_sweeps[2]; /* without and with segments; made once, for all candidates */
};

/* A kernel on its way down the vector path. */
struct staged_kernel {
    struct unit *unit;
    struct kernel *kernel;
    struct regions regions;
    struct stage *stages; /* one for each region */
    size_t instructions;
    uint64_t private_bytes;
    int lane_axis; /* the kernel's dimension that is called x here; its 0 takes that one's name */
    bool is_group_wide; /* see ITEM_INDEX */
    bool uses_rows;
    bool takes_locks;
};

/* From the kernel's name for a dimension to the vector path's, and back. */
static inline int renamed_axis(const struct staged_kernel *staged, int axis)
{
    return axis == AXIS_X ? staged->lane_axis : axis == staged->lane_axis ? AXIS_X : axis;
}

/* One candidate. A size of one lane means scalar code. */
struct plan {
    struct wave_size *sizes; /* one for each region */
    uint32_t tile[3], wave[3];
};

/* Whether to build the general waves alone, because more would take long and may never run. A
 * kernel that turns out to matter gets the rest when it is specialized. */
bool plan_is_frugal(const struct staged_kernel *staged);

/* The best guess comes first. Returns how many there are, at most CPU_MAX_CANDIDATES. */
unsigned plan_candidates(const struct staged_kernel *staged, struct plan *plans);

/* Adds the notes that `accel build --explain` shows. */
void explain_plan(const struct staged_kernel *staged, const struct plan *plan);

#endif

/* Runs one combination of a search on fresh inputs, checks its output and times it. */
#ifndef ACCEL_CORE_TUNE_TRIAL_H
#define ACCEL_CORE_TUNE_TRIAL_H

#include <accel.h>

/* A buffer argument. Kernels run on the caller's own buffers, which may overlap. */
struct kept_buffer {
    accel_buffer *buffer; /* NULL for another kind of argument */
    accel_buffer *input;  /* its first contents */
    void *expected;       /* what the reference left in it */
};

struct search {
    accel_device *device;
    accel_program_desc program;
    accel_range range;
    accel_tune_desc desc;

    bool has_inputs, has_reference;
    struct kept_buffer kept[ACCEL_MAX_PARAMETERS];
};

/* A combination that fails is an outcome. This fails only if the search cannot go on. */
accel_status trial_run(struct search *search, accel_tune_trial *trial);

/* Gives the buffers their first contents again, and frees the copies. Returns the first failure,
 * starting with `status`. */
accel_status search_finish(struct search *search, accel_status status);

#endif

/* Runs one of piglit's files. */
#ifndef ACCEL_PIGLIT_RUN_H
#define ACCEL_PIGLIT_RUN_H

#include "description.h"

#include <accel.h>

enum outcome { PASSED, FAILED, SKIPPED, OUTCOME_COUNT };

/* False for the files about images, fp16, OpenCL 2.0 or one vendor's devices. */
bool file_is_in_scope(const struct description *description);

/* Counts the outcome of each case, or of the build if there is no case, and prints the reason for
 * any but a pass. False if the device may no longer be usable. */
bool file_run(accel_device *device, const char *path, const struct description *description,
              unsigned counts[OUTCOME_COUNT]);

#endif

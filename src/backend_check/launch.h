#ifndef ACCEL_CHECK_LAUNCH_H
#define ACCEL_CHECK_LAUNCH_H

#include <accel_backend.h>

accel_status checked_launch(void *stream, const accel_backend_launch *request);

/* The work-items' stacks are kept from one launch to the next. */
void launch_free_stacks(void);

#endif

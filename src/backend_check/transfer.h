/* Copies and fills. The cpu back end moves the bytes, after a step that accounts for them. */
#ifndef ACCEL_CHECK_TRANSFER_H
#define ACCEL_CHECK_TRANSFER_H

#include <accel_backend.h>

accel_status checked_copy(void *handle, const accel_backend_copy *copy);
accel_status checked_fill(void *handle, const accel_backend_fill *fill);

#endif

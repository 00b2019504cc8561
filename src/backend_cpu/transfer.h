/* Copies and fills, as accel_backend.h describes them. */
#ifndef ACCEL_CPU_TRANSFER_H
#define ACCEL_CPU_TRANSFER_H

#include <accel_backend.h>

accel_status copy_submit(void *stream, const accel_backend_copy *copy);
accel_status fill_submit(void *stream, const accel_backend_fill *fill);

#endif

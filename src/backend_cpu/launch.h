#ifndef ACCEL_CPU_LAUNCH_H
#define ACCEL_CPU_LAUNCH_H

#include <accel_backend.h>

accel_status launch_submit(void *stream, const accel_backend_launch *request);

#endif

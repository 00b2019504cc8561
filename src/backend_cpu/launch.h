#ifndef ACCEL_CPU_LAUNCH_H
#define ACCEL_CPU_LAUNCH_H

#include "common/cpu_abi.h"

#include <accel_backend.h>

struct cpu_launch cpu_range_of(const accel_backend_launch *request);

accel_status launch_submit(void *stream, const accel_backend_launch *request);

#endif

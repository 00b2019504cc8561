/* What every CUDA source sees before its first line. __ACCEL_CPU__ is defined for the cpu device.
 *
 * A user's -D options are in force in these headers, so all private names are reserved ones. */
#pragma once
#pragma clang system_header

#include "accel_cuda/qualifiers.h"

/* Device overloads must precede the standard library, whose constexpr functions would otherwise
 * be taken for device functions too. */
#include "accel_cuda/libc.h"
#include "accel_cuda/math.h"

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <new>

#include "accel_cuda/vectors.h"

#include "accel_cuda/atomics.h"
#include "accel_cuda/integers.h"
#include "accel_cuda/rounding.h"
#include "accel_cuda/runtime.h"
#include "accel_cuda/special.h"
#include "accel_cuda/textures.h"
#include "accel_cuda/threads.h"
#include "accel_cuda/warp.h"

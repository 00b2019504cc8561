/* The scalar forms of the OpenCL C built-ins, and the vector forms that do not work element by
 * element. src/compiler/builtins makes the other vector forms, and takes the rest from libclc. */
#include "math/layer.h"

#include "opencl/atomic.inc"
#include "opencl/integer.inc"
#include "opencl/work_item.inc"

#define BODY "opencl/math.inc"
#include "math/each_real.h"
#define BODY "opencl/relational.inc"
#include "math/each_real.h"
#define BODY "opencl/geometric.inc"
#include "math/each_real.h"

#include "opencl/float_only.inc"
#include "opencl/rounding.inc"

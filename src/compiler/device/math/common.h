/* What the sources of the OpenCL C built-ins and of the CPU's math library share. They are compiled
 * without contraction, so each fused operation is written out. */
#pragma once
#include <opencl-c-base.h>

#define OVERLOAD __attribute__((overloadable, always_inline))
#define HELPER static inline OVERLOAD
#define PURE __attribute__((const))
#define RARELY(condition) __builtin_expect(condition, 0)

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)

/* One instruction each on every target, or nearly. */
#define ABS __builtin_elementwise_abs
#define CEIL __builtin_elementwise_ceil
#define COPYSIGN __builtin_elementwise_copysign
#define FLOOR __builtin_elementwise_floor
#define FMA __builtin_elementwise_fma
#define MAX __builtin_elementwise_max
#define MIN __builtin_elementwise_min
#define RINT __builtin_elementwise_rint
#define ROUND __builtin_elementwise_round
#define TRUNC __builtin_elementwise_trunc

/* Both sides are evaluated, so no branch can come of it. */
#define PICK(condition, yes, no)                                                                   \
    ({                                                                                             \
        __auto_type picked_if_so = (yes);                                                          \
        __auto_type picked_if_not = (no);                                                          \
        (condition) ? picked_if_so : picked_if_not;                                                \
    })

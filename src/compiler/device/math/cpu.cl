/* The math layer for the CPU. It is inlined into code that runs a work-item in each SIMD lane, so
 * the common functions use no table, and branch only to leave a rare argument to SLEEF. */
#include "math/layer.h"
#include "math/polynomials.h"

/* The linking pass answers this. The polynomials need fused operations to be accurate; a CPU
 * without them uses SLEEF throughout. */
PURE bool __accel_has_fma(void);

#define POLYNOMIAL(x, ...)                                                                         \
    ({                                                                                             \
        const __typeof__(x) terms[] = {__VA_ARGS__};                                               \
        enum { LAST = sizeof terms / sizeof *terms - 1 };                                          \
        __typeof__(x) sum = terms[LAST];                                                           \
        _Pragma("unroll") for (int i = LAST - 1; i >= 0; i--) sum = FMA(sum, x, terms[i]);         \
        sum;                                                                                       \
    })

/* Adding this rounds a small number to an integer, and leaves that in the low bits of the sum. */
#define ROUNDER BY_TYPE(0x1.8p23f, 0x1.8p52)

#include "math/without_sleef.inc"

#define BODY "math/sleef.inc"
#include "math/each_real.h"
#define BODY "math/exact.inc"
#include "math/each_real.h"
#define BODY "math/exponential.inc"
#include "math/each_real.h"
#define BODY "math/trigonometric.inc"
#include "math/each_real.h"

#include "math/float_only.inc"

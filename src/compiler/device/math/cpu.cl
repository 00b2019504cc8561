/* The math layer for the CPU, and for a GPU on a machine without libdevice. It is inlined into code
 * that runs a work-item in each SIMD lane, so it uses no table, and branches only to leave a rare
 * argument to a library. A call of SLEEF would spill every vector register. */
#include "math/layer.h"
#include "math/polynomials.h"

/* The linking pass answers these. The fused_ functions need FMA to be accurate, so a CPU without it
 * uses SLEEF throughout. A GPU has no SLEEF, and uses libclc for the little that is not here. */
PURE bool __accel_has_fma(void);
PURE bool __accel_has_sleef(void);
PURE bool __accel_has_avx512(void);

#define POLYNOMIAL(x, ...)                                                                         \
    ({                                                                                             \
        const __typeof__(x) terms[] = {__VA_ARGS__};                                               \
        enum { LAST = sizeof terms / sizeof *terms - 1 };                                          \
        __typeof__(x) total = terms[LAST];                                                         \
        _Pragma("unroll") for (int i = LAST - 1; i >= 0; i--) total = FMA(total, x, terms[i]);     \
        total;                                                                                     \
    })
#define FITTED(x, name) BY_TYPE(POLYNOMIAL(x, name##_FLOAT), POLYNOMIAL(x, name##_DOUBLE))

/* Adding this rounds a small number to an integer, and leaves that in the low bits of the sum. */
#define ROUNDER BY_TYPE(0x1.8p23f, 0x1.8p52)

#include "math/stirling.inc"

#define BODY "math/cpu.inc"
#include "math/each_real.h"

#include "math/fast.inc"

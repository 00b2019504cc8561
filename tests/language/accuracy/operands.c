#include "operands.h"

#include "common/util.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Each is tried with both signs. */
static const double specials[] = {
    0,    INFINITY, NAN,   0.5,     1,       1.5,          2,       2.5,     3,
    10,   88.5,     89.25, 709.875, 710.375, 0x1p24 - 1,   0x1p24,  0x1p31,  0x1p53 - 1,
    1e19, 1e30,     1e160, FLT_MIN, FLT_MAX, FLT_TRUE_MIN, DBL_MIN, DBL_MAX, DBL_TRUE_MIN,
};
enum { SPECIAL_COUNT = 2 * ARRAY_LEN(specials) };

static double special(size_t index)
{
    return index % 2 ? -specials[index / 2] : specials[index / 2];
}

static double between(unsigned short seed[3], double low, double high)
{
    return low + (high - low) * (erand48(seed) + erand48(seed) * 0x1p-48);
}

/* Spread over all magnitudes, and thick wherever some function changes its method or has a zero. */
static double random_real(unsigned short seed[3], bool is_float)
{
    double sign = erand48(seed) < 0.5 ? -1 : 1, most = is_float ? 128 : 1024;
    double digits = is_float ? FLT_MANT_DIG : DBL_MANT_DIG;
    switch (nrand48(seed) % 8) {
    case 0: return sign * exp2(between(seed, 3 - most - digits, most));
    case 1: return sign * exp2(between(seed, -30, 34));
    case 2: return sign * between(seed, 0, most + digits);
    case 3: return sign + between(seed, -1, 1) * exp2(between(seed, -digits, 0));
    case 4: return sign * rint(exp2(between(seed, 0, 33))) * M_PI_2;
    case 5: return sign * rint(between(seed, 0, 400)) / 2;
    case 6: return sign * between(seed, 0, 10);
    default: return sign * between(seed, 0, 2);
    }
}

static double within(double value, double least, double most)
{
    return copysign(fmin(fmax(fabs(value), least), most), value);
}

void operands_fill(enum operands operands, bool is_float, size_t count, double *x, double *y)
{
    unsigned short seed[3] = {1, 2, 3};
    for (size_t i = 0; i < count; i++) {
        bool is_special = i < (size_t)SPECIAL_COUNT * SPECIAL_COUNT;
        x[i] = is_special ? special(i % SPECIAL_COUNT) : random_real(seed, is_float);
        y[i] = is_special ? special(i / SPECIAL_COUNT) : random_real(seed, is_float);
        /* A power is least accurate where it is about to overflow or vanish. */
        if (!is_special && i % 4 == 0)
            y[i] = between(seed, -1, 1) * (is_float ? 128 : 1024) / log2(fabs(x[i]));

        if (operands == REAL_AND_INTEGER)
            y[i] = rint(within(y[i], 0, 0x1p30)) + 0;
        if (operands == SMALL_REAL)
            x[i] = fmod(x[i], 0x1p16);
        if (operands == NORMAL_REALS) {
            x[i] = within(x[i], 0x1p-62, 0x1p62);
            y[i] = within(y[i], 0x1p-62, 0x1p62);
        }
        if (is_float) {
            x[i] = (float)x[i];
            y[i] = (float)y[i];
        }
    }
}

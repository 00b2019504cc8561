/* Sine, cosine and tangent. They share their reduction, so asking for two costs little more. */

#define HALF_PI_LOW BY_TYPE(-0x1.777a5cp-25f, 0x1.1a62633145c07p-54)

/* Past this the reduction below is no longer exact enough. */
#define LARGEST_ANGLE BY_TYPE(0x1.8p24f, 0x1p32)

/* Returns x - k pi/2 for the nearest k, whose lowest bits go to `quadrant`. Each part of pi/2 is
 * rounded down, which keeps the sign of a zero. */
HELPER REAL reduce_angle(REAL x, BITS *quadrant)
{
    if (BY_TYPE(false, true)) {
        REAL rounded = FMA(x, (REAL)M_2_PI, ROUNDER), k = rounded - ROUNDER;
        *quadrant = to_bits(rounded);
        x = FMA(k, (REAL)-0x1.921fb54442d18p+0, x);
        x = FMA(k, (REAL)-0x1.1a62633145c06p-54, x);
        return FMA(k, (REAL)-0x1.c1cd129024e08p-107, x);
    }
    /* A float's k takes up all of its bits, so find a multiple of four first, and then the rest. */
    REAL coarse = FMA(x, (REAL)M_2_PI, 4 * ROUNDER) - 4 * ROUNDER;
    REAL rounded = FMA(x, (REAL)0x1.b93910p-26f, FMA(x, (REAL)M_2_PI, -coarse)) + ROUNDER;
    REAL k = coarse + (rounded - ROUNDER);
    *quadrant = to_bits(rounded);
    x = FMA(k, (REAL)-0x1.921fb4p+0f, x);
    x = FMA(k, (REAL)-0x1.4442d0p-24f, x);
    x = FMA(k, (REAL)-0x1.846988p-48f, x);
    return FMA(k, (REAL)-0x1.8cc516p-72f, x);
}

/* sin(r) / r - 1. The constant term turns -0 into +0, so that a sum with r keeps the sign of r. */
HELPER REAL sin_tail(REAL r)
{
    return FMA(r * r, FITTED(r * r, SIN), (REAL)0);
}

HELPER REAL small_sin(REAL r)
{
    return FMA(r, sin_tail(r), r);
}

HELPER REAL small_cos(REAL r)
{
    return FMA(r * r, FITTED(r * r, COS), (REAL)1);
}

/* sin(r + quadrant pi/2), from the sine and cosine of r. */
HELPER REAL turn(REAL sine, REAL cosine, BITS quadrant)
{
    REAL value = PICK(quadrant & 1, cosine, sine);
    return from_bits(to_bits(value) ^ (quadrant * (SIGN_BIT >> 1) & SIGN_BIT));
}

/* sin(x + quarters pi/2). */
HELPER REAL shifted_sin(REAL x, BITS quarters)
{
    BITS quadrant;
    REAL r = reduce_angle(x, &quadrant);
    return turn(small_sin(r), small_cos(r), quadrant + quarters);
}

HELPER REAL ordinary_tan(REAL x)
{
    BITS quadrant;
    REAL r = reduce_angle(x, &quadrant);
    REAL sine = small_sin(r), cosine = small_cos(r);
    return PICK(quadrant & 1, -cosine, sine) / PICK(quadrant & 1, sine, cosine);
}

/* The common case stays outside the branch, where two calls can share their work. */
#define TRIGONOMETRIC(name, ordinary)                                                              \
    HELPER REAL fused_##name(REAL x)                                                               \
    {                                                                                              \
        bool large = ABS(x) > LARGEST_ANGLE;                                                       \
        REAL rare = 0;                                                                             \
        if (RARELY(large))                                                                         \
            rare = library_##name(x);                                                              \
        return PICK(large, rare, ordinary);                                                        \
    }

TRIGONOMETRIC(sin, shifted_sin(x, 0))
TRIGONOMETRIC(cos, shifted_sin(x, 1))
TRIGONOMETRIC(tan, ordinary_tan(x))

/* sin(x pi + quarters pi/2). */
HELPER REAL shifted_sinpi(REAL x, BITS quarters)
{
    x = without_whole_turns(x);
    REAL rounded = FMA(x, (REAL)2, ROUNDER);
    REAL part = FMA(rounded - ROUNDER, (REAL)-0.5, x);
    REAL r = part * (REAL)M_PI, low = FMA(part, 2 * HALF_PI_LOW, FMA(part, (REAL)M_PI, -r));
    REAL sine = r + FMA(r, sin_tail(r), low), cosine = 1 + FMA(r * r, FITTED(r * r, COS), -r * low);
    return turn(sine, cosine, to_bits(rounded) + quarters);
}

HELPER REAL fused_sinpi(REAL x)
{
    return with_zero_of(x, shifted_sinpi(x, 0));
}

HELPER REAL fused_cospi(REAL x)
{
    return with_zero_of((REAL)0, shifted_sinpi(x, 1));
}

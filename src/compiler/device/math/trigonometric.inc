/* Sine, cosine and tangent. They share their reduction, so asking for two costs little more. */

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

HELPER REAL small_sin(REAL r)
{
    REAL z = r * r;
    /* The constant term of zero turns -0 into +0, so that the sum has the sign of r. */
    return FMA(r, BY_TYPE(POLYNOMIAL(z, 0, SIN_FLOAT), POLYNOMIAL(z, 0, SIN_DOUBLE)), r);
}

HELPER REAL small_cos(REAL r)
{
    REAL z = r * r;
    return BY_TYPE(POLYNOMIAL(z, 1, COS_FLOAT), POLYNOMIAL(z, 1, COS_DOUBLE));
}

/* sin(x + quarters pi/2). */
HELPER REAL shifted_sin(REAL x, BITS quarters)
{
    BITS quadrant;
    REAL r = reduce_angle(x, &quadrant);
    quadrant += quarters;
    REAL value = PICK(quadrant & 1, small_cos(r), small_sin(r));
    return from_bits(to_bits(value) ^ (quadrant * (SIGN_BIT >> 1) & SIGN_BIT));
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
    OVERLOAD REAL nv_##name(REAL x)                                                                \
    {                                                                                              \
        if (!__accel_has_fma())                                                                    \
            return sleef_##name(x);                                                                \
        bool large = ABS(x) > LARGEST_ANGLE;                                                       \
        REAL rare = 0;                                                                             \
        if (RARELY(large))                                                                         \
            rare = sleef_##name(x);                                                                \
        return PICK(large, rare, ordinary);                                                        \
    }

TRIGONOMETRIC(sin, shifted_sin(x, 0))
TRIGONOMETRIC(cos, shifted_sin(x, 1))
TRIGONOMETRIC(tan, ordinary_tan(x))

OVERLOAD void nv_sincos(REAL x, REAL *sine, REAL *cosine)
{
    *sine = nv_sin(x);
    *cosine = nv_cos(x);
}

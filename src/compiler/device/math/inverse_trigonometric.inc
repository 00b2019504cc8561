/* The inverse trigonometric functions. */

/* For t in [0, 1]; if `steep`, the angle whose cotangent is t. */
HELPER REAL small_atan(REAL t, bool steep)
{
    REAL z = t * t;
    REAL angle = FMA(t * z, FITTED(z, ATAN), t);
    return PICK(steep, (REAL)M_PI_2 - angle, angle);
}

HELPER REAL fused_atan(REAL x)
{
    REAL a = ABS(x);
    return COPYSIGN(small_atan(PICK(a > 1, 1 / a, a), a > 1), x);
}

HELPER REAL fused_atan2(REAL y, REAL x)
{
    REAL across = ABS(x), up = ABS(y);
    bool steep = up > across;
    REAL ratio = PICK(steep, across, up) / PICK(steep, up, across);
    ratio = PICK(up == across, PICK(up == 0, (REAL)0, (REAL)1), ratio);
    REAL angle = small_atan(ratio, steep);
    return COPYSIGN(PICK(is_negative(x), (REAL)M_PI - angle, angle), y);
}

/* asin(a) for a up to 1/2, and acos(a) / 2 from there on. */
HELPER REAL folded_asin(REAL a)
{
    REAL z = PICK(a > 0.5f, FMA(a, (REAL)-0.5, (REAL)0.5), a * a);
    REAL s = PICK(a > 0.5f, nv_sqrt(z), a);
    return FMA(s * z, FITTED(z, ASIN), s);
}

HELPER REAL fused_asin(REAL x)
{
    REAL angle = folded_asin(ABS(x));
    REAL unfolded = (REAL)M_PI_2 + FMA(angle, (REAL)-2, HALF_PI_LOW);
    return COPYSIGN(PICK(ABS(x) > 0.5f, unfolded, angle), x);
}

HELPER REAL fused_acos(REAL x)
{
    REAL angle = COPYSIGN(folded_asin(ABS(x)), x);
    REAL unfolded = FMA(angle, (REAL)2, PICK(x < 0, (REAL)M_PI, (REAL)0));
    return PICK(ABS(x) > 0.5f, unfolded, (REAL)M_PI_2 - angle);
}

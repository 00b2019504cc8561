/* Geometric functions, for REAL and its vectors of up to four. */

#define REAL2 JOIN(REAL, 2)
#define REAL3 JOIN(REAL, 3)
#define REAL4 JOIN(REAL, 4)

/* clang-format off */
OVERLOAD REAL dot(REAL a, REAL b) { return a * b; }
OVERLOAD REAL dot(REAL2 a, REAL2 b) { return multiply_add(a.y, b.y, a.x * b.x); }
OVERLOAD REAL dot(REAL3 a, REAL3 b) { return multiply_add(a.z, b.z, dot(a.xy, b.xy)); }
OVERLOAD REAL dot(REAL4 a, REAL4 b) { return multiply_add(a.w, b.w, dot(a.xyz, b.xyz)); }

OVERLOAD REAL3 cross(REAL3 a, REAL3 b)
{
    REAL3 subtracted = a.zxy * b.yzx;
    return (REAL3)(multiply_add(a.y, b.z, -subtracted.x), multiply_add(a.z, b.x, -subtracted.y),
                   multiply_add(a.x, b.y, -subtracted.z));
}
OVERLOAD REAL4 cross(REAL4 a, REAL4 b) { return (REAL4)(cross(a.xyz, b.xyz), 0); }

OVERLOAD REAL length(REAL x) { return ABS(x); }
OVERLOAD REAL distance(REAL a, REAL b) { return ABS(a - b); }
OVERLOAD REAL normalize(REAL x) { return PICK(x == x, sign(x), x); }

#define GEOMETRIC(V)                                                                               \
    OVERLOAD REAL length(V p)                                                                      \
    {                                                                                              \
        REAL scale = square_safe_scale(dot(p, p));                                                 \
        return sqrt(dot(p * scale, p * scale)) * inverse_scale(scale);                             \
    }                                                                                              \
    OVERLOAD REAL distance(V a, V b) { return length(a - b); }                                     \
    OVERLOAD V normalize(V p)                                                                      \
    {                                                                                              \
        p *= square_safe_scale(dot(p, p));                                                         \
        V infinite_parts = COPYSIGN(ABS(p) == REAL_INFINITY ? (V)1 : (V)0, p);                     \
        p = PICK(dot(p, p) == REAL_INFINITY, infinite_parts, p);                                   \
        return p * PICK(dot(p, p) == 0, (REAL)1, rsqrt(dot(p, p)));                                \
    }

GEOMETRIC(REAL2)
GEOMETRIC(REAL3)
GEOMETRIC(REAL4)

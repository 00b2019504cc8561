/* Relational functions, for REAL. */

/* clang-format off */
#define PROPERTY(name, value) OVERLOAD int name(REAL x) { return value; }
#define RELATION(name, value) OVERLOAD int name(REAL x, REAL y) { return value; }

PROPERTY(isfinite, ABS(x) < REAL_INFINITY)
PROPERTY(isinf, ABS(x) == REAL_INFINITY)
PROPERTY(isnan, x != x)
PROPERTY(isnormal, (ABS(x) >= LEAST_NORMAL) & isfinite(x))
PROPERTY(signbit, is_negative(x))

RELATION(isequal, x == y)
RELATION(isgreater, x > y)
RELATION(isgreaterequal, x >= y)
RELATION(isless, x < y)
RELATION(islessequal, x <= y)
RELATION(islessgreater, (x < y) | (x > y))
RELATION(isnotequal, x != y)
RELATION(isordered, !__builtin_isunordered(x, y))
RELATION(isunordered, __builtin_isunordered(x, y))

SELECT(REAL, BITS)
SELECT(REAL, SIGNED_BITS)

OVERLOAD REAL bitselect(REAL a, REAL b, REAL mask)
{
    return from_bits(bitselect(to_bits(a), to_bits(b), to_bits(mask)));
}

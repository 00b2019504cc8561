/* Integer functions. T is the type, and U its unsigned twin. */

/* clang-format off */
#define WIDTH(T) (8 * (int)sizeof(T))

#define INTEGER(T, U)                                                                              \
    OVERLOAD T min(T x, T y) { return PICK(y < x, y, x); }                                         \
    OVERLOAD T max(T x, T y) { return PICK(x < y, y, x); }                                         \
    OVERLOAD T clamp(T x, T low, T high) { return min(max(x, low), high); }                        \
    OVERLOAD U abs(T x) { return PICK(x < 0, (U)-(U)x, (U)x); }                                    \
    OVERLOAD U abs_diff(T x, T y) { return (U)max(x, y) - (U)min(x, y); }                          \
    OVERLOAD T hadd(T x, T y) { return (x & y) + ((x ^ y) >> 1); }                                 \
    OVERLOAD T rhadd(T x, T y) { return (x | y) - ((x ^ y) >> 1); }                                \
    OVERLOAD T clz(T x) { return __builtin_clzg((U)x, WIDTH(T)); }                                 \
    OVERLOAD T popcount(T x) { return __builtin_popcountg((U)x); }                                 \
    OVERLOAD T bitselect(T a, T b, T mask) { return (a & ~mask) | (b & mask); }                    \
    OVERLOAD T mul_hi(T x, T y);                                                                   \
    OVERLOAD T mad_hi(T a, T b, T c) { return (U)mul_hi(a, b) + (U)c; }

#define SELECT(T, C) OVERLOAD T select(T a, T b, C condition) { return PICK(condition, b, a); }

/* Clang's own built-ins would widen a char or a short first. */
#define SATURATING(T, name, intrinsic)                                                             \
    PURE T name##_##T(T, T) __asm("llvm." intrinsic);                                              \
    OVERLOAD T name(T x, T y) { return name##_##T(x, y); }

#define INTEGER_PAIR(S, U, bits)                                                                   \
    INTEGER(S, U) INTEGER(U, U)                                                                    \
    SELECT(S, S) SELECT(S, U) SELECT(U, S) SELECT(U, U)                                            \
    SATURATING(S, add_sat, "sadd.sat.i" #bits) SATURATING(U, add_sat, "uadd.sat.i" #bits)          \
    SATURATING(S, sub_sat, "ssub.sat.i" #bits) SATURATING(U, sub_sat, "usub.sat.i" #bits)          \
    OVERLOAD U rotate(U x, U n) { return __builtin_rotateleft##bits(x, n); }                       \
    OVERLOAD S rotate(S x, S n) { return rotate((U)x, (U)n); }                                     \
    OVERLOAD int any(S x) { return x < 0; }                                                        \
    OVERLOAD int all(S x) { return x < 0; }

INTEGER_PAIR(char, uchar, 8)
INTEGER_PAIR(short, ushort, 16)
INTEGER_PAIR(int, uint, 32)
INTEGER_PAIR(long, ulong, 64)

/* For the types that have a twin W of twice the width. */
#define NARROW(T, U, W, least, most)                                                               \
    OVERLOAD T mul_hi(T x, T y) { return (W)x * (W)y >> WIDTH(T); }                                \
    OVERLOAD T mad_sat(T a, T b, T c) { return clamp((W)((W)a * b + c), (W)least, (W)most); }      \
    OVERLOAD W upsample(T high, U low) { return (ulong)high << WIDTH(T) | low; }

NARROW(char, uchar, short, CHAR_MIN, CHAR_MAX)
NARROW(uchar, uchar, ushort, 0, UCHAR_MAX)
NARROW(short, ushort, int, SHRT_MIN, SHRT_MAX)
NARROW(ushort, ushort, uint, 0, USHRT_MAX)
NARROW(int, uint, long, INT_MIN, INT_MAX)
NARROW(uint, uint, ulong, 0, UINT_MAX)

/* Operands past 24 bits give an implementation-defined result: here, the whole product. */
OVERLOAD uint mul24(uint x, uint y) { return x * y; }
OVERLOAD int mul24(int x, int y) { return (uint)x * (uint)y; }
OVERLOAD uint mad24(uint a, uint b, uint c) { return a * b + c; }
OVERLOAD int mad24(int a, int b, int c) { return mad24((uint)a, (uint)b, (uint)c); }
/* clang-format on */

/* In halves, because SIMD units have no wider product. */
OVERLOAD ulong mul_hi(ulong x, ulong y)
{
    ulong x_low = (uint)x, x_high = x >> 32, y_low = (uint)y, y_high = y >> 32;
    ulong first = x_high * y_low + (x_low * y_low >> 32);
    ulong second = x_low * y_high + (uint)first;
    return x_high * y_high + (first >> 32) + (second >> 32);
}

OVERLOAD long mul_hi(long x, long y)
{
    return mul_hi((ulong)x, (ulong)y) - (x >> 63 & y) - (y >> 63 & x);
}

OVERLOAD ulong mad_sat(ulong a, ulong b, ulong c)
{
    return PICK(mul_hi(a, b) != 0, ULONG_MAX, add_sat(a * b, c));
}

OVERLOAD long mad_sat(long a, long b, long c)
{
    ulong low = (ulong)a * b + c;
    long high = mul_hi(a, b) + (c >> 63) + (low < (ulong)c);
    return PICK(high == (long)low >> 63, (long)low, high >> 63 ^ LONG_MAX);
}

/* Conversions to half, float and double that round up, down or toward zero. libclc's are wrong near
 * the largest integers and below the least half. Each one here rounds to nearest, and then steps
 * back if it went the wrong way. */

enum rounding { NEAREST, TOWARD_ZERO, UP, DOWN };

/* What to add to the bits of the nearest number, given on which side of the exact one it lies. */
HELPER int correction(enum rounding rounding, bool negative, bool above, bool below)
{
    bool away_from_zero = rounding != TOWARD_ZERO && negative == (rounding == DOWN);
    bool too_small = PICK(negative, above, below), too_large = PICK(negative, below, above);
    return rounding == NEAREST ? 0 : PICK(away_from_zero, (int)too_small, -(int)too_large);
}

/* clang-format off */
#define EACH_DIRECTION(X, ...)                                                                     \
    X(_rtz, TOWARD_ZERO, __VA_ARGS__) X(_rtp, UP, __VA_ARGS__) X(_rtn, DOWN, __VA_ARGS__)

/* `limit` is the power of two that the largest integers round to, and that their type lacks. */
#define FROM_INTEGER(suffix, rounding, R, T, limit)                                                \
    OVERLOAD R convert_##R##suffix(T x)                                                            \
    {                                                                                              \
        R nearest = x;                                                                             \
        bool fits = nearest < (R)limit;                                                            \
        T back = PICK(fits, nearest, (R)0);                                                        \
        int step = correction(rounding, x < 0, !fits | (back > x), fits & (back < x));             \
        return from_bits(to_bits(nearest) + step);                                                 \
    }

EACH_DIRECTION(FROM_INTEGER, float, int, 0x1p31)
EACH_DIRECTION(FROM_INTEGER, float, uint, 0x1p32)
EACH_DIRECTION(FROM_INTEGER, float, long, 0x1p63)
EACH_DIRECTION(FROM_INTEGER, float, ulong, 0x1p64)
EACH_DIRECTION(FROM_INTEGER, double, long, 0x1p63)
EACH_DIRECTION(FROM_INTEGER, double, ulong, 0x1p64)

#define FROM_DOUBLE(suffix, rounding, R)                                                           \
    OVERLOAD R convert_##R##suffix(double x)                                                       \
    {                                                                                              \
        R nearest = x;                                                                             \
        return from_bits(to_bits(nearest) + correction(rounding, x < 0, nearest > x, nearest < x));\
    }

EACH_DIRECTION(FROM_DOUBLE, float)

#define LOAD_HALF(space)                                                                           \
    OVERLOAD float vload_half(size_t offset, const space half *p)                                  \
    {                                                                                              \
        ushort bits = ((const space ushort *)p)[offset];                                           \
        return __builtin_load_halff((half *)&bits);                                                \
    }

LOAD_HALF(private) LOAD_HALF(global) LOAD_HALF(local) LOAD_HALF(constant)

#define STORE_HALF(suffix, rounding, space, T, store)                                              \
    OVERLOAD void vstore_half##suffix(T x, size_t offset, space half *p)                           \
    {                                                                                              \
        ushort bits;                                                                               \
        store(x, (half *)&bits);                                                                   \
        T nearest = vload_half(0, (half *)&bits);                                                  \
        ((space ushort *)p)[offset] = bits + correction(rounding, x < 0, nearest > x, nearest < x);\
    }
#define STORE_HALF_ROUNDINGS(...)                                                                  \
    STORE_HALF(, NEAREST, __VA_ARGS__) STORE_HALF(_rte, NEAREST, __VA_ARGS__)                      \
    EACH_DIRECTION(STORE_HALF, __VA_ARGS__)
#define STORE_HALF_IN(space)                                                                       \
    STORE_HALF_ROUNDINGS(space, float, __builtin_store_halff)                                      \
    STORE_HALF_ROUNDINGS(space, double, __builtin_store_half)

STORE_HALF_IN(private) STORE_HALF_IN(global) STORE_HALF_IN(local)

#include "common/number.h"

#include "common/util.h"

#include <math.h>
#include <string.h>

static const struct type {
    const char *name;
    size_t size;
    int64_t least; /* of an integer */
    uint64_t most; /* of an integer; 0 for a real */
} types[] = {
    [ACCEL_TYPE_UNKNOWN] = {"unknown", 0, 0, 0},
    [ACCEL_TYPE_BOOL] = {"bool", 1, 0, 1},
    [ACCEL_TYPE_I8] = {"char", 1, INT8_MIN, INT8_MAX},
    [ACCEL_TYPE_U8] = {"uchar", 1, 0, UINT8_MAX},
    [ACCEL_TYPE_I16] = {"short", 2, INT16_MIN, INT16_MAX},
    [ACCEL_TYPE_U16] = {"ushort", 2, 0, UINT16_MAX},
    [ACCEL_TYPE_I32] = {"int", 4, INT32_MIN, INT32_MAX},
    [ACCEL_TYPE_U32] = {"uint", 4, 0, UINT32_MAX},
    [ACCEL_TYPE_I64] = {"long", 8, INT64_MIN, INT64_MAX},
    [ACCEL_TYPE_U64] = {"ulong", 8, 0, UINT64_MAX},
    [ACCEL_TYPE_F16] = {"half", 2, 0, 0},
    [ACCEL_TYPE_BF16] = {"bfloat16", 2, 0, 0},
    [ACCEL_TYPE_F32] = {"float", 4, 0, 0},
    [ACCEL_TYPE_F64] = {"double", 8, 0, 0},
};

const char *number_type_name(accel_type type)
{
    return types[(size_t)type < ARRAY_LEN(types) ? type : ACCEL_TYPE_UNKNOWN].name;
}

size_t number_type_size(accel_type type)
{
    return (size_t)type < ARRAY_LEN(types) ? types[type].size : 0;
}

static enum conversion integer_convert(const accel_arg *number, const struct type *type, void *out)
{
    uint64_t bits = number->value.u;
    bool negative = number->kind == ACCEL_ARG_INT && number->value.i < 0;
    if (number->kind == ACCEL_ARG_REAL) {
        double real = number->value.real;
        if (!(real >= -0x1p63 && real < 0x1p64))
            return CONVERSION_OUT_OF_RANGE;
        negative = real < 0;
        bits = negative ? (uint64_t)(int64_t)real : (uint64_t)real;
        if ((negative ? (double)(int64_t)bits : (double)bits) != real)
            return CONVERSION_FRACTION;
    }
    if (negative ? (int64_t)bits < type->least : bits > type->most)
        return CONVERSION_OUT_OF_RANGE;
    switch (type->size) {
    case 1: memcpy(out, &(uint8_t){bits}, 1); break;
    case 2: memcpy(out, &(uint16_t){bits}, 2); break;
    case 4: memcpy(out, &(uint32_t){bits}, 4); break;
    default: memcpy(out, &bits, 8);
    }
    return CONVERTED;
}

/* Rounds to the nearest 16-bit real with that many fraction bits, with ties to even. */
static enum conversion real16_convert(double real, int fraction_bits, void *out)
{
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    int bias = (1 << (14 - fraction_bits)) - 1;
    int exponent = (int)(bits >> 52 & 0x7ff) - 1023 + bias;
    uint64_t significand = (bits & ((1ULL << 52) - 1)) | 1ULL << 52;
    uint64_t infinity = (uint64_t)(2 * bias + 1) << fraction_bits, magnitude = 0;
    int dropped = 52 - fraction_bits + (exponent < 1 ? 1 - exponent : 0);
    if (!isfinite(real)) {
        magnitude = infinity | (isnan(real) ? 1U << (fraction_bits - 1) : 0);
    } else if (dropped < 64) {
        significand += (1ULL << (dropped - 1)) - 1 + (significand >> dropped & 1);
        /* The leading bit adds the last 1 to the exponent, and so does a carry. */
        magnitude = ((uint64_t)(exponent < 1 ? 0 : exponent - 1) << fraction_bits) +
                    (significand >> dropped);
        if (magnitude >= infinity)
            return CONVERSION_OUT_OF_RANGE;
    }
    memcpy(out, &(uint16_t){bits >> 63 << 15 | magnitude}, 2);
    return CONVERTED;
}

enum conversion number_convert(const accel_arg *number, accel_type type, void *out)
{
    if (types[type].most)
        return integer_convert(number, &types[type], out);
    double real = number->kind == ACCEL_ARG_REAL  ? number->value.real
                  : number->kind == ACCEL_ARG_INT ? (double)number->value.i
                                                  : (double)number->value.u;
    if (type == ACCEL_TYPE_F64) {
        memcpy(out, &real, sizeof real);
        return CONVERTED;
    }
    if (type != ACCEL_TYPE_F32)
        return real16_convert(real, type == ACCEL_TYPE_F16 ? 10 : 7, out);
    float single = (float)real;
    memcpy(out, &single, sizeof single);
    return isinf(single) && !isinf(real) ? CONVERSION_OUT_OF_RANGE : CONVERTED;
}

static long double real16_read(uint16_t bits, int fraction_bits)
{
    unsigned bias = (1U << (14 - fraction_bits)) - 1, exponent = (bits & 0x7fffU) >> fraction_bits;
    unsigned fraction = bits & ((1U << fraction_bits) - 1);
    double sign = bits >> 15 ? -1 : 1, unit;
    if (exponent == 2 * bias + 1)
        return sign * (fraction ? NAN : INFINITY);
    uint64_t unit_bits = (uint64_t)(1023 + (exponent ? exponent : 1) - bias - fraction_bits) << 52;
    memcpy(&unit, &unit_bits, sizeof unit);
    return sign * unit * (fraction + (exponent ? 1U << fraction_bits : 0));
}

long double number_read(accel_type type, const void *element)
{
    union {
        uint64_t bits;
        float f32;
        double f64;
    } value = {0};
    memcpy(&value, element, types[type].size);
    unsigned unused = 64 - 8 * (unsigned)types[type].size;
    switch (type) {
    case ACCEL_TYPE_F16: return real16_read((uint16_t)value.bits, 10);
    case ACCEL_TYPE_BF16: return real16_read((uint16_t)value.bits, 7);
    case ACCEL_TYPE_F32: return value.f32;
    case ACCEL_TYPE_F64: return value.f64;
    default:
        return types[type].least ? (long double)((int64_t)(value.bits << unused) >> unused)
                                 : (long double)value.bits;
    }
}

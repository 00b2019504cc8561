/* The element types, and conversion to and from them. */
#ifndef ACCEL_COMMON_NUMBER_H
#define ACCEL_COMMON_NUMBER_H

#include <accel.h>

const char *number_type_name(accel_type type);
size_t number_type_size(accel_type type);

static inline bool number_type_is_real(accel_type type)
{
    return type >= ACCEL_TYPE_F16;
}

/* The decimal digits that tell any two values apart. */
static inline int number_type_digits(accel_type type)
{
    return !number_type_is_real(type) ? 20 : type == ACCEL_TYPE_F64 ? 17 : 9;
}

enum conversion { CONVERTED, CONVERSION_FRACTION, CONVERSION_OUT_OF_RANGE };

/* Stores a number as `type`, which is not ACCEL_TYPE_UNKNOWN. A real is rounded. */
enum conversion number_convert(const accel_arg *number, accel_type type, void *out);

/* A long double holds every value of every type. */
long double number_read(accel_type type, const void *element);

#endif

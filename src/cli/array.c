#include "cli/array.h"

#include "common/number.h"

#include <math.h>

bool shape_product(const struct shape *shape, size_t unit, size_t *out)
{
    ptrdiff_t product = (ptrdiff_t)unit;
    for (unsigned d = 0; d < shape->dims; d++)
        if (__builtin_mul_overflow(product, shape->size[d], &product))
            return false;
    *out = (size_t)product;
    return true;
}

static bool store(struct array *array, size_t index, accel_arg number)
{
    char *element = array->data + index * number_type_size(array->type);
    return number_convert(&number, array->type, element) == CONVERTED;
}

size_t array_convert(const struct array *from, struct array *to)
{
    size_t from_size = number_type_size(from->type), to_size = number_type_size(to->type), i = 0;
    for (; i < from->count; i++) {
        long double value = number_read(from->type, from->data + i * from_size);
        accel_arg number = number_type_is_real(from->type) ? accel_arg_real((double)value)
                           : value < 0                     ? accel_arg_int((int64_t)value)
                                                           : accel_arg_uint((uint64_t)value);
        if (!store(to, i, number) ||
            (!isnan(value) && number_read(to->type, to->data + i * to_size) != value))
            break;
    }
    return i;
}

bool array_fill_range(struct array *array)
{
    for (size_t i = 0; i < array->count; i++)
        if (!store(array, i, accel_arg_uint(i)))
            return false;
    return true;
}

/* SplitMix64, so that a seed gives the same values on every machine. */
static uint64_t next_random(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

void array_fill_random(struct array *array, uint64_t seed)
{
    /* No more bits than the type has, so that none is rounded up to 1. */
    static const int precision[] = {
        [ACCEL_TYPE_F16] = 11, [ACCEL_TYPE_BF16] = 8, [ACCEL_TYPE_F32] = 24, [ACCEL_TYPE_F64] = 53};
    bool real = number_type_is_real(array->type);
    uint64_t limit = real ? UINT64_C(1) << precision[array->type] : array->count;
    if (!real && limit && !store(array, 0, accel_arg_uint(limit - 1)))
        for (limit = 2; store(array, 0, accel_arg_uint(2 * limit - 1));)
            limit *= 2;
    for (size_t i = 0; i < array->count; i++) {
        uint64_t value = next_random(&seed) % limit;
        store(array, i,
              real ? accel_arg_real((double)value / (double)limit) : accel_arg_uint(value));
    }
}

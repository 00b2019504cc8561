#include "common/compare.h"

#include "common/number.h"

#include <math.h>
#include <string.h>

static long double mean_magnitude(accel_type type, const char *elements, size_t count)
{
    long double sum = 0;
    size_t finite = 0, size = number_type_size(type);
    for (size_t i = 0; i < count; i++) {
        long double value = number_read(type, elements + i * size);
        if (isfinite(value)) {
            sum += fabsl(value);
            finite++;
        }
    }
    return finite ? sum / finite : 0;
}

static double distance(long double a, long double b, long double scale)
{
    if (a == b || (isnan(a) && isnan(b)))
        return 0;
    if (!isfinite(a) || !isfinite(b))
        return INFINITY;
    scale = fabsl(a) > scale ? fabsl(a) : scale;
    scale = fabsl(b) > scale ? fabsl(b) : scale;
    return (double)(fabsl(a - b) / scale);
}

struct differences compare_arrays(accel_type type, const void *expected, const void *found,
                                  size_t count, double tolerance)
{
    struct differences result = {0};
    size_t size = number_type_size(type);
    if (count == 0 || memcmp(expected, found, count * size) == 0)
        return result;
    bool real = number_type_is_real(type);
    long double scale = real ? mean_magnitude(type, expected, count) : 0;
    for (size_t i = 0; i < count; i++) {
        const char *a = (const char *)expected + i * size, *b = (const char *)found + i * size;
        if (memcmp(a, b, size) == 0)
            continue;
        double apart =
            real ? distance(number_read(type, a), number_read(type, b), scale) : INFINITY;
        result.largest = apart > result.largest ? apart : result.largest;
        if (apart > tolerance && result.count++ < LISTED_DIFFERENCES)
            result.first[result.count - 1] = i;
    }
    return result;
}

/* An array in host memory: in C's order, and the host's byte order. */
#ifndef ACCEL_CLI_ARRAY_H
#define ACCEL_CLI_ARRAY_H

#include <accel.h>

enum { MAX_DIMENSIONS = 64 };

struct shape {
    unsigned dims;
    size_t size[MAX_DIMENSIONS];
};

struct array {
    accel_type type;
    struct shape shape;
    size_t count;
    char *data; /* from malloc() */
};

/* The product of the sizes and `unit`. False if that is more than memory could hold. */
bool shape_product(const struct shape *shape, size_t unit, size_t *out);

static inline size_t array_bytes(const struct array *array)
{
    return array->count * accel_type_size(array->type);
}

/* Fills `to` with the values of `from`. Returns the index of the first that the type of `to` cannot
 * hold exactly, or the count if it holds all. */
size_t array_convert(const struct array *from, struct array *to);

/* Stores 0, 1, 2... Reals are rounded. False if the type has no room for the last. */
bool array_fill_range(struct array *array);
/* Reals are from 0 up to 1. Integers are below the count, so that they can serve as indices. */
void array_fill_random(struct array *array, uint64_t seed);

#endif

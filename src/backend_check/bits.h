/* Bitmaps, with a bit for each byte of some memory. */
#ifndef ACCEL_CHECK_BITS_H
#define ACCEL_CHECK_BITS_H

#include "common/arithmetic.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static inline size_t bits_bytes(uint64_t count)
{
    return count / 8 + 1;
}

/* All clear, or NULL if there is no memory. */
static inline uint8_t *bits_create(uint64_t count)
{
    return calloc(bits_bytes(count), 1);
}

static inline bool bits_get(const uint8_t *bits, uint64_t index)
{
    return bits[index / 8] >> index % 8 & 1;
}

static inline void bits_put(uint8_t *bits, uint64_t index, bool value)
{
    bits[index / 8] = (uint8_t)((bits[index / 8] & ~(1U << index % 8)) | value << index % 8);
}

/* Those of the bits from `first` up to `end` that share a byte with the first. */
static inline uint8_t bits_mask(uint64_t first, uint64_t end)
{
    return (uint8_t)(((1U << smaller(end - first, 8)) - 1) << first % 8);
}

static inline void bits_set(uint8_t *bits, uint64_t first, uint64_t end)
{
    for (; first < end; first = (first | 7) + 1)
        bits[first / 8] |= bits_mask(first, end);
}

static inline bool bits_are_set(const uint8_t *bits, uint64_t first, uint64_t end)
{
    for (; first < end; first = (first | 7) + 1)
        if (~bits[first / 8] & bits_mask(first, end))
            return false;
    return true;
}

#endif

#include "random.h"

#include "harness.h"

/* SplitMix64: the C library's generators take seconds to fill a GPU's memory. */
static uint64_t next_word(void)
{
    static uint64_t state;
    uint64_t word = state += 0x9e3779b97f4a7c15;
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
    word = (word ^ word >> 27) * 0x94d049bb133111eb;
    return word ^ word >> 31;
}

static double next_real(void)
{
    return (double)(int64_t)next_word() * 0x1p-63;
}

void *random_bytes(size_t count)
{
    size_t word_count = count / sizeof(uint64_t) + 1;
    uint64_t *words = allocate(word_count, sizeof *words);
    for (size_t i = 0; i < word_count; i++)
        words[i] = next_word();
    return words;
}

double *random_doubles(size_t count)
{
    double *values = allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = next_real();
    return values;
}

float *random_floats(size_t count)
{
    float *values = allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)next_real();
    return values;
}

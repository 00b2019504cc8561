#include "reduction.h"

#include "common/arithmetic.h"

bool reduction_is_supported(const struct cpu_reduction *reduction, uint64_t address)
{
    return (reduction->element_bytes == 4 || reduction->element_bytes == 8) &&
           address % reduction->element_bytes == 0;
}

static uint64_t sign_bit(const struct cpu_reduction *reduction)
{
    return (uint64_t)1 << (8 * reduction->element_bytes - 1);
}

static uint64_t identity(const struct cpu_reduction *reduction)
{
    uint64_t sign = sign_bit(reduction);
    switch (reduction->operation) {
    case CPU_REDUCE_AND:
    case CPU_REDUCE_UNSIGNED_MIN: return sign | (sign - 1);
    case CPU_REDUCE_MIN: return sign - 1;
    case CPU_REDUCE_MAX: return sign;
    default: return 0;
    }
}

/* Flipping the sign bit turns signed order into unsigned order. */
static uint64_t combine(const struct cpu_reduction *reduction, uint64_t a, uint64_t b)
{
    uint64_t sign = sign_bit(reduction);
    switch (reduction->operation) {
    case CPU_REDUCE_ADD: return a + b;
    case CPU_REDUCE_AND: return a & b;
    case CPU_REDUCE_OR: return a | b;
    case CPU_REDUCE_XOR: return a ^ b;
    case CPU_REDUCE_MIN: return smaller(a ^ sign, b ^ sign) ^ sign;
    case CPU_REDUCE_MAX: return larger(a ^ sign, b ^ sign) ^ sign;
    case CPU_REDUCE_UNSIGNED_MIN: return smaller(a, b);
    default: return larger(a, b);
    }
}

void reduction_start(const struct cpu_reduction *reduction, void *copy, size_t bytes)
{
    uint64_t pattern = identity(reduction), *words = copy;
    if (reduction->element_bytes == 4)
        pattern |= pattern << 32;
    for (size_t i = 0; i < divide_up(bytes, sizeof *words); i++)
        words[i] = pattern;
}

#define MERGE(type)                                                                                \
    for (size_t i = 0; i < bytes / sizeof(type); i++) {                                            \
        type value = ((const type *)copy)[i];                                                      \
        if (value == untouched)                                                                    \
            continue;                                                                              \
        type old = __atomic_load_n((type *)buffer + i, __ATOMIC_RELAXED);                          \
        while (!__atomic_compare_exchange_n((type *)buffer + i, &old,                              \
                                            (type)combine(reduction, old, value), true,            \
                                            __ATOMIC_RELAXED, __ATOMIC_RELAXED))                   \
            ;                                                                                      \
    }

void reduction_merge(const struct cpu_reduction *reduction, void *buffer, const void *copy,
                     size_t bytes)
{
    uint64_t untouched = identity(reduction);
    if (reduction->element_bytes == 4) {
        MERGE(uint32_t)
    } else {
        MERGE(uint64_t)
    }
}

/* What LLVM calls for atomics on a processor without them. Each caller also passes a memory order,
 * which does not matter here. Local memory needs no help, as only one core can reach it. */
#include "core.h"

#include <stdbool.h>

static bool is_global(const volatile void *address)
{
    return (uint32_t)address >= GLOBAL_BASE;
}

/* The unit works on words, so 64-bit atomics take turns under one lock. */
static void lock(void)
{
    while (atomic_unit(ATOMIC_EXCHANGE, &MAILBOX->head.wide_atomic_lock, 1)) {
    }
}

static void unlock(void)
{
    atomic_unit(ATOMIC_EXCHANGE, &MAILBOX->head.wide_atomic_lock, 0);
}

/* The C compiler keeps these names for itself, so they are given only to the assembler. */
#define DEFINE(result, name, ...)                                                                  \
    result firmware_##name(__VA_ARGS__) __asm__("__atomic_" #name);                                \
    result firmware_##name(__VA_ARGS__)

#define ATOMIC(name, operation, expression)                                                        \
    DEFINE(uint32_t, name##_4, volatile uint32_t *word, uint32_t operand)                          \
    {                                                                                              \
        if (is_global(word))                                                                       \
            return atomic_unit(operation, word, operand);                                          \
        uint32_t old = *word;                                                                      \
        *word = expression;                                                                        \
        return old;                                                                                \
    }                                                                                              \
    DEFINE(uint64_t, name##_8, volatile uint64_t *word, uint64_t operand)                          \
    {                                                                                              \
        lock();                                                                                    \
        uint64_t old = *word;                                                                      \
        *word = expression;                                                                        \
        unlock();                                                                                  \
        return old;                                                                                \
    }

ATOMIC(exchange, ATOMIC_EXCHANGE, operand)
ATOMIC(fetch_add, ATOMIC_ADD, old + operand)
ATOMIC(fetch_sub, ATOMIC_SUBTRACT, old - operand)
ATOMIC(fetch_and, ATOMIC_AND, (old & operand))
ATOMIC(fetch_or, ATOMIC_OR, old | operand)
ATOMIC(fetch_xor, ATOMIC_XOR, old ^ operand)

DEFINE(bool, compare_exchange_4, volatile uint32_t *word, uint32_t *expected, uint32_t operand)
{
    uint32_t wanted = REGISTERS[ATOMIC_EXPECTED] = *expected;
    if (is_global(word))
        *expected = atomic_unit(ATOMIC_COMPARE_EXCHANGE, word, operand);
    else if ((*expected = *word) == wanted)
        *word = operand;
    return *expected == wanted;
}

DEFINE(bool, compare_exchange_8, volatile uint64_t *word, uint64_t *expected, uint64_t operand)
{
    uint64_t wanted = *expected;
    lock();
    if ((*expected = *word) == wanted)
        *word = operand;
    unlock();
    return *expected == wanted;
}

/* LLVM makes these of an operation that changes nothing, or of an exchange with no use. */
DEFINE(uint32_t, load_4, volatile uint32_t *word)
{
    return *word;
}

DEFINE(uint64_t, load_8, volatile uint64_t *word)
{
    return firmware_fetch_or_8(word, 0);
}

DEFINE(void, store_4, volatile uint32_t *word, uint32_t operand)
{
    *word = operand;
}

DEFINE(void, store_8, volatile uint64_t *word, uint64_t operand)
{
    firmware_exchange_8(word, operand);
}

/* What only code on a core can reach. */
#ifndef RV32_CORE_H
#define RV32_CORE_H

#include "firmware.h"

#define REGISTERS ((volatile uint32_t *)REGISTER_BASE)
#define MAILBOX ((struct mailbox *)(GLOBAL_BASE + MAILBOX_OFFSET))

/* Has the atomic unit change a word of global memory, and returns what the word was. */
static inline uint32_t atomic_unit(enum core_register operation, volatile uint32_t *word,
                                   uint32_t operand)
{
    REGISTERS[ATOMIC_ADDRESS] = (uint32_t)word;
    REGISTERS[ATOMIC_OPERAND] = operand;
    return REGISTERS[operation];
}

#endif

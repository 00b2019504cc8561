/* The engine as software sees it, on the host and on a core. rtl/rv32.sv has the same numbers. */
#ifndef RV32_ENGINE_H
#define RV32_ENGINE_H

/* CORES, CORE_BYTES and GLOBAL_BYTES are the design's parameters, and come from Meson. */
#define CORE_BASE 0x10000000
#define REGISTER_BASE 0x40000000
#define GLOBAL_BASE 0x80000000
#define STACK_FLOOR 11

#ifndef __ASSEMBLER__

/* A core's registers, by word from REGISTER_BASE. Loading one of the first eight does its work. */
enum core_register {
    ATOMIC_EXCHANGE,
    ATOMIC_ADD,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_SUBTRACT,
    ATOMIC_COMPARE_EXCHANGE,
    NEXT_GROUP,
    ATOMIC_ADDRESS,
    ATOMIC_OPERAND,
    ATOMIC_EXPECTED,
};

/* The host's registers, by word from zero. */
enum host_register {
    HOST_GROUPS,
    HOST_READ_ONLY_END,
    HOST_CYCLE_LIMIT,
    HOST_START, /* a bit for each core */
    HOST_CYCLES,
    HOST_TIMED_OUT,
    HOST_CORE, /* chooses the core that the rest describe */
    HOST_FAULT,
    HOST_PC,
    HOST_DETAIL,
    HOST_RETIRED,
};

enum fault {
    FAULT_NONE,
    FAULT_ILLEGAL,
    FAULT_FETCH,
    FAULT_MISALIGNED,
    FAULT_ACCESS,
    FAULT_STACK,
    FAULT_BREAK,
};

#endif
#endif

/* What the back end and the firmware agree on. A core's memory holds, from the bottom: the program
 * and the launch, which are read-only; local memory; stacks; and the firmware's own state. */
#ifndef RV32_FIRMWARE_H
#define RV32_FIRMWARE_H

#include "engine.h"

#include <accel_firmware.h>

enum {
    /* At the top of a core's memory: the firmware's variables, and its stack. */
    FIRMWARE_BYTES = 2048,
    PRINT_ARGUMENT_BYTES = 256,
    MAX_PRINTS = 4096,
};

/* At the symbol `launch`, after the program. The arguments follow it, and local memory them. */
struct launch {
    alignas(ACCEL_FIRMWARE_ALIGNMENT) accel_grid grid;
    uint32_t function;
    uint32_t local;
    uint32_t local_end;
    uint32_t has_barriers;
};

struct print {
    uint32_t format;
    alignas(8) unsigned char arguments[PRINT_ARGUMENT_BYTES];
};

/* At the end of global memory. The host zeroes `head` before each launch. Text is an address. */
struct mailbox {
    struct {
        uint32_t wide_atomic_lock;
        uint32_t fault_count;
        uint32_t file, line, what; /* of the first fault */
        uint32_t print_count;
    } head;
    struct print prints[MAX_PRINTS];
};

#define MAILBOX_OFFSET (GLOBAL_BYTES - sizeof(struct mailbox))

#endif

/* The rv32 back end. It has one device, so there is one of everything in it. */
#ifndef RV32_BACKEND_H
#define RV32_BACKEND_H

#include "firmware/firmware.h"
#include "simulator/driver.h"

#include <accel_backend.h>

enum {
    CLOCK_MHZ = 50,
    MAX_LOCAL_BYTES = 64 << 10,
    MESSAGE_BYTES = 512,
};

struct engine {
    struct board *board;
    unsigned char *memory; /* global memory, from GLOBAL_BASE */
    uint32_t cores;
    uint32_t cycle_limit;
    uint64_t resident; /* the serial number of the program that is in the cores */
};

extern const accel_backend_host *host;
extern struct engine engine;

static inline size_t align_up(size_t size)
{
    return (size + ACCEL_FIRMWARE_ALIGNMENT - 1) & -(size_t)ACCEL_FIRMWARE_ALIGNMENT;
}

static inline accel_status fail_for_memory(void)
{
    return host->fail(ACCEL_ERROR_OUT_OF_MEMORY, "rv32: the host is out of memory");
}

/* ---- memory.c ---- */

extern const accel_backend_memory_ops memory_ops;

/* These two return the cycles that they take. */
uint64_t memory_copy(const accel_backend_copy *copy);
uint64_t memory_fill(const accel_backend_fill *fill);

/* ---- program.c ---- */

struct program {
    uint64_t serial;
    const unsigned char *elf;
    const char *code; /* what goes at CORE_BASE */
    size_t size;
    struct function *functions;
};

struct function {
    const struct program *program;
    uint32_t address;
    struct function *next;
};

extern const accel_backend_loader loader;

/* Finds the firmware, which programs are linked with. */
accel_status program_start(void);
/* The program's string constant at `address`, or a placeholder if there is none. */
const char *program_string(const void *handle, uint64_t address);

/* ---- launch.c ---- */

/* A launch, kept until its turn. The caller frees it. */
struct job;
accel_status job_create(const accel_backend_launch *work, struct job **out);
/* Returns the cycles that it took. On failure it writes a message. */
uint64_t job_run(const struct job *job, char message[MESSAGE_BYTES]);

/* ---- stream.c ---- */

extern const accel_backend_stream_ops stream_ops;
extern const accel_backend_event_ops event_ops;

accel_status queue_start(void);
void queue_stop(void);

#endif

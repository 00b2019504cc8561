/* Loads and runs programs through the engine's host registers. One thread at a time may call it. */
#ifndef RV32_DRIVER_H
#define RV32_DRIVER_H

#include "engine.h"
#include "simulator/board.h"

#include <stdbool.h>
#include <stddef.h>

struct run {
    uint32_t cores;
    uint32_t groups;
    uint32_t read_only_end;
    uint32_t cycle_limit;
};

struct outcome {
    uint32_t cycles;
    bool timed_out;
    enum fault fault;
    /* Of the first core with a fault, or else of the last core. */
    uint32_t core, pc, detail, retired;
};

/* Writes whole words to every core's memory, and returns the cycles that this took. */
size_t driver_load(struct board *board, uint32_t address, const void *data, size_t size);
struct outcome driver_run(struct board *board, const struct run *run);

#endif

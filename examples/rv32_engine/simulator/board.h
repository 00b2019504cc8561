/* The engine's pins, with a clock and a memory attached. A port to real hardware replaces this. */
#ifndef RV32_BOARD_H
#define RV32_BOARD_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `memory` is GLOBAL_BYTES long, and stays the caller's. NULL if the host is out of memory. */
struct board *board_create(unsigned char *memory);
void board_destroy(struct board *board);

void board_write(struct board *board, uint32_t address, uint32_t value);
uint32_t board_read(struct board *board, uint32_t address);
/* Runs the clock until the engine is idle. */
void board_wait(struct board *board);

#ifdef __cplusplus
}
#endif

#endif

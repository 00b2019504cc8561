/* The memory behind buffers. */
#ifndef ACCEL_CPU_MEMORY_H
#define ACCEL_CPU_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

/* Returns memory aligned to CPU_ALIGNMENT, or NULL, and says whether it is known to be zero. */
void *memory_allocate(size_t size, bool *zeroed);

void memory_free(void *memory, size_t size);

#endif

/* The host's half of a kernel's printf. */
#ifndef ACCEL_COMMON_PRINT_H
#define ACCEL_COMMON_PRINT_H

#include <stddef.h>
#include <stdint.h>

/* As CUDA's vprintf, and as accel_backend_host.print. With no `string_at`, a string's address is
 * the host's own. Returns the number of arguments used. */
int32_t print_packed(const char *format, const void *arguments, size_t size,
                     const char *(*string_at)(const void *context, uint64_t address),
                     const void *context);

#endif

/* A program's binary: the compiler's reply, with a record of the device that it is for. */
#ifndef ACCEL_CORE_COMPILED_BINARY_H
#define ACCEL_CORE_COMPILED_BINARY_H

#include "compiled_module.h"

accel_status binary_write(const struct compiled_module *module, struct section_writer *out);

accel_status binary_read(struct bytes binary, const struct destination *destination,
                         struct compilation *out);

/* Sets the module's compilation, and its bundled variants, which point into `bytes`. */
accel_status binary_read_bundle(struct bytes bytes, const char *name,
                                const struct destination *destination, struct compiled_module *out);

#endif

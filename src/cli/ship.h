/* accel build --output: writes a bundle, as it is or as C. */
#ifndef ACCEL_CLI_SHIP_H
#define ACCEL_CLI_SHIP_H

#include "cli/source.h"

struct shipment {
    const char *output;
    const char *array_name; /* NULL for a plain file */
    struct word_list targets;
};

/* Exits on failure. */
void ship(const struct shipment *shipment, const accel_program_desc *program,
          const struct word_list *kernels, bool json);

#endif

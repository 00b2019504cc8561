/* Code for a plug-in's own processor. It takes the cpu stages and the reference path, which call
 * these where the host and such a device differ. include/accel_firmware.h is the contract. */
#ifndef ACCEL_COMPILER_FOREIGN_H
#define ACCEL_COMPILER_FOREIGN_H

#include "compiler/unit.h"

static inline bool is_foreign(const struct unit *unit)
{
    return unit->target.triple && *unit->target.triple;
}

/* Moves the module to the target's machine and data layout. */
bool foreign_retarget(struct unit *unit);

/* Keeps each pointer in memory 8 bytes wide, as the front end has assumed, for a target on which it
 * is narrower. It runs before the module's data layout changes. */
bool foreign_pad_pointers(struct unit *unit);

/* Replaces the reply's code, which is an object file, by what the target's linker makes of it. */
bool foreign_link(struct unit *unit);

#endif

#ifndef ACCEL_COMPILER_PIPELINE_H
#define ACCEL_COMPILER_PIPELINE_H

#include "compiler/unit.h"

/* Answers the unit's request in `unit->reply`, which on failure has only a status and a log. */
bool pipeline_run(struct unit *unit);

#endif

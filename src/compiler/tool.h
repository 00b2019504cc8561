/* Runs Clang and the linker. Their files live in memory, so a killed build leaves nothing. */
#ifndef ACCEL_COMPILER_TOOL_H
#define ACCEL_COMPILER_TOOL_H

#include "compiler/unit.h"

struct memory_file {
    int descriptor;
    const char *path; /* valid here and in a tool */
};

/* Ends the compiler if the system has no room for it. */
struct memory_file memory_file_create(struct unit *unit, struct bytes contents);
struct bytes memory_file_read(struct unit *unit, struct memory_file file);

/* Reads up to the end, and puts a zero after the bytes. `data` is NULL if reading failed. */
struct bytes read_descriptor(struct arena *arena, int descriptor);

/* Runs a command, with its errors going to the log and, unless `output` is NULL, its output there.
 * If it reports failure, the reply's status becomes `failure`. */
bool tool_run(struct unit *unit, struct string_list command, enum compile_status failure,
              struct bytes *output);

#endif

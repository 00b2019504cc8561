#ifndef ACCEL_COMPILER_CUDA_HOST_CODE_H
#define ACCEL_COMPILER_CUDA_HOST_CODE_H

#include "compiler/unit.h"

/* Blanks, in preprocessed `text`, the bodies of host functions and the host declarations that use a
 * name which the errors in `log` call unknown. False if there was nothing left to cut. */
bool cut_host_code(struct unit *unit, char *text, const char *log);

/* A copy of preprocessed `text` in which inline PTX says %%laneid, as Clang demands, where nvcc
 * lets it say %laneid. */
char *escape_registers(struct unit *unit, char *text);

#endif

#ifndef ACCEL_VECTOR_WIDE_MASKS_H
#define ACCEL_VECTOR_WIDE_MASKS_H

#include "compiler/unit.h"

/* Makes each mask that crosses from one block to another a vector of words. */
void widen_masks_between_blocks(struct unit *unit, LLVMValueRef function);

#endif

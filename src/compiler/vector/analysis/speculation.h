/* Technique: assume that a wave is regular, test that it is, and give the wave up if it is not.
 *
 * A bounds check is taken to go the same way in every lane, and a clamped index
 * to be linear. The code that follows then needs no mask and no gather.
 *
 * Legal where the wave has had no side effect yet, since the general code starts it over. */
#ifndef ACCEL_VECTOR_SPECULATION_H
#define ACCEL_VECTOR_SPECULATION_H

#include "compiler/vector/analysis/divergence.h"

/* Fills `before_effects`. */
void speculation_prepare(struct divergence *divergence);

/* Whether to assume that all lanes agree at `branch`. */
bool speculation_covers_branch(const struct divergence *divergence, LLVMValueRef branch);

/* Whether to assume that `shape`, a guess along x, is exact. */
bool speculation_covers_index(const struct divergence *divergence, LLVMValueRef instruction,
                              const struct shape *shape);

static inline bool is_assumed(const struct divergence *divergence, LLVMValueRef instruction)
{
    return map_get_number(&divergence->assumed, instruction);
}

#endif

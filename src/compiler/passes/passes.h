/* The passes that both languages and all targets share. pipeline.c has their order. */
#ifndef ACCEL_COMPILER_PASSES_H
#define ACCEL_COMPILER_PASSES_H

#include "compiler/unit.h"

bool pass_constant_space(struct unit *unit);
bool constant_space_to_global(struct unit *unit); /* what that pass does, for any module */
bool pass_define_operations(struct unit *unit);
bool pass_inline(struct unit *unit);
bool pass_primitives(struct unit *unit);
bool pass_contraction(struct unit *unit);
bool pass_check_externals(struct unit *unit);
bool pass_usage(struct unit *unit);

/* The program before any fact is applied: the reply's `ir`, and the request's. */
bool pass_save(struct unit *unit);
bool pass_restore(struct unit *unit);

bool pass_select_kernel(struct unit *unit);
bool pass_alias_scopes(struct unit *unit);
bool pass_constants(struct unit *unit);

#endif

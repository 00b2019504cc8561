/* The stages that only CUDA C++ needs. Those that take just a unit do nothing for OpenCL C. */
#ifndef ACCEL_COMPILER_CUDA_H
#define ACCEL_COMPILER_CUDA_H

#include "compiler/unit.h"

/* Runs Clang on the file at `source`. `arguments` are for `clang -cc1`, and make it print bitcode.
 */
bool cuda_run_clang(struct unit *unit, struct string_list arguments, const char *source,
                    struct bytes *bitcode);

/* The text that, after the source, makes the template kernels which the request names. NULL after
 * reporting a name that is not one. */
const char *cuda_instantiations(struct unit *unit);

/* These go before and after the kernels and variables are listed, and need full debug information.
 * The second gives them their names in the source. */
bool cuda_expose_symbols(struct unit *unit);
bool cuda_name_symbols(struct unit *unit);

bool cuda_lower_math(struct unit *unit);
bool cuda_fuse_indices(struct unit *unit);
bool cuda_lower_for_cpu(struct unit *unit);
bool cuda_refuse_features(struct unit *unit);

#endif

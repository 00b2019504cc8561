/* Reads what it can from code that libaccel's compiler did not make. */
#ifndef ACCEL_CUDA_INSPECT_H
#define ACCEL_CUDA_INSPECT_H

#include "common/sections.h"

#include <accel.h>

/* The driver takes a cubin without its size, and would read past the end of one that is cut short.
 */
bool cubin_is_whole(struct bytes cubin);

/* "ns::name" for a mangled symbol, or the symbol itself if it is a template's or is not mangled.
 * The caller frees it. */
char *symbol_plain_name(const char *symbol);

/* The symbol of a variable such as "ns::name". The caller frees it. */
char *variable_symbol(const char *name);

/* These two take NVRTC's PTX. */

/* Sets what the text tells of a parameter. An integer of 64 bits may be a pointer, so stays opaque.
 */
void ptx_type_parameter(const char *ptx, const char *symbol, size_t index,
                        accel_parameter_info *parameter);
bool ptx_has_variables(const char *ptx);

#endif

/* From source text to IR and signatures. */
#ifndef ACCEL_COMPILER_FRONT_H
#define ACCEL_COMPILER_FRONT_H

#include "compiler/unit.h"

#include <time.h>

/* Checks the build options and fills `unit->options`. */
bool front_parse_options(struct unit *unit, const char *options);

/* Runs Clang, and reads its unoptimized IR into the module. */
bool front_run_clang(struct unit *unit);

/* Fills the reply's includes from Clang's list of headers. Clang was started at `began`. */
void front_list_includes(struct unit *unit, const char *headers, const char *source_directory,
                         struct timespec began);

/* Lists the kernels and variables, then cuts the debug information down to line tables. */
bool front_read_signatures(struct unit *unit);

/* Fills a parameter's type_name, scalar and lanes from its debug type. */
void front_describe_type(struct unit *unit, LLVMValueRef type, struct parameter_info *parameter);

#endif

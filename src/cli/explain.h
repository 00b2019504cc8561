/* Shows how a kernel was compiled: its signature, its path, and the compiler's notes by line. */
#ifndef ACCEL_CLI_EXPLAIN_H
#define ACCEL_CLI_EXPLAIN_H

#include "common/json.h"

#include <accel.h>

void explain_print_summary(const accel_kernel *kernel);
void explain_print_notes(const accel_kernel *kernel);
/* Adds members to the object that is open. */
void explain_write_json(struct json *json, const accel_kernel *kernel);

#endif

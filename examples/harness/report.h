#ifndef EXAMPLES_HARNESS_REPORT_H
#define EXAMPLES_HARNESS_REPORT_H

#include "harness.h"

void report_add(const char *device, const char *model, const struct example_result *result);

/* Prints what report_add() and example_note() were given. True if every result was right. */
bool report_finish(const char *example, bool as_json);

#endif

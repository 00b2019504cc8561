#ifndef EXAMPLES_HARNESS_REPORT_H
#define EXAMPLES_HARNESS_REPORT_H

#include "harness.h"

/* Prints what example_report() and example_note() were given. True if every result was right. */
bool report_finish(const char *example, bool as_json);

#endif

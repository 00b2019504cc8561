#ifndef EXAMPLES_HARNESS_OPTIONS_H
#define EXAMPLES_HARNESS_OPTIONS_H

#include "harness.h"

enum { EXIT_USAGE = 2 };

/* Fills in the example's options and the shared ones. Exits after --help or a mistake. */
void options_parse(const struct example *example, const struct example_option *shared, int argc,
                   char **argv);

/* Moves each option that was not given to its small default, or back. */
void options_use_small_defaults(bool small);

/* Reads a whole number from 1 to `limit`, and returns what follows it; NULL if there is none. */
const char *options_read_count(const char *text, size_t limit, size_t *count);

#endif

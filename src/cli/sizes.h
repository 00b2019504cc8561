/* Sizes on the command line: "1024", "16x16", "TILExTILE", "4096/WORK". */
#ifndef ACCEL_CLI_SIZES_H
#define ACCEL_CLI_SIZES_H

#include "cli/array.h"

/* A size is numbers and macros joined by * and /, and a quotient is rounded up. `definitions` are
 * like "TILE=16", and end with NULL. Exits if the text is not such, naming `what`. */
struct shape sizes_parse(const char *text, const char *const *definitions, const char *what);

/* The same for a range's 1 to 3 sizes. Returns how many there are. */
unsigned sizes_parse_range(const char *text, const char *const *definitions, const char *what,
                           size_t out[3]);

/* A plain whole number from `least` to `most`. */
uint64_t sizes_parse_count(const char *text, uint64_t least, uint64_t most, const char *what);

#endif

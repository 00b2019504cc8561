/* Builds the text of a program's options. It starts as NULL, and the caller frees it. */
#ifndef ACCEL_COMMON_OPTIONS_H
#define ACCEL_COMMON_OPTIONS_H

#include <stdbool.h>

/* Each is false if memory ran out. */
bool options_append(char **options, const char *text);
/* `definition` is NAME or NAME=VALUE. It stays one word whatever is in it. */
bool options_define(char **options, const char *definition);

#endif

/* The options that say which source to build and how, for each subcommand that builds one. */
#ifndef ACCEL_CLI_SOURCE_H
#define ACCEL_CLI_SOURCE_H

#include "cli/word_list.h"

#include <accel.h>

#define SOURCE_SHORT_OPTIONS "D:I:"
#define SOURCE_LONG_OPTIONS                                                                        \
    {"device", required_argument, NULL, 'd'}, {"options", required_argument, NULL, 'O'}
#define SOURCE_HELP                                                                                \
    "  --device NAME     the device to use (see 'accel devices')\n"                                \
    "  -D NAME[=VALUE]   define a macro\n"                                                         \
    "  -I DIR            look for included files in DIR\n"                                         \
    "  --options TEXT    more options for the language's compiler\n"

struct source {
    const char *device;
    char *options;
    struct word_list include_paths;
    struct word_list definitions; /* which are in `options` too */
};

/* Takes what getopt returned; false if that is not one of the options above. */
bool source_take_option(struct source *source, int option, const char *value);
accel_program_desc source_describe(const struct source *source, const char *path);
accel_status source_build(const struct source *source, const char *path, accel_device **device,
                          accel_program **program);

#endif

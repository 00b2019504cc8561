/* The options that say what to launch, which `accel run` and `accel tune` share. */
#ifndef ACCEL_CLI_LAUNCH_H
#define ACCEL_CLI_LAUNCH_H

#include "cli/source.h"

// clang-format off
#define LAUNCH_LONG_OPTIONS \
    {"kernel", required_argument, NULL, 'k'}, {"items", required_argument, NULL, 'i'}, \
    {"group", required_argument, NULL, 'g'}, {"groups", required_argument, NULL, 'G'}, \
    {"shared-bytes", required_argument, NULL, 'b'}, {"repeat", required_argument, NULL, 'r'}, \
    {"tolerance", required_argument, NULL, 't'}, {"seed", required_argument, NULL, 'S'}, \
    {"json", no_argument, NULL, 'j'}, {"help", no_argument, NULL, 'h'}, SOURCE_LONG_OPTIONS
// clang-format on

#define LAUNCH_HELP                                                                                \
    "  --kernel NAME     which kernel, if the file has several\n"                                  \
    "  --items SIZE      the work-items, such as 1001 or 512x512\n"                                \
    "  --groups SIZE     or the groups (CUDA's grid), with --group\n"                              \
    "  --shared-bytes N  CUDA's dynamic shared memory\n"                                           \
    "  --tolerance X     how far reals may differ, relatively; default 0\n"                        \
    "  --seed N          for random buffers; default 0\n"                                          \
    "  --json            print JSON\n"

#define LAUNCH_VALUES_HELP                                                                         \
    "Each parameter is given as NAME=VALUE:\n"                                                     \
    "  a number          3, -2.5e-3 or 0xff; a vector is 1,2,3,4\n"                                \
    "  a buffer          FILE.npy, zeros, range, random or null. It has an element for each\n"     \
    "                    work-item, unless a size follows: zeros:256, random:512x512\n"            \
    "  local memory      local:COUNT, or local for an element for each work-item of a group\n"     \
    "\n"                                                                                           \
    "A size may use *, / and macros from -D: --items 4096/WORK --group TILExTILE.\n"

struct launch {
    struct source source;
    const char *path;
    const char *kernel;
    char **words; /* NAME=VALUE; ends with NULL */
    const char *items, *groups, *group, *shared_bytes;
    unsigned repeat;
    double tolerance;
    uint64_t seed;
    bool json;
};

/* Takes what getopt returned; false if that is not one of the options above. */
bool launch_take_option(struct launch *launch, int option, const char *value);
/* Takes the rest of the command line, which ends with NULL. */
void launch_take_words(struct launch *launch, char **words);

/* `group` is NULL or "auto" to let libaccel choose. Exits if the sizes make no range. */
accel_range launch_range(const struct launch *launch, const char *group,
                         const char *const *definitions);

#endif

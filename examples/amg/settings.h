#ifndef AMG_SETTINGS_H
#define AMG_SETTINGS_H

#include <stdbool.h>

struct settings {
    int grid[3]; /* -P: ranks along each side */
    int size[3]; /* -n: points along each side of a rank's box */
    int points;  /* of the stencil */
    int repeat;
    const char *matrix, *device, *output;
    bool host, json, all_double;
};

/* Exits after --help or a mistake. Collective. */
struct settings settings_parse(int argc, char **argv);

#endif

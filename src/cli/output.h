/* Files that the command writes, and amounts as people read them. */
#ifndef ACCEL_CLI_OUTPUT_H
#define ACCEL_CLI_OUTPUT_H

#include <stdio.h>

struct output {
    FILE *file;
    const char *path;
    char *target;    /* `path` with its links followed */
    char *temporary; /* NULL for a pipe or a device */
};

/* A file keeps its old contents until the new ones are whole. Both exit on failure. */
struct output output_open(const char *path);
void output_close(struct output *output);
/* Exits now if output_open() would later, so that no long run is wasted. */
void output_check(const char *path);

struct amount {
    char text[32];
};

struct amount amount_of_seconds(double seconds);
struct amount amount_of_bytes(double bytes);

#endif

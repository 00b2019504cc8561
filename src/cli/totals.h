/* Adds up the traces that libaccel wrote, in memory that grows only with the names in them. */
#ifndef ACCEL_CLI_TOTALS_H
#define ACCEL_CLI_TOTALS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct total {
    char *category, *name, *device; /* the device may be "" */
    uint64_t count, bytes;
    double seconds, longest;
};

/* Starts zeroed. */
struct totals {
    void *index;
    struct total **each;
    size_t count;
    size_t processes;
    bool incomplete; /* a process did not end its trace */
    double seconds;  /* from first event to last, summed over the processes */
};

/* Also copies the events to `merged`, unless that is NULL. Exits if the file is no such trace. */
void totals_read(struct totals *totals, const char *path, FILE *merged);
/* Ends the merged trace. */
void totals_end_merged(const struct totals *totals, FILE *merged);

/* Both put the longest first. */
void totals_print_text(struct totals *totals);
void totals_print_json(struct totals *totals);

#endif

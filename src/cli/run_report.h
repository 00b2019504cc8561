/* Shows what `accel run` found: times, outputs, and where two devices differ. */
#ifndef ACCEL_CLI_RUN_REPORT_H
#define ACCEL_CLI_RUN_REPORT_H

#include "cli/arguments.h"

struct result {
    const char *device;
    const char *kernel;
    unsigned launches;
    double seconds;                       /* of the best */
    char *contents[ACCEL_MAX_PARAMETERS]; /* of each buffer, afterwards */
};

struct run_report {
    const struct arguments *arguments;
    const struct result *first, *second; /* the second may be NULL */
    double tolerance;
};

/* Each returns whether the devices agree. */
bool run_report_text(const struct run_report *report);
bool run_report_json(const struct run_report *report);

#endif

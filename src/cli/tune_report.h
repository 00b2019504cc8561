/* Shows what `accel tune` found. */
#ifndef ACCEL_CLI_TUNE_REPORT_H
#define ACCEL_CLI_TUNE_REPORT_H

#include <accel.h>
#include <stdio.h>

struct tune_report {
    const accel_tuning *tuning;
    const char *device;
    const char *const *groups; /* as the user wrote them */
};

/* One line on standard error. */
void tune_report_progress(const accel_tune_trial *trial, const char *const *groups);

void tune_report_text(const struct tune_report *report);
void tune_report_json(const struct tune_report *report);
void tune_report_csv(const struct tune_report *report, FILE *file);

#endif

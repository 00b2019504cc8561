#ifndef AMG_REPORT_H
#define AMG_REPORT_H

#include "solver.h"

struct run {
    const char *device;
    enum precision precision; /* of the preconditioner */
    struct solution solution;
    double problem_seconds, compile_seconds, setup_seconds, solve_seconds;
};

/* Rank 0 prints the result, the levels and the profile. Collective. */
void report_run(const struct run *run, const struct hierarchy *hierarchy, bool as_json);

#endif

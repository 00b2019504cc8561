/* Conjugate gradients in double precision, preconditioned by a V-cycle in either. All collective.
 */
#ifndef AMG_SOLVER_H
#define AMG_SOLVER_H

#include "engine.h"
#include "hierarchy.h"

enum outcome { CONVERGED, INDEFINITE, STALLED };

struct solution {
    enum outcome outcome;
    int iterations;
    double relative_residual; /* of b - A x, not of the recurrence */
};

struct solver;

/* Gives the hierarchy to the engine. */
struct solver *solver_create(const struct engine *engine, const struct hierarchy *hierarchy,
                             enum precision precision);
void solver_free(struct solver *solver);

/* Solves A x = 1 from x = 0. A profiled solve is slower, as it waits for the end of each phase. */
struct solution solver_run(struct solver *solver, bool is_profiled);
/* Recomputes the residual on the host, in extended precision: when x is huge, doubles can round a
 * large residual to none. */
void solver_verify(const struct solver *solver, struct solution *solution);
/* This rank's part of x, with room for the ghosts. The caller frees it. */
double *solver_read(const struct solver *solver);

#endif

/* Where the time goes, by level and phase. Time in MPI is kept apart from the phase around it. */
#ifndef AMG_PROFILE_H
#define AMG_PROFILE_H

enum { MOST_LEVELS = 25 };

enum phase {
    PHASE_COARSEN,
    PHASE_INTERPOLATE,
    PHASE_GALERKIN,
    PHASE_UPLOAD,
    PHASE_SETUP_MPI,
    PHASE_SMOOTH,
    PHASE_RESIDUAL,
    PHASE_RESTRICT,
    PHASE_PROLONG,
    PHASE_KRYLOV,
    PHASE_SOLVE_MPI,
    PHASE_COUNT,
    PHASE_FIRST_OF_SOLVE = PHASE_SMOOTH,
};

extern const char *const phase_names[PHASE_COUNT];

struct profile {
    double seconds[MOST_LEVELS][PHASE_COUNT];
};

/* Charges the time from now on to this phase, until the next or profile_stop(). */
void profile_enter(int level, enum phase phase);
void profile_stop(void);

/* These go around a call of MPI. */
void profile_begin_mpi(void);
void profile_end_mpi(void);

/* The mean over the ranks. Collective. */
struct profile profile_mean(void);

#endif

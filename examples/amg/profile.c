#include "profile.h"

#include "ranks.h"

const char *const phase_names[PHASE_COUNT] = {
    "coarsen",  "interpolate", "galerkin", "upload", "setup_mpi", "smooth",
    "residual", "restrict",    "prolong",  "krylov", "solve_mpi",
};

static struct profile own;
static double *current, *current_mpi; /* NULL while stopped */
static double since;

static void charge(double *account)
{
    double now = MPI_Wtime();
    if (account)
        *account += now - since;
    since = now;
}

void profile_enter(int level, enum phase phase)
{
    charge(current);
    double *phases = own.seconds[level];
    current = &phases[phase];
    current_mpi = &phases[phase < PHASE_FIRST_OF_SOLVE ? PHASE_SETUP_MPI : PHASE_SOLVE_MPI];
}

void profile_stop(void)
{
    charge(current);
    current = current_mpi = NULL;
}

void profile_begin_mpi(void)
{
    charge(current);
}

void profile_end_mpi(void)
{
    charge(current_mpi);
}

struct profile profile_mean(void)
{
    struct profile mean;
    MPI_Allreduce(&own, &mean, MOST_LEVELS * PHASE_COUNT, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    for (int level = 0; level < MOST_LEVELS; level++) {
        for (int phase = 0; phase < PHASE_COUNT; phase++)
            mean.seconds[level][phase] /= ranks_count();
    }
    return mean;
}

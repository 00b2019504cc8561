/* A distributed algebraic multigrid solver: the hierarchy is built on the host, and the solve runs
 * on each rank's device. docs/amg.md is its manual. */
#include "problem.h"
#include "report.h"
#include "setup.h"

#include <accel_mpi.h>
#include <math.h>
#include <stdlib.h>

static accel_device *open_device(const char *name)
{
    accel_device *device;
    accel_status status = accel_mpi_open_local(MPI_COMM_WORLD, name, &device);
    ranks_refuse_if(status != ACCEL_OK, EXIT_FAILURE, "%s", accel_last_error());
    const accel_device_info *info = accel_device_get_info(device);
    ranks_refuse_if(!(info->features & ACCEL_FEATURE_DOUBLE), EXIT_FAILURE,
                    "%s has no double precision", info->name);
    return device;
}

/* Makes a solver and runs it once. */
static struct solver *try_solver(const struct engine *engine, const struct hierarchy *hierarchy,
                                 struct run *run)
{
    double start = ranks_time();
    struct solver *solver = solver_create(engine, hierarchy, run->precision);
    double ready = ranks_time();
    run->solution = solver_run(solver, false);
    run->solve_seconds = ranks_time() - ready;
    run->setup_seconds += ready - start;
    solver_verify(solver, &run->solution);
    return solver;
}

static struct solver *solve(const struct engine *engine, const struct hierarchy *hierarchy,
                            struct run *run)
{
    struct solver *solver = try_solver(engine, hierarchy, run);
    /* Rounded to single precision, an ill-conditioned matrix may be no preconditioner at all. */
    if (run->solution.outcome != CONVERGED && run->precision == SINGLE) {
        solver_free(solver);
        run->precision = DOUBLE;
        run->setup_seconds += run->solve_seconds;
        solver = try_solver(engine, hierarchy, run);
    }
    const struct solution *solution = &run->solution;
    ranks_refuse_if(solution->outcome == INDEFINITE, EXIT_FAILURE,
                    "the matrix is not positive definite: iteration %d met a direction whose "
                    "curvature is not positive",
                    solution->iterations + 1);
    ranks_refuse_if(solution->outcome == STALLED, EXIT_FAILURE,
                    "the relative residual is %.2e after %d iterations, short of %g: the matrix is "
                    "singular or too ill-conditioned",
                    solution->relative_residual, solution->iterations, TOLERANCE);
    return solver;
}

static void time_again(struct solver *solver, int times, struct run *run)
{
    for (int i = 0; i < times; i++) {
        double start = ranks_time();
        solver_run(solver, false);
        run->solve_seconds = fmin(run->solve_seconds, ranks_time() - start);
    }
    solver_run(solver, true);
}

static void write_solution(const struct solver *solver, int rows, const char *path)
{
    double *x = solver_read(solver);
    file_write_vector(path, x, rows);
    free(x);
}

int main(int argc, char **argv)
{
    int threading;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    struct settings settings = settings_parse(argc, argv);
    accel_device *device = settings.host ? NULL : open_device(settings.device);
    struct run run = {.device = device ? accel_device_get_info(device)->name : "host"};

    double start = ranks_time();
    struct matrix a = problem_create(&settings);
    double made = ranks_time();
    const struct engine *engine = device ? device_engine_open(device) : &host_engine;
    double compiled = ranks_time();
    struct hierarchy hierarchy;
    hierarchy_build(&hierarchy, a);
    run.setup_seconds = ranks_time() - compiled;
    run.problem_seconds = made - start;
    run.compile_seconds = compiled - made;

    run.precision = device && hierarchy.fits_single && !settings.all_double ? SINGLE : DOUBLE;
    struct solver *solver = solve(engine, &hierarchy, &run);
    time_again(solver, settings.repeat - 1, &run);
    report_run(&run, &hierarchy, settings.json);
    if (settings.output)
        write_solution(solver, a.rows, settings.output);

    solver_free(solver);
    hierarchy_free(&hierarchy);
    if (device)
        device_engine_close();
    accel_device_release(device);
    MPI_Finalize();
    return EXIT_SUCCESS;
}

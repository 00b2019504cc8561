/* Solves the problems of examples/amg with hypre's conjugate gradients and BoomerAMG, set to the
 * same method. It takes the same options for the problem and --repeat, and always prints JSON. */
#include "amg/problem.h"
#include "amg/setup.h"
#include "common/json.h"
#include "harness/harness.h"

#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>
#include <math.h>
#include <stdlib.h>

enum { PMIS = 8, EXTENDED_PLUS_I = 6, L1_JACOBI = 18, GAUSSIAN_ELIMINATION = 9, COARSEST = 3 };

static HYPRE_ParCSRMatrix convert(const struct matrix *a)
{
    const HYPRE_BigInt first = (HYPRE_BigInt)a->columns.first, last = first + a->rows - 1;
    HYPRE_BigInt *columns = allocate(a->starts[a->rows], sizeof *columns);
    HYPRE_IJMatrix matrix;
    HYPRE_IJMatrixCreate(MPI_COMM_WORLD, first, last, first, last, &matrix);
    HYPRE_IJMatrixSetObjectType(matrix, HYPRE_PARCSR);
    HYPRE_IJMatrixInitialize(matrix);
    for (int row = 0; row < a->rows; row++) {
        HYPRE_Int length = matrix_row_length(a, row), start = a->starts[row];
        for (int i = 0; i < length; i++)
            columns[i] = (HYPRE_BigInt)numbering_global(&a->columns, a->indices[start + i]);
        HYPRE_IJMatrixSetValues(matrix, 1, &length, &(HYPRE_BigInt){first + row}, columns,
                                a->values + start);
    }
    HYPRE_IJMatrixAssemble(matrix);
    free(columns);
    void *object;
    HYPRE_IJMatrixGetObject(matrix, &object);
    return object;
}

static HYPRE_ParVector vector_of_ones(const struct matrix *a)
{
    const HYPRE_BigInt first = (HYPRE_BigInt)a->columns.first;
    HYPRE_IJVector vector;
    HYPRE_IJVectorCreate(MPI_COMM_WORLD, first, first + a->rows - 1, &vector);
    HYPRE_IJVectorSetObjectType(vector, HYPRE_PARCSR);
    HYPRE_IJVectorInitialize(vector);
    HYPRE_IJVectorAssemble(vector);
    void *object;
    HYPRE_IJVectorGetObject(vector, &object);
    HYPRE_ParVectorSetConstantValues(object, 1);
    return object;
}

static HYPRE_Solver create_solver(void)
{
    HYPRE_Solver amg, solver;
    HYPRE_BoomerAMGCreate(&amg);
    HYPRE_BoomerAMGSetStrongThreshold(amg, STRENGTH);
    HYPRE_BoomerAMGSetMaxRowSum(amg, 1);
    HYPRE_BoomerAMGSetCoarsenType(amg, PMIS);
    HYPRE_BoomerAMGSetInterpType(amg, EXTENDED_PLUS_I);
    HYPRE_BoomerAMGSetPMaxElmts(amg, MOST_WEIGHTS);
    HYPRE_BoomerAMGSetMaxCoarseSize(amg, MOST_COARSEST_ROWS);
    HYPRE_BoomerAMGSetRelaxType(amg, L1_JACOBI);
    HYPRE_BoomerAMGSetCycleRelaxType(amg, GAUSSIAN_ELIMINATION, COARSEST);
    HYPRE_BoomerAMGSetNumSweeps(amg, 1);
    HYPRE_BoomerAMGSetKeepTranspose(amg, 1);
    HYPRE_BoomerAMGSetMaxIter(amg, 1);
    HYPRE_BoomerAMGSetTol(amg, 0);

    HYPRE_ParCSRPCGCreate(MPI_COMM_WORLD, &solver);
    HYPRE_ParCSRPCGSetTol(solver, TOLERANCE);
    HYPRE_ParCSRPCGSetMaxIter(solver, MOST_ITERATIONS);
    HYPRE_ParCSRPCGSetTwoNorm(solver, 1);
    HYPRE_ParCSRPCGSetPrecond(solver, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, amg);
    return solver;
}

static void print_result(int iterations, double residual, double setup, double solve)
{
    struct json json = {.file = stdout};
    json_begin_object(&json, NULL);
    json_count(&json, "iterations", iterations);
    json_real(&json, "relative_residual", residual);
    json_real(&json, "setup_seconds", setup);
    json_real(&json, "solve_seconds", solve);
    json_end_object(&json);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    HYPRE_Init();
    struct settings settings = settings_parse(argc, argv);
    struct matrix own = problem_create(&settings);
    HYPRE_ParCSRMatrix a = convert(&own);
    HYPRE_ParVector b = vector_of_ones(&own), x = vector_of_ones(&own);
    HYPRE_Solver solver = create_solver();

    double start = ranks_time();
    HYPRE_ParCSRPCGSetup(solver, a, b, x);
    double setup = ranks_time() - start, solve = INFINITY;
    for (int i = 0; i < settings.repeat; i++) {
        HYPRE_ParVectorSetConstantValues(x, 0);
        start = ranks_time();
        HYPRE_ParCSRPCGSolve(solver, a, b, x);
        solve = fmin(solve, ranks_time() - start);
    }

    HYPRE_Int iterations;
    HYPRE_Real squared;
    HYPRE_ParCSRPCGGetNumIterations(solver, &iterations);
    HYPRE_ParCSRMatrixMatvec(-1, a, x, 1, b);
    HYPRE_ParVectorInnerProd(b, b, &squared);
    ranks_refuse_if(HYPRE_GetError(), EXIT_FAILURE, "hypre gave error %d", HYPRE_GetError());
    if (ranks_self() == 0)
        print_result(iterations, sqrt(squared / (double)own.columns.total), setup, solve);
    HYPRE_Finalize();
    MPI_Finalize();
    return EXIT_SUCCESS;
}

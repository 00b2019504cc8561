#include "solver.h"

#include "harness/harness.h"
#include "setup.h"

#include <math.h>
#include <stdlib.h>

/* A residual grows by at most the root of the condition number, so past this there is no hope. */
#define MOST_GROWTH 1e8
/* Leaves room for solver_verify() to round differently. */
#define AIM (0.99 * TOLERANCE)

/* A level as the engine holds it. The cycle takes `b`, and leaves its answer in `x`. */
struct stage {
    void *a, *p, *r; /* the last stage has at most `a`, which is then the inverse */
    void *weights, *b, *x, *guess;
};

struct solver {
    const struct engine *engine;
    struct stage stages[MOST_LEVELS];
    int last;
    bool is_profiled;
    const struct matrix *matrix;
    void *a; /* the first stage's, if that is in double precision */
    void *b, *x, *r, *p, *q;
};

static struct stage stage_create(const struct engine *engine, const struct hierarchy *hierarchy,
                                 int depth, enum precision precision)
{
    const struct level *level = &hierarchy->levels[depth];
    const int rows = level->a.rows;
    struct stage stage = {.weights = engine->vector_create(rows, precision, level->weights),
                          .b = engine->vector_create(rows, precision, NULL),
                          .x = engine->vector_create(rows, precision, NULL),
                          .guess = engine->vector_create(rows, precision, NULL)};
    if (depth < hierarchy->count - 1) {
        stage.a = engine->operator_create(&level->a, precision);
        stage.p = engine->operator_create(&level->p, precision);
        stage.r = engine->operator_create(&level->r, precision);
    } else if (hierarchy->has_inverse) {
        stage.a = engine->operator_create(&hierarchy->inverse, precision);
    }
    return stage;
}

struct solver *solver_create(const struct engine *engine, const struct hierarchy *hierarchy,
                             enum precision precision)
{
    const struct matrix *a = &hierarchy->levels[0].a;
    struct solver *solver = allocate(1, sizeof *solver);
    solver->engine = engine;
    solver->matrix = a;
    solver->last = hierarchy->count - 1;
    for (int depth = solver->last; depth >= 0; depth--) {
        profile_enter(depth, PHASE_UPLOAD);
        solver->stages[depth] = stage_create(engine, hierarchy, depth, precision);
    }
    bool is_shared = precision == DOUBLE && solver->last > 0;
    solver->a = is_shared ? solver->stages[0].a : engine->operator_create(a, DOUBLE);

    double *ones = allocate(a->rows, sizeof *ones);
    for (int row = 0; row < a->rows; row++)
        ones[row] = 1;
    solver->b = engine->vector_create(a->rows, DOUBLE, ones);
    free(ones);
    solver->x = engine->vector_create(a->rows, DOUBLE, NULL);
    solver->r = engine->vector_create(a->rows, DOUBLE, NULL);
    solver->p = engine->vector_create(a->rows, DOUBLE, NULL);
    solver->q = engine->vector_create(a->rows, DOUBLE, NULL);
    engine->wait();
    profile_stop();
    return solver;
}

static void free_each(void (*release)(void *), void *const *handles, int count)
{
    for (int i = 0; i < count; i++) {
        if (handles[i])
            release(handles[i]);
    }
}

void solver_free(struct solver *solver)
{
    const struct engine *engine = solver->engine;
    if (solver->a != solver->stages[0].a)
        engine->operator_free(solver->a);
    for (const struct stage *at = solver->stages; at <= &solver->stages[solver->last]; at++) {
        free_each(engine->operator_free, (void *[]){at->a, at->p, at->r}, 3);
        free_each(engine->vector_free, (void *[]){at->weights, at->b, at->x, at->guess}, 4);
    }
    free_each(engine->vector_free,
              (void *[]){solver->b, solver->x, solver->r, solver->p, solver->q}, 5);
    free(solver);
}

static void enter(const struct solver *solver, int depth, enum phase phase)
{
    if (solver->is_profiled) {
        solver->engine->wait();
        profile_enter(depth, phase);
    }
}

/* One sweep of l1-Jacobi before the coarse correction and one after, so the cycle is symmetric. */
static void cycle(const struct solver *solver, int depth)
{
    const struct engine *engine = solver->engine;
    const struct stage *at = &solver->stages[depth], *below = at + 1;
    enter(solver, depth, PHASE_SMOOTH);
    if (depth == solver->last) {
        if (at->a)
            engine->apply(at->a, &(struct operands){FORM_PRODUCT, .y = at->x, .x = at->b});
        else
            engine->scale(at->x, at->weights, at->b);
        return;
    }
    void *residual = at->x; /* which is free until the last sweep */
    engine->scale(at->guess, at->weights, at->b);
    enter(solver, depth, PHASE_RESIDUAL);
    engine->apply(at->a, &(struct operands){FORM_RESIDUAL, residual, at->guess, .b = at->b});
    enter(solver, depth, PHASE_RESTRICT);
    engine->apply(at->r, &(struct operands){FORM_PRODUCT, .y = below->b, .x = residual});
    cycle(solver, depth + 1);
    enter(solver, depth, PHASE_PROLONG);
    engine->apply(at->p, &(struct operands){FORM_ADD, .y = at->guess, .x = below->x});
    enter(solver, depth, PHASE_SMOOTH);
    engine->apply(at->a, &(struct operands){FORM_SMOOTH, at->x, at->guess, at->b, at->weights});
}

/* From this rank's sum of squares. The right-hand side is all ones. */
static double relative_norm(const struct solver *solver, double own)
{
    return sqrt(ranks_sum(own) / (double)solver->matrix->columns.total);
}

/* Steps along p, hands the new residual to the cycle, and returns its relative norm. */
static double advance(const struct solver *solver, double alpha)
{
    double own = solver->engine->advance(solver->x, solver->r, solver->stages[0].b, solver->p,
                                         solver->q, alpha);
    return relative_norm(solver, own);
}

static double recompute_residual(const struct solver *solver)
{
    const struct engine *engine = solver->engine;
    engine->apply(solver->a,
                  &(struct operands){FORM_RESIDUAL, solver->r, solver->x, .b = solver->b});
    engine->vector_clear(solver->p);
    engine->vector_clear(solver->q);
    return advance(solver, 0);
}

/* Until the recurrence says that the residual is small enough. */
static enum outcome iterate(const struct solver *solver, int *iterations)
{
    const struct engine *engine = solver->engine;
    void *z = solver->stages[0].x;
    for (double previous = INFINITY; *iterations < MOST_ITERATIONS;) {
        cycle(solver, 0);
        enter(solver, 0, PHASE_KRYLOV);
        double rho = ranks_sum(engine->dot(solver->r, z));
        engine->redirect(solver->p, z, rho / previous);
        engine->apply(solver->a, &(struct operands){FORM_PRODUCT, .y = solver->q, .x = solver->p});
        double curvature = ranks_sum(engine->dot(solver->p, solver->q));
        if (!isfinite(rho) || !isfinite(curvature))
            return STALLED;
        if (rho <= 0 || curvature <= 0)
            return INDEFINITE;
        ++*iterations;
        double residual = advance(solver, rho / curvature);
        if (residual <= AIM || residual > MOST_GROWTH)
            return residual <= AIM ? CONVERGED : STALLED;
        previous = rho;
    }
    return STALLED;
}

struct solution solver_run(struct solver *solver, bool is_profiled)
{
    solver->is_profiled = is_profiled;
    enter(solver, 0, PHASE_KRYLOV);
    solver->engine->vector_clear(solver->x);
    struct solution solution = {.relative_residual = recompute_residual(solver)};
    /* Rounding lets the recurrence drift from the true residual, so start again while that helps.
     */
    while (solution.outcome == CONVERGED && solution.relative_residual > AIM) {
        double before = solution.relative_residual;
        solution.outcome = iterate(solver, &solution.iterations);
        solution.relative_residual = recompute_residual(solver);
        bool is_better = solution.relative_residual <= fmax(AIM, 0.9 * before);
        if (solution.outcome == CONVERGED && !is_better)
            solution.outcome = STALLED;
    }
    profile_stop();
    return solution;
}

double *solver_read(const struct solver *solver)
{
    double *x = allocate(numbering_size(&solver->matrix->columns), sizeof *x);
    solver->engine->vector_read(solver->x, x);
    return x;
}

void solver_verify(const struct solver *solver, struct solution *solution)
{
    const struct matrix *a = solver->matrix;
    double *x = solver_read(solver), sum = 0;
    halo_update(&a->halo, x);
    for (int row = 0; row < a->rows; row++) {
        long double residual = 1;
        for (int at = a->starts[row]; at < a->starts[row + 1]; at++)
            residual -= (long double)a->values[at] * x[a->indices[at]];
        sum += (double)(residual * residual);
    }
    free(x);
    solution->relative_residual = relative_norm(solver, sum);
    if (solution->outcome != INDEFINITE)
        solution->outcome = solution->relative_residual <= TOLERANCE ? CONVERGED : STALLED;
}

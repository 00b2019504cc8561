/* The matrices to solve with, and the file that a solution goes to. All are collective. */
#ifndef AMG_PROBLEM_H
#define AMG_PROBLEM_H

#include "matrix.h"
#include "settings.h"

/* Points are numbered rank by rank, and along x first, both among the ranks and within one. */
struct matrix laplacian_create(const struct settings *settings);

/* Rank 0 reads and checks the file, and gives each rank a run of rows. */
struct matrix file_read_matrix(const char *path);
void file_write_vector(const char *path, const double *own, int count);

static inline struct matrix problem_create(const struct settings *settings)
{
    return settings->matrix ? file_read_matrix(settings->matrix) : laplacian_create(settings);
}

#endif

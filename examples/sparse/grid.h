#ifndef EXAMPLES_SPARSE_GRID_H
#define EXAMPLES_SPARSE_GRID_H

#include "sparse.h"

/* The matrix of the Parallel Research Kernels, with random values: a star on a grid of side 2^level
 * that wraps round, with each column's bits reversed to scatter the reads of the vector. */
struct sparse_matrix sparse_grid(size_t level);

#endif

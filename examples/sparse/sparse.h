/* Sparse matrices in compressed rows, and a reader of Matrix Market files. Needs only libc. */
#ifndef EXAMPLES_SPARSE_H
#define EXAMPLES_SPARSE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum { SPARSE_LIMIT = INT32_MAX }; /* of rows, of columns and of entries */

/* Row i has the entries from starts[i] up to starts[i + 1], by rising column, each column once. */
struct sparse_matrix {
    size_t rows, columns, entries;
    uint32_t *starts;
    uint32_t *indices; /* columns, from 0 */
    double *values;
};

struct sparse_error {
    char text[256]; /* "line 7: ..." */
};

/* Reads a real, integer or pattern matrix, in coordinate or array form. The other triangle of a
 * symmetric one is filled in, and duplicates are added. On failure `*out` is empty. */
bool sparse_read(FILE *file, struct sparse_matrix *out, struct sparse_error *error);
/* The same for a file by name, or ends the program, saying why. */
struct sparse_matrix sparse_load(const char *path);

void sparse_free(struct sparse_matrix *matrix);

#endif

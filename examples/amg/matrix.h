/* A sparse matrix whose rows are spread over the ranks. It is built row by row: matrix_create(),
 * then matrix_begin_row() and matrix_add() for each, then matrix_finish(). */
#ifndef AMG_MATRIX_H
#define AMG_MATRIX_H

#include "halo.h"

struct matrix {
    int rows;
    int *starts;  /* row i has the entries from [i] up to [i + 1], in no order */
    int *indices; /* local numbers in `columns` */
    double *values;
    struct numbering columns;
    int begun, capacity; /* rows so far, and room for entries */

    /* Set by matrix_finish(). */
    int *ghost_starts; /* where each row's ghost columns begin, after its owned ones */
    int *border_rows;  /* those that have any */
    int border_count;
    struct halo halo;
};

/* An entry on its way between ranks, by global numbers. */
struct entry {
    int64_t row, column;
    double value;
};

/* Takes over `columns`. */
struct matrix matrix_create(int rows, struct numbering columns);
/* Makes room for `most` entries in the new row. */
void matrix_begin_row(struct matrix *matrix, size_t most);

static inline void matrix_add(struct matrix *matrix, int column, double value)
{
    int at = matrix->starts[matrix->begun]++;
    matrix->indices[at] = column;
    matrix->values[at] = value;
}

/* Drops unused ghosts, and plans the exchange of the rest. Collective. */
void matrix_finish(struct matrix *matrix);
void matrix_free(struct matrix *matrix);

/* Writes a row's entries under the row's global number, and returns their end. */
struct entry *matrix_export_row(const struct matrix *matrix, int row, int64_t global,
                                struct entry *out);
/* Adds the row `global` from the front of entries that are sorted by row, and returns the rest. */
const struct entry *matrix_import_row(struct matrix *matrix, int64_t global,
                                      const struct entry *entries, const struct entry *end);

/* Puts after the matrix's own rows a copy of the row for each ghost column of `user`, which is
 * finished. `matrix->rows` stays as it is, and its columns may gain ghosts. Collective. */
void matrix_fetch_rows(struct matrix *matrix, const struct matrix *user);

static inline int matrix_row_length(const struct matrix *matrix, int row)
{
    return matrix->starts[row + 1] - matrix->starts[row];
}

#endif

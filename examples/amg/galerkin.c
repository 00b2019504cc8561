/* Transposes and multiplies distributed matrices. */
#include "setup.h"

#include "harness/harness.h"

#include <stdlib.h>

/* Sends the entries in ghost columns, transposed, to the owners of those columns. */
static struct parcel send_ghost_columns(const struct matrix *matrix, const struct numbering *rows)
{
    const struct numbering *columns = &matrix->columns;
    int *places = allocate(columns->ghost_count + 1, sizeof *places);
    int *counts = allocate(ranks_count(), sizeof *counts);
    for (int row = 0; row < matrix->rows; row++) {
        for (int at = matrix->ghost_starts[row]; at < matrix->starts[row + 1]; at++)
            places[matrix->indices[at] - columns->owned + 1]++;
    }
    for (int i = 0; i < columns->ghost_count; i++) {
        counts[numbering_owner(columns, columns->ghosts[i])] += places[i + 1];
        places[i + 1] += places[i];
    }
    struct entry *entries = allocate(places[columns->ghost_count], sizeof *entries);
    for (int row = 0; row < matrix->rows; row++) {
        for (int at = matrix->ghost_starts[row]; at < matrix->starts[row + 1]; at++) {
            int ghost = matrix->indices[at] - columns->owned;
            entries[places[ghost]++] =
                (struct entry){columns->ghosts[ghost], rows->first + row, matrix->values[at]};
        }
    }
    free(places);
    return ranks_deliver((struct parcel){entries, counts, 0}, sizeof *entries);
}

static void put(struct matrix *matrix, int at, int column, double value)
{
    matrix->indices[at] = column;
    matrix->values[at] = value;
}

struct matrix transpose(const struct matrix *matrix, const struct numbering *rows)
{
    struct parcel arrived = send_ghost_columns(matrix, rows);
    const struct entry *entries = arrived.items;
    const int64_t first = matrix->columns.first;
    struct matrix out = matrix_create(matrix->columns.owned, numbering_like(rows));

    int *places = allocate(out.rows, sizeof *places);
    for (int row = 0; row < matrix->rows; row++) {
        for (int at = matrix->starts[row]; at < matrix->ghost_starts[row]; at++)
            places[matrix->indices[at]]++;
    }
    for (int i = 0; i < arrived.total; i++)
        places[entries[i].row - first]++;
    for (int row = 0; row < out.rows; row++) {
        matrix_begin_row(&out, places[row]);
        out.starts[row + 1] += places[row];
        places[row] = out.starts[row];
    }

    for (int row = 0; row < matrix->rows; row++) {
        for (int at = matrix->starts[row]; at < matrix->ghost_starts[row]; at++)
            put(&out, places[matrix->indices[at]]++, row, matrix->values[at]);
    }
    for (int i = 0; i < arrived.total; i++) {
        int column = numbering_local(&out.columns, entries[i].column);
        put(&out, places[entries[i].row - first]++, column, entries[i].value);
    }
    free(places);
    parcel_free(&arrived);
    matrix_finish(&out);
    return out;
}

/* A row of a product, spread out over all the columns. */
struct accumulator {
    double *sums;
    int *seen_in; /* the latest row to have this column, plus one */
    int *found;   /* the columns of this row, and room for one more */
};

/* Whether a column is new cannot be predicted, so this does not branch on it. */
static int accumulate(struct accumulator row_of, const struct matrix *left,
                      const struct matrix *right, int row)
{
    const int *indices = right->indices;
    const double *values = right->values;
    int count = 0;
    for (int at = left->starts[row], last = left->starts[row + 1]; at < last; at++) {
        const int middle = left->indices[at], end = right->starts[middle + 1];
        const double factor = left->values[at];
        for (int k = right->starts[middle]; k < end; k++) {
            int column = indices[k];
            row_of.found[count] = column;
            count += row_of.seen_in[column] != row + 1;
            row_of.seen_in[column] = row + 1;
            row_of.sums[column] += factor * values[k];
        }
    }
    return count;
}

/* The product is not finished. */
static struct matrix multiply(const struct matrix *left, struct matrix *right)
{
    matrix_fetch_rows(right, left);
    const int size = numbering_size(&right->columns);
    struct accumulator row_of = {allocate(size, sizeof(double)), allocate(size, sizeof(int)),
                                 allocate(size + 1, sizeof(int))};
    struct matrix product = matrix_create(left->rows, numbering_copy(&right->columns));
    for (int row = 0; row < left->rows; row++) {
        int count = accumulate(row_of, left, right, row);
        matrix_begin_row(&product, count);
        for (int i = 0; i < count; i++) {
            int column = row_of.found[i];
            put(&product, product.starts[row] + i, column, row_of.sums[column]);
            row_of.sums[column] = 0;
        }
        product.starts[row + 1] += count;
    }
    free(row_of.sums);
    free(row_of.seen_in);
    free(row_of.found);
    return product;
}

struct matrix galerkin_product(const struct matrix *r, const struct matrix *a, struct matrix *p)
{
    struct matrix ap = multiply(a, p), product = multiply(r, &ap);
    matrix_free(&ap);
    matrix_finish(&product);
    return product;
}

/* Matrix Market files, in and out. */
#include "problem.h"

#include "harness/harness.h"
#include "sparse/sparse.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Two mirrored entries may differ as if printed with six digits, or by what cancellation leaves of
 * numbers as large as their diagonal entries. */
#define PRINTED_ROUNDING 1e-5
#define CANCELLED_ROUNDING 1e-12

#define REJECT(error, ...) (snprintf((error)->text, sizeof(error)->text, __VA_ARGS__), false)

static int compare_columns(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static double value_at(const struct sparse_matrix *matrix, uint32_t i, uint32_t j)
{
    const uint32_t *found =
        bsearch(&j, matrix->indices + matrix->starts[i], matrix->starts[i + 1] - matrix->starts[i],
                sizeof j, compare_columns);
    return found ? matrix->values[found - matrix->indices] : 0;
}

static bool check_pair(const struct sparse_matrix *matrix, uint32_t i, uint32_t j,
                       struct sparse_error *error)
{
    double value = value_at(matrix, i, j), mirror = value_at(matrix, j, i);
    double scale = sqrt(fabs(value_at(matrix, i, i))) * sqrt(fabs(value_at(matrix, j, j)));
    if (fabs(value - mirror) > PRINTED_ROUNDING * fabs(value) + CANCELLED_ROUNDING * scale)
        return REJECT(error, "the matrix is not symmetric: (%u, %u) is %.9g, but (%u, %u) is %.9g",
                      i + 1, j + 1, value, j + 1, i + 1, mirror);
    if (i != j && fabs(value) >= scale)
        return REJECT(error,
                      "the matrix is not positive definite: (%u, %u) is %.9g, which is too large "
                      "for the diagonal entries of its row and column",
                      i + 1, j + 1, value);
    return true;
}

static bool check_matrix(const struct sparse_matrix *matrix, struct sparse_error *error)
{
    if (matrix->rows != matrix->columns)
        return REJECT(error, "the matrix is not square: %zu by %zu", matrix->rows, matrix->columns);
    if (!matrix->rows)
        return REJECT(error, "the matrix has no rows");
    for (uint32_t i = 0; i < matrix->rows; i++) {
        if (value_at(matrix, i, i) <= 0)
            return REJECT(error, "the matrix is not positive definite: (%u, %u) is %.9g", i + 1,
                          i + 1, value_at(matrix, i, i));
    }
    for (uint32_t i = 0; i < matrix->rows; i++) {
        for (uint32_t at = matrix->starts[i]; at < matrix->starts[i + 1]; at++) {
            if (!check_pair(matrix, i, matrix->indices[at], error))
                return false;
        }
    }
    return true;
}

static bool read_checked(const char *path, struct sparse_matrix *out, struct sparse_error *error)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return REJECT(error, "%s", strerror(errno));
    bool is_read = sparse_read(file, out, error);
    fclose(file);
    return is_read && check_matrix(out, error);
}

/* Whole rows, and about as many entries for each rank. */
static struct parcel deal_rows(const struct sparse_matrix *whole)
{
    struct entry *entries = allocate(whole->entries, sizeof *entries);
    int *counts = allocate(ranks_count(), sizeof *counts);
    for (uint32_t row = 0; row < whole->rows; row++) {
        size_t rank = (size_t)whole->starts[row] * ranks_count() / whole->entries;
        for (uint32_t at = whole->starts[row]; at < whole->starts[row + 1]; at++, counts[rank]++)
            entries[at] = (struct entry){row, whole->indices[at], whole->values[at]};
    }
    return (struct parcel){entries, counts, 0};
}

struct matrix file_read_matrix(const char *path)
{
    struct sparse_matrix whole = {0};
    struct sparse_error error = {""};
    bool is_refused = ranks_self() == 0 && !read_checked(path, &whole, &error);
    ranks_refuse_if(is_refused, EXIT_FAILURE, "%s: %s", path, error.text);
    struct parcel own = ranks_deliver(deal_rows(&whole), sizeof(struct entry));
    sparse_free(&whole);

    /* No row is empty, since each has its diagonal entry. */
    const struct entry *next = own.items, *end = next + own.total;
    int rows = own.total ? (int)(end[-1].row - next->row + 1) : 0;
    struct matrix a = matrix_create(rows, numbering_create(rows));
    for (int row = 0; row < rows; row++)
        next = matrix_import_row(&a, a.columns.first + row, next, end);
    parcel_free(&own);
    matrix_finish(&a);
    return a;
}

static bool write_column(const char *path, const double *values, int count)
{
    FILE *file = fopen(path, "w");
    if (!file)
        return false;
    fprintf(file, "%%%%MatrixMarket matrix array real general\n%d 1\n", count);
    for (int i = 0; i < count; i++)
        fprintf(file, "%.17g\n", values[i]);
    bool is_written = !ferror(file);
    return fclose(file) == 0 && is_written;
}

void file_write_vector(const char *path, const double *own, int count)
{
    struct parcel all = ranks_share(own, count, sizeof *own, 1);
    bool has_failed = ranks_self() == 0 && !write_column(path, all.items, all.total);
    ranks_refuse_if(has_failed, EXIT_FAILURE, "cannot write %s: %s", path, strerror(errno));
    parcel_free(&all);
}

#include "matrix.h"

#include "harness/harness.h"

#include <err.h>
#include <limits.h>
#include <stdlib.h>

struct matrix matrix_create(int rows, struct numbering columns)
{
    return (struct matrix){
        .rows = rows, .starts = allocate(rows + 1, sizeof(int)), .columns = columns};
}

void matrix_begin_row(struct matrix *matrix, size_t most)
{
    int used = matrix->starts[matrix->begun++];
    matrix->starts[matrix->begun] = used;
    size_t needed = used + most;
    if (needed <= (size_t)matrix->capacity)
        return;
    if (needed > INT_MAX)
        errx(EXIT_FAILURE, "a rank would hold more than %d entries; use more ranks", INT_MAX);
    matrix->capacity = needed > INT_MAX / 2 ? INT_MAX : 2 * (int)needed;
    matrix->indices = resize(matrix->indices, matrix->capacity, sizeof(int));
    matrix->values = resize(matrix->values, matrix->capacity, sizeof(double));
}

static void swap_entries(struct matrix *matrix, int a, int b)
{
    int index = matrix->indices[a];
    double value = matrix->values[a];
    matrix->indices[a] = matrix->indices[b];
    matrix->values[a] = matrix->values[b];
    matrix->indices[b] = index;
    matrix->values[b] = value;
}

/* Moves each row's ghost columns to its end, and marks them in `used`. */
static void split_rows(struct matrix *matrix, bool *used)
{
    const int owned = matrix->columns.owned;
    matrix->ghost_starts = allocate(matrix->rows, sizeof(int));
    matrix->border_rows = allocate(matrix->rows, sizeof(int));
    for (int row = 0; row < matrix->rows; row++) {
        int split = matrix->starts[row + 1];
        for (int at = split - 1; matrix->columns.ghost_count && at >= matrix->starts[row]; at--) {
            if (matrix->indices[at] >= owned) {
                used[matrix->indices[at] - owned] = true;
                swap_entries(matrix, at, --split);
            }
        }
        matrix->ghost_starts[row] = split;
        if (split < matrix->starts[row + 1])
            matrix->border_rows[matrix->border_count++] = row;
    }
}

static int compare_numbers(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static struct numbering sorted_numbering(const struct numbering *old, const bool *used)
{
    int64_t *ghosts = allocate(old->ghost_count, sizeof *ghosts);
    int count = 0;
    for (int i = 0; i < old->ghost_count; i++) {
        if (used[i])
            ghosts[count++] = old->ghosts[i];
    }
    qsort(ghosts, count, sizeof *ghosts, compare_numbers);
    struct numbering sorted = numbering_like(old);
    for (int i = 0; i < count; i++)
        numbering_local(&sorted, ghosts[i]);
    free(ghosts);
    return sorted;
}

void matrix_finish(struct matrix *matrix)
{
    struct numbering old = matrix->columns;
    bool *used = allocate(old.ghost_count, sizeof *used);
    split_rows(matrix, used);
    matrix->columns = sorted_numbering(&old, used);
    for (int i = 0; i < matrix->border_count; i++) {
        int row = matrix->border_rows[i];
        for (int at = matrix->ghost_starts[row]; at < matrix->starts[row + 1]; at++) {
            int64_t global = numbering_global(&old, matrix->indices[at]);
            matrix->indices[at] = numbering_local(&matrix->columns, global);
        }
    }
    matrix->halo = halo_create(&matrix->columns);
    numbering_free(&old);
    free(used);
}

void matrix_free(struct matrix *matrix)
{
    free(matrix->starts);
    free(matrix->indices);
    free(matrix->values);
    free(matrix->ghost_starts);
    free(matrix->border_rows);
    numbering_free(&matrix->columns);
    halo_free(&matrix->halo);
}

struct entry *matrix_export_row(const struct matrix *matrix, int row, int64_t global,
                                struct entry *out)
{
    for (int at = matrix->starts[row]; at < matrix->starts[row + 1]; at++) {
        int64_t column = numbering_global(&matrix->columns, matrix->indices[at]);
        *out++ = (struct entry){global, column, matrix->values[at]};
    }
    return out;
}

const struct entry *matrix_import_row(struct matrix *matrix, int64_t global,
                                      const struct entry *entries, const struct entry *end)
{
    const struct entry *rest = entries;
    while (rest < end && rest->row == global)
        rest++;
    matrix_begin_row(matrix, rest - entries);
    for (; entries < rest; entries++)
        matrix_add(matrix, numbering_local(&matrix->columns, entries->column), entries->value);
    return rest;
}

static struct parcel pack_wanted_rows(const struct matrix *matrix, const struct matrix *user)
{
    const struct halo *halo = &user->halo;
    size_t total = 0;
    for (int i = 0; i < halo->sent_count; i++)
        total += matrix_row_length(matrix, halo->sent[i]);
    struct entry *next = allocate(total, sizeof *next);
    struct parcel parcel = {next, allocate(ranks_count(), sizeof(int)), 0};
    for (int target = 0; target < halo->target_count; target++) {
        struct neighbour to = halo->targets[target];
        const struct entry *first = next;
        for (const int *row = halo->sent + to.start; row < halo->sent + to.start + to.count; row++)
            next = matrix_export_row(matrix, *row, user->columns.first + *row, next);
        parcel.counts[to.rank] = (int)(next - first);
    }
    return parcel;
}

void matrix_fetch_rows(struct matrix *matrix, const struct matrix *user)
{
    struct parcel arrived = ranks_deliver(pack_wanted_rows(matrix, user), sizeof(struct entry));
    const struct entry *next = arrived.items, *end = next + arrived.total;
    matrix->begun = matrix->rows;
    matrix->starts = resize(matrix->starts, matrix->rows + user->halo.ghost_count + 1, sizeof(int));
    for (int i = 0; i < user->halo.ghost_count; i++)
        next = matrix_import_row(matrix, user->columns.ghosts[i], next, end);
    parcel_free(&arrived);
}

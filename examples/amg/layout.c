#include "layout.h"

#include "harness/harness.h"

#include <err.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

accel_buffer *buffer_create(accel_device *device, size_t bytes, const void *data)
{
    accel_buffer *buffer;
    check(accel_buffer_create(device, &(accel_buffer_desc){.size = bytes, .data = data}, &buffer));
    return buffer;
}

void *buffer_open(accel_device *device, size_t bytes, accel_buffer **out)
{
    /* An empty buffer has nothing to map. */
    accel_buffer_desc desc = {.size = bytes ? bytes : sizeof(double), .uninitialized = true};
    void *mapped;
    check(accel_buffer_create(device, &desc, out));
    check(accel_buffer_map(*out, NULL, 0, desc.size, ACCEL_MAP_OVERWRITE, &mapped));
    return memset(mapped, 0, desc.size);
}

void buffer_close(accel_buffer *buffer, void *mapped)
{
    check(accel_buffer_unmap(buffer, NULL, mapped));
}

/* Which entries of a matrix are being laid out. */
struct part {
    const struct matrix *matrix;
    const int *rows; /* NULL for all */
    int count;
    const int *starts, *ends;
    int first_column;
};

static int row_of(const struct part *part, int i)
{
    return part->rows ? part->rows[i] : i;
}

static int *plan_slices(const struct part *part, size_t slices)
{
    int *starts = allocate(slices + 1, sizeof *starts);
    for (int i = 0; i < part->count; i++) {
        int row = row_of(part, i), length = part->ends[row] - part->starts[row];
        if (length > starts[i / SLICE + 1])
            starts[i / SLICE + 1] = length;
    }
    for (size_t slice = 0; slice < slices; slice++)
        starts[slice + 1] += starts[slice];
    if (starts[slices] > INT_MAX / SLICE)
        errx(EXIT_FAILURE, "a rank would hold more than %d padded entries; use more ranks",
             INT_MAX);
    return starts;
}

static struct layout by_slices(accel_device *device, const struct part *part,
                               enum precision precision)
{
    struct layout layout = {.slices = divide_up(part->count, SLICE)};
    int *starts = plan_slices(part, layout.slices);
    size_t size = (size_t)starts[layout.slices] * SLICE;
    int *indices = buffer_open(device, size * sizeof *indices, &layout.indices);
    void *values = buffer_open(device, size * precision_size(precision), &layout.values);
    for (int i = 0; i < part->count; i++) {
        int row = row_of(part, i);
        size_t to = (size_t)starts[i / SLICE] * SLICE + i % SLICE;
        for (int at = part->starts[row]; at < part->ends[row]; at++, to += SLICE) {
            indices[to] = part->matrix->indices[at] - part->first_column;
            precision_store(precision, values, to, part->matrix->values[at]);
        }
    }
    buffer_close(layout.indices, indices);
    buffer_close(layout.values, values);
    layout.starts = buffer_create(device, (layout.slices + 1) * sizeof *starts, starts);
    free(starts);
    return layout;
}

enum { MOST_DIAGONALS = 128 };

struct diagonals {
    int count, offsets[MOST_DIAGONALS];
    unsigned char *numbers; /* from 1, by offset + rows */
};

/* False if the diagonals would be more than half zeros, and so take more room than slices. */
static bool find_diagonals(const struct matrix *matrix, struct diagonals *found)
{
    size_t most = 2 * (size_t)matrix->starts[matrix->rows] / matrix->rows;
    size_t addressable = INT_MAX / ((size_t)matrix->rows + SLICE);
    most = most < addressable ? most : addressable;
    for (int row = 0; row < matrix->rows; row++) {
        for (int at = matrix->starts[row]; at < matrix->ghost_starts[row]; at++) {
            int offset = matrix->indices[at] - row;
            if (found->numbers[offset + matrix->rows])
                continue;
            if (found->count == MOST_DIAGONALS || (size_t)found->count == most)
                return false;
            found->offsets[found->count++] = offset;
            found->numbers[offset + matrix->rows] = (unsigned char)found->count;
        }
    }
    return found->count > 0;
}

static struct layout by_diagonals(accel_device *device, const struct matrix *matrix,
                                  const struct diagonals *found, enum precision precision)
{
    struct layout layout = {divide_up(matrix->rows, SLICE), .diagonal_count = found->count};
    const size_t slice_size = (size_t)found->count * SLICE;
    void *values =
        buffer_open(device, layout.slices * slice_size * precision_size(precision), &layout.values);
    for (int row = 0; row < matrix->rows; row++) {
        size_t first = row / SLICE * slice_size + row % SLICE;
        for (int at = matrix->starts[row]; at < matrix->ghost_starts[row]; at++) {
            size_t step = found->numbers[matrix->indices[at] - row + matrix->rows] - 1;
            precision_store(precision, values, first + step * SLICE, matrix->values[at]);
        }
    }
    buffer_close(layout.values, values);
    layout.indices = buffer_create(device, found->count * sizeof(int), found->offsets);
    return layout;
}

struct layout layout_owned(accel_device *device, const struct matrix *matrix,
                           enum precision precision)
{
    struct part part = {matrix, NULL, matrix->rows, matrix->starts, matrix->ghost_starts, 0};
    struct diagonals found = {.numbers = allocate((size_t)matrix->rows + matrix->halo.owned, 1)};
    struct layout layout = matrix->rows && find_diagonals(matrix, &found)
                               ? by_diagonals(device, matrix, &found, precision)
                               : by_slices(device, &part, precision);
    free(found.numbers);
    return layout;
}

struct layout layout_ghosts(accel_device *device, const struct matrix *matrix,
                            enum precision precision)
{
    struct part part = {matrix,
                        matrix->border_rows,
                        matrix->border_count,
                        matrix->ghost_starts,
                        matrix->starts + 1,
                        matrix->halo.owned};
    return by_slices(device, &part, precision);
}

void layout_free(struct layout *layout)
{
    accel_buffer_release(layout->starts);
    accel_buffer_release(layout->indices);
    accel_buffer_release(layout->values);
}

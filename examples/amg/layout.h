/* Part of a matrix on a device, laid out so that neighbouring work-items read neighbouring words.
 *
 * Rows go in slices of SLICE. A slice holds the first entry of each row, then the second of each,
 * and so on, padded with zeros to its longest row. If the entries lie on a few diagonals, as those
 * of any stencil do, step k holds diagonal k and no columns are stored: x is then read with no
 * gather. */
#ifndef AMG_LAYOUT_H
#define AMG_LAYOUT_H

#include "engine.h"

struct layout {
    size_t slices;
    int diagonal_count;    /* 0 unless it is stored by diagonals */
    accel_buffer *starts;  /* each slice's first step; NULL with diagonals */
    accel_buffer *indices; /* the entries' columns, or the diagonals' offsets */
    accel_buffer *values;
};

/* The owned columns of all rows. */
struct layout layout_owned(accel_device *device, const struct matrix *matrix,
                           enum precision precision);
/* The ghost columns, numbered from 0, of the border rows. */
struct layout layout_ghosts(accel_device *device, const struct matrix *matrix,
                            enum precision precision);
void layout_free(struct layout *layout);

static inline size_t precision_size(enum precision precision)
{
    return precision == SINGLE ? sizeof(float) : sizeof(double);
}

static inline void precision_store(enum precision precision, void *array, size_t at, double value)
{
    if (precision == SINGLE)
        ((float *)array)[at] = (float)value;
    else
        ((double *)array)[at] = value;
}

/* `data` may be NULL, for zeros. */
accel_buffer *buffer_create(accel_device *device, size_t bytes, const void *data);
/* Makes a buffer, and maps it full of zeros. buffer_close() ends the mapping. */
void *buffer_open(accel_device *device, size_t bytes, accel_buffer **out);
void buffer_close(accel_buffer *buffer, void *mapped);

#endif

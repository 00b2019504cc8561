/* The host's side of the Mandelbrot set: where the samples lie, their check, and their picture. */
#ifndef EXAMPLES_FRACTAL_GRID_H
#define EXAMPLES_FRACTAL_GRID_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SAMPLES = 2 }; /* along each side of a pixel, to smooth the edges */

struct view {
    size_t width, height, iterations;
    double x, y, span;
    bool in_double; /* even if floats would do */
};

#define WHOLE_SET .iterations = 500, .x = -0.7, .span = 3.8

struct grid {
    size_t columns, rows, iterations;
    double left, top, step;
    bool in_double;
};

/* Chooses doubles where floats cannot tell the samples apart. Exits if doubles cannot either. */
struct grid grid_of_view(const struct view *view);

/* Compares some thousands of scattered samples with the host's, and all with `other`, if given. */
bool grid_is_right(const struct grid *grid, const float *escape, const float *other);

double grid_flops(const struct grid *grid, const float *escape);

/* Rows of sRGB triples, which the caller frees. */
uint8_t *grid_paint(const struct grid *grid, const float *escape);

#endif

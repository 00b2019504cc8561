#include "grid.h"

#include "harness/harness.h"

#include <err.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { HOST_CHECKS = 20000, FLOPS_PER_STEP = 8 };

struct grid grid_of_view(const struct view *view)
{
    if (view->span <= 0 || fabs(view->x) + fabs(view->y) + view->span > 1000)
        errx(EXIT_FAILURE, "--span must be positive, and the view within 1000 of the origin");
    size_t columns = view->width * SAMPLES, rows = view->height * SAMPLES;
    double step = view->span / (double)columns;
    if (step < 2 * DBL_EPSILON)
        errx(EXIT_FAILURE, "doubles cannot resolve a --span under %.2g at this width",
             2.1 * DBL_EPSILON * (double)columns);
    return (struct grid){
        .columns = columns,
        .rows = rows,
        .iterations = view->iterations,
        .left = view->x - step * (double)(columns - 1) / 2,
        .top = view->y + step * (double)(rows - 1) / 2,
        .step = step,
        .in_double = view->in_double || step < 32 * FLT_EPSILON, /* an orbit's errors grow */
    };
}

#define DEFINE_ESCAPE(name, real)                                                                  \
    static float name(const struct grid *grid, size_t column, size_t row)                          \
    {                                                                                              \
        real cx = (real)grid->left + (real)column * (real)grid->step;                              \
        real cy = (real)grid->top - (real)row * (real)grid->step;                                  \
        real x = 0, y = 0;                                                                         \
        for (size_t steps = 1; steps <= grid->iterations; steps++) {                               \
            real next_x = x * x - y * y + cx;                                                      \
            y = 2 * x * y + cy;                                                                    \
            x = next_x;                                                                            \
            if (x * x + y * y > 256)                                                               \
                return fmaxf((float)(steps + 3) - log2f(log2f((float)(x * x + y * y))), 0);        \
        }                                                                                          \
        return -1;                                                                                 \
    }
DEFINE_ESCAPE(escape_in_float, float)
DEFINE_ESCAPE(escape_in_double, double)

/* The orbits are exact, but each device has its own logarithm. */
static bool agree(float a, float b)
{
    return fabsf(a - b) <= 1e-4f + 1e-6f * fabsf(b);
}

bool grid_is_right(const struct grid *grid, const float *escape, const float *other)
{
    size_t count = grid->columns * grid->rows;
    for (size_t i = 0; i < HOST_CHECKS && i < count; i++) {
        size_t index = i * 2654435761u % count; /* a large prime scatters the samples */
        float expected = (grid->in_double ? escape_in_double : escape_in_float)(
            grid, index % grid->columns, index / grid->columns);
        if (!agree(escape[index], expected))
            return false;
    }
    for (size_t i = 0; other && i < count; i++) {
        if (!agree(escape[i], other[i]))
            return false;
    }
    return true;
}

double grid_flops(const struct grid *grid, const float *escape)
{
    double steps = 0;
    for (size_t i = 0; i < grid->columns * grid->rows; i++)
        steps += escape[i] < 0 ? (double)grid->iterations : escape[i];
    return FLOPS_PER_STEP * steps;
}

/* Adds a sample's colour, in linear light so that averaging keeps thin filaments bright. */
static void add_colour(float escape, float sum[3])
{
    enum { STOPS = 8 };
    static const float palette[STOPS][3] = {
        {4, 6, 28},      {10, 32, 96},   {24, 104, 188}, {140, 212, 240},
        {255, 252, 236}, {255, 190, 56}, {214, 84, 20},  {84, 16, 56},
    };
    if (escape < 0)
        return;
    float place = 1.7f * log2f(1 + escape * escape / 60) / 2.4f;
    int stop = (int)place;
    for (int channel = 0; channel < 3; channel++) {
        float from = palette[stop % STOPS][channel], to = palette[(stop + 1) % STOPS][channel];
        float value = from + (to - from) * (place - (float)stop);
        sum[channel] += value * value;
    }
}

uint8_t *grid_paint(const struct grid *grid, const float *escape)
{
    /* The palette starts at the quickest escape, or a deep zoom would be all one colour. */
    float least = FLT_MAX;
    for (size_t i = 0; i < grid->columns * grid->rows; i++)
        least = escape[i] >= 0 && escape[i] < least ? escape[i] : least;
    const float scale = 1 / sqrtf(1 + least / 16);

    const size_t width = grid->columns / SAMPLES, height = grid->rows / SAMPLES;
    uint8_t *pixels = allocate(width * height, 3);
    for (size_t pixel = 0; pixel < width * height; pixel++) {
        const float *corner = escape + (pixel / width * grid->columns + pixel % width) * SAMPLES;
        float sum[3] = {0};
        for (size_t i = 0; i < SAMPLES * SAMPLES; i++)
            add_colour((corner[i / SAMPLES * grid->columns + i % SAMPLES] - least) * scale, sum);
        for (int channel = 0; channel < 3; channel++)
            pixels[3 * pixel + channel] = (uint8_t)lroundf(sqrtf(sum[channel]) / SAMPLES);
    }
    return pixels;
}

/* Renders the Mandelbrot set, checks it against the host and the other devices, and saves a PNG. */
#include "harness/harness.h"
#include "harness/picture.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>

enum { SAMPLES = 2 }; /* along each side of a pixel, to smooth the edges */
enum { HOST_CHECKS = 20000, FLOPS_PER_STEP = 8 };

static size_t width = 1280, height = 800, iterations = 500;
static double centre_x = -0.7, centre_y = 0, span = 3.8;
static const char *output = "mandelbrot.png";

static const struct example_option options[] = {
    {"width", "of the picture, in pixels", .count = &width, .limit = 16384},
    {"height", "of the picture, in pixels", .count = &height, .limit = 16384},
    {"iterations", "after which a point counts as inside", .count = &iterations, .limit = 1 << 24},
    {"x", "the real part of the centre", .real = &centre_x},
    {"y", "the imaginary part of the centre", .real = &centre_y},
    {"span", "the width of the view", .real = &span},
    {"output", "the PNG file to write", .text = &output},
    {0},
};

struct grid {
    size_t columns, rows;
    float left, top, step;
};

static float *first_escape; /* the first device's result, which the others must match */

static struct grid grid_of_view(void)
{
    if (span <= 0 || fabs(centre_x) + fabs(centre_y) + span > 1000)
        errx(EXIT_FAILURE, "--span must be positive, and the view within 1000 of the origin");
    size_t columns = width * SAMPLES, rows = height * SAMPLES;
    double step = span / (double)columns;
    return (struct grid){columns, rows, (float)(centre_x - step * (double)(columns - 1) / 2),
                         (float)(centre_y + step * (double)(rows - 1) / 2), (float)step};
}

static float escape_on_host(const struct grid *grid, size_t index)
{
    size_t column = index % grid->columns, row = index / grid->columns;
    float cx = grid->left + (float)column * grid->step, cy = grid->top - (float)row * grid->step;
    float x = 0, y = 0;
    for (size_t steps = 1; steps <= iterations; steps++) {
        float next_x = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next_x;
        if (x * x + y * y > 256)
            return fmaxf((float)(steps + 3) - log2f(log2f(x * x + y * y)), 0);
    }
    return -1;
}

/* The orbits are exact, but each device has its own logarithm. */
static bool agree(float a, float b)
{
    return fabsf(a - b) <= 1e-4f + 1e-6f * fabsf(b);
}

static bool is_correct(const struct grid *grid, const float *escape)
{
    size_t count = grid->columns * grid->rows;
    for (size_t i = 0; i < HOST_CHECKS; i++) {
        size_t index = i * 2654435761u % count; /* a large prime scatters the samples */
        if (!agree(escape[index], escape_on_host(grid, index)))
            return false;
    }
    for (size_t i = 0; first_escape && i < count; i++) {
        if (!agree(escape[i], first_escape[i]))
            return false;
    }
    return true;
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

static void save(const struct grid *grid, const float *escape)
{
    uint8_t *pixels = allocate(width * height, 3);
    for (size_t pixel = 0; pixel < width * height; pixel++) {
        const float *corner = escape + (pixel / width * grid->columns + pixel % width) * SAMPLES;
        float sum[3] = {0};
        for (size_t i = 0; i < SAMPLES * SAMPLES; i++)
            add_colour(corner[i / SAMPLES * grid->columns + i % SAMPLES], sum);
        for (int channel = 0; channel < 3; channel++)
            pixels[3 * pixel + channel] = (uint8_t)lroundf(sqrtf(sum[channel]) / SAMPLES);
    }
    picture_save(output, pixels, width, height);
    example_note("picture", output);
    free(pixels);
}

static void render(accel_device *device)
{
    const struct grid grid = grid_of_view();
    const accel_range range = example_range(2, (size_t[]){grid.columns, grid.rows});
    const size_t count = grid.columns * grid.rows, bytes = count * sizeof(float);
    accel_kernel *kernel = example_kernel(device, "mandelbrot.cl", "mandelbrot");
    accel_buffer *buffer;
    check(accel_buffer_create(device, &(accel_buffer_desc){.size = bytes, .type = ACCEL_TYPE_F32},
                              &buffer));

    struct example_result result = {.variant = "float"};
    result.seconds = example_time_kernel(
        device, kernel, &range,
        ACCEL_ARGS(buffer, grid.columns, grid.rows, grid.left, grid.top, grid.step, iterations));

    float *escape = allocate(count, sizeof *escape);
    accel_event *start = example_start_timer(device);
    check(accel_buffer_read(buffer, NULL, 0, bytes, escape));
    result.copy_seconds = example_stop_timer(device, start);
    accel_buffer_release(buffer);
    accel_kernel_release(kernel);

    for (size_t i = 0; i < count; i++)
        result.flops += FLOPS_PER_STEP * (escape[i] < 0 ? (double)iterations : ceilf(escape[i]));
    result.correct = is_correct(&grid, escape);
    example_report(device, &result);
    if (first_escape) {
        free(escape);
    } else {
        save(&grid, escape);
        first_escape = escape;
    }
}

int main(int argc, char **argv)
{
    static const struct example example = {
        .name = "mandelbrot",
        .summary = "Render the Mandelbrot set to a PNG file, check it, and time the kernel.",
        .options = options,
        .run = render,
    };
    int status = example_main(&example, argc, argv);
    free(first_escape);
    return status;
}

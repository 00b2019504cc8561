/* Renders the Mandelbrot set on each device, and then on all of them, which take tiles as they
 * become free. Each result is checked against the host's and the first device's. */
#include "fractal/grid.h"
#include "harness/harness.h"
#include "harness/picture.h"

#include <err.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static struct view view = {.width = 1280, .height = 800, WHOLE_SET};
static size_t tile_rows = 32;
static const char *output = "mandelbrot.png";

static const struct example_option options[] = {
    {"width", "of the picture, in pixels", .count = &view.width, .limit = 16384, .small = 40},
    {"height", "of the picture, in pixels", .count = &view.height, .limit = 16384, .small = 25},
    {"iterations", "after which a point counts as inside", .count = &view.iterations,
     .limit = 1 << 24, .small = 60},
    {"x", "the real part of the centre", .real = &view.x},
    {"y", "the imaginary part of the centre", .real = &view.y},
    {"span", "the width of the view", .real = &view.span},
    {"double", "use doubles even where floats would do", .flag = &view.in_double},
    {"tile", "rows of samples that a device takes at a time", .count = &tile_rows, .limit = 32768,
     .small = 8},
    {"output", "the PNG file to write, or '' for none", .text = &output},
    {0},
};

static struct grid grid, first_grid;
static float *escape, *first_escape; /* in ordinary, pageable memory */
static atomic_size_t next_tile;

struct renderer {
    accel_kernel *kernel;
    accel_buffer *buffer;
    pthread_t thread;
    size_t tiles;
};

static struct renderer renderer_create(accel_device *device)
{
    const char *precision = grid.in_double ? "-DREAL=double" : NULL;
    return (struct renderer){
        .kernel = example_kernel_with(device, "mandelbrot.cl", "mandelbrot", precision),
        .buffer = example_buffer(device, ACCEL_TYPE_F32, grid.columns * grid.rows, NULL)};
}

static void renderer_destroy(const struct renderer *renderer)
{
    accel_kernel_release(renderer->kernel);
    accel_buffer_release(renderer->buffer);
}

static void launch(const struct renderer *renderer, size_t first_row, size_t rows)
{
    accel_range range = example_range(2, (size_t[]){grid.columns, rows});
    range.offset[1] = first_row;
    check(accel_kernel_launch(renderer->kernel, NULL, &range,
                              ACCEL_ARGS(renderer->buffer, grid.columns, grid.rows, grid.left,
                                         grid.top, grid.step, grid.iterations)));
}

static void render(const struct renderer *renderer, size_t first_row, size_t rows)
{
    const size_t pitch = grid.columns * sizeof *escape;
    launch(renderer, first_row, rows);
    check(accel_buffer_read(renderer->buffer, NULL, first_row * pitch, rows * pitch,
                            escape + first_row * grid.columns));
}

static void begin(void)
{
    grid = grid_of_view(&view);
    escape = allocate(grid.columns * grid.rows, sizeof *escape);
}

static struct example_result judge(const char *variant, double seconds)
{
    /* A simulated device has a smaller view. */
    bool comparable = first_grid.columns == grid.columns && first_grid.rows == grid.rows &&
                      first_grid.iterations == grid.iterations;
    return (struct example_result){
        variant, seconds, grid_flops(&grid, escape),
        .correct = grid_is_right(&grid, escape, comparable ? first_escape : NULL)};
}

static void save(void)
{
    uint8_t *pixels = grid_paint(&grid, escape);
    picture_save(output, pixels, view.width, view.height);
    example_note("picture", output);
    free(pixels);
}

static void run(accel_device *device)
{
    begin();
    struct renderer renderer = renderer_create(device);
    struct example_timer kernel = {.device = device}, to_host = {0};
    while (example_timing(&kernel))
        launch(&renderer, 0, grid.rows);
    while (example_timing(&to_host))
        render(&renderer, 0, grid.rows);
    renderer_destroy(&renderer);

    struct example_result result = judge(grid.in_double ? "double" : "float", kernel.best);
    example_report(device, &result);
    result.variant = "pageable";
    result.seconds = to_host.best;
    example_report(device, &result);

    if (first_escape) {
        free(escape);
        return;
    }
    first_grid = grid;
    first_escape = escape;
    if (*output)
        save();
}

static void *take_tiles(void *argument)
{
    struct renderer *renderer = argument;
    renderer->tiles = 0;
    for (size_t row; (row = next_tile++ * tile_rows) < grid.rows; renderer->tiles++)
        render(renderer, row, grid.rows - row < tile_rows ? grid.rows - row : tile_rows);
    return NULL;
}

static void run_together(accel_device *const *devices, size_t count)
{
    begin();
    struct renderer *renderers = allocate(count, sizeof *renderers);
    for (size_t i = 0; i < count; i++)
        renderers[i] = renderer_create(devices[i]);

    struct example_timer timer = {0};
    while (example_timing(&timer)) {
        next_tile = 0;
        for (size_t i = 0; i < count; i++) {
            if (pthread_create(&renderers[i].thread, NULL, take_tiles, &renderers[i]) != 0)
                errx(EXIT_FAILURE, "cannot start a thread");
        }
        for (size_t i = 0; i < count; i++)
            pthread_join(renderers[i].thread, NULL);
    }
    struct example_result result = judge("tiles", timer.best);
    example_report(NULL, &result);

    for (size_t i = 0; i < count; i++) {
        printf("%s took %zu of %zu tiles\n", accel_device_get_info(devices[i])->name,
               renderers[i].tiles, divide_up(grid.rows, tile_rows));
        renderer_destroy(&renderers[i]);
    }
    free(renderers);
    free(escape);
}

int main(int argc, char **argv)
{
    static const struct example example = {
        .name = "mandelbrot",
        .summary = "Render the Mandelbrot set to a PNG file, check it, and time it.",
        .options = options,
        .run = run,
        .run_together = run_together,
    };
    int status = example_main(&example, argc, argv);
    free(first_escape);
    return status;
}

/* Each of these does what the example of its name does, and names its variants alike. */
#include "twin.h"

#include "fractal/grid.h"
#include "harness/random.h"
#include "sparse/grid.h"
#include "stencil.h"

#include <math.h>
#include <string.h>

static void check_near(double got, double expected)
{
    twin_check(fabs(got - expected) <= 1e-10);
}

void twin_stream(size_t count)
{
    const size_t bytes = count * sizeof(double);
    double q = 3, *host_x = random_doubles(count), *host_y = random_doubles(count);
    uintptr_t x = twin_buffer(bytes, host_x), y = twin_buffer(bytes, host_y);
    uintptr_t out = native_buffer(bytes);
    const char *names[] = {"copy", "scale", "add", "triad"};
    const double x_factors[] = {1, q, 1, 1}, y_factors[] = {0, 0, 1, q};
    for (size_t k = 0; k < 4; k++) {
        void *kernel = twin_kernel("stream.cl", names[k]);
        while (twin_trial(names[k], EVENTS)) {
            LAUNCH(0, kernel, twin_line(count), ARGUMENT(out), ARGUMENT(x), ARGUMENT(y),
                   ARGUMENT(q), ARGUMENT(count));
            const double *got = twin_is_first() ? twin_fetch(out, bytes) : NULL;
            for (size_t i = 0; got && i < count; i++)
                check_near(got[i], x_factors[k] * host_x[i] + y_factors[k] * host_y[i]);
        }
    }
}

void twin_dgemm(size_t order)
{
    const size_t count = order * order, bytes = count * sizeof(double),
                 tiles = divide_up(order, 16);
    double *host_a = random_doubles(count), *host_b = random_doubles(count);
    uintptr_t a = twin_buffer(bytes, host_a), b = twin_buffer(bytes, host_b);
    uint32_t side = order;
    const char *names[] = {"naive", "tiled"};
    const struct native_range ranges[] = {twin_square(order), {{tiles, tiles}, {16, 16}}};
    for (size_t k = 0; k < 2; k++) {
        void *kernel = twin_kernel("dgemm.cl", names[k]);
        uintptr_t c = twin_buffer(bytes, host_a);
        while (twin_trial(names[k], EVENTS)) {
            LAUNCH(0, kernel, ranges[k], ARGUMENT(c), ARGUMENT(a), ARGUMENT(b), ARGUMENT(side));
            const double *got = twin_is_first() ? twin_fetch(c, bytes) : NULL;
            for (size_t row = 0; got && row < order; row++) { /* one element of each */
                size_t column = row * 7919 % order;
                double sum = 0;
                for (size_t i = 0; i < order; i++)
                    sum += host_a[row * order + i] * host_b[i * order + column];
                check_near(got[row * order + column], sum);
            }
        }
    }
}

void twin_transpose(size_t order)
{
    const size_t count = order * order, bytes = count * sizeof(double),
                 tiles = divide_up(order, 32);
    double *old_a = random_doubles(count), *old_b = random_doubles(count);
    uint32_t side = order;
    const char *names[] = {"naive", "tiled"};
    const struct native_range ranges[] = {twin_square(order), {{tiles, tiles}, {32, 8}}};
    for (size_t k = 0; k < 2; k++) {
        void *kernel = twin_kernel("transpose.cl", names[k]);
        uintptr_t a = twin_buffer(bytes, old_a), b = twin_buffer(bytes, old_b);
        while (twin_trial(names[k], EVENTS)) {
            LAUNCH(0, kernel, ranges[k], ARGUMENT(a), ARGUMENT(b), ARGUMENT(side));
            const double *got = twin_is_first() ? twin_fetch(b, bytes) : NULL;
            for (size_t i = 0; got && i < count; i += 13)
                check_near(got[i], old_b[i] + old_a[i % order * order + i / order]);
        }
    }
}

void twin_stencil(size_t order)
{
    size_t count = order * order, bytes = count * sizeof(double);
    double *old_in = random_doubles(count), *old_out = random_doubles(count);
    uintptr_t in = twin_buffer(bytes, old_in), out = twin_buffer(bytes, old_out);
    uint32_t side = order;
    void *star = twin_kernel("stencil.cl", "star"), *add_one = twin_kernel("stencil.cl", "add_one");
    while (twin_trial("star", EVENTS)) {
        LAUNCH(0, star, twin_square(order), ARGUMENT(out), ARGUMENT(in), ARGUMENT(side));
        LAUNCH(0, add_one, twin_line(count), ARGUMENT(in), ARGUMENT(count));
        const double *got = twin_is_first() ? twin_fetch(out, bytes) : NULL;
        for (size_t i = 0; got && i < count; i++)
            check_near(got[i], old_out[i] + star_on_host(old_in, order, i));
    }

    void *three_point = twin_kernel("stencil.cl", "three_point");
    native_write(0, in, bytes, old_in);
    while (twin_trial("three-point", EVENTS)) {
        LAUNCH(0, three_point, twin_line(count), ARGUMENT(out), ARGUMENT(in), ARGUMENT(count));
        const double *got = twin_is_first() ? twin_fetch(out, bytes) : NULL;
        for (size_t i = 0; got && i < count; i++)
            check_near(got[i], three_point_on_host(old_in, count, i));
    }
}

void twin_spmv(size_t level)
{
    const struct sparse_matrix matrix = sparse_grid(level);
    uint32_t rows = matrix.rows;
    double *host_x = random_doubles(rows);
    uintptr_t starts = twin_buffer((rows + 1) * sizeof(uint32_t), matrix.starts);
    uintptr_t indices = twin_buffer(matrix.entries * sizeof(uint32_t), matrix.indices);
    uintptr_t values = twin_buffer(matrix.entries * sizeof(double), matrix.values);
    uintptr_t x = twin_buffer(rows * sizeof(double), host_x);
    uintptr_t y = native_buffer(rows * sizeof(double));
    void *kernel = twin_kernel("spmv.cl", "by_row");
    while (twin_trial("rows", EVENTS)) {
        LAUNCH(0, kernel, twin_line(rows), ARGUMENT(y), ARGUMENT(starts), ARGUMENT(indices),
               ARGUMENT(values), ARGUMENT(x), ARGUMENT(rows));
        const double *got = twin_is_first() ? twin_fetch(y, rows * sizeof(double)) : NULL;
        for (size_t row = 0; got && row < rows; row++) {
            double sum = 0;
            for (size_t i = matrix.starts[row]; i < matrix.starts[row + 1]; i++)
                sum += matrix.values[i] * host_x[matrix.indices[i]];
            check_near(got[row], sum);
        }
    }
}

static void partition(const char *variant, void *kernel, float *x, size_t count, size_t slices,
                      int streams)
{
    const size_t longest = divide_up(count, slices);
    const float *start = random_floats(count);
    memcpy(x, start, count * sizeof *x);
    uintptr_t buffers[NATIVE_STREAMS];
    for (int stream = 0; stream < streams; stream++)
        buffers[stream] = native_buffer(longest * sizeof *x);
    while (twin_trial(variant, WALL)) {
        for (size_t first = 0; first < count; first += longest) {
            int stream = (int)(first / longest) % streams;
            size_t length = count - first < longest ? count - first : longest;
            native_write(stream, buffers[stream], length * sizeof *x, x + first);
            LAUNCH(stream, kernel, twin_line(length), ARGUMENT(buffers[stream]), ARGUMENT(length));
            native_read(stream, buffers[stream], length * sizeof *x, x + first);
        }
        for (int stream = 0; stream < streams; stream++)
            native_wait(stream);
        for (size_t i = 0; twin_is_first() && i < count; i++)
            twin_check(fabsf(x[i] - (start[i] + 1)) <= 1e-5f);
    }
}

void twin_partition(size_t count)
{
    enum { SLICES = 16 };
    void *kernel = twin_kernel("partition.cl", "partition");
    float *pinned = native_pinned(count * sizeof *pinned);
    partition("pageable", kernel, allocate(count, sizeof(float)), count, 1, 1);
    partition("one-stream", kernel, pinned, count, SLICES, 1);
    partition("streams", kernel, pinned, count, SLICES, NATIVE_STREAMS);
}

void twin_mandelbrot(size_t width)
{
    const struct grid grid = grid_of_view(&(struct view){width, width, WHOLE_SET});
    const size_t bytes = grid.columns * grid.rows * sizeof(float);
    int32_t side = grid.columns, limit = grid.iterations;
    float left = grid.left, top = grid.top, step = grid.step;
    uintptr_t buffer = native_buffer(bytes);
    void *kernel = twin_kernel("mandelbrot.cl", "mandelbrot");
    for (int to_host = 0; to_host < 2; to_host++) {
        float *escape = allocate(bytes, 1);
        while (twin_trial(to_host ? "pageable" : "float", to_host ? WALL : EVENTS)) {
            LAUNCH(0, kernel, twin_square(side), ARGUMENT(buffer), ARGUMENT(side), ARGUMENT(side),
                   ARGUMENT(left), ARGUMENT(top), ARGUMENT(step), ARGUMENT(limit));
            if (to_host || twin_is_first()) {
                native_read(0, buffer, bytes, escape);
                native_wait(0);
            }
            if (twin_is_first())
                twin_check(grid_is_right(&grid, escape, NULL));
        }
    }
}

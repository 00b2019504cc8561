/* The solver's operations on a device, all on its default stream. */
#include "layout.h"

#include "harness/harness.h"

#include <stdlib.h>

enum kernel { SLICES, TEAMS, DIAGONALS, GHOSTS, PACK, SCALE, REDIRECT, DOT, ADVANCE, KERNEL_COUNT };

static const char *const kernel_names[KERNEL_COUNT] = {
    "multiply_slices", "multiply_in_teams", "multiply_diagonals", "add_ghosts", "pack",
    "scale",           "redirect",          "sum_products",       "advance",
};

/* With fewer rows than this for each compute unit, a GPU mostly waits for memory. */
enum { ROWS_TO_FILL_A_UNIT = 512 };

struct device_vector {
    accel_buffer *buffer;
    int size;
    enum precision precision;
};

/* Halo values on the device, and where MPI reads or writes them. */
struct staging {
    accel_buffer *buffer;
    accel_pinned *host;
    size_t bytes;
};

struct device_operator {
    const struct matrix *matrix;
    enum precision precision;
    bool in_teams;
    struct layout owned, ghosts;
    accel_buffer *border_rows, *sent;
    struct staging outgoing, incoming;
};

static accel_device *device;
static accel_kernel *kernels[2][KERNEL_COUNT];
static struct staging sums; /* one for each group */

static accel_buffer *buffer_of(const struct device_vector *vector)
{
    return vector ? vector->buffer : NULL;
}

static void launch(enum kernel kernel, enum precision precision, accel_range range, size_t count,
                   const accel_arg *arguments)
{
    check(accel_kernel_launch(kernels[precision][kernel], NULL, &range, count, arguments));
}

static void wait_for_device(void)
{
    check(accel_stream_wait(accel_device_stream(device)));
}

static struct staging staging_create(size_t bytes)
{
    struct staging staging = {buffer_create(device, bytes, NULL), .bytes = bytes};
    if (bytes)
        check(accel_pinned_create(device, bytes, &staging.host));
    return staging;
}

static void *staged(const struct staging *staging)
{
    return staging->bytes ? accel_pinned_data(staging->host) : NULL;
}

static void staging_free(struct staging *staging)
{
    accel_buffer_release(staging->buffer);
    accel_pinned_release(staging->host);
    *staging = (struct staging){0};
}

static void *vector_create(int size, enum precision precision, const double *values)
{
    struct device_vector *vector = allocate(1, sizeof *vector);
    *vector = (struct device_vector){.size = size, .precision = precision};
    size_t bytes = divide_up(size, SLICE) * SLICE * precision_size(precision);
    if (values) {
        void *mapped = buffer_open(device, bytes, &vector->buffer);
        for (int i = 0; i < size; i++)
            precision_store(precision, mapped, i, values[i]);
        buffer_close(vector->buffer, mapped);
    } else {
        vector->buffer = buffer_create(device, bytes, NULL);
    }
    return vector;
}

static void vector_read(void *handle, double *values)
{
    const struct device_vector *vector = handle;
    check(accel_buffer_read(vector->buffer, NULL, 0, vector->size * sizeof *values, values));
}

static void vector_clear(void *vector)
{
    accel_buffer *buffer = buffer_of(vector);
    check(accel_buffer_fill(buffer, NULL, 0, accel_buffer_size(buffer), &(int){0}, sizeof(int)));
}

static void vector_free(void *vector)
{
    accel_buffer_release(buffer_of(vector));
    free(vector);
}

static void *operator_create(const struct matrix *matrix, enum precision precision)
{
    const accel_device_info *info = accel_device_get_info(device);
    const struct halo *halo = &matrix->halo;
    struct device_operator *a = allocate(1, sizeof *a);
    *a = (struct device_operator){
        .matrix = matrix,
        .precision = precision,
        .in_teams =
            info->kind != ACCEL_DEVICE_CPU &&
            accel_kernel_get_info(kernels[precision][TEAMS])->max_group_items >= SLICE * TEAM &&
            (size_t)matrix->rows < (size_t)info->compute_units * ROWS_TO_FILL_A_UNIT &&
            matrix->starts[matrix->rows] / TEAM >= matrix->rows,
        .owned = layout_owned(device, matrix, precision),
        .ghosts = layout_ghosts(device, matrix, precision),
        .border_rows =
            buffer_create(device, matrix->border_count * sizeof(int), matrix->border_rows),
        .sent = buffer_create(device, halo->sent_count * sizeof(int), halo->sent),
        .outgoing = staging_create(halo->sent_count * precision_size(precision)),
        .incoming = staging_create(halo->ghost_count * precision_size(precision)),
    };
    return a;
}

static void operator_free(void *handle)
{
    struct device_operator *a = handle;
    layout_free(&a->owned);
    layout_free(&a->ghosts);
    accel_buffer_release(a->border_rows);
    accel_buffer_release(a->sent);
    staging_free(&a->outgoing);
    staging_free(&a->incoming);
    free(a);
}

static accel_range over_slices(const struct layout *layout)
{
    return (accel_range){.dims = 2, .items = {SLICE, layout->slices}};
}

static void multiply_owned(const struct device_operator *a, const struct operands *operands)
{
    const struct layout *layout = &a->owned;
    accel_buffer *y = buffer_of(operands->y), *x = buffer_of(operands->x);
    accel_buffer *b = buffer_of(operands->b), *w = buffer_of(operands->w);
    const int form = operands->form;
    accel_range teams = {.dims = 2, .groups = {1, layout->slices}, .group = {SLICE, TEAM}};
    if (layout->diagonal_count)
        launch(DIAGONALS, a->precision, over_slices(layout),
               ACCEL_ARGS(layout->diagonal_count, a->matrix->halo.owned - 1, layout->indices,
                          layout->values, form, y, x, b, w));
    else if (layout->slices)
        launch(a->in_teams ? TEAMS : SLICES, a->precision,
               a->in_teams ? teams : over_slices(layout),
               ACCEL_ARGS(layout->starts, layout->indices, layout->values, form, y, x, b, w));
}

static void start_exchange(const struct device_operator *a, accel_buffer *x)
{
    const struct halo *halo = &a->matrix->halo;
    const struct staging *out = &a->outgoing;
    if (halo->sent_count) {
        launch(PACK, a->precision, (accel_range){.items = {halo->sent_count}},
               ACCEL_ARGS(out->buffer, x, a->sent));
        check(accel_buffer_read_async(out->buffer, NULL, 0, out->bytes, staged(out)));
    }
    /* This also ends the copy of the last exchange's ghosts, which MPI is about to overwrite. */
    wait_for_device();
    halo_start(halo, staged(out), staged(&a->incoming),
               a->precision == SINGLE ? MPI_FLOAT : MPI_DOUBLE);
}

static void finish_exchange(const struct device_operator *a, const struct operands *operands)
{
    const struct layout *layout = &a->ghosts;
    const struct staging *in = &a->incoming;
    /* MPI polls while it waits, which would take a core from kernels on the CPU. */
    if (accel_device_get_info(device)->kind == ACCEL_DEVICE_CPU)
        wait_for_device();
    halo_finish(&a->matrix->halo);
    if (!in->bytes)
        return;
    check(accel_buffer_write_async(in->buffer, NULL, 0, in->bytes, staged(in)));
    launch(GHOSTS, a->precision, over_slices(layout),
           ACCEL_ARGS(layout->starts, layout->indices, layout->values, a->border_rows,
                      a->matrix->border_count, (int)operands->form, buffer_of(operands->y),
                      in->buffer, buffer_of(operands->w)));
}

static void apply(void *handle, const struct operands *operands)
{
    const struct device_operator *a = handle;
    bool has_neighbours = a->outgoing.bytes || a->incoming.bytes;
    if (has_neighbours)
        start_exchange(a, buffer_of(operands->x));
    multiply_owned(a, operands);
    if (has_neighbours)
        finish_exchange(a, operands);
}

/* Launches a work-item for each element of a vector, in its precision. */
static void for_each(enum kernel kernel, const struct device_vector *vector, size_t count,
                     const accel_arg *arguments)
{
    if (vector->size)
        launch(kernel, vector->precision, (accel_range){.items = {vector->size}}, count, arguments);
}

static void scale(void *y, void *w, void *b)
{
    for_each(SCALE, y, ACCEL_ARGS(buffer_of(y), buffer_of(w), buffer_of(b)));
}

static void redirect(void *p, void *z, double beta)
{
    for_each(REDIRECT, z, ACCEL_ARGS(buffer_of(p), buffer_of(z), beta));
}

static accel_buffer *sums_for(const struct device_vector *vector)
{
    size_t bytes = divide_up(vector->size, SUM_BLOCK) * sizeof(double);
    if (bytes > sums.bytes) {
        staging_free(&sums);
        sums = staging_create(bytes);
    }
    return sums.buffer;
}

/* Runs a kernel that leaves a sum for each block of a vector, and adds those up. */
static double sum_blocks(enum kernel kernel, const struct device_vector *vector, size_t count,
                         const accel_arg *arguments)
{
    size_t groups = divide_up(vector->size, SUM_BLOCK);
    if (!groups)
        return 0;
    launch(kernel, vector->precision, (accel_range){.groups = {groups}, .group = {SUM_GROUP}},
           count, arguments);
    double *parts = staged(&sums), sum = 0;
    check(accel_buffer_read(sums.buffer, NULL, 0, groups * sizeof *parts, parts));
    for (size_t i = 0; i < groups; i++)
        sum += parts[i];
    return sum;
}

static double dot(void *r, void *z)
{
    const struct device_vector *vector = z;
    return sum_blocks(DOT, z, ACCEL_ARGS(sums_for(z), vector->size, buffer_of(r), buffer_of(z)));
}

static double advance(void *x, void *r, void *copy, void *p, void *q, double alpha)
{
    const struct device_vector *vector = copy;
    return sum_blocks(ADVANCE, copy,
                      ACCEL_ARGS(sums_for(copy), vector->size, buffer_of(x), buffer_of(r),
                                 buffer_of(copy), buffer_of(p), buffer_of(q), alpha));
}

static const struct engine device_engine = {
    .vector_create = vector_create,
    .vector_read = vector_read,
    .vector_clear = vector_clear,
    .vector_free = vector_free,
    .operator_create = operator_create,
    .apply = apply,
    .operator_free = operator_free,
    .scale = scale,
    .dot = dot,
    .redirect = redirect,
    .advance = advance,
    .wait = wait_for_device,
};

const struct engine *device_engine_open(accel_device *chosen)
{
    device = chosen;
    for (enum precision precision = DOUBLE; precision <= SINGLE; precision++) {
        accel_program_desc desc = {.path = EXAMPLES_FOLDER "amg/kernels.cl",
                                   .options =
                                       precision == SINGLE ? "-Dreal=float" : "-Dreal=double"};
        accel_program *program;
        check(accel_program_build(device, &desc, &program));
        for (int i = 0; i < KERNEL_COUNT; i++)
            check(accel_kernel_create(program, kernel_names[i], &kernels[precision][i]));
        accel_program_release(program);
    }
    return &device_engine;
}

void device_engine_close(void)
{
    staging_free(&sums);
    for (int i = 0; i < KERNEL_COUNT; i++) {
        accel_kernel_release(kernels[DOUBLE][i]);
        accel_kernel_release(kernels[SINGLE][i]);
    }
}

#include "matvec.h"

#include <stdio.h>

void matvec_prepare(struct matvec *m, size_t widest)
{
    const accel_device_info *info = accel_device_get_info(m->problem->device);
    m->group = m->columns > 2048 && info->max_group_items >= 512 ? 512 : 128;
    m->panels = divide_up(m->columns, widest);
    size_t each = divide_up(m->columns, m->panels * m->group);
    snprintf(m->options, sizeof m->options, "-DGROUP=%zu -DEACH=%zu", m->group, each);
    m->problem->kernel_options = m->options;

    /* 512 work-items that hold 16 columns each fill the registers of a GPU's compute unit. */
    size_t groups = info->compute_units * (512 / m->group) * (each <= 6 ? 2 : 1);
    m->share = divide_up(m->rows, groups > m->panels ? groups / m->panels : 1);
    m->parts = divide_up(m->rows, m->share);
    m->s_parts = problem_scratch(m->problem, ACCEL_TYPE_F64, m->parts * m->columns);
}

static accel_kernel *kernel(const struct matvec *m, const char *name)
{
    return problem_kernel(m->problem, "matvec.cl", name);
}

void matvec_times(const struct matvec *m, accel_buffer *q, accel_buffer *p)
{
    accel_range range = {.groups = {m->rows}, .group = {m->group}};
    check(
        accel_kernel_launch(kernel(m, "times"), NULL, &range, ACCEL_ARGS(q, m->a, p, m->columns)));
}

void matvec_add_parts(const struct matvec *m, accel_buffer *out, accel_buffer *parts, size_t count)
{
    size_t length = accel_buffer_size(out) / sizeof(double);
    accel_range range = example_range(1, &length);
    check(accel_kernel_launch(kernel(m, "add_parts"), NULL, &range,
                              ACCEL_ARGS(out, parts, length, count)));
}

void matvec_transposed_times(const struct matvec *m, accel_buffer *s, accel_buffer *r)
{
    accel_range range = {.dims = 2, .items = {m->columns, m->parts}};
    check(accel_kernel_launch(kernel(m, "transposed_times"), NULL, &range,
                              ACCEL_ARGS(m->s_parts, m->a, r, m->rows, m->columns, m->share)));
    matvec_add_parts(m, s, m->s_parts, m->parts);
}

void matvec_fused(const struct matvec *m, accel_buffer *q_parts, accel_buffer *s, accel_buffer *p,
                  accel_buffer *r)
{
    accel_range range = {.dims = 2, .groups = {m->panels, m->parts}, .group = {m->group, 1}};
    check(accel_kernel_launch(
        kernel(m, "fused"), NULL, &range,
        ACCEL_ARGS(q_parts, m->s_parts, m->a, p, r, m->rows, m->columns, m->share)));
    matvec_add_parts(m, s, m->s_parts, m->parts);
}

double *matvec_on_host(const struct matvec *m, const double *a, const double *v, bool transposed)
{
    double *product = allocate(transposed ? m->columns : m->rows, sizeof *product);
    for (size_t row = 0; row < m->rows; row++) {
        for (size_t column = 0; column < m->columns; column++)
            product[transposed ? column : row] += *a++ * v[transposed ? row : column];
    }
    return product;
}

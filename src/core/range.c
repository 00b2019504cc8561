/* Checks a launch's range, and chooses its group where the caller gave none. */
#include "common/arithmetic.h"
#include "core/program.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    DEFAULT_GROUP_ITEMS = 256,
    /* Of a group with several rows: one warp, which is one cache line of floats. */
    ROW_ITEMS = 32,
    ROWS_IN_3D = 4,
};

__attribute__((format(printf, 3, 4), cold)) static accel_status
refuse(const accel_kernel *kernel, accel_status status, const char *format, ...)
{
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return error_set(status, "cannot launch %s: %s", kernel->info.name, cause);
}

static bool any(const size_t sizes[3])
{
    return sizes[0] | sizes[1] | sizes[2];
}

static accel_status shape_check(const accel_kernel *kernel, const accel_range *range, unsigned dims)
{
    const accel_status invalid = ACCEL_ERROR_INVALID_ARGUMENT;
    if (dims > 3)
        return refuse(kernel, invalid, "dims is %u, but must be 1, 2 or 3", dims);
    for (unsigned d = dims; d < 3; d++) {
        const char *field = range->items[d]    ? "items"
                            : range->group[d]  ? "group"
                            : range->groups[d] ? "groups"
                            : range->offset[d] ? "offset"
                                               : NULL;
        if (field)
            return refuse(kernel, invalid, "%s[%u] is set, but dims is %u", field, d, dims);
    }
    if (any(range->groups) && any(range->items))
        return refuse(kernel, invalid, "the range has both items and groups");
    if (any(range->groups) && !any(range->group) && !any(kernel->info.required_group))
        return refuse(kernel, invalid, "the range has groups, but no group size");
    for (unsigned d = 0; d < dims && any(range->group); d++)
        if (!range->group[d])
            return refuse(kernel, invalid, "group[%u] is 0, but dims is %u", d, dims);
    if (any(range->offset) && kernel->program->language != ACCEL_LANGUAGE_OPENCL_C)
        return refuse(kernel, invalid, "only OpenCL C has a global offset");
    return ACCEL_OK;
}

static accel_status group_check(const accel_kernel *kernel, const size_t group[3])
{
    const accel_device_info *device = kernel->program->device->info;
    const size_t *required = kernel->info.required_group;
    for (unsigned d = 0; d < 3; d++) {
        if (required[0] && group[d] != required[d])
            return refuse(kernel, ACCEL_ERROR_INVALID_ARGUMENT,
                          "it requires a group of %zu x %zu x %zu, not %zu x %zu x %zu",
                          required[0], required[1], required[2], group[0], group[1], group[2]);
        if (group[d] > device->max_group[d])
            return refuse(kernel, ACCEL_ERROR_OUT_OF_RANGE,
                          "group[%u] is %zu, over the limit of %zu on %s", d, group[d],
                          device->max_group[d], device->name);
    }
    size_t items = group[0] * group[1] * group[2];
    if (items > kernel->info.max_group_items)
        return refuse(kernel, ACCEL_ERROR_OUT_OF_RANGE,
                      "a group of %zu work-items is over its limit of %zu on %s", items,
                      kernel->info.max_group_items, device->name);
    return ACCEL_OK;
}

static accel_status use_given_group(const accel_kernel *kernel, const accel_range *range,
                                    accel_backend_launch *launch)
{
    const size_t *group = any(range->group) ? range->group : kernel->info.required_group;
    for (unsigned d = 0; d < 3; d++)
        launch->group[d] = group[d] ? group[d] : 1;
    accel_status status = group_check(kernel, launch->group);
    bool counts_groups = any(range->groups);
    for (unsigned d = 0; d < 3 && status == ACCEL_OK; d++) {
        size_t size = launch->group[d], *items = &launch->items[d];
        if (counts_groups) {
            launch->groups[d] = d < launch->dims ? range->groups[d] : 1;
            if (__builtin_mul_overflow(launch->groups[d], size, items))
                *items = SIZE_MAX;
            continue;
        }
        launch->groups[d] = size == 1 ? *items : *items / size;
        if (launch->groups[d] * size != *items)
            status = refuse(kernel, ACCEL_ERROR_INVALID_ARGUMENT,
                            "items[%u] is %zu, which is no multiple of the group's %zu", d, *items,
                            size);
    }
    return status;
}

/* The largest divisor of `items` up to `limit`; a multiple of `lanes` if there is one. */
static size_t dividing_size(size_t items, size_t limit, size_t lanes)
{
    for (size_t size = limit / lanes * lanes; size; size -= lanes)
        if (items % size == 0)
            return size;
    while (items % limit)
        limit--;
    return limit;
}

/* A kernel that cannot see its groups may have a short last one, but is faster without. */
static size_t padding_size(size_t items, size_t limit, size_t lanes)
{
    for (size_t size = limit; size >= lanes && size * 2 >= limit; size /= 2)
        if (items % size == 0)
            return size;
    return limit;
}

static size_t dimension_size(const accel_kernel *kernel, size_t items, unsigned d, size_t limit)
{
    const accel_device_info *device = kernel->program->device->info;
    size_t lanes = d == 0 ? device->lanes : 1;
    limit = smaller(limit, device->max_group[d]);
    if (items <= limit)
        return larger(items, 1);
    return kernel->info.observes_groups ? dividing_size(items, limit, lanes)
                                        : padding_size(items, limit, lanes);
}

static void choose_group(const accel_kernel *kernel, accel_backend_launch *launch)
{
    size_t preferred = kernel->program->device->entry->description.preferred_group_items;
    size_t total =
        smaller(preferred ? preferred : DEFAULT_GROUP_ITEMS, kernel->info.max_group_items);
    const size_t *items = launch->items;
    size_t *group = launch->group;
    group[1] = group[2] = 1;
    if (launch->dims > 1) {
        /* Rows get what a short first dimension leaves, and it gets back what they cannot use. */
        size_t rows = total / dimension_size(kernel, items[0], 0, smaller(total, ROW_ITEMS));
        group[1] =
            dimension_size(kernel, items[1], 1, items[2] > 1 ? smaller(rows, ROWS_IN_3D) : rows);
        group[2] = dimension_size(kernel, items[2], 2, rows / group[1]);
        total /= group[1] * group[2];
    }
    group[0] = dimension_size(kernel, items[0], 0, total);
    /* A group that leaves lanes idle is worse than one past the preferred size. */
    if (group[0] < smaller(items[0], kernel->program->device->info->lanes))
        group[0] =
            larger(group[0], dimension_size(kernel, items[0], 0,
                                            kernel->info.max_group_items / (group[1] * group[2])));
    for (unsigned d = 0; d < 3; d++)
        launch->groups[d] = group[d] == 1 ? items[d] : divide_up(items[d], group[d]);
}

static accel_status extent_check(const accel_kernel *kernel, accel_backend_launch *launch)
{
    int64_t total = 1;
    launch->large = false;
    for (unsigned d = 0; d < launch->dims; d++) {
        int64_t end;
        if (__builtin_mul_overflow(total, launch->items[d], &total) ||
            __builtin_add_overflow(launch->offset[d], launch->items[d], &end))
            return refuse(kernel, ACCEL_ERROR_OUT_OF_RANGE,
                          "the range reaches the limit of 2^63 work-items");
        /* A short last group has ids past the end too, in lanes that do nothing. */
        launch->large |= (uint64_t)end + launch->group[d] > INT32_MAX;
    }
    return ACCEL_OK;
}

accel_status range_resolve(const accel_kernel *kernel, const accel_range *range,
                           accel_backend_launch *launch)
{
    launch->dims = range->dims ? range->dims : 1;
    accel_status status = shape_check(kernel, range, launch->dims);
    if (status != ACCEL_OK)
        return status;
    for (unsigned d = 0; d < 3; d++) {
        launch->items[d] = d < launch->dims ? range->items[d] : 1;
        launch->offset[d] = range->offset[d];
    }
    launch->group_chosen = !any(range->group) && !any(kernel->info.required_group);
    if (launch->group_chosen)
        choose_group(kernel, launch);
    else
        status = use_given_group(kernel, range, launch);
    return status == ACCEL_OK ? extent_check(kernel, launch) : status;
}

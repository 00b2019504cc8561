#include "core/program.h"
#include "core/stream.h"

#include <stdlib.h>

static char *list_names(const accel_program *program)
{
    char *names = NULL;
    const char *known;
    for (size_t i = 0; (known = accel_program_kernel_name(program, i)); i++)
        error_list_append(&names, known);
    return names;
}

static accel_status refuse_name(const accel_program *program, const char *name)
{
    char *names = list_names(program);
    error_set(ACCEL_ERROR_NOT_FOUND, "no kernel is named '%s'; the program's kernels are: %s%s%s",
              name, names ? names : "none", *accel_last_error() ? "\n" : "", accel_last_error());
    free(names);
    return ACCEL_ERROR_NOT_FOUND;
}

static accel_status description_check(const accel_backend_kernel *kernel,
                                      const accel_device_info *device)
{
    const accel_kernel_info *info = &kernel->info;
    if (info->parameter_count > ACCEL_MAX_PARAMETERS)
        return error_set(ACCEL_ERROR_OUT_OF_RANGE, "%s has %zu parameters, over the limit of %d",
                         info->name, info->parameter_count, ACCEL_MAX_PARAMETERS);
    if (kernel->argument_bytes > ACCEL_MAX_ARGUMENT_BYTES)
        return error_set(ACCEL_ERROR_OUT_OF_RANGE,
                         "the arguments of %s take %zu bytes, over the limit of %d", info->name,
                         kernel->argument_bytes, ACCEL_MAX_ARGUMENT_BYTES);
    if (info->local_bytes > device->max_local_bytes)
        return error_set(ACCEL_ERROR_OUT_OF_RANGE,
                         "%s needs %zu bytes of local memory, over the limit of %zu on %s",
                         info->name, info->local_bytes, device->max_local_bytes, device->name);
    if (device->max_private_bytes && info->private_bytes > device->max_private_bytes)
        return error_set(ACCEL_ERROR_OUT_OF_RANGE,
                         "%s needs %zu bytes of private memory, over the limit of %zu on %s",
                         info->name, info->private_bytes, device->max_private_bytes, device->name);
    return ACCEL_OK;
}

static accel_status find_only_name(const accel_program *program, const char **name)
{
    *name = accel_program_kernel_name(program, 0);
    if (*name && !accel_program_kernel_name(program, 1))
        return ACCEL_OK;
    char *names = list_names(program);
    error_set(ACCEL_ERROR_INVALID_ARGUMENT,
              "the kernel must be named; the program's kernels are: %s", names ? names : "none");
    free(names);
    return ACCEL_ERROR_INVALID_ARGUMENT;
}

accel_status accel_kernel_create(accel_program *program, const char *name, accel_kernel **out)
{
    TRACE_CALL();
    accel_status status = require_out(program, "program", out);
    if (status == ACCEL_OK && !name)
        status = find_only_name(program, &name);
    if (status != ACCEL_OK)
        return status;
    const accel_device_info *device = program->device->info;
    const accel_backend_kernel *description;
    error_restore(NULL);
    status = program->builder->kernel(program->handle, name, &description);
    if (status == ACCEL_ERROR_NOT_FOUND)
        return refuse_name(program, name);
    if (status == ACCEL_OK)
        status = description_check(description, device);
    if (status != ACCEL_OK)
        return status;

    accel_kernel *kernel = malloc(sizeof *kernel);
    if (!kernel)
        return error_no_memory();
    *kernel = (accel_kernel){1, accel_program_retain(program), description, description->info};
    if (!kernel->info.max_group_items || kernel->info.max_group_items > device->max_group_items)
        kernel->info.max_group_items = device->max_group_items;
    *out = kernel;
    return ACCEL_OK;
}

accel_kernel *accel_kernel_retain(accel_kernel *kernel)
{
    if (kernel)
        reference_add(&kernel->references);
    return kernel;
}

void accel_kernel_release(accel_kernel *kernel)
{
    TRACE_CALL();
    if (!kernel || !reference_drop(&kernel->references))
        return;
    accel_program_release(kernel->program);
    free(kernel);
}

const accel_kernel_info *accel_kernel_get_info(const accel_kernel *kernel)
{
    return kernel ? &kernel->info : NULL;
}

const accel_parameter_info *accel_kernel_parameter(const accel_kernel *kernel, size_t index)
{
    return kernel && index < kernel->info.parameter_count ? &kernel->description->parameters[index]
                                                          : NULL;
}

const accel_note *accel_kernel_note(const accel_kernel *kernel, size_t index)
{
    return kernel && index < kernel->info.note_count ? &kernel->description->notes[index] : NULL;
}

accel_status accel_kernel_launch_sized(accel_kernel *kernel, accel_stream *stream,
                                       const accel_range *range, size_t range_size, size_t count,
                                       const accel_arg *args)
{
    TRACE_CALL();
    accel_range copy;
    accel_status status = require(kernel, "kernel");
    if (status == ACCEL_OK)
        status = require(range, "range");
    if (status == ACCEL_OK && range_size != sizeof copy) {
        status = descriptor_read(&copy, sizeof copy, range, range_size);
        range = &copy;
    }
    if (status == ACCEL_OK)
        status = stream_resolve(kernel->program->device, "kernel", &stream);
    if (status != ACCEL_OK)
        return status;

    /* Neither is cleared first: that would cost more than the checks do. */
    struct packed_arguments packed;
    struct work work;
    accel_backend_launch *launch = &work.command.launch;
    launch->kernel = kernel->description;
    launch->local_bytes = range->shared_bytes;
    status = range_resolve(kernel, range, launch);
    if (status == ACCEL_OK)
        status = arguments_pack(kernel, count, args, &packed, launch);
    if (status != ACCEL_OK || !launch->items[0] || !launch->items[1] || !launch->items[2])
        return status;
    work.command.kind = ACCEL_COMMAND_LAUNCH;
    work.kernel = kernel;
    work.pinned = NULL;
    work.buffers = packed.buffers;
    work.buffer_count = packed.buffer_count;
    return stream_submit(stream, &work);
}

accel_status accel_kernel_time_sized(accel_kernel *kernel, accel_stream *stream,
                                     const accel_range *range, size_t range_size, size_t count,
                                     const accel_arg *args, double *seconds)
{
    TRACE_CALL();
    accel_event *start = NULL, *end = NULL;
    accel_status status = require(kernel, "kernel");
    if (status == ACCEL_OK)
        status = stream_resolve(kernel->program->device, "kernel", &stream);
    if (status == ACCEL_OK)
        status = accel_event_record(stream, &start);
    if (status == ACCEL_OK)
        status = accel_kernel_launch_sized(kernel, stream, range, range_size, count, args);
    if (status == ACCEL_OK)
        status = accel_event_record(stream, &end);
    if (status == ACCEL_OK)
        status = accel_stream_wait(stream);
    if (status == ACCEL_OK)
        status = accel_event_elapsed(start, end, seconds);
    accel_event_release(start);
    accel_event_release(end);
    return status;
}

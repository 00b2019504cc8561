/* Checks a launch's arguments against the kernel's parameters, and packs them. */
#include "common/arithmetic.h"
#include "core/buffer.h"
#include "core/program.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LOCAL_ALIGNMENT = 128 };
#define LARGE_BUFFER_BYTES ((2UL << 30) - (1UL << 20))

/* One argument on its way to one parameter. */
struct slot {
    const accel_kernel *kernel;
    const accel_parameter_info *parameter;
    const accel_arg *arg;
    void *bytes;
    accel_backend_binding *binding;
};

static void arg_describe(const accel_arg *arg, char *text, size_t size)
{
    const accel_buffer *buffer = arg->value.buffer;
    switch (arg->kind) {
    case ACCEL_ARG_INT: snprintf(text, size, "the integer %" PRId64, arg->value.i); break;
    case ACCEL_ARG_ZERO:
    case ACCEL_ARG_UINT: snprintf(text, size, "the integer %" PRIu64, arg->value.u); break;
    case ACCEL_ARG_REAL:
        snprintf(text, size, "the %s %.*g", arg->size == sizeof(float) ? "float" : "double",
                 arg->size == sizeof(float) ? 9 : 17, arg->value.real);
        break;
    case ACCEL_ARG_BUFFER:
        if (buffer && buffer->type)
            snprintf(text, size, "a buffer of %s", accel_type_name(buffer->type));
        else
            snprintf(text, size, "a %sbuffer", buffer ? "" : "null ");
        break;
    case ACCEL_ARG_LOCAL: snprintf(text, size, "%zu bytes of local memory", arg->size); break;
    case ACCEL_ARG_BYTES: snprintf(text, size, "a value of %zu bytes", arg->size); break;
    default: snprintf(text, size, "a host pointer or an unset accel_arg");
    }
}

__attribute__((format(printf, 3, 4), cold)) static accel_status
refuse(const struct slot *slot, accel_status status, const char *format, ...)
{
    char given[64], cause[256];
    arg_describe(slot->arg, given, sizeof given);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    const accel_parameter_info *parameter = slot->parameter;
    return error_set(status, "cannot launch %s: parameter %td, '%s' (%s), was given %s, %s",
                     slot->kernel->info.name, parameter - slot->kernel->description->parameters + 1,
                     parameter->name, parameter->type_name, given, cause);
}

static accel_status refuse_kind(const struct slot *slot)
{
    static const char *const wanted[] = {
        [ACCEL_PARAMETER_NUMBER] = "a number",
        [ACCEL_PARAMETER_BYTES] = "accel_arg_bytes()",
        [ACCEL_PARAMETER_BUFFER] = "a buffer",
        [ACCEL_PARAMETER_LOCAL] = "accel_arg_local()",
        [ACCEL_PARAMETER_OPAQUE] = "a value or a buffer",
    };
    return refuse(slot, ACCEL_ERROR_INVALID_ARGUMENT, "but takes %s",
                  wanted[slot->parameter->kind]);
}

static accel_status size_check(const struct slot *slot, size_t size)
{
    if (size == slot->parameter->size)
        return ACCEL_OK;
    return refuse(slot, ACCEL_ERROR_INVALID_ARGUMENT, "but takes exactly %u bytes, not %zu",
                  slot->parameter->size, size);
}

/* The type that a number had in the caller's program. */
static accel_type number_own_type(const accel_arg *arg)
{
    if (arg->kind == ACCEL_ARG_REAL)
        return arg->size == sizeof(float) ? ACCEL_TYPE_F32 : ACCEL_TYPE_F64;
    accel_type type = arg->kind == ACCEL_ARG_INT ? ACCEL_TYPE_I8 : ACCEL_TYPE_U8;
    while (accel_type_size(type) < arg->size && type < ACCEL_TYPE_I64)
        type += ACCEL_TYPE_I16 - ACCEL_TYPE_I8;
    return type;
}

static accel_status pack_number(const struct slot *slot)
{
    accel_type type = slot->parameter->type;
    if (slot->parameter->kind == ACCEL_PARAMETER_OPAQUE && type != ACCEL_TYPE_UNKNOWN) {
        if (slot->arg->kind == ACCEL_ARG_INT && slot->arg->value.i < 0)
            type -= ACCEL_TYPE_U8 - ACCEL_TYPE_I8;
    } else if (slot->parameter->kind == ACCEL_PARAMETER_OPAQUE) {
        type = number_own_type(slot->arg);
        accel_status status = size_check(slot, accel_type_size(type));
        if (status != ACCEL_OK)
            return status;
    } else if (slot->parameter->kind != ACCEL_PARAMETER_NUMBER) {
        return refuse_kind(slot);
    }
    switch (number_convert(slot->arg, type, slot->bytes)) {
    case CONVERTED: return ACCEL_OK;
    case CONVERSION_FRACTION:
        return refuse(slot, ACCEL_ERROR_INVALID_ARGUMENT, "which is not a whole number");
    default:
        return refuse(slot, ACCEL_ERROR_OUT_OF_RANGE, "which is out of range for %s",
                      accel_type_name(type));
    }
}

static accel_status pack_bytes(const struct slot *slot)
{
    accel_parameter_kind kind = slot->parameter->kind;
    if (kind == ACCEL_PARAMETER_BUFFER || kind == ACCEL_PARAMETER_LOCAL)
        return refuse_kind(slot);
    if (!slot->arg->value.bytes)
        return refuse(slot, ACCEL_ERROR_INVALID_ARGUMENT, "at a NULL address");
    accel_status status = size_check(slot, slot->arg->size);
    if (status == ACCEL_OK)
        memcpy(slot->bytes, slot->arg->value.bytes, slot->arg->size);
    return status;
}

static accel_status buffer_check(const struct slot *slot, const accel_buffer *buffer)
{
    const accel_parameter_info *parameter = slot->parameter;
    const accel_device *device = slot->kernel->program->device;
    if (buffer->device != device)
        return refuse(slot, ACCEL_ERROR_INVALID_ARGUMENT, "which is on %s, not on %s",
                      buffer->device->info->name, device->info->name);
    if (buffer->type && parameter->type && buffer->type != parameter->type)
        return refuse(slot, ACCEL_ERROR_INVALID_ARGUMENT, "but takes a buffer of %s",
                      accel_type_name(parameter->type));
    if (!buffer->block || (!buffer->owner && buffer->origin == BUFFER_POOLED))
        return ACCEL_OK;
    /* A GPU faults on a misaligned access. CUDA's three-element vectors are aligned as scalars. */
    size_t lanes = parameter->lanes > 1 && parameter->lanes != 3 ? parameter->lanes : 1;
    size_t element = larger(accel_type_size(parameter->type) * lanes, 1);
    if (slot->kernel->program->language == ACCEL_LANGUAGE_CUDA)
        element = smaller(element, 16);
    size_t start = device->backend->memory.view ? buffer->offset : buffer->address;
    if (!buffer->address || start % element)
        return refuse(slot, ACCEL_ERROR_INVALID_ARGUMENT,
                      "which does not start at a multiple of %zu bytes, as it must on %s",
                      (size_t)larger(element, device->info->view_alignment), device->info->name);
    return ACCEL_OK;
}

static accel_status pack_buffer(const struct slot *slot, struct packed_arguments *packed,
                                accel_backend_launch *launch)
{
    accel_parameter_kind kind = slot->parameter->kind;
    if (kind != ACCEL_PARAMETER_BUFFER && kind != ACCEL_PARAMETER_OPAQUE)
        return refuse_kind(slot);
    accel_buffer *buffer = slot->arg->value.buffer;
    accel_status status = size_check(slot, sizeof buffer->address);
    if (status == ACCEL_OK && buffer)
        status = buffer_check(slot, buffer);
    if (status != ACCEL_OK || !buffer || !buffer->block)
        return status;
    memcpy(slot->bytes, &buffer->address, sizeof buffer->address);
    *slot->binding = (accel_backend_binding){&buffer->block->memory, buffer->offset, buffer->size};
    packed->buffers[packed->buffer_count++] = buffer;
    launch->buffer_bytes += buffer->size;
    launch->large |= buffer->size > LARGE_BUFFER_BYTES;
    /* The kernel may reach a variable by its name too. */
    launch->overlap |= buffer->origin == BUFFER_VARIABLE;
    return ACCEL_OK;
}

static accel_status pack_local(const struct slot *slot, accel_backend_launch *launch)
{
    if (slot->parameter->kind != ACCEL_PARAMETER_LOCAL)
        return refuse_kind(slot);
    size_t size = slot->arg->size, limit = slot->kernel->program->device->info->max_local_bytes;
    if (size == 0)
        return refuse(slot, ACCEL_ERROR_INVALID_ARGUMENT, "but needs at least one");
    if (size > limit)
        return refuse(slot, ACCEL_ERROR_OUT_OF_RANGE, "which is over the limit of %zu", limit);
    size_t start = round_up(launch->local_bytes, LOCAL_ALIGNMENT);
    uint64_t offset = slot->kernel->description->local_base + start;
    memcpy(slot->bytes, &offset, smaller(sizeof offset, slot->parameter->size));
    slot->binding->size = size;
    launch->local_bytes = start + size;
    return ACCEL_OK;
}

static accel_status pack_one(const struct slot *slot, struct packed_arguments *packed,
                             accel_backend_launch *launch)
{
    accel_parameter_kind kind = slot->parameter->kind;
    switch (slot->arg->kind) {
    case ACCEL_ARG_INT:
    case ACCEL_ARG_UINT:
    case ACCEL_ARG_REAL: return pack_number(slot);
    case ACCEL_ARG_BUFFER: return pack_buffer(slot, packed, launch);
    case ACCEL_ARG_LOCAL: return pack_local(slot, launch);
    case ACCEL_ARG_BYTES: return pack_bytes(slot);
    case ACCEL_ARG_ZERO:
        return kind == ACCEL_PARAMETER_BYTES || kind == ACCEL_PARAMETER_LOCAL ? refuse_kind(slot)
                                                                              : ACCEL_OK;
    default: return refuse_kind(slot);
    }
}

static bool bindings_overlap(const accel_backend_kernel *kernel,
                             const accel_backend_binding *bindings)
{
    for (size_t i = 0; i < kernel->info.parameter_count; i++) {
        const accel_backend_binding *a = &bindings[i];
        if (!a->memory || !kernel->parameters[i].written)
            continue;
        uint64_t a_start = a->memory->address + a->offset;
        for (size_t j = 0; j < kernel->info.parameter_count; j++) {
            const accel_backend_binding *b = &bindings[j];
            if (j == i || !b->memory)
                continue;
            uint64_t b_start = b->memory->address + b->offset;
            if (a_start < b_start + b->size && b_start < a_start + a->size)
                return true;
        }
    }
    return false;
}

static accel_status local_check(const accel_kernel *kernel, size_t dynamic_bytes)
{
    const accel_device_info *device = kernel->program->device->info;
    if (dynamic_bytes <= device->max_local_bytes - kernel->info.local_bytes)
        return ACCEL_OK;
    return error_set(ACCEL_ERROR_OUT_OF_RANGE,
                     "cannot launch %s: %zu bytes of static and %zu of dynamic local memory are "
                     "over the limit of %zu on %s",
                     kernel->info.name, kernel->info.local_bytes, dynamic_bytes,
                     device->max_local_bytes, device->name);
}

static accel_status refuse_count(const accel_kernel *kernel, size_t count)
{
    size_t wanted = kernel->info.parameter_count;
    error_set(ACCEL_ERROR_INVALID_ARGUMENT,
              "cannot launch %s: it takes %zu argument%s, but was given %zu", kernel->info.name,
              wanted, wanted == 1 ? "" : "s", count);
    const accel_parameter_info *missing = accel_kernel_parameter(kernel, count);
    if (missing)
        error_set(ACCEL_ERROR_INVALID_ARGUMENT, "%s; none for '%s' (%s)", accel_last_error(),
                  missing->name, missing->type_name);
    return ACCEL_ERROR_INVALID_ARGUMENT;
}

accel_status arguments_pack(const accel_kernel *kernel, size_t count, const accel_arg *args,
                            struct packed_arguments *packed, accel_backend_launch *launch)
{
    const accel_backend_kernel *description = kernel->description;
    if (count != kernel->info.parameter_count)
        return refuse_count(kernel, count);
    if (count && !args)
        return require(args, "args");
    memset(packed->bytes, 0, description->argument_bytes);
    packed->buffer_count = 0;
    launch->arguments = packed->bytes;
    launch->bindings = packed->bindings;
    launch->buffer_bytes = 0;
    launch->overlap = false;
    accel_status status = local_check(kernel, launch->local_bytes);
    for (size_t i = 0; i < count && status == ACCEL_OK; i++) {
        const accel_parameter_info *parameter = &description->parameters[i];
        packed->bindings[i] = (accel_backend_binding){NULL, 0, 0};
        struct slot slot = {kernel, parameter, &args[i], packed->bytes + parameter->offset,
                            &packed->bindings[i]};
        status = pack_one(&slot, packed, launch);
    }
    if (status != ACCEL_OK)
        return status;
    /* Only a builder with variants has a use for this. */
    if (!kernel->program->builder->choose || bindings_overlap(description, packed->bindings))
        launch->overlap = true;
    return local_check(kernel, launch->local_bytes);
}

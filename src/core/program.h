#ifndef ACCEL_CORE_PROGRAM_H
#define ACCEL_CORE_PROGRAM_H

#include "common/number.h"
#include "core/device.h"

struct accel_program {
    references references;
    accel_device *device;
    const accel_backend_builder *builder; /* the back end's, or compiled_builder */
    void *handle;
    accel_language language; /* of the source, even if the program came from a binary */
    struct binary_header *_Atomic binary;
    struct retirement retirement;
};

struct accel_kernel {
    references references;
    accel_program *program;
    const accel_backend_kernel *description;
    accel_kernel_info info; /* with the device's limits applied */
};

static inline accel_status kernel_choose_variant(const accel_kernel *kernel,
                                                 accel_backend_launch *launch)
{
    const accel_program *program = kernel->program;
    launch->function = kernel->description->function;
    return program->builder->choose ? program->builder->choose(program->handle, launch) : ACCEL_OK;
}

/* Sets the launch's dims, items, offset, group, groups, group_chosen and large. */
accel_status range_resolve(const accel_kernel *kernel, const accel_range *range,
                           accel_backend_launch *launch);

/* Room for what arguments_pack() makes. */
struct packed_arguments {
    _Alignas(128) unsigned char bytes[ACCEL_MAX_ARGUMENT_BYTES];
    accel_backend_binding bindings[ACCEL_MAX_PARAMETERS];
    accel_buffer *buffers[ACCEL_MAX_PARAMETERS];
    size_t buffer_count;
};

/* Checks and converts the arguments. Sets the rest of the launch, adding to its local_bytes. */
accel_status arguments_pack(const accel_kernel *kernel, size_t count, const accel_arg *args,
                            struct packed_arguments *packed, accel_backend_launch *launch);

#endif

/* NVIDIA's run-time compiler, opened when it is first needed. */
#ifndef ACCEL_CUDA_NVRTC_H
#define ACCEL_CUDA_NVRTC_H

#include "backend.h"

#include "common/sections.h"

/* What is kept of code that libaccel's compiler did not make. */
enum {
    SECTION_IMAGE = 0x55430001, /* PTX or a cubin */
    SECTION_NVRTC_PTX,          /* what a cubin came from; it tells the types of parameters */
    SECTION_LOG,
    SECTION_SYMBOL, /* of the kernel that was asked for by name */
};

/* Writes the sections above. `wanted` is NULL, or a kernel's name as C++ spells it. */
accel_status nvrtc_compile(const struct device *device, const accel_backend_source *source,
                           const char *wanted, struct section_writer *writer);

#endif

/* Where the runtime meets the part of the core that runs libaccel's compiler, caches its output
 * and chooses among a kernel's variants. */
#ifndef ACCEL_CORE_COMPILED_H
#define ACCEL_CORE_COMPILED_H

#include <accel_backend.h>

/* The `device` that compiled_builder.build takes. It outlives its programs. */
struct compiled_device {
    const accel_backend_loader *loader;
    void *handle; /* the back end's device */
    const accel_device_info *info;
};

/* Builds OpenCL C, CUDA C++ and its own binaries. `build` gives ACCEL_ERROR_UNSUPPORTED when the
 * compiler is not installed. `choose` runs before every launch, on any thread, with the launch
 * complete and launch->function equal to launch->kernel->function. `destroy` comes once no queued
 * work uses the program. */
extern const accel_backend_builder compiled_builder;

/* Makes launches wait for specialized code. Only for a kernel that has yet to be launched. */
void compiled_specialize_at_once(const accel_backend_kernel *described);

/* The caller frees `*data`. */
bool cache_load(const void *key, size_t key_size, void **data, size_t *size);
void cache_store(const void *key, size_t key_size, const void *data, size_t size);

/* The folder that holds the back ends and accel-compiler. */
const char *library_private_directory(void);

#endif

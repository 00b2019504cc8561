/* The shared objects that the compiler makes, and the kernels in them. */
#ifndef ACCEL_CPU_MODULE_H
#define ACCEL_CPU_MODULE_H

#include "common/cpu_abi.h"
#include "history.h"

#include <accel_backend.h>

struct function {
    const struct cpu_kernel *kernel;
    const char *name;
    void *variables;
    struct function *next;
    struct history history;
};

accel_status module_load(void *device, const accel_backend_image *image, void **out);
void module_unload(void *handle);
accel_status module_function(void *handle, const char *symbol, accel_backend_kernel *kernel);
accel_status module_variable(void *handle, const char *symbol, size_t offset, size_t size,
                             accel_backend_memory *out);
double function_seconds(void *function);

#endif

/* A reply of the compiler, loaded on a device. */
#ifndef ACCEL_CORE_COMPILED_MODULE_H
#define ACCEL_CORE_COMPILED_MODULE_H

#include "bundle_format.h"
#include "compile.h"
#include "compiled.h"

/* Where a program's code goes. It is settled when the program is built. */
struct destination {
    const struct compiled_device *device;
    accel_backend_target wanted;
    struct compile_target target; /* `wanted`, in the compiler's terms */
};

struct compiled_module {
    const struct destination *destination;
    struct compilation compilation;
    struct bytes bundled[BUNDLE_VARIANTS]; /* replies that stand in for the compiler, or empty */
    void *handle;
    const struct compiled_module *variable_owner; /* itself, or a module that outlives it */
};

accel_status destination_find(const struct compiled_device *device, struct destination *out);

/* Loads `module->compilation`, and frees it on failure. Without an `owner`, the module gets
 * variables of its own. */
accel_status compiled_module_load(struct compiled_module *module,
                                  const struct destination *destination,
                                  const struct compiled_module *owner);

/* Does nothing to a module that is zeroed, or that failed to load. */
void compiled_module_unload(struct compiled_module *module);

/* Describes one of the module's kernels and finds its code. */
accel_status compiled_module_kernel(const struct compiled_module *module,
                                    const struct kernel_info *kernel, accel_backend_kernel *out);
void compiled_module_kernel_free(accel_backend_kernel *kernel);

#endif

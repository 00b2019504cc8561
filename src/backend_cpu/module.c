#include "module.h"

#include "backend.h"
#include "common/clock.h"
#include "common/cpu_services.h"
#include "common/util.h"
#include "memory.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

struct module {
    void *library;
    int memory_file; /* stays open, or the next one would get its name and so this library */
    char *variables;
    size_t own_variable_bytes;
    _Atomic(struct function *) functions;
};

/* For when there is no cache, or its file system forbids running code. */
static accel_status open_from_memory(struct module *module, const accel_backend_image *image)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && image->size > limit.rlim_cur)
        return cpu_core->fail(ACCEL_ERROR_IO, "%zu bytes of code pass the limit on file size",
                              image->size);
    module->memory_file = memfd_create("accel-kernels", MFD_CLOEXEC);
    if (module->memory_file < 0 ||
        write(module->memory_file, image->code, image->size) != (ssize_t)image->size)
        return cpu_core->fail(ACCEL_ERROR_IO, "cannot hold the compiled code in memory: %s",
                              strerror(errno));
    /* A debugger would take /proc/self for its own. */
    char process[32] = "", path[64];
    if (readlink("/proc/self", process, sizeof process - 1) < 0)
        return cpu_core->fail(ACCEL_ERROR_IO, "compiled code needs a cache or /proc to load from");
    snprintf(path, sizeof path, "/proc/%s/fd/%d", process, module->memory_file);
    module->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!module->library)
        return cpu_core->fail(ACCEL_ERROR_BUILD, "cannot load the compiled code: %s", dlerror());
    return ACCEL_OK;
}

static accel_status create_variables(struct module *module, size_t bytes)
{
    cpu_variables_initializer *initialize = dlsym(module->library, CPU_VARIABLES_INITIALIZER);
    if (!initialize)
        return cpu_core->fail(ACCEL_ERROR_BUILD, "cannot set the variables: %s", dlerror());
    bool zeroed;
    module->variables = memory_allocate(bytes, &zeroed);
    if (!module->variables)
        return cpu_core->fail(ACCEL_ERROR_OUT_OF_MEMORY, "no room for %zu bytes of variables",
                              bytes);
    module->own_variable_bytes = bytes;
    if (!zeroed)
        memset(module->variables, 0, bytes);
    initialize(module->variables);
    return ACCEL_OK;
}

accel_status module_load(void *device, const accel_backend_image *image, void **out)
{
    (void)device;
    struct module *module = malloc(sizeof *module);
    if (!module)
        return cpu_no_memory();
    *module = (struct module){
        .library = image->path ? dlopen(image->path, RTLD_NOW | RTLD_LOCAL) : NULL,
        .memory_file = -1,
    };
    accel_status status = module->library ? ACCEL_OK : open_from_memory(module, image);
    if (image->general_module)
        module->variables = ((const struct module *)image->general_module)->variables;
    else if (status == ACCEL_OK && image->variable_bytes)
        status = create_variables(module, image->variable_bytes);
    if (status == ACCEL_OK)
        *out = module;
    else
        module_unload(module);
    return status;
}

void module_unload(void *handle)
{
    struct module *module = handle;
    for (struct function *function = module->functions, *next; function; function = next) {
        next = function->next;
        free(function);
    }
    if (module->own_variable_bytes)
        memory_free(module->variables, module->own_variable_bytes);
    if (module->library)
        dlclose(module->library);
    if (module->memory_file >= 0)
        close(module->memory_file);
    free(module);
}

accel_status module_function(void *handle, const char *symbol, accel_backend_kernel *kernel)
{
    struct module *module = handle;
    char *name;
    if (asprintf(&name, CPU_KERNEL_PREFIX "%s", symbol) < 0)
        return cpu_no_memory();
    const struct cpu_kernel *code = dlsym(module->library, name);
    free(name);
    if (!code)
        return cpu_core->fail(ACCEL_ERROR_BUILD, "cannot find the kernel's code: %s", dlerror());

    struct function *function = malloc(sizeof *function);
    if (!function)
        return cpu_no_memory();
    *function = (struct function){.kernel = code,
                                  .name = kernel->info.name,
                                  .variables = module->variables,
                                  .history.lock = PTHREAD_MUTEX_INITIALIZER};
    function->next = atomic_exchange(&module->functions, function);
    kernel->function = function;
    kernel->local_base = round_up(kernel->info.local_bytes, CPU_ALIGNMENT);
    return ACCEL_OK;
}

accel_status module_variable(void *handle, const char *symbol, size_t offset, size_t size,
                             accel_backend_memory *out)
{
    (void)symbol;
    char *start = ((struct module *)handle)->variables + offset;
    *out = (accel_backend_memory){.handle = start, .address = (uintptr_t)start, .size = size};
    return ACCEL_OK;
}

double function_seconds(void *function)
{
    return (double)((struct function *)function)->history.total_ns / SECOND;
}

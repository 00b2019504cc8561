/* Loads the PTX of libaccel's compiler. */
#include "function.h"

#include <stdlib.h>
#include <string.h>

/* Work-items and bytes: a program that makes so large a launch is likely to make more. */
enum { HOT_LAUNCH_SIZE = 1 << 24 };

struct variable {
    struct variable *next;
    CUdeviceptr address;
    char symbol[];
};

struct module {
    struct device *device;
    CUmodule handle;
    CUmodule rival;    /* the program's first, if its entries are candidates here too */
    const char *notes; /* the comment lines that end the text */

    pthread_mutex_t lock; /* of what follows */
    struct function *functions;
    /* In a program's first module: the variables that only its later modules have. */
    struct variable *adopted;
};

static void loader_target(void *handle, accel_backend_target *out)
{
    const struct device *device = handle;
    *out = (accel_backend_target){.kind = "ptx",
                                  .processor = device->hardware->architecture,
                                  .ptx_version = driver.ptx_version,
                                  .identity = device->info->driver_version,
                                  .hot_launch_size = HOT_LAUNCH_SIZE};
}

/* Sets the module's constant pointer of this name, if it has one. */
static CUresult set_pointer(const struct module *module, const char *symbol, CUdeviceptr value)
{
    CUdeviceptr address;
    CUresult result = driver.cuModuleGetGlobal(&address, NULL, module->handle, symbol);
    if (result != CUDA_SUCCESS)
        return result == CUDA_ERROR_NOT_FOUND ? CUDA_SUCCESS : result;
    CUstream stream;
    if ((result = driver.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING)) != CUDA_SUCCESS)
        return result;
    for (unsigned half = 0; half < 2 && result == CUDA_SUCCESS; half++)
        result =
            driver.cuMemsetD32Async(address + 4 * half, (unsigned)(value >> 32 * half), 1, stream);
    if (result == CUDA_SUCCESS)
        result = driver.cuStreamSynchronize(stream);
    driver.cuStreamDestroy(stream);
    return result;
}

/* The program's one instance of a variable: that of the first of its modules to have it. */
static CUresult find_instance(struct module *general, const struct module *module,
                              const char *symbol, CUdeviceptr *address)
{
    CUresult result = driver.cuModuleGetGlobal(address, NULL, general->handle, symbol);
    if (result != CUDA_ERROR_NOT_FOUND)
        return result;
    for (const struct variable *known = general->adopted; known; known = known->next) {
        if (strcmp(known->symbol, symbol) == 0) {
            *address = known->address;
            return CUDA_SUCCESS;
        }
    }
    if ((result = driver.cuModuleGetGlobal(address, NULL, module->handle, symbol)) != CUDA_SUCCESS)
        return result;
    struct variable *variable = malloc(sizeof *variable + strlen(symbol) + 1);
    if (!variable)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *variable = (struct variable){general->adopted, *address};
    memcpy(variable->symbol, symbol, strlen(symbol) + 1);
    general->adopted = variable;
    return CUDA_SUCCESS;
}

static CUresult share_variables(struct module *general, const struct module *module)
{
    CUresult result = CUDA_SUCCESS;
    for (const char *at = module->notes;
         result == CUDA_SUCCESS && (at = strstr(at, GPU_VARIABLE_LINE));) {
        at += strlen(GPU_VARIABLE_LINE);
        int length = (int)strcspn(at, "\n");
        char *symbol;
        if (asprintf(&symbol, "%.*s" GPU_ADDRESS_SUFFIX, length, at) < 0)
            return CUDA_ERROR_OUT_OF_MEMORY;
        CUdeviceptr address;
        symbol[length] = '\0';
        pthread_mutex_lock(&general->lock);
        result = find_instance(general, module, symbol, &address);
        pthread_mutex_unlock(&general->lock);
        symbol[length] = *GPU_ADDRESS_SUFFIX;
        if (result == CUDA_SUCCESS)
            result = set_pointer(module, symbol, address);
        free(symbol);
    }
    return result;
}

static void loader_unload(void *handle)
{
    struct module *module = handle;
    USE_CONTEXT(module->device);
    functions_destroy(module->functions);
    resource_release(module->device, RESOURCE_MODULE, module->handle);
    for (struct variable *variable = module->adopted, *next; variable; variable = next) {
        next = variable->next;
        free(variable);
    }
    free(module);
}

static accel_status loader_load(void *handle, const accel_backend_image *image, void **out)
{
    struct device *device = handle;
    struct module *module = malloc(sizeof *module);
    if (!module)
        return cuda_out_of_memory();
    const char *notes = strstr(image->code, "\n// accel-");
    *module =
        (struct module){device, .notes = notes ? notes : "", .lock = PTHREAD_MUTEX_INITIALIZER};

    const struct module *general = image->general_module;
    if (general && strstr(module->notes, GPU_RIVAL_LINE))
        module->rival = general->handle;

    USE_CONTEXT(device);
    accel_status status = module_load(device, image->code, &module->handle);
    if (status == ACCEL_OK) {
        CUresult result = set_pointer(module, GPU_ASSERTION_SYMBOL, (uintptr_t)device->assertion);
        if (result == CUDA_SUCCESS && image->general_module)
            result = share_variables(image->general_module, module);
        status = cuda_check(device, result, "connect the program's variables");
    }
    if (status == ACCEL_OK)
        *out = module;
    else
        loader_unload(module);
    return status;
}

/* `line` is an entry's symbol and the numbers of a gpu_candidate. */
static CUresult add_candidate(struct function *function, CUmodule module, const char *line)
{
    size_t length = strcspn(line, " \n");
    char *symbol = strndup(line, length), *rest = (char *)line + length;
    if (!symbol)
        return CUDA_ERROR_OUT_OF_MEMORY;
    unsigned numbers[sizeof(struct gpu_candidate) / sizeof(unsigned)];
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        numbers[i] = (unsigned)strtoul(rest, &rest, 10);
    struct gpu_candidate traits;
    memcpy(&traits, numbers, sizeof traits);
    CUresult result = function_add_candidate(function, module, symbol, &traits);
    free(symbol);
    return result;
}

static accel_status loader_function(void *handle, const char *symbol, accel_backend_kernel *kernel)
{
    struct module *module = handle;
    struct function *function = function_create(module->device, kernel->info.name);
    if (!function)
        return cuda_out_of_memory();
    USE_CONTEXT(module->device);
    CUresult result = CUDA_SUCCESS;
    size_t length = strlen(symbol);
    for (const char *at = module->notes;
         result == CUDA_SUCCESS && (at = strstr(at, GPU_CANDIDATE_LINE));) {
        at += strlen(GPU_CANDIDATE_LINE);
        if (strncmp(at, symbol, length) == 0 && at[length] == ' ' &&
            function->candidate_count < GPU_MAX_CANDIDATES)
            result = add_candidate(function, module->handle, at + length + 1);
    }
    if (result != CUDA_SUCCESS || function->candidate_count == 0) {
        functions_destroy(function);
        return cuda_fail(module->device, result ? result : CUDA_ERROR_NOT_FOUND, "load a kernel");
    }

    /* It is missing there if the kernel is a later instance of a template. */
    if (module->rival && function->candidate_count < GPU_MAX_CANDIDATES)
        function_add_candidate(function, module->rival, symbol, &function->candidates[0].traits);
    function_describe(function, kernel);
    pthread_mutex_lock(&module->lock);
    function->next = module->functions;
    module->functions = function;
    pthread_mutex_unlock(&module->lock);
    return ACCEL_OK;
}

static accel_status loader_variable(void *handle, const char *symbol, size_t offset, size_t size,
                                    accel_backend_memory *out)
{
    (void)offset, (void)size;
    const struct module *module = handle;
    USE_CONTEXT(module->device);
    return module_variable(module->device, module->handle, symbol, out);
}

const accel_backend_loader loader_ops = {
    .target = loader_target,
    .load = loader_load,
    .unload = loader_unload,
    .function = loader_function,
    .variable = loader_variable,
    .seconds = tuner_seconds,
};

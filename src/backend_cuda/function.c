#include "function.h"

#include "common/arithmetic.h"

#include <stdlib.h>
#include <string.h>

static accel_status check_ptx_version(const char *text)
{
    const char *directive = strstr(text, "\n.version");
    if (strncmp(text, ".version", strlen(".version")) == 0)
        directive = text;
    if (!directive)
        return ACCEL_OK;
    char *end;
    unsigned long major = strtoul(directive + strlen("\n.version"), &end, 10);
    unsigned long minor = *end == '.' ? strtoul(end + 1, NULL, 10) : 0;
    if (major * 10 + minor <= driver.ptx_version)
        return ACCEL_OK;
    return host->fail(ACCEL_ERROR_BUILD,
                      "the code is PTX %lu.%lu, but this NVIDIA driver (CUDA %d.%d) takes at most "
                      "PTX %u.%u",
                      major, minor, driver.version / 1000, driver.version % 1000 / 10,
                      driver.ptx_version / 10, driver.ptx_version % 10);
}

accel_status module_load(struct device *device, const void *image, CUmodule *out)
{
    char log[4096] = "";
    int options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)(sizeof log - 1)};
    if (!lull_begin(device, !host->in_callback()))
        return host->fail(
            ACCEL_ERROR_UNSUPPORTED,
            "a stream's callback cannot load code on %s: the driver would wait for the callback",
            device->info->name);
    CUresult result = driver.cuModuleLoadDataEx(out, image, 2, options, values);
    lull_end(device);
    if (result == CUDA_SUCCESS)
        return ACCEL_OK;
    *out = NULL;
    if (result == CUDA_ERROR_OUT_OF_MEMORY || cuda_is_fault(result))
        return cuda_fail(device, result, "load the program");
    if (check_ptx_version(image) != ACCEL_OK)
        return ACCEL_ERROR_BUILD;
    const char *reason = "";
    driver.cuGetErrorString(result, &reason);
    return host->fail(ACCEL_ERROR_BUILD, "the NVIDIA driver cannot load the code on %s: %s\n%s",
                      device->hardware->architecture, reason ? reason : "unknown error", log);
}

accel_status module_variable(struct device *device, CUmodule module, const char *symbol,
                             accel_backend_memory *out)
{
    CUdeviceptr address = 0;
    size_t size = 0;
    CUresult result = driver.cuModuleGetGlobal(&address, &size, module, symbol);
    *out = (accel_backend_memory){.address = address, .size = size};
    if (result == CUDA_ERROR_NOT_FOUND)
        return host->fail(ACCEL_ERROR_NOT_FOUND, "the program has no variable '%s'", symbol);
    return cuda_check(device, result, "find a variable");
}

struct function *function_create(struct device *device, const char *name)
{
    struct function *function = malloc(sizeof *function);
    if (function)
        *function = (struct function){.device = device,
                                      .suspect_id = suspect_id(name),
                                      .tuner.lock = PTHREAD_MUTEX_INITIALIZER};
    return function;
}

void functions_destroy(struct function *first)
{
    for (struct function *function = first, *next; function; function = next) {
        next = function->next;
        if (function->tuner.start)
            driver.cuEventDestroy(function->tuner.start);
        if (function->tuner.end)
            driver.cuEventDestroy(function->tuner.end);
        free(function);
    }
}

static unsigned entry_attribute(CUfunction entry, int which)
{
    int value = 0;
    driver.cuFuncGetAttribute(&value, which, entry);
    return (unsigned)value;
}

CUresult function_add_candidate(struct function *function, CUmodule module, const char *symbol,
                                const struct gpu_candidate *traits)
{
    CUfunction entry;
    CUresult result = driver.cuModuleGetFunction(&entry, module, symbol);
    if (result != CUDA_SUCCESS)
        return result;
    size_t dynamic_bytes = function->device->info->max_local_bytes -
                           entry_attribute(entry, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    function->candidates[function->candidate_count] = (struct candidate){
        .traits = *traits,
        .entry = entry,
        .tuned = function->candidate_count && entry != function->candidates[0].entry,
        .max_threads = entry_attribute(entry, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
        .max_dynamic_bytes = dynamic_bytes,
    };
    function->candidate_count++;
    /* A kernel gets only 48 KiB unless it asks. */
    return driver.cuFuncSetAttribute(entry, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                     (int)dynamic_bytes);
}

void function_describe(struct function *function, accel_backend_kernel *kernel)
{
    const struct candidate *general = &function->candidates[0];
    accel_kernel_info *info = &kernel->info;
    kernel->function = function;
    tuner_start(function);
    kernel->local_base = 0;
    info->local_bytes = function->device->info->max_local_bytes - general->max_dynamic_bytes;
    info->private_bytes = entry_attribute(general->entry, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
    /* A kernel that cannot observe its groups is regrouped to fit its registers. */
    if (info->observes_groups)
        info->max_group_items = info->max_group_items
                                    ? smaller(info->max_group_items, general->max_threads)
                                    : general->max_threads;
}

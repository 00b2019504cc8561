/* Opens the driver, and turns its results into messages. */
#include "backend.h"

#include <dlfcn.h>
#include <string.h>

enum { OLDEST_DRIVER = 11070 };

struct driver driver;

/* PTX 7.0 came with CUDA 11.0, and they have kept in step but for 12.6, which had no new PTX. */
static unsigned newest_ptx(int version)
{
    unsigned major = (unsigned)version / 1000, minor = (unsigned)version % 1000 / 10;
    return (major - 4) * 10 + minor - (major == 12 && minor >= 6);
}

accel_status driver_load(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return host->fail(ACCEL_ERROR_NOT_FOUND, "no NVIDIA driver: %s", dlerror());

    const char *missing = NULL;
#define FIND(name, suffix, ...)                                                                    \
    if (!(*(void **)&driver.name = dlsym(library, #name #suffix)))                                 \
        missing = #name #suffix;
    CUDA_REFLECTION_FUNCTIONS(FIND)
    driver.can_reflect = !missing;
    missing = NULL;
    CUDA_FUNCTIONS(FIND)

    if (driver.cuDriverGetVersion)
        driver.cuDriverGetVersion(&driver.version);
    if (driver.version && driver.version < OLDEST_DRIVER)
        return host->fail(ACCEL_ERROR_UNSUPPORTED,
                          "the NVIDIA driver is for CUDA %d.%d, and libaccel needs 11.7",
                          driver.version / 1000, driver.version % 1000 / 10);
    if (missing)
        return host->fail(ACCEL_ERROR_UNSUPPORTED, "the NVIDIA driver lacks %s", missing);
    driver.ptx_version = newest_ptx(driver.version);
    return cuda_check(NULL, driver.cuInit(0), "start the NVIDIA driver");
}

bool cuda_is_fault(CUresult result)
{
    return result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_LAUNCH_TIMEOUT ||
           result == CUDA_ERROR_ASSERT ||
           (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED);
}

static void describe_fault(struct device *device, const char *reason)
{
    static const char lost[] = "CUDA cannot be used again in this process";
    char names[300] = "";
    for (struct stream *stream = device->streams; stream; stream = stream->next)
        suspects_list(&stream->suspects, names, sizeof names);

    const struct gpu_assertion *assertion = device->assertion;
    if (assertion && assertion->line)
        snprintf(device->fault, sizeof device->fault,
                 "kernel %s on %s: %.251s:%u: assertion failed: %.255s; %s", names,
                 device->info->name, assertion->file, assertion->line, assertion->condition, lost);
    else
        snprintf(device->fault, sizeof device->fault, "kernel %s faulted on %s: %s; %s",
                 *names ? names : "of unknown name", device->info->name, reason, lost);
}

accel_status cuda_fail(struct device *device, CUresult result, const char *action)
{
    const char *reason = NULL;
    if (driver.cuGetErrorString(result, &reason) != CUDA_SUCCESS)
        reason = "unknown error";
    if (device && cuda_is_fault(result)) {
        pthread_mutex_lock(&device->lock);
        if (!*device->fault)
            describe_fault(device, reason);
        pthread_mutex_unlock(&device->lock);
        return host->fail(ACCEL_ERROR_KERNEL, "%s", device->fault);
    }
    accel_status status = result == CUDA_ERROR_OUT_OF_MEMORY             ? ACCEL_ERROR_OUT_OF_MEMORY
                          : result == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES ? ACCEL_ERROR_OUT_OF_RANGE
                                                                         : ACCEL_ERROR_DEVICE;
    return host->fail(status, "cannot %s: %s (CUDA error %d)", action, reason, result);
}

accel_status cuda_out_of_memory(void)
{
    return host->fail(ACCEL_ERROR_OUT_OF_MEMORY, "the host is out of memory");
}

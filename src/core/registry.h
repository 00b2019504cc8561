/* The back ends that exist, and their devices. Nothing here is ever freed. */
#ifndef ACCEL_CORE_REGISTRY_H
#define ACCEL_CORE_REGISTRY_H

#include <accel_backend.h>

struct device_entry {
    accel_backend_device description;
    const accel_backend *backend;
    size_t index;       /* among the back end's devices */
    accel_device *open; /* belongs to device.c */
};

/* Starts only the back ends that it must. NULL or "" asks for the default device. */
accel_status registry_find(const char *name, struct device_entry **out);

#endif

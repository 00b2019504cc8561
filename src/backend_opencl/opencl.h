/* What the files of the opencl back end share. A memory's `handle` is its cl_mem, and an event is
 * a cl_event. */
#ifndef ACCEL_OPENCL_H
#define ACCEL_OPENCL_H

#include "common/suspects.h"

#include <accel_backend.h>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

struct device {
    cl_device_id id;
    const accel_device_info *info;
    cl_context context;
    bool is_nvidia;
    unsigned id_bits;       /* in which the driver counts global ids without wrapping */
    cl_command_queue queue; /* for the back end's own work, which never waits for a stream's */
};

struct stream {
    const struct device *device;
    cl_command_queue queue;
    struct suspects suspects;
};

struct kernel {
    accel_backend_kernel described;
    const char *symbol;
    cl_kernel handle;
    uint64_t suspect_id;
    pthread_mutex_t lock; /* from the first clSetKernelArg of a launch until it is queued */
};

extern const accel_backend_host *host;

/* ACCEL_OK for CL_SUCCESS; otherwise fails with a message that names `action` and the code. */
accel_status opencl_check(cl_int code, const char *action);
accel_status opencl_out_of_memory(void);

extern const accel_backend_memory_ops memory_ops;
extern const accel_backend_stream_ops stream_ops;
extern const accel_backend_event_ops event_ops;
extern const accel_backend_builder builder_ops;

accel_status stream_launch(void *handle, const accel_backend_launch *launch);
accel_status stream_copy(void *handle, const accel_backend_copy *copy);
accel_status stream_fill(void *handle, const accel_backend_fill *fill);

#endif

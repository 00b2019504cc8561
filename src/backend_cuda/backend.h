/* What the files of the cuda back end share. */
#ifndef ACCEL_CUDA_BACKEND_H
#define ACCEL_CUDA_BACKEND_H

#include "driver.h"

#include "common/gpu_abi.h"
#include "common/suspects.h"

#include <accel_backend.h>

#define DRIVER_POINTER(name, suffix, ...) CUresult (*name)(__VA_ARGS__);
extern struct driver {
    CUDA_FUNCTIONS(DRIVER_POINTER)
    CUDA_REFLECTION_FUNCTIONS(DRIVER_POINTER)
    bool can_reflect;
    int version;          /* 12040 for 12.4 */
    unsigned ptx_version; /* the newest that it takes: 84 for 8.4 */
} driver;

extern const accel_backend_host *host;

accel_status driver_load(void);

/* What is known of a GPU before it is opened. */
struct hardware {
    CUdevice id;
    unsigned sm;
    unsigned max_grid[3];
    unsigned resident_threads; /* on all multiprocessors together */
    char name[16], model[128], architecture[16];
};

struct device {
    const struct hardware *hardware;
    const accel_device_info *info;
    CUcontext context;
    struct gpu_assertion *assertion; /* mapped host memory */
    struct staging *staging;

    pthread_mutex_t lock; /* of what follows */
    struct stream *streams;
    struct postponed *postponed;
    struct event *spare_events[2]; /* by whether they are timed */
    unsigned closed_gates, lulls;
    pthread_cond_t changed;
    char fault[1024]; /* why the context is lost; "" while it is not */
};

struct stream {
    struct device *device;
    CUstream handle;
    bool wrapped;
    struct stream *next;
    struct suspects suspects;

    pthread_mutex_t bounce_lock;
    void *bounce; /* pinned memory that queued pageable copies take turns in */

    pthread_mutex_t closing_lock; /* keeps gates in the order of their numbers */
    uint32_t gates_made;
    _Atomic uint32_t *gates_passed;      /* mapped host memory */
    struct gate *first_gate, *last_gate; /* under the device's lock */
};

struct context_switch {
    CUcontext previous, current;
};

static inline struct context_switch context_enter(const struct device *device)
{
    struct context_switch change = {.current = device->context};
    driver.cuCtxGetCurrent(&change.previous);
    if (change.previous != change.current)
        driver.cuCtxSetCurrent(change.current);
    return change;
}

static inline void context_leave(const struct context_switch *change)
{
    if (change->previous != change->current)
        driver.cuCtxSetCurrent(change->previous);
}

/* Makes the device's context current up to the end of the block, and then the caller's again. */
#define USE_CONTEXT(device)                                                                        \
    __attribute__((cleanup(context_leave))) const struct context_switch context_switch =           \
        context_enter(device)

/* Fails with a message that names `action` or, once a kernel has faulted, that kernel. `device`
 * may be NULL, and must not be locked. */
accel_status cuda_fail(struct device *device, CUresult result, const char *action);
accel_status cuda_out_of_memory(void);
bool cuda_is_fault(CUresult result);

static inline accel_status cuda_check(struct device *device, CUresult result, const char *action)
{
    return result == CUDA_SUCCESS ? ACCEL_OK : cuda_fail(device, result, action);
}

/* The functions below that take no `void *` handle need the context to be current. */

/* Host memory that every device can reach, at the same address. */
CUresult pinned_allocate(void **data, size_t size);

enum resource { RESOURCE_MEMORY, RESOURCE_PINNED, RESOURCE_MODULE };

/* These enclose a driver call that waits for the whole GPU. False if a gate is closed. */
bool lull_begin(struct device *device, bool may_wait);
void lull_end(struct device *device);

void spare_events_destroy(struct device *device);

/* Freeing needs a lull, and is put off until there is one. */
void resource_release(struct device *device, enum resource kind, void *resource);
void resources_release_postponed(struct device *device);

CUresult enqueue_copy(CUstream stream, const accel_backend_copy *copy);
CUresult enqueue_fill(CUstream stream, const accel_backend_fill *fill);
CUresult enqueue_launch(CUstream stream, const accel_backend_launch *launch, bool may_time);

/* Refuses what only this back end knows that the kernel cannot do. */
accel_status launch_check(const accel_backend_launch *launch);

/* Whether one side is host memory that the driver has not pinned. */
bool copy_is_pageable(const accel_backend_copy *copy);

struct staging *staging_create(void);
void staging_destroy(struct staging *staging);

accel_status stream_launch(void *handle, const accel_backend_launch *launch);
accel_status stream_copy(void *handle, const accel_backend_copy *copy);
accel_status stream_fill(void *handle, const accel_backend_fill *fill);
accel_status gate_close(void *handle, void **out);
void gate_open(void *handle);

extern const accel_backend_memory_ops memory_ops;
extern const accel_backend_stream_ops stream_ops;
extern const accel_backend_event_ops event_ops;
extern const accel_backend_graph_ops graph_ops;
extern const accel_backend_loader loader_ops;
extern const accel_backend_builder builder_ops;

#endif

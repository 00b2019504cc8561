#include "backend.h"

#include <stdlib.h>

struct postponed {
    struct postponed *next;
    enum resource kind;
    void *resource;
};

static void release_now(enum resource kind, void *resource)
{
    switch (kind) {
    case RESOURCE_MEMORY: driver.cuMemFree((uintptr_t)resource); break;
    case RESOURCE_PINNED: driver.cuMemFreeHost(resource); break;
    case RESOURCE_MODULE: driver.cuModuleUnload(resource); break;
    }
}

void resources_release_postponed(struct device *device)
{
    if (!lull_begin(device, false))
        return;
    pthread_mutex_lock(&device->lock);
    struct postponed *due = device->postponed;
    device->postponed = NULL;
    pthread_mutex_unlock(&device->lock);

    for (struct postponed *next; due; due = next) {
        next = due->next;
        release_now(due->kind, due->resource);
        free(due);
    }
    lull_end(device);
}

void resource_release(struct device *device, enum resource kind, void *resource)
{
    if (!resource)
        return;
    struct postponed *entry = malloc(sizeof *entry);
    if (!entry) {
        release_now(kind, resource);
        return;
    }
    pthread_mutex_lock(&device->lock);
    *entry = (struct postponed){device->postponed, kind, resource};
    device->postponed = entry;
    pthread_mutex_unlock(&device->lock);
    resources_release_postponed(device);
}

CUresult pinned_allocate(void **data, size_t size)
{
    return driver.cuMemHostAlloc(data, size, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
}

static accel_backend_memory memory_at(uintptr_t address, size_t size)
{
    return (accel_backend_memory){.handle = (void *)address, .address = address, .size = size};
}

static accel_status memory_allocate(void *device, size_t size, accel_backend_memory *out)
{
    USE_CONTEXT(device);
    resources_release_postponed(device);
    CUdeviceptr address = 0;
    CUresult result = driver.cuMemAlloc(&address, size);
    *out = memory_at(address, size);
    return cuda_check(device, result, "allocate a buffer");
}

static void memory_free(void *device, const accel_backend_memory *memory)
{
    USE_CONTEXT(device);
    resource_release(device, RESOURCE_MEMORY, memory->handle);
}

/* 0 for memory that the driver does not know. */
static unsigned memory_type(uintptr_t address)
{
    unsigned type = 0;
    driver.cuPointerGetAttributes(1, &(int){CU_POINTER_ATTRIBUTE_MEMORY_TYPE}, &(void *){&type},
                                  address);
    return type;
}

bool copy_is_pageable(const accel_backend_copy *copy)
{
    const accel_backend_place *place = copy->to.memory ? &copy->from : &copy->to;
    return !place->memory && !memory_type((uintptr_t)place->host);
}

static accel_status memory_wrap(void *device, uintptr_t native, size_t size,
                                accel_backend_memory *out)
{
    USE_CONTEXT(device);
    if (!memory_type(native) || !memory_type(native + size - 1))
        return host->fail(ACCEL_ERROR_INVALID_ARGUMENT,
                          "the %zu bytes at %p are not memory that CUDA allocated", size,
                          (void *)native);
    *out = memory_at(native, size);
    return ACCEL_OK;
}

static accel_status memory_pin(void *device, size_t size, accel_backend_memory *out)
{
    USE_CONTEXT(device);
    void *data = NULL;
    CUresult result = pinned_allocate(&data, size);
    *out = memory_at((uintptr_t)data, size);
    return cuda_check(device, result, "allocate pinned memory");
}

static void memory_unpin(void *device, const accel_backend_memory *memory)
{
    USE_CONTEXT(device);
    resource_release(device, RESOURCE_PINNED, memory->handle);
}

const accel_backend_memory_ops memory_ops = {
    .allocate = memory_allocate,
    .free = memory_free,
    .wrap = memory_wrap,
    .pin = memory_pin,
    .unpin = memory_unpin,
};

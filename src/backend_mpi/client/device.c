/* Remote devices and their memory. */
#include "backend_mpi/parts.h"
#include "client.h"
#include "common/util.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    ADDRESS_ALIGNMENT = 4096,
    UNREACHABLE_FEATURES = ACCEL_FEATURE_HOST_MEMORY | ACCEL_FEATURE_NATIVE_BUFFERS |
                           ACCEL_FEATURE_NATIVE_STREAMS | ACCEL_FEATURE_NATIVE_GRAPHS,
};

struct origin {
    struct remote_device device;
    uint64_t index; /* among its rank's */
};

static accel_backend_device *descriptions;
static struct origin *origins;
static size_t device_count;

void client_add_devices(int rank, struct bytes list)
{
    const void *listed;
    for (uint64_t index = 0; (listed = part_read(&list)); index++, device_count++) {
        accel_device_info info = *(const accel_device_info *)listed;
        char *name;
        descriptions = reallocarray(descriptions, device_count + 1, sizeof *descriptions);
        origins = reallocarray(origins, device_count + 1, sizeof *origins);
        if (!descriptions || !origins || asprintf(&name, "rank%d/%s", rank, part_read(&list)) < 0)
            wire_abort("its host is out of memory");
        origins[device_count] = (struct origin){
            {.rank = rank, .has_host_memory = info.features & ACCEL_FEATURE_HOST_MEMORY}, index};
        info.name = name;
        info.model = part_read(&list);
        info.vendor = part_read(&list);
        info.driver_version = part_read(&list);
        info.architecture = part_read(&list);
        info.remote = true;
        info.features &= ~(uint32_t)UNREACHABLE_FEATURES;
        descriptions[device_count] = (accel_backend_device){.info = info};
    }
}

static accel_status start(const accel_backend_device **devices, size_t *count)
{
    *devices = descriptions;
    *count = device_count;
    return device_count ? ACCEL_OK : fail(ACCEL_ERROR_NOT_FOUND, "no rank serves a device");
}

static accel_status device_open(size_t index, void **out)
{
    struct origin *origin = &origins[index];
    struct answer lane = {0};
    accel_status status = remote_call(
        origin->device.rank, (struct command){OP_LANE_CREATE, .value = origin->index}, &lane);
    origin->device.lane = lane.value;
    *out = &origin->device;
    return status;
}

static void device_close(void *handle)
{
    const struct remote_device *device = handle;
    remote_call(device->rank, (struct command){OP_LANE_DESTROY, .lane = device->lane}, NULL);
}

/* The core compares addresses, to find overlaps. The server knows memory by its handle. */
void memory_describe(uint64_t handle, size_t size, accel_backend_memory *out)
{
    static _Atomic uint64_t next_address = ADDRESS_ALIGNMENT;
    *out = (accel_backend_memory){
        .handle = (void *)(uintptr_t)handle,
        .address = atomic_fetch_add(&next_address, round_up(size, ADDRESS_ALIGNMENT)),
        .size = size,
    };
}

static accel_status memory_allocate(void *handle, size_t size, accel_backend_memory *out)
{
    const struct remote_device *device = handle;
    struct answer memory;
    accel_status status =
        remote_call(device->rank,
                    (struct command){OP_ALLOCATE, .object = device->lane, .value = size}, &memory);
    if (status == ACCEL_OK)
        memory_describe(memory.value, size, out);
    return status;
}

/* Waits, because the core frees memory in order to allocate again. */
static void memory_free(void *handle, const accel_backend_memory *memory)
{
    const struct remote_device *device = handle;
    remote_call(
        device->rank,
        (struct command){OP_FREE, .object = device->lane, .value = (uintptr_t)memory->handle},
        NULL);
}

void client_fill_table(accel_backend *table)
{
    table->start = start;
    table->open = device_open;
    table->close = device_close;
    table->peer_copies = true;
    table->memory = (accel_backend_memory_ops){.allocate = memory_allocate, .free = memory_free};
    table->stream = remote_streams;
    table->event = remote_events;
    table->graph = remote_graphs;
    table->builder = remote_builder;
}

/* The back end itself: each slot becomes a command to the rank that has the device. */
#ifndef ACCEL_MPI_CLIENT_H
#define ACCEL_MPI_CLIENT_H

#include "backend_mpi/wire.h"

#include <pthread.h>
#include <stdatomic.h>

struct remote_device {
    int rank;
    bool has_host_memory;
    uint64_t lane; /* on which it answers other servers */
};

struct remote_stream {
    atomic_uint references; /* its events have one each */
    struct remote_device *device;
    int rank;
    uint64_t lane;

    /* Events are counted as they are recorded. The first `passed` are known to be complete. */
    pthread_mutex_t lock;
    _Atomic uint64_t recorded, passed;
    uint64_t probed; /* what will have passed once the reply under `probe_tag` is here */
    int probe_tag;
    struct courier *courier;
};

/* Keeps `list`, which is from server_list_devices(). */
void client_add_devices(int rank, struct bytes list);
void client_fill_table(accel_backend *table);
void memory_describe(uint64_t handle, size_t size, accel_backend_memory *out);

extern const accel_backend_builder remote_builder;
extern const accel_backend_stream_ops remote_streams;
extern const accel_backend_event_ops remote_events;
extern const accel_backend_graph_ops remote_graphs;

accel_status transfer_submit(void *handle, const accel_backend_copy *copy);
/* The stream is idle. */
void courier_dismiss(struct courier *courier);

/* Appends the source, its options and every file that it may include. */
accel_status bundle_write(const accel_backend_source *source, struct section_writer *writer);

static inline accel_status remote_post(int rank, struct command command)
{
    return wire_post(rank, &command, sizeof command);
}

static inline accel_status remote_call(int rank, struct command command, struct answer *out)
{
    return wire_call(rank, &command, sizeof command, out);
}

#endif

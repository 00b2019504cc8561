/* A back end for testing the core. Its memory is not the host's, it runs work as soon as no gate
 * holds it, and any of its calls can be made to fail. Whatever the source, its kernels are
 * `advance` (as in support.h) and `opaque`, which stores its second argument, of unknown type, in
 * its first. */
#ifndef ACCEL_TESTS_MOCK_H
#define ACCEL_TESTS_MOCK_H

#include <accel_backend.h>
#include <stdatomic.h>

#define MOCK_FAILURE "the mock failed on request"

enum { MOCK_MEMORY_BYTES = 256 << 20, MOCK_VIEW_ALIGNMENT = 64 };

/* Exported as `mock_control`. */
struct mock_control {
    atomic_long calls_until_failure; /* the call that takes it from 1 to 0 fails */
    atomic_long live_objects;
    atomic_size_t allocated_bytes;
    atomic_size_t foreign_bytes; /* of the devices' memory, taken by someone else */
    atomic_size_t graph_launches;
    atomic_bool started;
    atomic_bool swap_kernels; /* a launch's variant is `opaque`, whichever kernel it is of */
};

ACCEL_API extern struct mock_control mock_control;

/* Shared by the module's files. */
accel_status mock_attempt(void);
accel_status mock_create(size_t size, void *out);
void mock_destroy(void *object);

extern const accel_backend_stream_ops mock_stream_ops;
extern const accel_backend_event_ops mock_event_ops;
extern const accel_backend_graph_ops mock_graph_ops;

typedef void mock_function(const uint64_t arguments[2], size_t items);

#endif

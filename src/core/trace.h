/* Tracing: with $ACCEL_TRACE set, calls, builds and device work go to a Chrome trace file. */
#ifndef ACCEL_CORE_TRACE_H
#define ACCEL_CORE_TRACE_H

#include "common/clock.h"

#include <accel_backend.h>

/* Settled when the library is loaded. */
extern __attribute__((visibility("hidden"))) bool tracing;

/* ---- The file ---- */

/* Something that took time. Times are clock_now()'s. */
struct trace_slice {
    const char *category;
    const char *name;
    size_t name_length;
    uint64_t track; /* a thread's id, or a stream's number past them all */
    uint64_t start, end;
    uint64_t bytes;     /* moved, if not 0 */
    const char *device; /* or NULL */
};

/* Opens the file unless it is open. Fails if $ACCEL_TRACE names one that cannot be written. */
accel_status trace_file_open(void);
void trace_file_add(const struct trace_slice *slice);
void trace_file_name_track(uint64_t track, const char *name);

/* ---- The calling thread ---- */

struct trace_call {
    const char *function; /* NULL if the library is not tracing */
    uint64_t start;
};

struct trace_call trace_call_begin(const char *function);
void trace_call_finish(const struct trace_call *call);

static inline void trace_call_end(const struct trace_call *call)
{
    if (__builtin_expect(call->function != NULL, false))
        trace_call_finish(call);
}

/* Traces a public function from here to its return, unless the library itself called it. */
#define TRACE_CALL()                                                                               \
    __attribute__((cleanup(trace_call_end), unused)) const struct trace_call traced_call =         \
        __builtin_expect(tracing, false) ? trace_call_begin(__func__) : (struct trace_call){0}

/* Adds a build that began at `start` and ends now. */
void trace_build(const accel_device_info *device, const char *name, uint64_t start);

/* ---- Streams ---- */

struct trace_span;

/* These two go around the call that queues a command. The first gives NULL if it cannot time it. */
struct trace_span *trace_span_begin(accel_stream *stream, const accel_backend_command *command);
void trace_span_end(accel_stream *stream, struct trace_span *span, accel_status status);

/* Write out the spans whose work is done. Neither waits. */
void trace_stream_collect(accel_stream *stream);
void trace_device_collect(accel_device *device);
/* The stream is idle. */
void trace_stream_destroy(accel_stream *stream);

#endif
